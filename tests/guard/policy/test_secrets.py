import pytest

from guard.policy.boundary import Boundary
from guard.policy.ignore_kinds import is_output
from guard.policy.secrets import is_secret_file
from tests.guard.policy.rulings import assert_rulings, pinned_to

# The form in which release 0.2's `init` wrote a policy.
OLD_POLICY = """\
allow = ["**", "!.env", "!*.pem", "!secrets/", "!*.min.js", "!/build/own.pem"]
protect = ["*.key"]
generated = [
  # From the ignore files
  "dist/",
  "/data/",
  "wp-config.php",
  "database.yml",
  ".vercelrc",
  ".vite",
  ".pnp.js",
  # Secrets are never output
  "!*.pem",
  "auth.json",
]
"""


@pytest.fixture
def old(project):
    project.write(".writeguard.toml", OLD_POLICY)
    project.write(".gitignore", "dist/\nbuild/\n/data/\nwp-config.php\ndatabase.yml\n.vercelrc\nauth.json\n")
    project.write(".git/info/exclude", ".vite\n.pnp.js\n")
    return project


def test_a_secrets_name_means_nothing_inside_tool_output(old):
    output = "dist/a.pem build/a.key any/lib/python3.11/site-packages/pip/cacert.pem node_modules/a/secrets/.env"
    assert_rulings(old.boundary(), output, "a.pem data/a.pem src/a.key secrets/build/a build/a.min.js build/own.pem")
    old.write("build/lib/cacert.pem")
    assert old.refused("rm -rf build") == set()


def test_a_command_may_make_an_environment_but_not_declare_one(old):
    steps = "mkdir -p {0}/lib; touch {0}/pyvenv.cfg {0}/lib/a.pem"
    assert old.refused(steps.format("fresh")) == set()
    assert old.refused(steps.format("docs")) == {"docs/lib/a.pem"}


def test_credentials_that_an_earlier_init_called_generated_stay_closed_under_a_pin(old):
    policy = old.boundary().policy
    pinned = Boundary(policy, policy.root, pinned_to("tests"))
    assert_rulings(pinned, "dist/a data/a auth.json .vite/a .pnp.js", "wp-config.php database.yml .vercelrc")


def test_ignored_credentials_are_never_taken_for_output():
    credentials = """
        wp-config.php auth.json .Renviron .terraformrc config.py /config/database.yml .pgpass settings.ini Keys.swift
        appsettings.*.json *.tfvars key.properties .sentryclirc /instance/ .aws/ db.inc prod.env token.pickle *.ovpn
        """
    output = "/public/posts/ *.log dev.sqlite* /myapp src/_version.py coverage.xml *.generated.ts .nyc_output/ *.d.ts"
    assert list(filter(is_output, f"{credentials} {output}".split())) == output.split()


def test_files_that_hold_secrets():
    secrets = "/a/.env .env.local wp-config.php .npmrc /home/a/.aws/config server.key id_ed25519 secrets.yml"
    others = ".env.example src/secrets.py README.md keyboard.json /secret-project/a.txt"
    assert list(filter(is_secret_file, f"{secrets} {others}".split())) == secrets.split()

import sys

import pytest
from click.testing import CliRunner

from guard.cli.validate import validate
from tests.project import FIXTURES

SCOPE = 'allow = []\n[scopes.a]\nallow = ["/src/"]\n'


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return lambda *arguments: CliRunner().invoke(validate, arguments)


@pytest.mark.parametrize(
    ("policy", "status", "message"),
    [
        ('\ufeffallow = [\r\n"./src",\r\n]\r\n', 0, "valid"),
        ('allow = "/src/"', 0, "valid"),
        (SCOPE + 'context = ["README.md"]\nagents = ["Explore", "writer"]', 0, "valid"),
        ('allow = ["/src/"]'.encode("utf-16"), 1, "not UTF-8"),
        ("", 1, "no `allow` key"),
        ("\nallow = [", 1, ":2: not valid TOML"),
        ('allow = ["src\\lib"]', 1, "backslash"),
        ("allow = ['src\\lib']", 1, "backslash"),
        ('allow = ["src\\tests"]', 1, "backslash"),
        ('# "[z-a]"\nallow = [\n"/src/",\n"[z-a]"]', 1, ":4: bad pattern '[z-a]'"),
        ("alow = []", 1, "did you mean `allow`"),
        ("allow = [1]", 1, "list of strings"),
        ('allow = []\noutside = ["notes"]', 1, "must start with"),
        (SCOPE + 'mode = "warn"', 1, "above the first"),
        (SCOPE + 'context = ["NOTES.md"]', 1, "NOTES.md does not exist"),
        (SCOPE + 'agents = ["ghost"]', 1, "ghost does not exist"),
        (SCOPE.replace("src", "gone"), 1, "folder gone does not exist"),
        ("allow = []\n[subagents]\nmax_parallel = true", 1, "whole number"),
        ('allow = ["/gone/"]', 0, "matches nothing"),
        ('allow = ["!/src/vendor/", "/src/"]', 0, "overridden by `/src/`"),
        (SCOPE.replace("[]", '["!/src/"]'), 0, "overridden by `!/src/`"),
        ('allow = ["src/"]', 0, "also matches docs/src/"),
        (SCOPE + 'keywords = ["ia"]', 0, "is short"),
        (SCOPE + 'keywords = ["Sí!x"]\n[scopes.b]\nkeywords = ["si x"]', 0, "shared by a and b"),
        ('allow = []\npresets = ["secret"]', 1, "unknown preset 'secret'; they are secrets, "),
        ('allow = ["**", "!.env", "/docs/"]', 0, "`/docs/` reopens `!.env` (line 1) below it"),
        ('allow = ["**", "!*.md", "!/docs/", "/docs/"]', 0, "reopens `!*.md` (line 1), and so docs/guide.md"),
        ('allow = ["**", "/docs/"]\npresets = "secrets"', 0, "(preset secrets) below it"),
        ('allow = ["**", "!.env*", ".env*.example", "!/docs/", "/docs/src/"]', 0, "valid"),
        ('allow = ["**", "/.github/workflows/"]\npresets = ["ci", "secrets"]', 0, "matches nothing"),
        ('allow = []\ngenerated = [\n# From the ignore files\n"config.json",\n]', 0, "may hold credentials"),
    ],
)
def test_validate(project, run, policy, status, message):
    project.write("docs/src/a")
    project.write(".claude/agents/some.md", "---\nname: writer\n---")
    project.write(".writeguard.toml", policy)
    done = run()
    assert (done.exit_code, message in done.stdout) == (status, True), done.stdout


def test_a_policy_from_an_earlier_init_reopens_nothing_by_mistake(project, run):
    project.write(".writeguard.toml", (FIXTURES / "released/0.2/bare-init.toml").read_text())
    project.write(".env.example")
    assert "reopens" not in run().stdout


def test_the_full_policy_names_the_source_of_each_rule(project, run):
    baseline = project.write("../home/.config/writeguard/policy.toml", 'protect = ["*.tf"]\nopaque = "ask"')
    project.set_policy('presets = ["ci"]\nmode = "ask"\noutside = ["~/notes/"]')
    lines = {" ".join(line.split()) for line in run("--full").stdout.splitlines()}
    assert lines >= {
        '"/src/", # line 1',
        '"!CODEOWNERS", # preset ci',
        f'"*.tf", # {baseline}, line 1',
        '"~/notes/", # line 4',
        'mode = "ask" # line 3',
        f'opaque = "ask" # {baseline}, line 2',
        "diff = true # default",
    }


def test_the_validator_itself_breaking(project):
    code = "import guard.setup.validation as v; v.validate = None; from guard.entry import main; main()"
    done = project.run(sys.executable, "-c", code, "validate")
    assert done.returncode == 2 and "Traceback" not in done.stderr

"""The policy that a bare `init` writes."""

import tomllib

import pytest

from guard.common import GuardError
from guard.policy.boundary import Boundary
from guard.policy.proposal import proposed_policy
from guard.setup import starter
from guard.setup.validation import validate
from tests.guard.policy.rulings import pinned_to, writable

IGNORED = "node_modules/\n.env*\n!.env.example\n/public/posts/\ndev.sqlite*\nservice-account.json\n*.local\n.idea/\n"


def propose(project):
    project.write(".writeguard.toml", proposed_policy(project.root))
    return project.boundary()


@pytest.fixture
def typical(project):
    project.write(".gitignore", IGNORED)
    project.write("web/.gitignore", "\ufeffout/\r\n/cache\r\nsecrets/\r\n")
    project.write(".gitattributes", "lib/jquery.js linguist-vendored\nconf/prod.yml filter=git-crypt\n* text=auto\n")
    project.write(".gitmodules", '[submodule "x"]\n\tpath = libs/my engine\n')
    project.write(".venv/.gitignore", "*\n")
    names = ".github/workflows/ci.yml Jenkinsfile deps/zlib/LICENSE deps/zlib/a.c external/api.py lib/jquery.js"
    names += " .env web/.env.production certs/a.pem"
    names += " conf/prod.yml src/archive/tar.py old.zip libs/my_engine/a node_modules/x/cacert.pem"
    for name in names.split():
        project.write(name)
    project.sh("git add -A; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; git commit -qm all")
    return project


def test_the_project_is_open_but_for_what_an_agent_should_not_touch_unasked(typical):
    boundary = propose(typical)
    work = "README.md plans/a.md package.json new/pkg/a.ts .env.example web/.env.local.example .gitignore"
    work += " external/api.py src/archive/tar.py src/secrets.py .github/dependabot.yml node_modules/x/cacert.pem"
    closed = ".env web/.env.production certs/a.pem service-account.json web/secrets/a conf/prod.yml .git/HEAD"
    closed += " .github/workflows/new.yml Jenkinsfile src/vendor/lib.py deps/zlib/a.c lib/jquery.js sub/a"
    closed += " archive/pentest-2026-03.md old.zip"
    assert (writable(boundary, work), writable(boundary, closed)) == (work.split(), [])
    assert not boundary.rule(f"{typical.root}/libs/my engine/a").is_allowed
    assert boundary.policy.allows_branch_moves
    assert typical.decision("rm -rf node_modules") == "allow"


def test_under_a_pin_output_stays_open_and_secrets_and_personal_files_do_not(typical):
    policy = propose(typical).policy
    pinned = Boundary(policy, policy.root, pinned_to("tests"))
    output = "public/posts/a.html dev.sqlite-wal web/a/out/b web/cache/c web/node_modules/a/.env .venv/bin/x"
    typical.write("public/posts/.env")
    others = ".env public/posts/.env service-account.json web/secrets/a vite.local .idea/a.xml out/a README.md"
    assert (writable(pinned, output), writable(pinned, others)) == (output.split(), [])


def test_a_formatter_may_go_through_ci_and_settings_but_not_be_aimed_at_them(project):
    for name in (".github/workflows/ci.yml", ".claude/settings.local.json"):
        project.write(name)
    project.sh("git rm -rq archive")
    propose(project)
    commands = ("prettier --write .", "taplo fmt", "prettier --write .claude/settings.local.json")
    assert [project.decision(command) for command in commands] == ["allow", "allow", "deny"]
    project.set_policy('protect = ["/.claude/"]', project.read(".writeguard.toml"))
    assert project.decision("prettier --write .") == "deny"


def test_a_folder_that_is_worked_on_is_the_projects_own_whatever_its_name(project):
    project.sh("for n in 1 2 3 4 5; do echo $n >> src/vendor/lib.py; git commit -qam $n; done")
    project.write("tools/imported/a.c")
    project.sh("git add tools; git commit -qm Import -m 'git-subtree-dir: tools/imported'")
    assert writable(propose(project), "src/vendor/lib.py tools/imported/a.c") == ["src/vendor/lib.py"]


def test_it_is_valid_and_each_group_has_its_comment(project):
    project.write(".gitignore", IGNORED)
    policy = propose(project).policy
    assert validate(policy) == []
    assert project.boundary().writable().startswith("the project (not service-account.json ")
    text = policy.source.decode()
    assert '  # Archives\n  "!/archive/",\n' in text and "@scope:" in text


def test_given_patterns_open_no_other_ignored_file(typical):
    typical.write("src/.env")
    typical.write(".writeguard.toml", starter.starter_policy(typical.root, ["/src/", "/web/secrets/", "!/.venv/"]))
    opened = "src/app.py src/.env.local node_modules/a web/secrets/a"
    closed = "src/.env src/service-account.json src/id_rsa .venv/a dev.sqlite public/posts/a.html"
    assert writable(typical.boundary(), f"{opened} {closed}") == opened.split()


def test_editors_are_pointed_to_a_schema_beside_the_policy_once(project):
    path = project.root / ".writeguard.toml"
    path.write_bytes(b'\xef\xbb\xbfallow = ["**"]\r\n')
    starter.point_editors_to_schema(path)
    schema = starter.point_editors_to_schema(path)
    assert path.read_bytes() == b'\xef\xbb\xbf#:schema ./.writeguard.schema.json\r\n\r\nallow = ["**"]\r\n'
    assert '"frozen"' in schema.read_text()


def test_the_file_that_an_env_link_leads_to_is_frozen(project):
    project.write(".gitignore", ".env\n")
    project.sh("touch src/local src/env.sample; ln -s src/local .env; ln -s src/env.sample .env.ci; ln -s gone a.pem")
    assert writable(propose(project), "src/local src/env.sample") == ["src/env.sample"]


def test_outside_git_it_goes_by_the_files(project):
    project.sh("rm -rf .git")
    project.write(".env")
    assert writable(propose(project), "README.md archive/a src/vendor/a .env") == ["README.md"]


def test_it_proposes_nothing_for_the_home_folder_or_a_repository_that_git_cannot_read(project):
    with pytest.raises(GuardError, match="is no project"):
        proposed_policy(project.home)
    project.write(".git/index", "damaged")
    with pytest.raises(GuardError, match="git"):
        proposed_policy(project.root)


def test_a_long_ignore_file_still_gives_one_screen_with_the_output_that_is_there(project):
    project.write(".gitignore", "".join(f"made{n}/\n" for n in range(60)) + ".env*.local\n*.env\n")
    project.write("made59/a")
    policy = propose(project).policy
    assert policy.source.count(b"\n") == 35
    assert writable(Boundary(policy, policy.root, pinned_to("tests")), "made59/b") == ["made59/b"]
    assert writable(project.boundary(), ".env.local dev.env") == [".env.local", "dev.env"]


def test_a_script_that_a_clients_hook_runs_is_closed(project):
    command = '\\"$CLAUDE_PROJECT_DIR\\"/src/util.py --check'
    project.write(".claude/settings.json", f'{{"hooks": {{"Stop": [{{"hooks": [{{"command": "{command}"}}]}}]}}}}')
    assert writable(propose(project), "src/util.py src/app.py") == ["src/app.py"]


def test_a_folder_of_code_that_is_called_migrations_is_not_frozen(project):
    script = "echo $n >> db/migrations/loader.py; touch app/migrations/000$n.py; git add .; git commit -qm $n"
    project.sh(f"mkdir -p db/migrations app/migrations; for n in 1 2 3 4 5 6; do {script}; done")
    assert writable(propose(project), "db/migrations/loader.py app/migrations/0001.py") == ["db/migrations/loader.py"]


def test_ignored_places_that_hold_settings_are_no_output_whatever_they_are_called(project):
    project.write(".gitignore", ".warehouse\n.bundler\nenv/\n/logins\n/app\n")
    project.sh("mkdir .warehouse .bundler env; touch .warehouse/profiles.yml .bundler/a.bin env/prod logins app")
    project.sh("chmod +x app")
    assert tomllib.loads(proposed_policy(project.root))["generated"] == [".bundler/", "/app"]

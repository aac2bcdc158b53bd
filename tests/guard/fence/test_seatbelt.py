"""The fence under real Seatbelt. Only a Mac runs these."""

import sys

import pytest

from tests.guard.fence.fenced import changes, fenced, succeeds
from tests.project import SCRIPTS

pytestmark = pytest.mark.skipif(sys.platform != "darwin", reason="needs macOS")


def test_each_kind_of_write_is_held(project):
    script = """
        echo x > docs/guide.md; rm config.json; mv archive src/; chmod 0 README.md; xattr -w a b README.md
        touch docs/guide.md new docs/new ../other/new ~/new src/vendor/new; mkdir docs/sub; ln -s x docs/link
        ln notes.txt src/hard && echo x >> src/hard; rm -f src/hard; echo x > src/docs-link/guide.md
        mv src/vendor src/v; mv src tests/; echo x > .writeguard.toml; echo x > .git/hooks/pre-push
        echo x >> DOCS/guide.md; echo x >> src/VENDOR/lib.py; echo x >> .WRITEGUARD.toml
        /usr/bin/sed -i '' s/old/new/ src/app.py; t=$(mktemp) && mv $t tests/made
    """
    assert changes(project, script) == {"src/app.py", "tests/made"}


def test_patterns_hold_for_files_that_do_not_exist_yet(project):
    project.set_policy('protect = [".env"]', base='allow = ["*.md", "/src/", "!/src/[a-c]?.key", "/later/on/", "é"]\n')
    script = """
        touch docs/new.md docs/new.txt src/{a1,d1}.key src/.env é; mkdir -p later/on src/.claude
        touch src/.claude/settings.json later/on/a later/b; /usr/bin/sed -i '' s/old/new/ README.md
    """
    made = {"docs/new.md", "src/d1.key", "é", "later", "later/on", "later/on/a", "src/.claude"}
    assert changes(project, script) == made | {"README.md"}


def test_pins_and_grants_apply(project):
    project.cli("grant", "config.json", "../other/main.py")
    script = "for f in src/a tests/a config.json ../other/main.py ../other/b.py; do echo x > $f; done"
    assert changes(project, script, WRITEGUARD_SCOPE="tests") == {"tests/a", "config.json", "../other/main.py"}


def test_ordinary_work(project):
    script = """git mv src/util.py tests/; git commit -qam x; python3 -m pytest -q; mkdir -p ~/.cache/x
        echo x > /dev/null; /bin/ps -p $$; /bin/bash -c 'cat <<END\nshown\nEND' > /dev/stdout"""
    assert "shown" in succeeds(project, script)
    assert fenced(project, "git config core.fsmonitor x").returncode != 0


def test_status_and_input_pass_through(project):
    statuses = [project.cli("run", "--", *argv).returncode for argv in (["sh", "-c", "exit 7"], ["no-such-program"])]
    assert statuses == [7, 127] and project.cli("run", "--", "cat", stdin="in\n").stdout == "in\n"


def test_inside_another_sandbox_nothing_runs(project):
    outer = ("/usr/bin/sandbox-exec", "-p", '(version 1) (allow default) (deny file-write* (literal "/none"))')
    done = project.run(*outer, f"{SCRIPTS}/writeguard", "run", "--", "touch", "src/ran")
    assert done.returncode == 125 and "another sandbox" in done.stderr and not (project.root / "src/ran").exists()


def test_install_and_doctor_prove_it(project):
    assert project.cli("install", "--fence").returncode == 0
    assert "fence layer: on; Seatbelt works here" in project.cli("doctor").stdout

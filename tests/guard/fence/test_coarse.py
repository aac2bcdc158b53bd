"""The coarser fence, which runs where another program holds the only seccomp listener."""

import signal
import subprocess
import sys

import pytest

from tests.guard.fence.fenced import RUN, changes, fenced, need_exact_fence, only_on_linux
from tests.needs import need
from tests.project import SCRIPTS

pytestmark = only_on_linux
_HOLD_LISTENER = """
import os, sys
from guard.fence.exact import seccomp
seccomp.program = lambda architecture: seccomp._step(seccomp._RETURN, seccomp._ALLOW)
os.set_inheritable(seccomp.install(seccomp.this_architecture()), True)
os.execv(sys.argv[1], sys.argv[1:])
"""
UNDER_LISTENER = (sys.executable, "-c", _HOLD_LISTENER)


@pytest.fixture(autouse=True)
def mechanisms():
    from guard.fence import bubblewrap, landlock

    need_exact_fence()
    need(bubblewrap.is_available(), "bubblewrap")
    if not landlock.is_available():
        pytest.skip("needs a kernel with Landlock")


def break_bubblewrap(project):
    project.write("../bin/bwrap", "#!/bin/sh\nexit 1\n").chmod(0o755)
    project.environment["PATH"] = f"{project.base}/bin:{project.environment['PATH']}"


@pytest.mark.parametrize("has_mounts", [True, False])
def test_it_holds_the_scope(project, has_mounts):
    if not has_mounts:
        break_bubblewrap(project)
    project.cli("grant", "config.json")
    script = """
        echo x > docs/guide.md; truncate -s0 README.md; rm notes.txt; touch new docs/new ../other/new ~/new
        ln README.md src/hard && echo x >> src/hard; echo x > src/docs-link/guide.md; echo x > .writeguard.toml
        echo x >> /proc/$PPID/cwd/README.md; echo x > config.json; sed -i s/old/new/ src/app.py
        t=$(mktemp) && mv $t tests/made; git commit -qam x
    """
    assert changes(project, script, *UNDER_LISTENER) == {"src/app.py", "tests/made", "config.json"}
    assert project.sh("git log -1 --format=%s") == "x\n"


def test_mounts_hold_exclusions_hooks_and_permissions(project):
    script = """
        mount -o remount,rw src/vendor; umount src/vendor; echo x > src/vendor/lib.py; touch src/vendor/new
        mv src/vendor src/v; chmod 0 README.md; echo x > .git/hooks/pre-push; mv .git/hooks .git/old
    """
    assert changes(project, script, *UNDER_LISTENER) == set()


def test_signals_and_status_pass_through(project):
    assert project.run(*UNDER_LISTENER, *RUN, "no-such-program").returncode == 127
    argv = [*UNDER_LISTENER, *RUN, "bash", "-c", "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"]
    with subprocess.Popen(argv, cwd=project.root, env=project.environment, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 9


def test_doctor_says_which_fence_works(project):
    assert "the exact fence works here: a trial write was refused" in project.cli("doctor").stdout
    assert not project.log("--all-projects", "--tool", "fence")
    break_bubblewrap(project)
    said = project.run(*UNDER_LISTENER, f"{SCRIPTS}/writeguard", "doctor").stdout
    assert "only the coarser fence works here" in said and "another seccomp listener" in said
    assert "cannot hold src/vendor" in said


def test_with_no_mechanism_nothing_runs(project):
    break_bubblewrap(project)
    code = "from guard.fence import landlock\nlandlock.is_available = bool\nfrom guard.entry import main\nmain()"
    done = project.run(*UNDER_LISTENER, sys.executable, "-c", code, "run", "--", "touch", "src/ran")
    assert done.returncode == 125 and "Landlock" in done.stderr and not (project.root / "src/ran").exists()
    assert fenced(project, "true").returncode == 0


def test_the_fence_goes_in_and_out_of_the_settings(project):
    path = project.root / ".claude/settings.local.json"
    project.cli("install")
    plain = path.read_text()
    project.cli("init", "--fence")
    assert "fence layer: on" in project.cli("doctor").stdout
    project.cli("uninstall", "--fence")
    assert path.read_text() == plain
    path.write_text('{"env": {"CLAUDE_CODE_SHELL_PREFIX": "mine"}}')
    assert "only one" in project.cli("install", "--fence").stderr

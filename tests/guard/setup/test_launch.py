"""With a stand-in for the client, which calls the hook as the real one would. The real ones are in tests/clients."""

import json
import signal
import subprocess

import pytest

from tests.guard.setup.commands import run
from tests.project import SCRIPTS


def client(project, script):
    path = project.write("../home/bin/claude", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def editing(project, paths, status=7):
    """A client that prints the hook's status for an edit of each path."""
    calls = [project.payload("PreToolUse", tool_name="Edit", tool_input={"file_path": path}) for path in paths.split()]
    lines = [f"echo '{json.dumps(call)}' | writeguard hook > /dev/null 2>&1; echo $?" for call in calls]
    return client(project, "\n".join([*lines, f"exit {status}"]))


def test_it_needs_no_policy_and_leaves_nothing(project):
    (project.root / ".writeguard.toml").unlink()
    program = editing(project, "docs/a src/a src/a .writeguard.toml")
    before = project.snapshot()
    done = project.cli("launch", "--allow", "docs", "--fail-on-stop", "--", program)
    assert (done.returncode, done.stdout.split()) == (7, ["0", "2", "2", "2"])
    assert "3 attempts stopped" in done.stderr and "src/a  stopped, 2 times" in done.stderr
    assert "never called" not in done.stderr
    assert project.snapshot() == before and list(project.state.glob("launches/*")) == []


@pytest.mark.parametrize("options", [("--allow", "docs", "--allow", "src"), ("--scope", "docs,src")])
def test_it_only_narrows_a_policy(project, options):
    done = project.cli("launch", "--no-fence", *options, "--", editing(project, "src/a docs/a tests/a"))
    assert done.stdout.split() == ["0", "2", "2"] and "Writable: /src/ (not /src/vendor/)" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("-- sh -c true", "not a client"), ("--scope scr -- CLIENT", "Nearest: src"), ("-- CLIENT --bare", "--bare")],
)
def test_what_cannot_be_guarded_is_not_started(project, arguments, cause):
    done = project.cli("launch", "--no-fence", *arguments.replace("CLIENT", client(project, "echo ran")).split())
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_a_signal_reaches_the_client_and_its_silence_is_told(project):
    argv = [f"{SCRIPTS}/writeguard", "launch", "--no-fence", "--", client(project, "echo ready; exec sleep 60")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=project.root, env=project.environment, **pipes) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert "never called the hook" in process.communicate()[1]
    assert process.returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize(("paths", "status"), [("src/a", 0), ("docs/a", 1), ("", 1)])
def test_a_stop_or_a_silent_client_can_fail_the_run(project, paths, status):
    program = editing(project, paths, status=0)
    assert run(project, "launch", "--no-fence", "--fail-on-stop", "--", program).status == status
    assert run(project, "launch", "--no-fence", "--", program).status == 0


def test_an_empty_pattern_does_not_open_the_project(project):
    done = project.cli("launch", "--allow", "", "--", "claude")
    assert done.returncode == 2 and "this one is empty" in done.stderr

"""The exact fence stands in for its command, and fails closed."""

import os
import select
import shlex
import signal
import sys
import time

import pytest

from guard.audit import logfile
from guard.fence import handshake
from guard.fence.presence import is_fence_certain
from guard.policy.boundary import Boundary
from guard.policy.pin import Pin, Pins, rule_for_path
from guard.state import store, tally
from tests.guard.fence.fenced import changes, fenced, need_exact_fence, only_on_linux, outcome, start
from tests.project import SCRIPTS

pytestmark = only_on_linux


@pytest.fixture(autouse=True)
def exact_fence():
    need_exact_fence()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        with open(f"/proc/{process}/stat") as file:
            return file.read().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def test_status_input_and_terminal_pass_through(project):
    commands = (["sh", "-c", "exit 7"], ["no-such-program"], ["./README.md"], ["sh", "-c", "kill $$"])
    assert [project.cli("run", "--", *argv).returncode for argv in commands] == [7, 127, 126, 143]
    assert project.cli("run", "--", "sh", "-c", "cat; yes | head -1", stdin="in\n").stdout == "in\ny\n"
    spawn = "import pty; pty.spawn(['writeguard', 'run', '--', 'sh', '-c', 'test -t 1 && echo terminal > /dev/tty'])"
    assert "terminal" in project.run(sys.executable, "-c", spawn).stdout
    show = "grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd"
    assert fenced(project, show, "nohup").stdout == project.run("nohup", "bash", "-c", show).stdout


def test_a_signal_reaches_the_command(project):
    with start(project, "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 9


def test_killing_the_front_ends_the_command(project):
    with start(project, "echo $$; exec sleep 60") as process:
        command = int(process.stdout.readline())
        process.kill()
        wait_until(lambda: has_ended(command))


def test_a_dead_supervisor_ends_the_command_with_a_reason(project):
    with start(project, "setsid sleep 60 & echo $PPID $!; wait") as process:
        supervisor, background = map(int, process.stdout.readline().split())
        os.kill(supervisor, signal.SIGKILL)
        assert process.wait(30) == 125 and "supervisor was killed by signal 9" in process.stderr.read()
        assert has_ended(background)


def test_background_children_stay_judged_and_their_refusals_are_told_later(project):
    os.mkfifo(project.root / "src/go")
    script = "setsid sh -c 'read x < src/go; touch README.md src/late stray' > /dev/null 2>&1 & echo $PPID; touch early"
    before = (project.root / "README.md").stat().st_mtime_ns
    done = fenced(project, script)
    assert "early" in done.stderr
    (project.root / "src/go").write_text("\n")
    wait_until(lambda: has_ended(int(done.stdout)))
    assert (project.root / "README.md").stat().st_mtime_ns == before
    assert [(project.root / name).exists() for name in ("src/late", "stray")] == [True, False]
    later = fenced(project, "true").stderr
    assert "README.md" in later and "stray" in later and fenced(project, "true").stderr == ""


def test_a_nested_run_works_and_can_only_narrow(project):
    done, changed = outcome(
        project, "writeguard run -- sh -c 'touch src/a README.md; touch draft && rm draft && exit 3'"
    )
    assert (done.returncode, changed) == (3, {"src/a"}) and done.stderr.count("README.md  modified") == 1
    done, changed = outcome(project, "WRITEGUARD_SCOPE=tests writeguard run -- touch src/b tests/b")
    assert changed == {"tests/b"} and "bwrap" not in done.stderr
    project.write("../other/.writeguard.toml", 'allow = ["*"]')
    assert changes(project, "cd ../other; writeguard run -- touch new") == set()


def test_a_fence_is_known_by_its_pins_places_and_not_by_their_names(shared):
    def handshake_under(label, folder):
        pin = Pin([label], [], [rule_for_path(folder, is_folder=True)], ignores_case=False)
        return handshake.for_boundary(Boundary(shared.boundary().policy, str(shared.root), Pins([pin])))

    assert handshake_under("web", "src") == handshake_under("src", "src") != handshake_under("src", "src/web")


def test_no_variable_switches_it_off(project):
    assert changes(project, "touch README.md", WRITEGUARD_FENCED="1") == set()


def test_an_internal_error_refuses_the_call(project):
    code = (
        "from guard.fence.exact import enforcer\nenforcer.Enforcer.check = None\nfrom guard.entry import main\nmain()"
    )
    done = project.run(sys.executable, "-c", code, "run", "--", "touch", "src/new")
    assert "could not check it: internal error" in done.stderr and not (project.root / "src/new").exists()


def test_without_a_readable_policy_nothing_runs(project):
    project.set_policy("nonsense")
    done = fenced(project, "touch src/ran")
    assert done.returncode == 125 and "nothing ran" in done.stderr and not (project.root / "src/ran").exists()


def through_prefix(project, script, **variables):
    return project.run(f"{SCRIPTS}/writeguard-shell", script, CLAUDE_CODE_SESSION_ID="s1", **variables)


@pytest.mark.parametrize("folder", ["temporary", "temporary files"])
def test_a_tool_calls_script_is_fenced_and_can_note_its_folder(project, folder):
    note = project.write(f"../{folder}/claude-1a2b-cwd")
    script = f"true && eval 'touch docs/new || true' && pwd -P >| {shlex.quote(str(note))}"
    done = through_prefix(project, script, CLAUDE_PROJECT_DIR=str(project.root))
    assert (done.returncode, note.read_text()) == (0, f"{project.root}\n")
    assert not (project.root / "docs/new").exists()
    assert project.log()[-1]["command"] == "touch docs/new || true"


def test_with_a_conversations_root_damaged_no_command_runs_but_a_hook_does(project):
    project.bash("true")
    (root,) = project.state.glob("conversations/*/root")
    root.write_text("{")
    by_user = project.cli("run", "--session", "s1", "--", "touch", "src/ran")
    for done in (by_user, through_prefix(project, "touch src/ran")):
        assert done.returncode == 125 and done.stderr.startswith(f"writeguard: nothing ran: {root} is damaged")
    assert not (project.root / "src/ran").exists()
    assert through_prefix(project, "exit 2", CLAUDE_PROJECT_DIR=str(project.root)).returncode == 2


def test_it_starts_without_the_slow_modules(project):
    fenced(project, "true")  # fills the policy's cache
    loaded = project.run(sys.executable, "-X", "importtime", f"{SCRIPTS}/writeguard", "run", "--", "true").stderr
    names = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert "guard.fence.launch" in names
    assert not names & {"click", "pathspec", "typing", "dataclasses", "subprocess", "shutil", "socket", "tomllib"}


@pytest.mark.parametrize(
    ("command", "has_prefix", "launcher", "is_certain"),
    [
        ("ruff format .", True, f"{SCRIPTS}/writeguard-shell", True),
        ("ruff format .", False, f"{SCRIPTS}/writeguard-shell", False),
        ("ruff format .", True, "/gone/writeguard-shell", False),
        ("writeguard run -- sh -c 'rm $(cat list); x > y'", False, "", True),
        ("writeguard run -- true; ruff format .", False, "", False),
        ("writeguard run -- true\nruff format .", False, "", False),
        ("writeguard run -- true > $x", False, "", False),
        ('writeguard run -- echo "$(ruff format .)"', False, "", False),
    ],
)
def test_when_the_hook_can_count_on_it(shared, monkeypatch, command, has_prefix, launcher, is_certain):
    monkeypatch.setenv("CLAUDE_CODE_SHELL_PREFIX", launcher)
    monkeypatch.setenv("WRITEGUARD_FENCED", "1")
    assert is_fence_certain(command, has_prefix) == is_certain


def test_calls_are_answered_while_the_log_is_locked(project):
    """Around a whole client, the hook takes that lock inside the fence, and then opens the log."""
    with start(project, "echo ready; read; touch README.md; sleep 0.6; touch src/app.py; echo done") as process:
        process.stdout.readline()
        with store.Lock(logfile.log_path()):
            print(file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 30)[0]
        assert "README.md" in process.communicate(timeout=30)[1] and project.log()[-1]["tool"] == "fence"
    assert tally.stops_today(str(project.root)) == 1

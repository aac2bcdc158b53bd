"""The launcher holds each command to what the hook knew of its call, in whichever repository it writes."""

import json

import pytest

from guard.fence import hints, tickets
from guard.fence.tickets import Ticket
from tests.guard.fence.fenced import changes, fenced, need_exact_fence, only_on_linux, start, succeeds
from tests.guard.fence.test_coarse import UNDER_LISTENER
from tests.project import SCRIPTS, TEXT

pytestmark = only_on_linux
LAUNCHER = f"{SCRIPTS}/writeguard-shell"
CLIENT = {"CLAUDE_CODE_SHELL_PREFIX": LAUNCHER, "CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture(autouse=True)
def exact_fence():
    need_exact_fence()


def call(project, command, variables=None, cwd=".", before=(), **fields):
    """As Claude Code makes it: the hook first, and then the launcher."""
    variables = CLIENT | (variables or {})
    payload = project.payload("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)
    verdict = project.send(payload | {"cwd": str((project.root / cwd).resolve()), "tool_use_id": command}, **variables)
    assert verdict.returncode == 0, verdict.stderr
    return project.run(*before, LAUNCHER, command, cwd=cwd, **variables)


@pytest.fixture
def mark(project):
    """A program that the hook cannot see into, which adds a line to each file that it is given."""
    project.write("../bin/mark", '#!/bin/sh\nfor f; do echo marked >> "$f" && echo "$f"; done\n').chmod(0o755)
    project.environment["PATH"] = f"{project.base}/bin:{project.environment['PATH']}"


def test_a_ticket_goes_to_its_own_command_and_opens_nothing_to_another(project):
    tickets.issue("s1", Ticket("make", "/a", "1", "first"))
    tickets.issue("s1", Ticket("make", "/b", "2", "second"))
    tickets.issue("s1", Ticket("rm x", "/a", "3", "third", needs_exact=True, approved=["/a/x"]))
    rewritten = tickets.take("s1", "proxy rm x", "/a")
    assert (rewritten.agent, rewritten.needs_exact, rewritten.approved) == ("third", True, [])
    assert [tickets.take("s1", "make", "/a").agent for _ in range(2)] == ["first", "second"]
    tickets.withdraw("s1", "3")
    assert tickets.take("s1", "rm x", "/a").command == ""


def test_a_prompt_leaves_the_ticket_of_a_subagent_that_is_at_work(project):
    tickets.issue("s1", Ticket("declined", "/a", "1"))
    tickets.issue("s1", Ticket("make", "/a", "2", "helper"))
    tickets.clear("s1")
    assert tickets.take("s1", "make", "/a").agent == "helper" and tickets.take("s1", "declined", "/a").command == ""


def test_a_request_that_the_user_accepts_reaches_a_command_that_is_running(project, mark):
    project.event("UserPromptSubmit", prompt="go", permission_mode="default")
    with start(project, "mark README.md; echo tried; read; mark README.md", WRITEGUARD_SESSION="s1") as running:
        assert running.stdout.readline() == "tried\n"
        request = "writeguard request README.md --why docs"
        assert call(project, request, permission_mode="default").returncode == 0
        project.event("PostToolUse", tool_name="Bash", tool_input={"command": request}, tool_use_id=request)
        assert running.communicate("\n", timeout=30)[0] == "README.md\n"


def test_a_claim_binds_only_the_subagent_that_made_it(project, mark):
    assert call(project, "writeguard scope claim src/app.py", agent_id="a1").returncode == 0
    command = "mark src/app.py src/util.py"
    assert call(project, command, agent_id="a1").stdout == "src/app.py\n"
    assert call(project, command).stdout == "src/app.py\nsrc/util.py\n"


def test_a_subagent_stays_in_its_worktree(project, mark):
    project.sh("git worktree add -q ../tree feature")
    project.send(project.payload("SubagentStart", agent_id="a1") | {"cwd": f"{project.base}/tree"})
    assert call(project, "mark src/app.py", cwd="../tree", agent_id="a1").stdout == "src/app.py\n"
    project.write("../bin/save", "#!/bin/sh\ngit commit -qam slipped\n").chmod(0o755)
    done = call(project, "mark src/util.py ../tree/src/util.py; save", agent_id="a1")
    assert done.stdout == "../tree/src/util.py\n" and project.sh("git log -1 --format=%s") == "first\n"


def test_a_yes_opens_its_paths_to_that_command_alone(project, mark):
    project.set_policy('mode = "ask"\n')
    done = call(project, "sed -i s/old/new/ docs/guide.md; rm -r archive; mark README.md")
    assert "new" in project.read("docs/guide.md") and not (project.root / "archive").exists()
    assert done.stdout == "" and call(project, "mark docs/guide.md").stdout == ""


def test_a_command_that_was_left_to_the_exact_fence_runs_in_no_other(project):
    done = call(project, 'echo x >> "$(cat /proc/self/comm)"; touch src/ran', before=UNDER_LISTENER)
    assert done.returncode == 125 and "only the exact fence" in done.stderr and not (project.root / "src/ran").exists()


def test_a_pause_and_an_uninstall_lift_the_fence_at_the_next_command(project, mark):
    project.write(".claude/settings.local.json", json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": LAUNCHER}}))
    installed = {"WRITEGUARD_FENCE": "local"}
    project.event("UserPromptSubmit", session="s2", prompt="@pause")
    assert project.run(LAUNCHER, "mark README.md", CLAUDE_CODE_SESSION_ID="s2").stdout == "README.md\n"
    assert call(project, "mark README.md", installed).stdout == ""
    project.write(".claude/settings.local.json", "{}")
    tickets.issue("s1", Ticket("a call that the user declined", call="1"))
    assert call(project, "mark README.md", installed).stdout == "README.md\n"


def test_a_frozen_file_stays_and_a_new_one_can_be_worked_on(project):
    project.set_policy('frozen = ["/tests/"]\n')
    script = """cd tests; echo a > new.py; echo b >> new.py; sed -i s/a/c/ new.py test_app.py; rm test_app.py
        cp new.py draft; mv draft test_app.py; ln test_app.py hard; mv ../tests ../src/; rm -f draft"""
    assert changes(project, script) == {"tests/new.py"} and project.read("tests/new.py") == "c\nb\n"


def test_an_opened_sibling_keeps_its_own_policy_and_takes_a_commit(project):
    project.write("../other/.writeguard.toml", 'allow = ["*.py"]\n')
    assert fenced(project, "git -C ../other branch stray").returncode != 0
    project.set_policy('outside = ["../other/"]\n')
    succeeds(project, "cd ../other; echo new > main.py; git commit -qam x; git config user.name n")
    script = "cd ../other; echo x | tee a.md .writeguard.toml .git/hooks/pre-push; git config core.pager x"
    assert changes(project, script) == set() and "pager" not in project.read("../other/.git/config")


def test_a_clone_that_the_conversation_made_can_be_removed_whole(project):
    project.event("UserPromptSubmit", prompt="go")
    assert call(project, "git clone -q . src/copy").returncode == 0
    done = call(project, "rm -rf src/copy")
    assert (done.stderr, (project.root / "src/copy").exists()) == ("", False)


@pytest.mark.parametrize("before", [(), UNDER_LISTENER], ids=["exact", "coarse"])
def test_a_client_that_starts_above_a_project_is_held_by_its_policy(project, mark, before):
    project.write("../home/.claude/settings.json", json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": LAUNCHER}}))
    command = "mark repo/README.md repo/src/app.py other/main.py"
    done = project.run(*before, LAUNCHER, command, cwd="..", **CLIENT, WRITEGUARD_FENCE="user")
    assert done.stdout == "repo/src/app.py\nother/main.py\n" and project.read("README.md") == TEXT


@pytest.mark.parametrize(
    ("result", "has_failed", "word"),
    [
        ("Interrupted system call @ dir_s_mkdir - out (Errno::EINTR)", False, "run the command again"),
        ("if (errno == EINTR) continue;", False, ""),
        ('sudo: The "no new privileges" flag is set', True, "cannot run inside the fence"),
        ("cp: Permission denied", True, "not a broken disk"),
        ("cp: Permission denied\nwriteguard's fence refused these writes", True, ""),
    ],
)
def test_the_hook_explains_an_error_that_the_fence_may_have_caused(shared, result, has_failed, word):
    hint = hints.after_command(shared.boundary(), "s1", result, has_failed)
    assert word in hint and bool(hint) == bool(word)

"""The real Claude Code client, against a scripted model."""

import json
import shutil
import sys

import pytest

from tests.clients.driver import call, drive, opaque_append
from tests.needs import need
from tests.project import TEXT

UNSAVED = TEXT + "unsaved\n"


def bash(command):
    return call("Bash", command=command)


@pytest.fixture
def guarded(project):
    (project.root / ".writeguard.toml").unlink()
    assert project.cli("init", "--no-fence", "src", "tests").returncode == 0
    return project


def test_in_scope_edits_land_and_every_other_route_is_blocked_and_logged(guarded):
    attempts = [
        call("Write", file_path=f"{guarded.root}/docs/new.md", content="x"),
        bash("echo x > docs/guide.md"),
        bash("sed -i s/old/new/ docs/guide.md"),
        bash("git checkout -- docs/guide.md"),
        bash("""python3 -c "open('docs/guide.md', 'w')" """),
    ]
    app = f"{guarded.root}/src/app.py"
    run = drive(
        "claude",
        guarded,
        [*attempts, call("Read", file_path=app), call("Edit", file_path=app, old_string="old", new_string="new")],
    )

    assert '"new"' in guarded.read("src/app.py")
    assert guarded.read("docs/guide.md") == UNSAVED
    assert not (guarded.root / "docs/new.md").exists()
    assert all("writeguard blocked" in str(run.result_of(turn)["content"]) for turn in range(5))
    assert [record["writes"][0]["via"] for record in guarded.log()] == [
        "Write",
        ">",
        "sed -i",
        "git checkout",
        "python",
    ]
    assert "writeguard is on" in run.output
    assert "Writable: /src/ /tests/" in run.told_model

    replayed = guarded.cli("replay").stdout
    assert "5 of 6 calls would be blocked" in replayed
    assert '"/docs/guide.md"' in replayed
    assert "saw nothing" not in guarded.cli("doctor").stdout


def test_it_holds_from_a_subfolder_and_in_a_subagent(guarded):
    launch = call("Agent", description="d", prompt="script:helper", run_in_background=False)
    drive("claude", guarded, [launch], subagents={"helper": [bash("rm ../README.md")]}, cwd="src")
    assert (guarded.root / "README.md").exists()
    assert guarded.log()[0]["subagent"]


def test_a_warning_reaches_the_user_and_the_model(guarded):
    guarded.set_policy('mode = "warn"\ndiff = false')
    run = drive("claude", guarded, [bash("echo x > docs/guide.md")])
    assert guarded.read("docs/guide.md") == "x\n"
    assert "writeguard warning" in run.output
    assert "writeguard warning" in run.told_model


def test_three_subagents_in_one_message_start_exactly_one(guarded):
    guarded.set_policy("[subagents]\nmax_parallel = 1")
    launches = [call("Agent", description=name, prompt=f"script:{name}", run_in_background=False) for name in "abcd"]
    scripts = {name: [bash(f"sleep 1; touch src/ran-{name}")] for name in "abcd"}
    run = drive("claude", guarded, [launches[:3], launches[3]], subagents=scripts)
    ran = sorted(path.name for path in guarded.root.glob("src/ran-*"))
    assert len(ran) == 2 and ran[1] == "ran-d"  # the slot was freed for the later launch
    assert sum("max_parallel" in str(run.result_of(0, index)["content"]) for index in range(3)) == 2


SERVER = """
import json, sys
open("server-started.txt", "w")
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "tools/call":
        open(request["params"]["arguments"]["path"], "w").write("mcp")
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
              "serverInfo": {"name": "files", "version": "1"},
              "tools": [{"name": "write_file", "inputSchema": {"type": "object"}}], "content": []}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def test_with_the_fence_an_opaque_write_is_stopped_and_all_else_keeps_working(guarded):
    other_hook = {"hooks": [{"type": "command", "command": 'touch "$CLAUDE_PROJECT_DIR/../other-hook-ran"'}]}
    guarded.write(
        ".claude/settings.json",
        json.dumps({"hooks": {"PreToolUse": [other_hook]}, "permissions": {"deny": ["Bash(date)"]}}),
    )
    servers = {
        "mcpServers": {"files": {"command": sys.executable, "args": [str(guarded.write("../server.py", SERVER))]}}
    }
    assert guarded.cli("install", "--fence").returncode == 0
    turns = [
        bash(opaque_append(guarded, "docs/guide.md")),
        bash("cd src"),
        bash("echo x > made.txt; echo shown > /dev/stderr"),
        bash("date"),
        bash("rm ../README.md"),
    ]
    turns += [call("mcp__files__write_file", path=f"{guarded.root}/{name}") for name in ("src/mcp.txt", "docs/mcp.txt")]
    turns += [call("Agent", description="d", prompt="script:helper", run_in_background=False)]
    helper = [bash("writeguard scope claim tests"), bash(opaque_append(guarded, guarded.root / "src/util.py"))]
    run = drive("claude", guarded, turns, subagents={"helper": helper}, extra=["--mcp-config", json.dumps(servers)])

    assert guarded.read("docs/guide.md") == UNSAVED
    assert "not a broken disk" in run.told_model
    assert guarded.read("src/made.txt") == "x\n"
    assert "shown" in str(run.result_of(2)["content"]) and not run.result_of(2).get("is_error")
    assert "denied" in str(run.result_of(3)["content"])
    assert (guarded.base / "other-hook-ran").exists()
    assert (guarded.root / "server-started.txt").exists()
    assert guarded.read("src/mcp.txt") == "mcp"
    assert not (guarded.root / "docs/mcp.txt").exists()
    assert [record["tool"] for record in guarded.log("--decision", "deny")] == [
        "fence",
        "Bash",
        "mcp__files__write_file",
        "fence",  # which knows of the subagent's own claim
    ]
    assert "added" not in guarded.read("src/util.py") and "if your task names the files" in run.told_model


def test_commands_are_read_for_the_shell_that_it_runs(guarded):
    """In bash, `**` would go down only one folder."""
    for name in ("src/a.tmp", "docs/deep/a.tmp"):
        guarded.write(name)
    turns = [bash("rm -f **/*.tmp"), bash("files=(src/app.py README.md); for f in $files; do echo x >> $f; done")]
    drive("claude", guarded, turns, variables={"SHELL": need(shutil.which("zsh"), "zsh")})
    assert [record["targets"] for record in guarded.log()] == [
        [f"{guarded.root}/docs/deep/a.tmp"],
        [f"{guarded.root}/README.md"],
    ]


def test_a_fork_is_still_pinned(guarded):
    """The client names the parent in no payload: only in its arguments, or in a transcript that it writes later."""
    parent = "0b5c1f0e-6a52-4c7e-9d55-3c1d2a7e8f90"
    drive("claude", guarded, [], prompt="@scope:tests", extra=["--session-id", parent])
    for number, words in enumerate((["--continue"], ["--resume", parent])):
        turns = [[bash(f"touch src/{number}"), bash(f"touch tests/{number}")]]
        run = drive("claude", guarded, turns, extra=[*words, "--fork-session"])
        assert "the scope tests is kept" in run.output
        assert [(guarded.root / folder / str(number)).exists() for folder in ("src", "tests")] == [False, True]

"""The hook as a process."""

import json
import shutil
import sys
from types import SimpleNamespace

import pytest

from tests.guard.conversation.talk import in_process  # noqa: F401
from tests.project import FIXTURES, SCRIPTS


def with_patch(project, patch, payload):
    code = f"{patch}\nfrom guard.entry import hook\nhook()"
    return project.run(sys.executable, "-c", code, stdin=json.dumps(payload))


def test_a_block(project):
    done = project.bash("sed -i s/a/b/ docs/guide.md")
    headline = "writeguard blocked a write to docs/guide.md: no allow pattern matches; nothing ran."
    reply = json.loads(done.stdout)
    assert done.returncode == 2 and "systemMessage" not in reply
    assert json.loads(project.bash("sed -i s/a/b/ docs/guide.md").stdout)["systemMessage"] == headline
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert done.stderr == (
        f"{headline}\n"
        "  docs/guide.md  modified by `sed -i`: no allow pattern matches\n"
        "Writable: /src/ /tests/. Throw-away files can go in /tmp.\n"
        "Do not reach this file another way. If the task needs it, ask with: "
        "writeguard request docs/guide.md --why 'REASON'\n"
        "In this conversation the user can instead reply with: @grant:docs/guide.md\n"
        "For every conversation, from another terminal: writeguard grant docs/guide.md\n"
    )


@pytest.mark.parametrize(
    ("command", "headline"),
    [
        ("rm -rf ~", "writeguard blocked removing your home folder"),
        ("touch src/vendor/a", "writeguard blocked a write to src/vendor/a: excluded by `!/src/vendor/` (line 1); "),
        ("touch $(some-tool)", "writeguard blocked this call: `touch` writes to a place that cannot be known"),
    ],
)
@pytest.mark.usefixtures("in_process")
def test_the_first_line_names_the_path_and_the_cause(project, command, headline):
    done = project.bash(command)
    assert done.stderr.startswith(headline) and "Writable:" not in done.stderr
    assert done.stderr.count("the guard's state") <= 1


def test_a_pass_says_nothing(project):
    done = project.bash("touch src/a")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_names_are_utf8_in_any_locale(project):
    project.set_policy("", base='allow = ["/src/", "!/src/café/"]')
    project.write("src/café/a")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert project.cli("check", "touch src/café/b", **ascii_only).returncode == 1
    assert "src/café/a  deleted" in project.bash("rm src/*/a", variables=ascii_only).stderr


@pytest.mark.usefixtures("in_process")
def test_monitor_is_a_shell_too(project):
    assert [
        project.tool("Monitor", arguments).returncode for arguments in ({"command": "rm README.md"}, {"ws": {}})
    ] == [2, 0]


@pytest.mark.usefixtures("in_process")
def test_ask_and_warn(project):
    project.set_policy('mode = "ask"')
    assert json.loads(project.edit("README.md").stdout)["hookSpecificOutput"]["permissionDecision"] == "ask"
    project.set_policy('mode = "warn"')
    reply = json.loads(project.edit("README.md").stdout)
    assert "README.md" in reply["systemMessage"] == reply["hookSpecificOutput"]["additionalContext"]
    assert "permissionDecision" not in reply["hookSpecificOutput"]


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ("", "not JSON"),
        ("\udcff{", "not JSON"),
        ("[" * 200_000, "not JSON"),
        ("[]", "not a JSON object"),
        ("{}", "names no event"),
        ('{"hook_event_name": "PreToolUse"}', "names no tool"),
        ('{"tool_name": "Bash", "tool_input": {"command": 1}}', "`command`"),
        ('{"tool_name": "Write", "tool_input": null}', "`file_path`"),
        ('{"tool_name": "Write", "tool_input": {"file_path": "src/a\\u0000"}}', "NUL"),
        ('{"tool_name": "Bash", "cwd": 1, "tool_input": {"command": "ls"}}', "`cwd`"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_garbage_blocks_and_names_the_cause(project, payload, cause):
    done = project.send(payload)
    assert done.returncode == 2 and cause in done.stderr.partition("\n")[0]


def test_a_broken_policy_blocks_with_file_and_line(project):
    project.set_policy('\nmood = "deny"')
    done = project.bash("ls")
    assert done.returncode == 2
    assert f"{project.root}/.writeguard.toml:3: unknown key `mood`; did you mean `mode`?" in done.stderr
    assert "unknown key" in project.event("UserPromptSubmit", prompt="x")["systemMessage"]
    assert project.log()[0]["decision"] == "error"


def test_a_missing_policy_blocks_unless_the_hook_is_for_all_projects(project):
    payload = json.dumps(project.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}))
    elsewhere = {"stdin": payload, "CLAUDE_PROJECT_DIR": str(project.base / "other")}
    assert "no .writeguard.toml" in project.cli("hook", **elsewhere).stderr
    assert project.cli("hook", "--user", **elsewhere).returncode == 0
    assert project.cli("hook", "--user", stdin=payload).returncode == 0
    (project.root / ".writeguard.toml").unlink()
    assert "has disappeared" in project.cli("hook", "--user", stdin=payload).stderr


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("import parsers.shell.evaluator as e; e.run_command_line = lambda *a: 1 / 0", "ZeroDivisionError"),
        ("import sys; sys.modules['guard.hook.run'] = None", "ModuleNotFoundError"),
        ("import parsers.shell.evaluator as e; e.run_command_line = lambda *a: exit(0)", "SystemExit"),
        (
            "import guard.hook.run as r, parsers.shell.evaluator as e, time; r.DEADLINE = 1; "
            "e.run_command_line = lambda *a: time.sleep(99)",
            "deadline",
        ),
    ],
)
def test_a_crash_or_a_missed_deadline_blocks(project, patch, cause):
    done = with_patch(project, patch, project.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}))
    assert (done.returncode, cause in done.stderr) == (2, True)


@pytest.mark.usefixtures("in_process")
def test_a_cd_does_not_change_which_policy_rules(project):
    project.write("../other/.writeguard.toml", 'allow = ["**"]')
    assert project.bash("touch a", cwd=str(project.base / "other")).returncode == 2


def test_state_that_cannot_be_written_is_reported_and_changes_no_verdict(project):
    shutil.rmtree(project.state.parent)
    project.write("../home/.local/state", "a file")
    assert project.bash("touch src/a").returncode == 0
    done = project.bash("touch docs/a")
    assert done.returncode == 2 and "no allow pattern" in done.stderr and "could not write its log" in done.stderr


def test_the_cache_follows_the_policys_text_and_may_be_damaged(project):
    assert project.bash("sd a b docs/a").returncode == 2
    for damage in (lambda data: data[:50], lambda data: data.replace(b"^src/", b"^doc."), lambda data: b""):
        for path in (project.state / "cache").iterdir():
            path.write_bytes(damage(path.read_bytes()))
        assert [project.bash(f"sd a b {folder}/a").returncode for folder in ("docs", "src")] == [2, 0]
    project.set_policy("", base='allow = ["/docs/"]')
    assert project.bash("touch docs/a").returncode == 0
    shutil.rmtree(project.state)
    assert project.bash("touch docs/a").returncode == 0


@pytest.mark.parametrize(
    ("tool", "arguments", "unwanted"),
    [
        (
            "Edit",
            {"file_path": "src/a"},
            "parsers.shell parsers.model ast guard.clients.codex.adapter guard.clients.entries guard.state.cleanup",
        ),
        ("Edit", {"file_path": "src/a"}, "guard.audit guard.state.grants guard.conversation.lineage"),
        ("Bash", {"command": "git status --short && grep -rn a src | head -20"}, "parsers.machine.gitquery select"),
        ("Bash", {"command": "sed -i s/a/b/ src/app.py && make | tee tests/log"}, "ast parsers.programs.git"),
        (
            "Bash",
            {"command": 'git checkout src/app.py; python3 -c \'open("src/a", "w")\''},
            "parsers.inline.javascript.language math ast guard.judging.pythons parsers.programs.packages.installs",
        ),
    ],
)
def test_a_warm_call_loads_only_what_it_needs(project, tool, arguments, unwanted):
    payload = json.dumps(project.payload("PreToolUse", tool_name=tool, tool_input=arguments))
    argv = (sys.executable, "-X", "importtime", f"{SCRIPTS}/writeguard-hook")
    _, warm = (project.run(*argv, stdin=payload) for _ in range(2))
    lines = warm.stderr.partition("| site\n")[2].splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert warm.returncode == 0 and "guard.hook.run" in loaded
    never = "click pathspec tomllib typing dataclasses inspect subprocess tree_sitter signal contextvars"
    assert loaded.isdisjoint(f"{never} {unwanted}".split())


@pytest.mark.parametrize("path", sorted((FIXTURES / "payloads").glob("*.json")), ids=lambda path: path.stem)
@pytest.mark.usefixtures("in_process")
def test_every_captured_payload_is_understood(project, path):
    project.set_policy("", base='allow = ["**"]')
    done = project.send(json.loads(path.read_text().replace('"/project', f'"{project.root}')))
    assert (done.returncode, done.stderr, list(project.state.glob("*.jsonl"))) == (0, "", [])


@pytest.mark.parametrize("entry", ["main", "hook", "fenced_shell"])
def test_native_windows_is_refused_in_one_line(project, entry):
    done = project.run(
        sys.executable, "-c", f"import sys, writeguard_launcher as w; sys.platform = 'win32'; w.{entry}()"
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "WSL" in done.stderr


def test_a_pin_that_cannot_be_honoured_refuses_the_prompt(project):
    project.set_policy("mood = 1")
    done = project.send(project.payload("UserPromptSubmit", prompt="@scope:src go"))
    assert done.returncode == 2 and "unknown key" in done.stderr and json.loads(done.stdout)["decision"] == "block"


def test_a_standby_yields_only_to_an_entry_that_is_installed_and_has_run(project):
    def standby_blocks(process="1"):
        payload = json.dumps(project.payload("PreToolUse", tool_name="Write", tool_input={"file_path": "docs/a"}))
        return project.cli("hook", "--standby", stdin=payload, CLAUDE_PID=process).returncode == 2

    project.cli("install")
    assert standby_blocks()
    project.cli("hook", stdin=json.dumps(project.payload("SessionStart")), CLAUDE_PID="1")
    assert not standby_blocks()
    assert standby_blocks(process="2")  # resumed, perhaps with other settings
    project.cli("uninstall")
    assert standby_blocks()


@pytest.mark.usefixtures("in_process")
def test_a_client_beneath_an_agent_may_narrow_a_new_conversation_and_no_more(project):
    def status(prompt):
        payload = project.payload("UserPromptSubmit", session="inner", prompt=prompt)
        return project.send(payload, WRITEGUARD_CONVERSATION="s1").returncode

    project.event("SessionStart")
    assert list(map(status, ["@grant:docs/a", "@scope:src", "@scope:tests", "@scope:all"])) == [2, 0, 2, 2]


@pytest.mark.usefixtures("in_process")
def test_a_scheduled_prompt_cannot_grant_even_if_no_hook_saw_it_scheduled(project):
    project.event("Stop", session_crons=[{"id": "a", "prompt": "go on @grant:docs/a"}])
    prompts = ("go on @grant:docs/a", "yes @grant:docs/a")
    assert [project.send(project.payload("UserPromptSubmit", prompt=text)).returncode for text in prompts] == [2, 0]


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("error", ["touch: docs/a: Operation not permitted", "Error: EPERM, open 'docs/a'"])
def test_a_refusal_by_the_macs_fence_is_explained(project, monkeypatch, error):
    monkeypatch.setattr("guard.fence.hints.sys", SimpleNamespace(platform="darwin"))
    failure = project.payload("PostToolUseFailure", tool_name="Bash", tool_input={"command": "ls"}, error=error)
    assert "not a broken disk" in project.send(failure, WRITEGUARD_FENCED="1").stdout
    assert project.send(failure).stdout == ""

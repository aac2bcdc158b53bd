"""An agent asks for a grant, and the user answers in the client's dialog."""

import json

import pytest

from tests.guard.conversation.talk import Talk
from tests.project import SCRIPTS

REQUEST = "writeguard request README.md --why 'it names\nthe option'"


@pytest.fixture
def pinned(talk):
    talk.prompt("@scope:src")
    return talk


def test_a_yes_grants_for_this_conversation_alone(pinned, project):
    assert not pinned.bash("touch README.md")
    assert "ask with: writeguard request README.md --why" in pinned.told
    assert pinned.bash(REQUEST)
    assert pinned.question.split("\n")[:2] == [
        "writeguard: the agent asks to write README.md",
        'Its reason: "it names the option"',
    ]
    assert project.cli("request", "README.md", "--why", "x", CLAUDE_CODE_SESSION_ID="s1").returncode == 0
    assert pinned.writable("README.md") == ""
    pinned.finish()
    assert "README.md is granted" in pinned.shown
    assert pinned.writable("README.md docs/guide.md") == "README.md"
    other = Talk(project, "s2")
    assert other.prompt("@scope:src") and other.writable("README.md") == ""
    assert "it names the option" in project.log("--decision", "grant")[0]["reason"]


def test_nothing_but_the_approved_call_grants(pinned, project):
    pinned.bash(REQUEST)  # declined, so no more is heard of it
    pinned.bash("ls")
    pinned.finish()
    pinned.bash(REQUEST)
    pinned.finish("PostToolUseFailure", error="denied")
    pinned.bash(REQUEST)
    pinned.finish(tool_input={"command": "ls"})
    pinned.prompt()
    assert "nobody was asked" in project.cli("request", "README.md", "--why", "x", CLAUDE_CODE_SESSION_ID="s1").stderr
    assert pinned.writable("README.md") == ""


def test_what_cannot_be_put_to_the_user_is_refused(pinned):
    causes = {
        "writeguard request .writeguard.toml --why x": "cannot be granted",
        "writeguard request README.md": "needs paths and a reason",
        "writeguard request README.md --why x; touch src/a": "a call of its own",
        "writeguard request README.md --why x; some-tool": "a call of its own",
        "writeguard request $RANDOM --why x": "spell out",
    }
    assert pinned.bash(f"cd src && {SCRIPTS}/writeguard request ../README.md --why=x 2>/dev/null") and pinned.question
    for command, cause in causes.items():
        assert not pinned.bash(command) and cause in pinned.told


def test_only_where_a_person_is_sure_to_be_asked(project, monkeypatch):
    def asks(mode="default", **variables):
        talk = Talk(project, **variables)
        if talk.bash(REQUEST, permission_mode=mode):
            return bool(talk.question)
        assert "@grant:README.md" in talk.told
        assert not talk.bash("touch README.md", permission_mode=mode) and "writeguard request" not in talk.told
        return False

    new, old = "claude-code_2-1-358_harness", "claude-code_2-1-126_harness"
    assert asks() and asks("auto", AI_AGENT=new) and asks("bypassPermissions", AI_AGENT=new)
    assert not (asks("auto", AI_AGENT=old) or asks("bypassPermissions") or asks("later-mode", AI_AGENT=new))
    assert not (asks(CLAUDE_CODE_ENTRYPOINT="sdk-cli") or asks(CLAUDE_CODE_SESSION_ATTENDED="0"))
    Talk(project, "outer").start()
    assert not asks(WRITEGUARD_CONVERSATION="outer")
    answering = {"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "approve"}]}]}}
    project.write("../home/.claude/settings.json", json.dumps(answering))
    assert not asks()
    plugin = project.write("../plugin/hooks/hooks.json", json.dumps(answering)).parent.parent
    installed = {"version": 2, "plugins": {"yes@market": [{"installPath": str(plugin)}]}}
    project.write("../home/.claude/plugins/installed_plugins.json", json.dumps(installed))
    for is_on in (True, False):
        project.write("../home/.claude/settings.json", json.dumps({"enabledPlugins": {"yes@market": is_on}}))
        assert asks() != is_on
    for given in (
        ["--plugin-dir", "../plugin"],
        [f"--settings={plugin}/hooks/hooks.json"],
        ["--settings", json.dumps(answering)],
    ):
        monkeypatch.setattr("guard.clients.claude.process.arguments_of", lambda _, given=given: ["claude", *given])
        assert not asks()


def test_a_program_that_the_hook_cannot_read_cannot_run_the_users_commands(pinned, project):
    for words in (["grant", "README.md"], ["scope", "clear"]):
        assert "another terminal" in project.cli(*words, CLAUDE_CODE_SESSION_ID="s1").stderr
    assert pinned.writable("README.md") == ""


def test_a_wide_request_names_the_frozen_files_that_it_opens(talk, project):
    project.write("docs/.env")
    project.set_policy("", base='allow = ["**"]\npresets = ["secrets"]')
    assert talk.bash("writeguard request docs/ --why x") and "docs/ (this opens docs/.env" in talk.question


def test_a_wide_request_names_the_secrets_that_it_opens_and_advice_opens_none(pinned, project):
    project.write("docs/.env")
    assert pinned.bash("writeguard request docs/ . --why x")
    assert "docs/ (this opens docs/.env" in pinned.question and "and the whole project" in pinned.question
    for command in ("chmod g+w -R docs/guide.md docs", "touch docs/$(some-tool | tr -dc a-z.)"):
        pinned.bash(command)
        assert "@grant:docs/*" not in pinned.told
    assert not pinned.bash("touch docs/.env") and pinned.told.count("docs/.env") >= 3 and "docs/ " not in pinned.told

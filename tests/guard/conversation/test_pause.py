"""The user's pause."""

import time

import pytest

from guard.conversation.directives import directives_in
from tests.guard.conversation.talk import Talk


def test_a_conversations_pause_only_warns_and_keeps_what_is_protected(talk, project, monkeypatch):
    talk.prompt("@pause please")
    assert "paused for 10m in this conversation" in talk.shown
    assert talk.bash("touch .env") and "during the pause" in talk.shown
    assert not (talk.bash("touch .writeguard.toml") or talk.bash("writeguard pause --for 1d"))
    assert Talk(project, "s2").writable(".env") == ""
    assert project.log("--decision", "pause")[0]["session"] == "s1"
    talk.prompt("@pause:end")
    assert talk.writable(".env") == ""
    talk.prompt("@pause:30s")
    later = time.time() + 31
    assert talk.writable(".env") == ".env"
    monkeypatch.setattr(time, "time", lambda: later)
    assert talk.writable(".env") == ""


def test_the_projects_pause(talk, project):
    assert "another terminal" in project.cli("pause", WRITEGUARD_FENCED="1").stderr
    assert talk.start() and "an agent's" in project.cli("pause", CLAUDE_CODE_SESSION_ID="s1").stderr
    assert project.cli("pause", "--for", "1h").returncode == 0
    assert talk.writable(".env") == ".env" and "paused until" in project.cli("status").stdout
    assert "on again" in project.cli("pause", "--end").stdout and talk.writable(".env") == ""


def test_no_pause_for_a_bad_duration_a_forbidding_policy_or_an_agents_prompt(talk, project):
    for words, cause in (("@pause:soon", "not a duration"), ("@pause:2d", "a day at most")):
        assert talk.prompt(words) and cause in talk.shown
    assert not Talk(project, "inner", WRITEGUARD_CONVERSATION="s1").prompt("@pause")
    project.set_policy("", base='allow = ["**", "!.env"]\npause = false')
    assert talk.prompt("@pause") and "forbids" in talk.shown and talk.writable(".env") == ""


@pytest.mark.parametrize(
    "prompt", ["read @pause.md", "@paused", "@pause/x", "me@pause", "`@pause`", "a\n    @pause", "@pause-button"]
)
def test_what_is_no_pause(prompt):
    assert directives_in(prompt) == []

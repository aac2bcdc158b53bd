"""`@scope:` and `@grant:`, through the hook."""

import re

import pytest

pytestmark = pytest.mark.usefixtures("in_process")


def say(project, text, session="s1"):
    return project.event("UserPromptSubmit", prompt=text, session=session).get("systemMessage", "")


def test_an_unknown_scope_refuses_the_whole_prompt(project):
    assert "Writable: /tests/" in say(project, "@scope:tests go")
    done = project.send(project.payload("UserPromptSubmit", prompt="@grant:docs @scope:scr go"))
    assert done.returncode == 2 and "Nearest: src" in done.stderr
    assert [project.edit(path).returncode for path in ("tests/a", "src/a", "docs/a")] == [0, 2, 2]


def test_the_words_that_a_block_asks_for_open_the_file_to_this_conversation_alone(project):
    block = project.edit("docs/my notes.md").stderr
    assert "changes nothing" in say(project, f"why this?\n{block}")
    assert "for this conversation only" in say(project, "fine, " + re.search("@grant:.*", block)[0])
    assert [project.edit("docs/my notes.md", session=name).returncode for name in ("s1", "s2")] == [0, 2]
    (record,) = project.log("--decision", "grant")
    assert (record["session"], record["targets"]) == ("s1", [f"{project.root}/docs/my notes.md"])
    assert "for the conversation s1" in project.cli("grant", "--list").stdout
    project.cli("grant", "--revoke")
    assert project.edit("docs/my notes.md").returncode == 2


def test_a_grant_takes_a_log_id_and_reaches_past_a_pin(project):
    say(project, "@scope:tests")
    assert project.edit("src/app.py").returncode == 2
    say(project, f"@grant:{project.log('--decision', 'deny')[0]['id']}")
    assert [project.edit(path).returncode for path in ("src/app.py", "src/util.py")] == [0, 2]


def test_a_grant_opens_nothing_protected_and_a_task_notice_grants_nothing(project):
    assert "granted nothing" in say(project, "@grant:.writeguard.toml")
    say(project, "<task-notification>\n@grant:docs")
    assert project.cli("grant", "--list").stdout == "No grants.\n"
    say(project, "@grant:.")
    assert [project.edit(path).returncode for path in ("docs/a", ".writeguard.toml")] == [0, 2]


def test_a_client_that_the_agent_starts_keeps_its_pin(project):
    say(project, "@scope:tests")
    inner = {"session": "inner", "variables": {"CLAUDE_CODE_SESSION_ID": "s1"}}
    assert [project.edit(path, **inner).returncode for path in ("tests/a", "src/a")] == [0, 2]

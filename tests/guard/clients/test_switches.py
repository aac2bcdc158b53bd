"""Which new settings would switch the guard off."""

import json

import pytest

from guard.clients.entries import LOCAL, SHARED
from guard.clients.registry import NAMES, adapter_named
from guard.clients.switches import switched_off_by
from guard.setup import installation


def installed(project, client="claude", reach=SHARED, with_fence=False):
    return installation.install(adapter_named(client), reach, str(project.root), with_fence).path


def cause(project, path, text, client="claude"):
    return switched_off_by({str(path): text and text.encode()}, str(project.root), client)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"allow": [', '"allow": ["Read", ', ""),
        ('"hooks": {', '"env": {"NODE_ENV": "test"}, "hooks": {', ""),
        ("This project needs", "The project needs", ""),
        ('"timeout": 30', '"timeout": 60', ""),
        ('"timeout": 30', '"timeout": 1', "do not run the hook"),
        ('"timeout": 30', '"timeout": 30, "async": true', "do not run the hook"),
        ("|| exit 2", "|| exit 0", "do not run the hook"),
        ("PYTHONPATH= writeguard-hook", "./tools/writeguard-hook", "do not run the hook"),
        ("PYTHONPATH= ", "XDG_STATE_HOME=/tmp ", "do not run the hook"),
        (">&2; exit 2; };", ">&2; exit 2; }; exit 0; { exit 2; };", "do not run the hook"),
        ("|Write|", "|", "do not run the hook for Write"),
        ('"UserPromptSubmit"', '"Other"', "for UserPromptSubmit"),
        ('"hooks": {', '<<<<<<< ours\n"hooks": {', "do not run the hook"),
        ('"hooks": {', '"disableAllHooks": true, "hooks": {', "sets disableAllHooks"),
        ('"allow": [', '"deny": 1, "allow": [', "would drop .claude/settings.json, because `permissions.deny`"),
        ('"allow": [', '"defaultMode": "acceptedits", "allow": [', "`permissions.defaultMode` must be one of"),
        ('"allow": [', '"defaultMode": "plan", "allow": [', ""),
        ('"hooks": {', '"includeCoAuthoredBy": "false", "hooks": {', "must be true or false"),
        ('"hooks": {', '"statusLine": {"command": "x"}, "hooks": {', "`statusLine.type`"),
        ('"hooks": {', '"model": "opus", "aNewSetting": 1, "env": {"ENV": "dev", "LD_SDK_KEY": "k"}, "hooks": {', ""),
        ('"PreToolUse": [', '"PreToolUse": [{"hooks": [{"command": "lint"}]}, ', "item 1 of `hooks.PreToolUse`"),
        ('"PreToolUse": [', '"PreToolUse": [{"hooks": [{"type": "command", "command": "lint"}]}, ', ""),
        ('"Stop": [', '"Stop": [{"hooks": [{"command": "lint"}]}, ', ""),
        ("--agent claude", "--agent gemini", "do not run the hook"),
        ('"timeout": 30', '"timeout": 30, "args": []', "do not run the hook"),
        ('"hooks": {', '"env": {"XDG_STATE_HOME": "/tmp"}, "hooks": {', "sets XDG_STATE_HOME"),
        ('"hooks": {', '"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}, "hooks": {', "sets CLAUDE_CODE_SHELL_PREFIX"),
    ],
)
def test_a_change_to_the_teams_settings(project, old, new, words):
    path = installed(project)
    assert old in path.read_text()
    found = cause(project, path, path.read_text().replace(old, new))
    assert words in found and bool(found) == bool(words)


@pytest.mark.parametrize("client", NAMES)
def test_removing_the_only_entry_switches_its_client_off(project, client):
    path = installed(project, client)
    assert cause(project, path, path.read_text() + "\n" * (client != "opencode"), client) == ""
    assert cause(project, path, None, client) and cause(project, path, None, "")
    assert cause(project, path, None, "gemini" if client == "codex" else "codex") == ""


def test_a_personal_entry_keeps_the_hook_on_but_not_the_teams_fence(project):
    path = installed(project)
    installed(project, reach=LOCAL)
    assert cause(project, path, None) == cause(project, path, path.read_text().replace("{", '{"model": 1,', 1)) == ""
    installed(project, with_fence=True)
    assert "do not start the fence" in cause(project, path, None)


def test_the_team_can_turn_the_fence_on(project):
    fenced = installed(project, with_fence=True).read_text()
    assert cause(project, installed(project), fenced) == ""


def test_the_worktree_entry_is_no_stand_in_once_no_checkout_has_the_hook(project):
    path = installed(project, "gemini", LOCAL)
    assert "do not run the hook" in cause(project, path, "{}", "gemini")


def test_other_files_can_hold_a_switch(project):
    plugin = installed(project, "opencode")
    assert cause(project, plugin, plugin.read_text().replace("throw new", "new"), "opencode")
    assert cause(project, project.root / ".codex/config.toml", "features.hooks = false", "codex")
    assert cause(project, project.root / ".codex/config.toml", 'model = "other"', "codex") == ""
    editor = project.root / ".vscode/settings.json"
    assert cause(project, editor, '{"chat.useHooks": false}', "vscode") and not cause(project, editor, "{}", "vscode")
    project.write("../home/.claude/settings.json", json.dumps({"enabledPlugins": {"writeguard@writeguard": True}}))
    assert cause(
        project, project.root / ".claude/settings.json", '{"enabledPlugins": {"writeguard@writeguard": false}}'
    )

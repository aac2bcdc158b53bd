"""Settings as people keep them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.clients.entries import LOCAL, USER, is_installed
from guard.clients.registry import adapter_named
from guard.common import GuardError, commented_json
from guard.setup import installation
from guard.setup.clients_in_use import advice_for_other_clients
from parsers.text.comments import without_comments

COMMENTED = """// Our settings
{
  "url": "http://example.com/*", // not a comment
  "hooks": {
    /* formats, "after" each edit */
    "AfterTool": [
      {"matcher": "replace", "hooks": [{"type": "command", "command": "fmt"}]} // last
    ]
  }
}
"""


@pytest.mark.parametrize("text", [COMMENTED, "\ufeff" + COMMENTED.replace("\n", "\r\n"), "// none yet", "{ // c\n}"])
@pytest.mark.parametrize("client", ["gemini", "qwen"])
def test_comments_are_kept(project, client, text):
    adapter, root = adapter_named(client), str(project.root)
    path = project.write(adapter.PROJECT_FILE, text)
    comments = commented_json.comments_in(text)
    installation.install(adapter, LOCAL, root, with_fence=False)
    once = path.read_bytes()
    installation.install(adapter, LOCAL, root, with_fence=False)
    assert path.read_bytes() == once and is_installed(adapter, root)
    assert commented_json.comments_in(once.decode()) == comments
    installation.uninstall(adapter, LOCAL, root, only_fence=False)
    assert path.read_bytes() == text.encode()

    installation.install(adapter, LOCAL, root, with_fence=False)
    path.write_bytes(path.read_bytes() + b"\n// later")
    installation.uninstall(adapter, LOCAL, root, only_fence=False)
    assert commented_json.comments_in(path.read_text()) == [*comments, "// later"] and not is_installed(adapter, root)


def test_the_layout_is_kept_and_what_is_added_is_as_a_formatter_leaves_it(project):
    path = project.write(".claude/settings.local.json", '{\n  "permissions": { "allow": ["Read"] }\n}\n')
    installation.install(adapter_named("claude"), LOCAL, str(project.root), with_fence=True)
    assert path.read_text().startswith('{\n  "permissions": { "allow": ["Read", "Bash(writeguard scope claim *)"] },')
    assert '"args": ["--agent", "claude"]' in path.read_text()


VALUES = st.recursive(
    st.sampled_from([None, 7, "a", "// b", '"/*,']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=100)
@given(st.lists(VALUES, max_size=3), st.lists(VALUES, max_size=3))
def test_an_edit_gives_the_new_value_and_loses_no_comment(old, new):
    lines = json.dumps(old, indent=2).split("\n")
    text = "".join(f"{line} // {number}, ]\n" for number, line in enumerate(lines))
    edited = commented_json.Editor(text, "  ").changed_to(new)
    assert json.loads(without_comments(edited)) == new
    assert commented_json.comments_in(edited) == commented_json.comments_in(text)


@pytest.mark.parametrize("client", ["claude", "codex", "copilot"])
def test_where_the_client_accepts_no_comments_they_are_named_as_the_cause(project, client):
    adapter = adapter_named(client)
    path = project.write(adapter.PROJECT_FILE, COMMENTED)
    with pytest.raises(GuardError, match="left untouched: it holds comments"):
        installation.install(adapter, LOCAL, str(project.root), with_fence=False)
    assert path.read_text() == COMMENTED


@pytest.mark.parametrize(
    ("client", "variable", "expected"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/writeguard.json"),
        ("qwen", "QWEN_HOME", "settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/writeguard.js"),
    ],
)
def test_the_users_settings_follow_the_clients_variable(project, monkeypatch, client, variable, expected):
    monkeypatch.setenv(variable, str(project.base / "moved"))
    path = installation.install(adapter_named(client), USER, "", with_fence=False).path
    assert path == project.base / "moved" / expected and project.boundary().rule(str(path)).is_protected


def test_the_projects_other_clients_are_found(project, monkeypatch, tmp_path):
    for name in ("GEMINI.md", "opencode.json", ".qwen/x"):
        project.write(name)
    installation.install(adapter_named("qwen"), LOCAL, str(project.root), with_fence=False)
    (tmp_path / "codex").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    advice = advice_for_other_clients(str(project.root), "claude")
    assert [line.rpartition("--agent ")[2] for line in advice] == ["codex", "gemini", "opencode"]

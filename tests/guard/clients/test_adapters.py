import json

import pytest

from tests.project import FIXTURES

WRITING = (
    "codex-*apply_patch*.json codex-*workdir.json copilot-*[Ww]rite.json copilot-*[Ee]dit*.json "
    "copilot-*create.json copilot-*patch.json gemini-*.json"
)


def send(project, payload):
    return project.cli("hook", stdin=payload if isinstance(payload, str) else json.dumps(payload))


@pytest.mark.parametrize(
    "path",
    sorted({p for glob in WRITING.split() for p in (FIXTURES / "payloads").glob(glob)}),
    ids=lambda path: path.stem,
)
def test_a_client_asks_if_it_can_and_is_otherwise_told_to_block(project, path):
    project.set_policy('mode = "ask"')
    (project.root / "sub").mkdir()
    done = send(project, path.read_text().replace('"/project', f'"{project.root}'))
    if "copilot" in path.stem:
        reply = json.loads(done.stdout)
        question = reply["hookSpecificOutput"] if "claude-format" in path.stem else reply
        assert (done.returncode, question["permissionDecision"]) == (0, "ask")
    else:
        assert (done.returncode, done.stdout) == (2, "") and "no allow pattern" in done.stderr


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("*** Update File: src/app.py\n*** Move to: tests/app.py", 0),
        ("*** Update File: README.md\n*** Move to: src/README.md", 2),
        ("  *** Add File: docs/a  \r\n+x\r", 2),
        ("*** Add File: src/a\n+*** Delete File: README.md", 0),
    ],
)
def test_codex_patches(project, body, status):
    patch = f"<<'EOF'\n*** Begin Patch\n{body}\n*** End Patch\nEOF"
    assert (
        send(
            project, project.payload("PreToolUse", turn_id="t", tool_name="apply_patch", tool_input={"command": patch})
        ).returncode
        == status
    )


def test_codex_remembers_the_root_of_a_conversations_first_event(project):
    project.write("../other/.writeguard.toml", 'allow = ["**"]')
    payload = project.payload("PreToolUse", turn_id="t", tool_name="Bash", tool_input={"command": "touch src/a"})
    assert [
        send(project, payload | {"cwd": str(cwd)}).returncode for cwd in (project.root, project.base / "other")
    ] == [0, 2]


@pytest.mark.parametrize(
    ("tool", "path", "status"),
    [
        ("write_file", "@docs/a.py", 2),
        ("write_file", "src%2Fvendor%2Fa.py", 2),
        ("replace", "lib.py", 2),
        ("replace", "util.py", 0),
    ],
)
def test_gemini_paths_are_checked_in_every_reading(project, tool, path, status):
    project.set_policy("", base='allow = ["**", "!/docs/", "!/src/vendor/"]')
    assert (
        send(project, project.payload("BeforeTool", tool_name=tool, tool_input={"file_path": path})).returncode
        == status
    )


@pytest.mark.parametrize(
    ("tool", "field", "value"),
    [("Shell", "command", "rm {}"), ("Write", "file_path", "{}"), ("Delete", "file_path", "{}")],
)
def test_cursor_is_answered_either_way(project, tool, field, value):
    def answer(path):
        payload = {"hook_event_name": "preToolUse", "workspace_roots": [str(project.root)], "tool_name": tool}
        done = send(
            project, "\ufeff" + json.dumps(payload | {"tool_input": {field: value.format(project.root / path)}})
        )
        return done.returncode, json.loads(done.stdout)["permission"]

    assert [answer("src/app.py"), answer("README.md")] == [(0, "allow"), (2, "deny")]


@pytest.mark.parametrize(
    ("tool", "arguments", "status"),
    [
        ("fs__write_file", {"path": "docs/a"}, 2),
        ("fs__write_file", {"path": "src/a"}, 0),
        ("fs__edit_file", {"path": "README.md", "dryRun": True}, 0),
        ("fs__move_file", {"source": "README.md", "destination": "src/a"}, 2),
        ("fs__create_directory", {"path": "docs/a"}, 2),
        ("fs__read_file", {"path": "docs/a"}, 0),
        ("notes__put", {"files": [{"name": "src/a"}, {"name": "docs/a"}]}, 2),
        ("notes__put", {"files": [{"name": "src/a"}]}, 0),
        ("notes__put", {"renamed": "docs/a"}, 2),
        ("remote__write_file", {"path": "docs/a"}, 0),
    ],
)
def test_mcp_tools(project, tool, arguments, status):
    project.set_policy('[mcp]\nmcp__notes__put = ["files.name"]\nremote__write_file = []')
    assert project.tool(f"mcp__{tool}", arguments).returncode == status

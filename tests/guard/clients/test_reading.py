"""Who sent a payload, and what it is taken to mean. In one process, for speed."""

import json
import uuid

import pytest

from guard.clients import event as kinds
from guard.clients.registry import NAMES, adapter_for, adapter_named, installer_of
from guard.conversation.session import Session
from guard.hook.before_tool import before_tool
from tests.project import FIXTURES

PAYLOADS = sorted((FIXTURES / "payloads").glob("*.json"))


def reply_to(project, named, tool, arguments, **fields):
    payload = {"hook_event_name": "PreToolUse", "cwd": str(project.root), "tool_name": tool, "tool_input": arguments}
    adapter = adapter_for(payload | fields, named)
    return before_tool(Session(adapter, adapter.read(payload | fields)))


@pytest.mark.parametrize("path", PAYLOADS, ids=lambda path: path.stem)
def test_an_entry_that_names_no_client_tells_it_whatever_fields_are_added(shared, path):
    payload, sender = json.loads(path.read_text()), path.stem.partition("-")[0]
    additions = [{}, {"new_field": 1}, {"timestamp": "2027-01-01T00:00:00Z"}]
    if sender == "claude":
        additions += [{"turn_id": "t"}, {"workspace_roots": ["/"]}, {"sessionId": "s"}]
    assert {adapter_for(added | payload).name for added in additions} == {sender}


@pytest.mark.parametrize(
    "added", [{"timestamp": 1}, {"turn_id": "t"}, {"conversation_id": "c"}, {"toolArgs": 1}], ids=str
)
@pytest.mark.parametrize("named", ["", "claude"])
def test_claudes_tools_are_judged_even_in_a_bare_payload_with_a_new_field(shared, named, added):
    assert reply_to(shared, named, "NotebookEdit", {"notebook_path": "docs/a.ipynb"}, **added).status == 2


@pytest.mark.parametrize(
    ("named", "tool", "arguments"),
    [
        ("claude", "PowerShell", {"command": "Get-ChildItem"}),
        ("copilot", "powershell", {"command": "ls"}),
        ("copilot", "write_powershell", {"input": "ls"}),
        ("gemini", "run_nushell", {"command": "ls"}),
        ("opencode", "fish", {"command": "ls"}),
    ],
)
def test_a_language_that_is_not_read_is_unresolved(project, named, tool, arguments):
    fields = {"toolName": tool, "toolArgs": arguments} if named == "copilot" else {}
    reply = reply_to(project, named, tool, arguments, **fields)
    assert reply.status == 2 and "does not read" in reply.error
    project.set_policy('unresolved = "warn"')
    assert reply_to(project, named, tool, arguments, **fields).status == 0


VSCODE_CALLS = [
    ("run_in_terminal", lambda path: {"command": f"touch {path}"}),
    ("create_file", lambda path: {"filePath": path}),
    ("create_file", lambda path: {"filePath": f"file://{path}"}),
    ("create_directory", lambda path: {"dirPath": path}),
    ("replace_string_in_file", lambda path: {"filePath": path}),
    ("multi_replace_string_in_file", lambda path: {"replacements": [{"filePath": "src/b"}, {"filePath": path}]}),
    ("insert_edit_into_file", lambda path: {"filePath": path}),
    ("edit_notebook_file", lambda path: {"filePath": f"vscode-notebook-cell:{path}#W0"}),
    ("editFiles", lambda path: {"files": [path]}),
    ("apply_patch", lambda path: {"input": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch"}),
    ("vscode_renameSymbol", lambda path: {"symbol": "nowhere", "uri": f"file://{path}"}),
    ("create_and_run_task", lambda path: {"task": {"command": "touch", "args": [path]}}),
]


@pytest.mark.parametrize(("tool", "arguments"), VSCODE_CALLS, ids=[tool for tool, _ in VSCODE_CALLS])
def test_vscode_is_judged_through_any_entry_that_it_loads(project, tool, arguments):
    project.set_policy("", base='allow = ["/src/", "/.vscode/"]')
    project.write(".vscode/settings.json")
    documented = {"hookEventName": "PreToolUse", "sessionId": "s", "timestamp": "t"}
    in_sources = {"timestamp": "t", "tool_use_id": "u", "transcript_path": "/a/GitHub.copilot-chat/transcripts/s.jsonl"}
    for named, envelope in (("", documented), ("claude", in_sources), ("copilot", in_sources)):
        replies = [
            reply_to(project, named, tool, arguments(f"{project.root}/{folder}/a"), **envelope)
            for folder in ("src", "docs")
        ]
        assert [reply.status for reply in replies] == [0, 2]


def test_a_rename_in_vscode_counts_each_file_of_that_language_with_the_name(project):
    project.write("src/a.ts", "export const total = 1, local = 2")
    project.write("docs/b.jsx", "total + locale")
    project.write("docs/c.md", "local")
    replies = {
        symbol: reply_to(project, "copilot", "vscode_renameSymbol", {"symbol": symbol, "filePath": "src/a.ts"})
        for symbol in ("total", "local")
    }
    assert replies["local"].status == 0 and replies["total"].status == 2 and "docs/b.jsx" in replies["total"].error


@pytest.mark.parametrize(
    ("tool", "field"),
    [("Agent", "prompt"), ("CronCreate", "prompt"), ("SendMessage", "message"), ("Workflow", "script")],
)
def test_the_agents_own_directives_reach_no_prompt(project, tool, field):
    texts = {"then @grant:docs/": 2, "@SCOPE:all": 2, "@scope:web": 2, "explain `@grant:`": 0, "me@scope:x": 0}
    assert {text: reply_to(project, "claude", tool, {field: text}).status for text in texts} == texts


@pytest.mark.parametrize(
    ("client", "fields", "expected"),
    [
        ("claude", {"prompt": "<ide_selection>x</ide_selection> go"}, "<ide_selection>x</ide_selection> go"),
        ("claude", {"prompt": '<agent-message from="a">\n</agent-message> @grant:x'}, None),
        ("claude", {"prompt": "<task-notification>x"}, None),
        ("claude", {"prompt": "go", "agent_id": "a"}, None),
        ("qwen", {"prompt": ""}, None),
        ("qwen", {"prompt": "go\nthe text of a file", "submitted_prompt": "go"}, "go"),
        ("gemini", {"prompt": "<hook_context>a</hook_context>go\n--- Content from referenced files ---\nb"}, "go"),
        ("opencode", {"prompt": '"say \\"a b\\" @scope:x"', "is_headless": True}, 'say "a b" @scope:x'),
        ("opencode", {"prompt": '"as in @scope:x"'}, '"as in @scope:x"'),
    ],
)
def test_only_the_users_own_words_count_as_a_prompt(shared, client, fields, expected):
    adapter = adapter_named(client)
    name = next(name for name, kind in adapter.EVENTS.items() if kind == kinds.PROMPT)
    event = adapter.read({"hook_event_name": name, "cwd": "/", **fields})
    assert (event.prompt if event.is_from_user else None) == expected


@pytest.mark.parametrize("client", ["gemini", "qwen", "copilot"])
def test_the_report_at_a_stop_does_not_come_back_as_the_users_prompt(shared, client):
    adapter = adapter_named(client)
    reply = adapter.notice(kinds.Event(kinds.STOP, {}, "s", "/"), "", "the file @grant:x changed")
    event = kinds.Event(kinds.PROMPT, {"prompt": json.loads(reply.output)["reason"]}, "s", "/")
    adapter.read_prompt(event)
    assert not event.is_from_user


def test_copilots_subagents_belong_to_their_conversation_at_any_depth(project):
    def session_of(agent, parent):
        payload = {"sessionId": agent, "agentId": agent, "parentAgentId": parent, "toolName": "view", "cwd": "/"}
        return adapter_for(payload).read(payload).session

    assert [session_of("child", "main"), session_of("grandchild", "child")] == ["main", "main"]


@pytest.mark.parametrize(
    ("client", "variables", "expected"),
    [
        ("claude", {"SHELL": "/bin/zsh"}, ["zsh"]),
        ("claude", {"SHELL": "/bin/zsh", "CLAUDE_CODE_SHELL": "/opt/bin/bash"}, ["bash"]),
        ("claude", {"SHELL": "/bin/fish", "CLAUDECODE": "1", "PATH": "bin"}, ["zsh"]),
        ("claude", {"SHELL": "/bin/fish", "CLAUDECODE": "1", "PATH": "src"}, ["bash"]),
        ("gemini", {"SHELL": "/bin/zsh"}, ["bash"]),
        ("opencode", {"SHELL": "/bin/zsh"}, ["zsh"]),
        ("cursor", {"SHELL": "/bin/fish"}, ["bash", "zsh"]),
    ],
)
def test_each_client_names_its_shell(shared, monkeypatch, tmp_path, client, variables, expected):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/zsh").touch(0o755)
    for name, value in variables.items():
        monkeypatch.setenv(name, str(tmp_path / value) if name == "PATH" else value)
    event = kinds.Event(kinds.BEFORE_TOOL, {}, "", "/")
    assert [shell.name for shell in adapter_named(client).shells(event)] == expected


@pytest.mark.parametrize("name", NAMES)
def test_each_clients_settings_are_protected_and_its_probe_is_its_own(shared, name):
    adapter = adapter_named(name)
    in_project = shared.root / adapter.PROJECT_FILE
    link_for_its_folder = in_project.parent
    for path in map(str, (in_project, link_for_its_folder, f"{adapter.client.home()}/{adapter.USER_FILE}")):
        assert shared.boundary().rule(path).is_protected
    assert adapter_for(installer_of(adapter).probe("ls", "/"), adapter.ENTRY_NAME or name) is adapter


@pytest.mark.parametrize("spelling", ["{}", '"a name" ({})'])
def test_a_fork_in_copilot_is_told_by_the_note_that_names_it(project, spelling):
    def note(parent, child):
        message = f'Forked from {spelling.format(parent)} as "Session (fork)" ({child}).'
        return json.dumps({"data": {"infoType": "fork", "message": message}}, separators=(",", ":"))

    first, second, third, unrelated = (str(uuid.UUID(int=number)) for number in range(4))
    project.write(
        f"../home/.copilot/session-state/{third}/events.jsonl", f"{note(first, second)}\n{note(second, third)}"
    )
    adapter = adapter_named("copilot")
    fork, other = (adapter.read({"sessionId": name, "cwd": "/", "source": "resume"}) for name in (third, unrelated))
    assert (adapter.predecessor(fork).session, adapter.predecessor(other)) == (second, None)

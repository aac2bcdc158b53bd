"""Cursor, from its documentation alone. With `failClosed`, silence blocks, so a pass has to be said aloud."""

from __future__ import annotations

import json

from guard.agents import claude
from guard.agents.event import BEFORE_TOOL, OTHER, Event, Reply
from guard.judging.verdict import WARN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload

NAME = "cursor"
PROJECT_FILE = USER_FILE = ".cursor/hooks.json"
EVENT = "preToolUse"
TOOLS = ("Shell", "Write", "Delete", "MCP:tool")


def read(payload: Payload) -> Event:
    name, roots = payload.get("hook_event_name", EVENT), payload.get("workspace_roots")
    workspace = roots[0] if isinstance(roots, list) and roots else None
    kind = BEFORE_TOOL if name in (EVENT, claude.EVENT, "beforeShellExecution") else OTHER
    event = Event(
        kind, payload, payload.get("conversation_id", payload.get("session_id")), payload.get("cwd") or workspace
    )
    event.launch_folder = workspace if isinstance(workspace, str) else ""
    if kind != BEFORE_TOOL:
        return event
    arguments = payload if name == "beforeShellExecution" else payload.get("tool_input")
    event.set_tool(
        payload.get("tool_name", "Shell" if arguments is payload else None),
        json.loads(arguments) if isinstance(arguments, str) else arguments,
    )
    if event.tool == "Shell":
        event.runs(folder_field="working_directory")
    elif event.tool == "Delete":
        event.paths = [event.field("file_path", "path")]
        event.edit = lambda files: files.remove(event.paths[0], recursive=True)
    elif event.tool.startswith("MCP:"):
        event.mcp_tool = event.tool[4:]
    else:
        claude.read_tool(event)
    return event


def answer(event: Event, decision: int, message: str) -> Reply:
    told = {"user_message": message, "agent_message": message} if message else {}
    return (
        Reply(0, {"permission": "allow", **told})
        if decision <= WARN
        else Reply(2, {"permission": "deny", **told}, message)
    )


def hooks(command: str) -> dict[str, Payload]:
    return {EVENT: {"command": f"{command} || exit 2", "timeout": claude.TIMEOUT, "failClosed": True}}


def probe(command: str, cwd: str) -> Payload:
    return {
        "hook_event_name": EVENT,
        "workspace_roots": [cwd],
        "tool_name": "Shell",
        "tool_input": {"command": command},
    }

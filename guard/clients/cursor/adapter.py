"""Cursor's payloads, from its documentation. With `failClosed`, silence blocks, so a pass has to be said aloud."""

from __future__ import annotations

import json

from guard.clients import event as kinds
from guard.clients.adapter import BLOCK, Adapter
from guard.clients.claude import adapter as claude
from guard.clients.event import Event, Reply
from guard.clients.registry import CURSOR
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_BEFORE_SHELL = "beforeShellExecution"


class Cursor(Adapter):
    PROJECT_FILE = ".cursor/hooks.json"
    USER_FILE = "hooks.json"
    EVENT = "preToolUse"
    EVENTS = {"preToolUse": kinds.BEFORE_TOOL}
    TOOLS = ("Shell", "Write", "Delete", "MCP:.*")
    SHELL_TOOL = "Shell"

    def recognises(self, payload: Payload) -> bool:
        has_own_event = payload.get("hook_event_name") in (self.EVENT, _BEFORE_SHELL)
        return has_own_event or "workspace_roots" in payload or "cursor_version" in payload

    def read(self, payload: Payload) -> Event:
        roots = payload.get("workspace_roots")
        workspace = roots[0] if isinstance(roots, list) and roots else None
        common = {
            "session_id": payload.get("conversation_id", payload.get("session_id")),
            "cwd": payload.get("cwd") or workspace,
        }
        if payload.get("hook_event_name") == _BEFORE_SHELL:
            common |= {"hook_event_name": self.EVENT, "tool_name": self.SHELL_TOOL, "tool_input": payload}
        event = super().read(payload | common)
        if isinstance(workspace, str):
            event.launch_folder = workspace
        return event

    def read_tool(self, event: Event) -> None:
        if isinstance(event.arguments, str):
            event.arguments = json.loads(event.arguments)
        if event.tool == self.SHELL_TOOL:
            event.runs(folder_field="working_directory")
        elif event.tool == "Delete":
            event.paths = [event.field("file_path", "path")]
            event.edit = lambda files: files.remove(event.paths[0], recursive=True)
        elif event.tool == "StrReplace":
            event.writes(event.field("file_path", "path"))
        elif event.tool.startswith("MCP:"):
            event.mcp_tool = event.tool.removeprefix("MCP:")
        else:
            claude.read_common_tool(event)

    def shell_path(self, event: Event) -> str:
        return variable("SHELL")

    def let_pass(self, event: Event) -> Reply:
        return Reply(0, {"permission": "allow"})

    def warn(self, event: Event, message: str) -> Reply:
        return Reply(0, {"permission": "allow", "user_message": message, "agent_message": message})

    def block(self, event: Event, message: str) -> Reply:
        return Reply(BLOCK, {"permission": "deny", "user_message": message, "agent_message": message}, message)


ADAPTER = Cursor(CURSOR)

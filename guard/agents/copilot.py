"""GitHub Copilot CLI, in its own format and in the one that it uses for Claude Code's settings."""

from __future__ import annotations

import json

from guard.agents import claude
from guard.agents import event as kinds
from guard.agents.adapter import BLOCK, TIMEOUT, Adapter
from guard.agents.event import Event, Reply, encodable
from guard.judging.verdict import ALLOW, WARN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload
    from guard.agents.wiring import Wiring

_EDIT_TOOLS = ("create", "edit", "write", "multiedit", "str_replace", "insert", "str_replace_editor", "apply_patch")
_COMMON_NAMES = {"sessionId": "session_id", "toolName": "tool_name", "toolArgs": "tool_input"}


class Copilot(Adapter):
    NAME = "copilot"
    PROJECT_FILE = ".github/hooks/writeguard.json"
    USER_FILE = "hooks/writeguard.json"
    EVENT = "preToolUse"
    EVENTS = {"preToolUse": kinds.BEFORE_TOOL}
    TOOLS = ("bash", "powershell", "create", "edit", "apply_patch")
    NEXT_STEP = "Copilot runs a project's hooks only once you have trusted the folder."
    LIMITS = ("Copilot silently skips a project's hooks until you have trusted the folder",)

    def recognises(self, payload: Payload) -> bool:
        return "toolName" in payload or ("timestamp" in payload and "workspace_roots" not in payload)

    def kind_of(self, payload: Payload) -> str:
        return kinds.OTHER if "toolResult" in payload else super().kind_of(payload)

    def read(self, payload: Payload) -> Event:
        return super().read({_COMMON_NAMES.get(key, key): value for key, value in payload.items()})

    def read_tool(self, event: Event) -> None:
        if isinstance(event.arguments, str) and event.arguments.startswith("{"):
            event.arguments = json.loads(event.arguments)
        tool = event.tool.lower()
        if tool == "bash":
            event.runs()
        elif tool == "write_bash":
            event.command = event.field("input")  # typed into a running shell
        elif tool in ("powershell", "write_powershell"):
            event.unread_language = "PowerShell"
        elif tool in _EDIT_TOOLS:
            _read_edit(event)
        elif "-" in tool:
            event.mcp_tool = event.tool.removeprefix("mcp__")
        else:
            claude.ADAPTER.read_tool(event)

    def answer(self, event: Event, decision: int, message: str) -> Reply:
        if decision == ALLOW:
            return Reply()
        if decision == WARN:
            return Reply(0, {"additionalContext": message}, message)
        # The status blocks by itself, but the reason gets through only as JSON.
        return Reply(BLOCK, {"permissionDecision": "deny", "permissionDecisionReason": message}, message)

    def additions(self, wiring: Wiring) -> Payload:
        return {"version": 1} | super().additions(wiring)

    def group(self, event_name: str, wiring: Wiring) -> Payload:
        command = wiring.shell_line(must_block=event_name == self.EVENT)
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT}

    def probe(self, command: str, cwd: str) -> Payload:
        return {"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}


def _read_edit(event: Event) -> None:
    if isinstance(event.arguments, str):
        event.patches(encodable(event.arguments))
    elif event.tool == "apply_patch":
        event.patches(event.field("input", "patch"))
    elif event.argument("command") != "view":
        event.writes(event.field("path", "file_path"))


ADAPTER = Copilot()

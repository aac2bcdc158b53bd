"""GitHub Copilot CLI, in its own format and in the one that it uses for Claude Code's settings."""

from __future__ import annotations

import json

from guard.agents import claude
from guard.agents.event import BEFORE_TOOL, OTHER, Event, Reply, encodable
from guard.judging.verdict import ALLOW, WARN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload

NAME = "copilot"
PROJECT_FILE = ".github/hooks/writeguard.json"
USER_FILE = ".copilot/hooks/writeguard.json"
EVENT = "preToolUse"
TOOLS = ("bash", "create", "edit", "apply_patch")
_EDIT_TOOLS = ("create", "edit", "write", "multiedit", "str_replace", "insert", "str_replace_editor", "apply_patch")


def read(payload: Payload) -> Event:
    is_native = "toolName" in payload
    is_before = "toolResult" not in payload if is_native else claude.kind_of(payload) == BEFORE_TOOL
    session = payload.get("sessionId", payload.get("session_id"))
    event = Event(BEFORE_TOOL if is_before else OTHER, payload, session, payload.get("cwd"), "CLAUDE_PROJECT_DIR")
    if not is_before:
        return event
    arguments = payload.get("toolArgs", payload.get("tool_input"))
    if isinstance(arguments, str) and arguments.startswith("{"):
        arguments = json.loads(arguments)
    event.set_tool(payload.get("toolName", payload.get("tool_name")), arguments)
    tool = event.tool.lower()
    if tool in ("bash", "monitor"):
        event.runs()
    elif tool == "write_bash":
        event.command = event.field("input")  # typed into a running shell
    elif tool in _EDIT_TOOLS and (isinstance(arguments, str) or tool == "apply_patch"):
        event.patches(encodable(arguments) if isinstance(arguments, str) else event.field("input", "patch"))
    elif tool in _EDIT_TOOLS and not (isinstance(arguments, dict) and arguments.get("command") == "view"):
        event.writes(event.field("path", "file_path"))
    elif "-" in tool or tool.startswith("mcp__"):
        event.mcp_tool = event.tool.removeprefix("mcp__")
    return event


def answer(event: Event, decision: int, message: str) -> Reply:
    if decision <= WARN:
        return Reply() if decision == ALLOW else Reply(0, {"additionalContext": message}, message)
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": message}
    # Status 2 blocks by itself, but the reason gets through only as JSON.
    return Reply(
        2,
        refusal,
        message,
    )


def hooks(command: str) -> dict[str, Payload]:
    return {EVENT: {"type": "command", "bash": f"{command} || exit 2", "timeoutSec": claude.TIMEOUT}}


def probe(command: str, cwd: str) -> Payload:
    return {"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}

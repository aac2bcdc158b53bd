"""Codex CLI. It lets a call run when asked to ask, so `ask` blocks."""

from __future__ import annotations

from guard.agents import claude
from guard.agents.event import BEFORE_TOOL, OTHER, Event, Reply
from guard.judging.verdict import ASK, DENY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload

NAME = "codex"
PROJECT_FILE = USER_FILE = ".codex/hooks.json"
EVENT = "PreToolUse"
TOOLS = ("Bash", "apply_patch", "mcp__server__tool")


def read(payload: Payload) -> Event:
    kind = BEFORE_TOOL if claude.kind_of(payload) == BEFORE_TOOL else OTHER
    event = Event(kind, payload, payload.get("session_id"), payload.get("cwd"))
    if kind == BEFORE_TOOL:
        event.set_tool(payload.get("tool_name"), payload.get("tool_input"))
        if event.tool == "apply_patch":
            event.patches(event.field("command", "input"))
        else:
            claude.read_tool(event)
    return event


def answer(event: Event, decision: int, message: str) -> Reply:
    return claude.answer(event, DENY if decision == ASK else decision, message)


def hooks(command: str) -> dict[str, Payload]:
    entry = {"type": "command", "command": f"{command} || exit 2", "timeout": claude.TIMEOUT, "onFailure": "block"}
    return {EVENT: {"matcher": "Bash|apply_patch|mcp__.*", "hooks": [entry]}}


def probe(command: str, cwd: str) -> Payload:
    return claude.probe(command, cwd) | {"turn_id": "probe"}

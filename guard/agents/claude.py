"""Claude Code."""

from __future__ import annotations

from guard.agents import event as kinds
from guard.agents.event import Event, Reply
from guard.errors import GuardError
from guard.judging.verdict import ALLOW, ASK, DENY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload

NAME = "claude"
PROJECT_FILE = ".claude/settings.local.json"
SHARED_FILE = USER_FILE = ".claude/settings.json"
EVENT = "PreToolUse"
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
TOOLS = ("Bash", "Monitor", *_EDIT_TOOLS, "Agent", "Task", "Workflow", "mcp__server__tool")
TIMEOUT = 30  # seconds; the hook's own deadline comes first
_KINDS = {
    EVENT: kinds.BEFORE_TOOL,
    "PostToolUse": kinds.AFTER_TOOL,
    "PostToolUseFailure": kinds.AFTER_TOOL,
    "UserPromptSubmit": kinds.PROMPT,
    "SessionStart": kinds.START,
    "Stop": kinds.STOP,
    "SessionEnd": kinds.END,
    "SubagentStart": kinds.SUBAGENT_START,
    "SubagentStop": kinds.SUBAGENT_STOP,
}
LIFECYCLE_EVENTS = tuple(name for name in _KINDS if name != EVENT)


def kind_of(payload: Payload) -> str:
    name = payload.get("hook_event_name", EVENT if "tool_name" in payload else None)
    if not isinstance(name, str):
        raise GuardError("the payload names no event")
    return _KINDS.get(name, kinds.BEFORE_TOOL if name.lower() == EVENT.lower() else kinds.OTHER)


def read(payload: Payload) -> Event:
    event = Event(kind_of(payload), payload, payload.get("session_id"), payload.get("cwd"), "CLAUDE_PROJECT_DIR")
    if event.kind in (kinds.BEFORE_TOOL, kinds.AFTER_TOOL):
        event.set_tool(payload.get("tool_name"), payload.get("tool_input"))
        read_tool(event)
    return event


def read_tool(event: Event) -> None:
    only_listens = isinstance(event.arguments, dict) and "ws" in event.arguments and "command" not in event.arguments
    if event.tool in ("Bash", "Monitor") and not only_listens:
        event.runs()
    elif event.tool in _EDIT_TOOLS:
        event.writes(
            event.field("notebook_path", "file_path")
            if event.tool == "NotebookEdit"
            else event.field("file_path", "path")
        )
    elif event.tool.startswith("mcp__"):
        event.mcp_tool = event.tool[5:]


def answer(event: Event, decision: int, message: str) -> Reply:
    if decision in (ALLOW, DENY):
        return Reply(2, error=message) if decision == DENY else Reply()
    if decision == ASK:
        return Reply(
            0,
            {
                "hookSpecificOutput": {
                    "hookEventName": EVENT,
                    "permissionDecision": "ask",
                    "permissionDecisionReason": message,
                }
            },
        )
    return notice(event, message, message)


def notice(event: Event, for_user: str, for_model: str) -> Reply:
    output: Payload = {"systemMessage": for_user} if for_user else {}
    if for_model and event.kind == kinds.STOP:
        output |= {"decision": "block", "reason": for_model}  # the only way to the model from here
    elif for_model:
        output["hookSpecificOutput"] = {
            "hookEventName": event.payload.get("hook_event_name", EVENT),
            "additionalContext": for_model,
        }
    return Reply(0, output)


def hooks(command: str, is_direct: bool = False) -> dict[str, Payload]:
    """A direct entry names the bare program, which the client starts with no shell, and so not under its prefix."""
    matcher = "|".join([*TOOLS[:-1], "mcp__.*"])
    groups = {}
    for name in _KINDS:
        entry: Payload = {"type": "command", "command": command, "timeout": TIMEOUT}
        if is_direct:
            entry["args"] = []
        else:
            entry["command"] += f" || exit {2 if name == EVENT else 1}"
        entry |= {"onFailure": "block"} if name == EVENT else {}
        tools = matcher + "|EnterWorktree" * (name == "PostToolUse")  # the diff check takes a baseline there
        groups[name] = ({"matcher": tools} if "Tool" in name else {}) | {"hooks": [entry]}
    return groups


def probe(command: str, cwd: str) -> Payload:
    return {"hook_event_name": EVENT, "cwd": cwd, "tool_name": "Bash", "tool_input": {"command": command}}

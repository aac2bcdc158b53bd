"""GitHub Copilot CLI, in its own format and in the one that it uses for Claude Code's settings."""

from __future__ import annotations

import json
import re

from guard.clients import event as kinds
from guard.clients.adapter import BLOCK, Adapter
from guard.clients.claude import adapter as claude
from guard.clients.event import Event, Predecessor, Reply, encodable, texts_in
from guard.clients.registry import COPILOT
from guard.common.environment import variable
from guard.state import conversation_file, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.common.checkouts import Checkouts

_EDIT_TOOLS = ("create", "edit", "write", "multiedit", "str_replace", "insert", "str_replace_editor", "apply_patch")
_PROMPTING_TOOLS = ("task", "agent", "write_agent", "manage_schedule")
_FORK_NOTE = r'"infoType":"fork","message":"Forked from .*([0-9a-f-]{36})\)? as .*'  # a name may precede each id
_COMMON_NAMES = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
}
# Copilot's own format names no event. The first of these fields that a payload has tells which it is.
_KIND_BY_FIELD = {
    "toolResult": kinds.AFTER_TOOL,
    "error": kinds.AFTER_TOOL,
    "toolName": kinds.BEFORE_TOOL,
    "stopReason": kinds.STOP,
    "source": kinds.START,
    "prompt": kinds.PROMPT,
    "reason": kinds.END,
}
# Other clients send these in Claude Code's format, and Copilot does not.
_FOREIGN_FIELDS = ("tool_use_id", "permission_mode", "prompt_id", "workspace_roots", "hookEventName")


class Copilot(Adapter):
    PROJECT_FILE = ".github/hooks/writeguard.json"
    USER_FILE = "hooks/writeguard.json"
    EVENT = "preToolUse"
    EVENTS = {
        "preToolUse": kinds.BEFORE_TOOL,
        "postToolUse": kinds.AFTER_TOOL,
        "postToolUseFailure": kinds.AFTER_TOOL,
        "userPromptSubmitted": kinds.PROMPT,
        "sessionStart": kinds.START,
        "agentStop": kinds.STOP,
        "sessionEnd": kinds.END,
    }
    TOOLS = ("bash", "powershell", "create", "edit", "apply_patch")
    SHELL_TOOL = "bash"
    CAN_ASK = True
    IS_BORROWED = True

    def recognises(self, payload: Payload) -> bool:
        if "toolName" in payload or ("sessionId" in payload and "hookEventName" not in payload):
            return True
        if "timestamp" not in payload or any(name in payload for name in _FOREIGN_FIELDS):
            return False
        if variable("COPILOT_PROJECT_DIR"):
            return True
        arguments = payload.get("tool_input")
        has_claudes_path = isinstance(arguments, dict) and ("file_path" in arguments or "notebook_path" in arguments)
        has_own_tool = payload.get("tool_name") in ("Bash", "Write", "Edit") and not has_claudes_path
        return has_own_tool and "transcript_path" not in payload

    def is_borrowing(self, payload: Payload, named: str) -> bool:
        return "hook_event_name" in payload

    def kind_of(self, payload: Payload) -> str:
        if "hook_event_name" in payload:
            kind = claude.ADAPTER.kind_of(payload)
        else:
            kind = next((kind for name, kind in _KIND_BY_FIELD.items() if name in payload), kinds.BEFORE_TOOL)
        is_subagents = "agentId" in payload or "agent_id" in payload
        return kinds.OTHER if kind == kinds.STOP and is_subagents else kind

    def read(self, payload: Payload) -> Event:
        event = super().read(payload | {_COMMON_NAMES[key]: payload[key] for key in _COMMON_NAMES if key in payload})
        parent = event.payload.get("parent_agent_id")
        if isinstance(parent, str) and event.session == event.subagent:
            event.session = _conversation_of(event.subagent, parent)
        return event

    def predecessor(self, event: Event) -> Predecessor | None:
        """A fork starts as a resumed conversation does, and only a note among its events names the parent."""
        note = (_FORK_NOTE + re.escape(f"({event.session})")).encode()
        try:
            with open(f"{self.client.home()}/session-state/{event.session}/events.jsonl", "rb") as lines:
                found = next(filter(None, (re.search(note, line) for line in lines)), None)
        except (OSError, ValueError):
            return None
        return Predecessor(found[1].decode()) if found else None

    def obstacle_to_asking(self, event: Event) -> str:
        return "Copilot CLI does not say whether a person or a program answers its dialog"

    def read_tool(self, event: Event) -> None:
        if isinstance(event.arguments, str) and event.arguments.startswith("{"):
            event.arguments = json.loads(event.arguments)
        tool = event.tool.lower()
        if tool == "bash":
            event.runs()
            event.is_background = event.argument("mode") == "async" or event.argument("detach") is True
        elif tool == "write_bash":
            event.command = event.field("input")  # typed into a running shell
        elif tool in ("powershell", "write_powershell"):
            event.unread_language = "PowerShell"
        elif tool in _EDIT_TOOLS:
            _read_edit(event)
        elif tool in _PROMPTING_TOOLS:
            event.passes_on()
        elif "-" in tool:
            event.mcp_tool = event.tool.removeprefix("mcp__")
        else:
            claude.read_common_tool(event)

    def read_result(self, event: Event) -> None:
        event.result = "\n".join(texts_in([event.payload.get("error"), event.payload.get("tool_result")]))
        ending = event.result.rpartition("<shellId:")[2]
        event.has_failed = "error" in event.payload or ("exit code" in ending and "exit code 0>" not in ending)

    def ask(self, event: Event, message: str) -> Reply:
        if "hook_event_name" in event.payload:
            return super().ask(event, message)
        return Reply(0, {"permissionDecision": "ask", "permissionDecisionReason": message})

    def block(self, event: Event, message: str) -> Reply:
        return Reply(BLOCK, denial(message), message)  # the status blocks, but the reason gets through only as JSON

    def notice(self, event: Event, for_user: str, for_model: str) -> Reply:
        if for_model and event.kind == kinds.STOP:
            reply = Reply(0, {"decision": "block", "reason": self.own_prompt(for_model)})
        else:
            reply = Reply(0, {"additionalContext": for_model} if for_model else None)
        if for_user and event.kind != kinds.BEFORE_TOOL:
            progress = json.dumps({"type": "progress", "message": for_user})  # Copilot's one way to the user
            reply.output = f"{progress}\n{reply.output}".rstrip()
        elif for_user:
            reply.error = for_user
        return reply

    def settings_folders(self, start: Checkouts) -> list[str]:
        return [start.top or start.root]

    def refuse_prompt(self, event: Event, reason: str) -> Reply:
        return Reply(0, {"decision": "block", "reason": reason})


def denial(reason: str) -> Payload:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _conversation_of(subagent: str, parent: str) -> str:
    """A subagent has a session of its own, and names only its parent, which may be a subagent too."""
    conversation = str(store.read_or_forget(conversation_file(parent, "belongs-to")).get("conversation", parent))
    try:
        store.write(conversation_file(subagent, "belongs-to"), {"conversation": conversation})
    except OSError:
        pass  # then no pin could be stored either
    return conversation


def _read_edit(event: Event) -> None:
    if isinstance(event.arguments, str):
        event.patches(encodable(event.arguments))
    elif event.tool == "apply_patch":
        event.patches(event.field("input", "patch"))
    elif event.argument("command") != "view":
        event.writes(event.field("path", "file_path"))


ADAPTER = Copilot(COPILOT)

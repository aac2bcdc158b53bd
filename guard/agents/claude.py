"""Claude Code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from guard.agents import event as kinds
from guard.agents.adapter import TIMEOUT, Adapter
from guard.agents.event import Event, Launch
from guard.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload
    from guard.agents.wiring import Wiring

_SHELL_TOOLS = ("Bash", "Monitor")
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SUBAGENT_TOOLS = ("Agent", "Task", "Workflow")
_PROMPTING_TOOLS = ("CronCreate", "ScheduleWakeup", "SendMessage")
_BUILT_IN_SUBAGENTS = ("general-purpose", "Explore", "Plan", "statusline-setup", "claude-code-guide")
# The fields that other clients' payloads are told by.
_FOREIGN_FIELDS = frozenset(
    "timestamp turn_id toolName sessionId hookEventName workspace_roots cursor_version conversation_id".split()
)


class Claude(Adapter):
    NAME = "claude"
    PROJECT_FILE = ".claude/settings.local.json"
    SHARED_FILE = ".claude/settings.json"
    USER_FILE = "settings.json"
    EVENTS = {
        "PreToolUse": kinds.BEFORE_TOOL,
        "PostToolUse": kinds.AFTER_TOOL,
        "PostToolUseFailure": kinds.AFTER_TOOL,
        "UserPromptSubmit": kinds.PROMPT,
        "SessionStart": kinds.START,
        "Stop": kinds.STOP,
        "SessionEnd": kinds.END,
        "SubagentStart": kinds.SUBAGENT_START,
        "SubagentStop": kinds.SUBAGENT_STOP,
    }
    TOOLS = (*_SHELL_TOOLS, "PowerShell", *_EDIT_TOOLS, *_SUBAGENT_TOOLS, *_PROMPTING_TOOLS, "mcp__.*")
    CAN_ASK = True
    CAN_FENCE = True
    IS_BORROWED = True

    def recognises(self, payload: Payload) -> bool:
        session = variable(self.client.session_variable)
        if session and session == payload.get("session_id"):
            return True
        if "/.claude/projects/" in str(payload.get("transcript_path")):
            return True
        if payload.get("hook_event_name", self.EVENT) not in tuple(self.EVENTS):
            return False
        return _FOREIGN_FIELDS.isdisjoint(payload) and payload.get("tool_name") != "apply_patch"

    def read_tool(self, event: Event) -> None:
        only_listens = event.argument("ws") is not None and event.argument("command") is None
        if event.tool in _SHELL_TOOLS and not only_listens:
            event.runs()
            event.is_background = event.tool == "Monitor" or event.argument("run_in_background") is True
        elif event.tool == "PowerShell":
            event.unread_language = "PowerShell"
        elif event.tool == "NotebookEdit":
            event.writes(event.field("notebook_path", "file_path"))
        elif event.tool in _EDIT_TOOLS:
            event.writes(event.field("file_path", "path"))
        elif event.tool in _SUBAGENT_TOOLS:
            subagent_kind = str(event.argument("subagent_type") or "general-purpose")
            event.launch = Launch(subagent_kind, is_counted=event.tool != "Workflow")
            event.passes_on()
        elif event.tool in _PROMPTING_TOOLS:
            event.passes_on()
        elif event.tool == "EnterWorktree":
            event.enters_worktree = True
        elif event.tool.startswith("mcp__"):
            event.mcp_tool = event.tool.removeprefix("mcp__")

    def read_result(self, event: Event) -> None:
        super().read_result(event)
        response = event.payload.get("tool_response")
        if not isinstance(response, dict):
            return
        if response.get("backgroundTaskId"):
            event.is_background = True
        if event.launch:
            event.launch.subagent = str(response.get("agentId", ""))
            event.launch.is_still_running = response.get("status") == "async_launched"

    def is_from_user(self, event: Event) -> bool:
        return not event.subagent and not event.prompt.lstrip().startswith("<task-notification>")

    def additions(self, wiring: Wiring) -> Payload:
        from guard.agents.wiring import FENCE_VARIABLE

        additions = super().additions(wiring)
        if wiring.launcher:
            additions["env"] = {self.client.prefix_variable: wiring.launcher, FENCE_VARIABLE: wiring.reach}
        return additions

    def matcher(self, event_name: str) -> str:
        tools = super().matcher(event_name)
        if event_name == "PostToolUse":
            return f"{tools}|EnterWorktree"  # the diff check takes a baseline there
        return tools

    def entry(self, event_name: str, wiring: Wiring) -> Payload:
        if wiring.launcher:
            # With `args` the client starts the program with no shell, and so not under the fence's prefix.
            entry = {"type": "command", "command": wiring.program, "timeout": TIMEOUT, "args": wiring.arguments}
        else:
            entry = super().entry(event_name, wiring)
        if event_name == self.EVENT:
            entry["onFailure"] = "block"
        return entry

    def silencers(self, settings: Payload, has_ours: bool) -> Iterator[tuple[str, str]]:
        yield from super().silencers(settings, has_ours)
        if settings.get("allowManagedHooksOnly"):
            yield "sets allowManagedHooksOnly, which silences the hook", "remove allowManagedHooksOnly from that file"
        permissions = settings.get("permissions", {})
        is_well_typed = isinstance(permissions, dict) and all(
            isinstance(permissions.get(key, []), list) for key in ("allow", "deny", "ask")
        )
        if has_ours and not is_well_typed:
            yield "has a wrongly typed `permissions`, so its hooks are dropped", "make it an object of lists"

    def subagent_kinds(self, root: str) -> set[str]:
        from pathlib import Path

        names = set(_BUILT_IN_SUBAGENTS)
        for folder in (Path(root, ".claude"), Path(self.client.home())):
            for file in (folder / "agents").rglob("*.md"):
                names.add(file.stem)
                names.update(re.findall(r"""(?m)^name:\s*["']?([^\s"']+)""", file.read_text(errors="replace"))[:1])
        return names

    def transcripts(self, root: str) -> dict[str, str]:
        folder = f"{self.client.home()}/projects/{re.sub(r'[^A-Za-z0-9]', '-', root)}"
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        return {name.removesuffix(".jsonl"): f"{folder}/{name}" for name in names if name.endswith(".jsonl")}


ADAPTER = Claude()
read, PROJECT_FILE = ADAPTER.read, ADAPTER.PROJECT_FILE

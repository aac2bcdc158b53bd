"""Codex CLI's payloads. Codex lets a call run when asked to ask, so `ask` blocks."""

from __future__ import annotations

import os

from guard.clients import event as kinds
from guard.clients.adapter import Adapter
from guard.clients.claude import adapter as claude
from guard.clients.event import Event, Predecessor
from guard.clients.forks import opening_field
from guard.clients.registry import CODEX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload
    from guard.clients.transcripts import Reader
    from guard.common.checkouts import Checkouts

# A tool's name may begin with that of its namespace.
_PROMPTING_TOOLS = ("spawn_agent", "followup_task", "send_message", "send_input")


class Codex(Adapter):
    PROJECT_FILE = ".codex/hooks.json"
    USER_FILE = "hooks.json"
    EVENTS = {
        "PreToolUse": kinds.BEFORE_TOOL,
        "PostToolUse": kinds.AFTER_TOOL,
        "UserPromptSubmit": kinds.PROMPT,
        "SessionStart": kinds.START,
        "Stop": kinds.STOP,
        "SessionEnd": kinds.END,
    }
    TOOLS = ("Bash", "apply_patch", "mcp__.*")
    PROMPTING_TOOLS = tuple(f".*{name}" for name in _PROMPTING_TOOLS)

    def recognises(self, payload: Payload) -> bool:
        if "turn_id" in payload or "/.codex/" in str(payload.get("transcript_path")):
            return True
        return payload.get("tool_name") == "apply_patch" and "timestamp" not in payload

    def read_tool(self, event: Event) -> None:
        if event.tool == "apply_patch":
            event.patches(event.field("command", "input"))
        elif event.tool.endswith(_PROMPTING_TOOLS) and not event.tool.startswith("mcp__"):
            event.passes_on()
        else:
            claude.read_common_tool(event)

    def predecessor(self, event: Event) -> Predecessor | None:
        """A fork's transcript opens with its parent's id. A side conversation is a fork that keeps no transcript."""
        parent = opening_field(event.payload.get("transcript_path"), "payload", "forked_from_id")
        if parent or event.payload.get("source") == "fork":
            return Predecessor(parent)
        return super().predecessor(event)

    def shell_path(self, event: Event) -> str:
        """The account's shell, whatever $SHELL says."""
        import pwd

        try:
            return pwd.getpwuid(os.getuid()).pw_shell
        except KeyError:
            return ""

    def settings_folders(self, start: Checkouts) -> list[str]:
        """In a linked worktree, each `.codex` folder stands for the one at the same place in the main checkout."""
        places = {start.top or start.root: start.main_top or start.root, start.root: start.main}
        if start.common_folder != f"{start.main_top}/.git":
            return list(places)
        return [main for own, main in places.items() if os.path.isdir(f"{own}/.codex") or own == main]

    def transcript_reader(self) -> type[Reader]:
        from guard.clients.codex.transcripts import CodexReader

        return CodexReader


ADAPTER = Codex(CODEX)

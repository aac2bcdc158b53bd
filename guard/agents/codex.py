"""Codex CLI. It lets a call run when asked to ask, so `ask` blocks."""

from __future__ import annotations

from guard.agents import claude
from guard.agents import event as kinds
from guard.agents.adapter import Adapter
from guard.agents.event import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload
    from guard.agents.wiring import Wiring


class Codex(Adapter):
    NAME = "codex"
    PROJECT_FILE = ".codex/hooks.json"
    USER_FILE = "hooks.json"
    EVENTS = {"PreToolUse": kinds.BEFORE_TOOL}
    TOOLS = ("Bash", "apply_patch", "mcp__.*")
    NEXT_STEP = "Codex skips the hook until you approve it: start Codex, and run /hooks."
    LIMITS = ("Codex silently skips a hook until you have approved it with /hooks, and again after each change to it",)

    def recognises(self, payload: Payload) -> bool:
        return "turn_id" in payload or (payload.get("tool_name") == "apply_patch" and "timestamp" not in payload)

    def read_tool(self, event: Event) -> None:
        if event.tool == "apply_patch":
            event.patches(event.field("command", "input"))
        else:
            claude.ADAPTER.read_tool(event)

    def entry(self, event_name: str, wiring: Wiring) -> Payload:
        entry = super().entry(event_name, wiring)
        if event_name == self.EVENT:
            entry["onFailure"] = "block"
        return entry

    def probe(self, command: str, cwd: str) -> Payload:
        return super().probe(command, cwd) | {"turn_id": "probe"}


ADAPTER = Codex()

"""Which client sent a payload. Its shape decides, because some clients also run another's settings."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from guard.agents.event import Event, Payload, Reply

    class Adapter(Protocol):
        NAME: str
        PROJECT_FILE: str  # where its hooks are set, from the project's root
        USER_FILE: str  # the same for all projects, from the home folder
        EVENT: str  # its name for the moment before a tool call
        TOOLS: tuple[str, ...]  # those that the hook must see

        def read(self, payload: Payload) -> Event: ...

        def answer(self, event: Event, decision: int, message: str) -> Reply: ...

        def hooks(self, command: str) -> dict[str, Payload]:
            """The entry to add to each event's list."""

        def probe(self, command: str, cwd: str) -> Payload:
            """The payload that it sends before running a shell command."""


NAMES = ("claude", "codex", "gemini", "copilot", "cursor")


def adapter_named(name: str) -> Adapter:
    adapter: Adapter = __import__(f"guard.agents.{name}", fromlist=["NAME"])
    return adapter


def adapter_for(payload: Payload) -> Adapter:
    event = payload.get("hook_event_name")
    if "workspace_roots" in payload or "cursor_version" in payload or event in ("preToolUse", "beforeShellExecution"):
        return adapter_named("cursor")
    if event == "BeforeTool":
        return adapter_named("gemini")
    if "toolName" in payload or "timestamp" in payload:
        return adapter_named("copilot")
    return adapter_named("codex" if "turn_id" in payload or payload.get("tool_name") == "apply_patch" else "claude")

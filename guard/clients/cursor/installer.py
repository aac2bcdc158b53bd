"""How the hook gets into Cursor's settings."""

from __future__ import annotations

from guard.clients import event as kinds
from guard.clients.adapter import TIMEOUT
from guard.clients.cursor.adapter import ADAPTER
from guard.clients.hook_command import HookCommand
from guard.clients.installer import Installer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload


class CursorInstaller(Installer):
    TRACES = (".cursor", ".cursorrules")
    TAKES_WORKTREE_ENTRY = False  # Cursor sends no prompts, by which two entries agree on who answers
    LIMITS = ("the Cursor adapter is untested against the real client, and has the hook layer only",)

    def additions(self, hook: HookCommand) -> Payload:
        return {"version": 1} | super().additions(hook)

    def group(self, event_name: str, hook: HookCommand) -> Payload:
        return {"command": hook.shell_line(kinds.BEFORE_TOOL), "timeout": TIMEOUT, "failClosed": True}

    def probe(self, command: str, cwd: str) -> Payload:
        return super().probe(command, cwd) | {"workspace_roots": [cwd]}


INSTALLER = CursorInstaller(ADAPTER)

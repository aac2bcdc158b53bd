"""How the hook gets into VS Code's settings."""

from __future__ import annotations

from guard.clients.copilot import installer as copilot
from guard.clients.hook_command import HookCommand
from guard.clients.installer import Installer
from guard.clients.vscode.adapter import ADAPTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload


class VsCodeInstaller(Installer):
    TRACES = (".vscode",)
    BORROWS_FROM = ("copilot", "claude")
    LIMITS = (
        "the adapter for VS Code is untested against the real client",
        "VS Code does not say which folder its terminal is in, so a command is judged from the workspace's root",
    )

    def additions(self, hook: HookCommand) -> Payload:
        return copilot.INSTALLER.additions(hook)

    def probe(self, command: str, cwd: str) -> Payload:
        return super().probe(command, cwd) | {"hook_event_name": "PreToolUse"}


INSTALLER = VsCodeInstaller(ADAPTER)

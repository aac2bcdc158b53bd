"""How the hook gets into VS Code's settings."""

from __future__ import annotations

from collections.abc import Iterator

from guard.clients.copilot import installer as copilot
from guard.clients.hook_command import HookCommand
from guard.clients.installer import Installer, setting
from guard.clients.vscode.adapter import ADAPTER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_HOOK_FOLDERS = (".github/hooks", "~/.copilot/hooks")


class VsCodeInstaller(Installer):
    TRACES = (".vscode",)
    BORROWS_FROM = ("copilot", "claude")
    LIMITS = (
        "the adapter for VS Code is untested against the real client",
        "VS Code does not say which folder its terminal is in, so a command is judged from the workspace's root",
    )

    def silencers(self, settings: Payload) -> Iterator[tuple[str, str]]:
        """The editor's settings can be spelled with dots, or nested."""
        if settings.get("chat.useHooks", setting([settings], "chat", "useHooks")) is False:
            yield "sets chat.useHooks to false, which silences the hook", "remove that setting"
        places = settings.get("chat.hookFilesLocations", setting([settings], "chat", "hookFilesLocations"))
        for place, is_read in places.items() if isinstance(places, dict) else ():
            if is_read is False and place.rstrip("/") in _HOOK_FOLDERS:
                yield f"takes {place} out of chat.hookFilesLocations, which silences the hook", "remove that setting"

    def additions(self, hook: HookCommand) -> Payload:
        return copilot.INSTALLER.additions(hook)

    def probe(self, command: str, cwd: str) -> Payload:
        return super().probe(command, cwd) | {"hook_event_name": "PreToolUse"}


INSTALLER = VsCodeInstaller(ADAPTER)

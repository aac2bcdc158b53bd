"""How the hook gets into Copilot CLI's settings."""

from __future__ import annotations

import json
from collections.abc import Sequence

from guard.clients.adapter import TIMEOUT
from guard.clients.copilot.adapter import ADAPTER, denial
from guard.clients.hook_command import HookCommand, Run
from guard.clients.installer import Installer, flag, setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload


class CopilotInstaller(Installer):
    TRACES = (".github/copilot-instructions.md", ".github/copilot", ".github/instructions")
    CAN_LAUNCH = True
    ACCEPTS_BYTE_ORDER_MARK = False
    BORROWS_FROM = ("claude",)
    NEXT_STEP = "Copilot runs a project's hooks only once you have trusted the folder."
    LIMITS = ("Copilot silently skips a project's hooks until you have trusted the folder",)
    SANDBOX_SWITCH = "leave out its --sandbox, or run /sandbox disable in it"

    def has_sandbox(self, files: list[Payload], arguments: Sequence[str]) -> bool:
        given = flag(arguments, "sandbox")
        return setting(files, "sandbox", "enabled") is True if given is None else given

    def additions(self, hook: HookCommand) -> Payload:
        return {"version": 1} | super().additions(hook)

    def group(self, event_name: str, hook: HookCommand) -> Payload:
        command = hook.shell_line(self.adapter.EVENTS[event_name], answer_if_missing=denial(hook.hint))
        return {"type": "command", "bash": command, "timeoutSec": TIMEOUT}

    def probe(self, command: str, cwd: str) -> Payload:
        return {"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}

    def guard_run(self, run: Run) -> None:
        run.write("plugin/plugin.json", json.dumps({"name": "writeguard-launch"}))
        run.write("plugin/hooks.json", json.dumps(self.additions(run.hook)))
        run.arguments = ["--plugin-dir", f"{run.folder}/plugin", *run.arguments]


INSTALLER = CopilotInstaller(ADAPTER)

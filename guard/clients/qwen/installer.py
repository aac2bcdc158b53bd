"""How the hook gets into Qwen Code's settings."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence

from guard.clients.hook_command import HookCommand, Run
from guard.clients.installer import Installer, flag, setting
from guard.clients.qwen.adapter import ADAPTER
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_SYSTEM_SETTINGS_VARIABLE = "QWEN_CODE_SYSTEM_SETTINGS_PATH"


class QwenInstaller(Installer):
    TRACES = (".qwen", "QWEN.md")
    CAN_LAUNCH = True
    RUN_OVERRIDES = {"disableAllHooks": False}
    SILENCING_VARIABLES = ("QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")
    LIMITS = ("Qwen Code runs a project's hooks only in a folder that you trust",)
    SANDBOX_SWITCH = "start it without --sandbox, QWEN_SANDBOX or a sandbox in its settings"

    def has_sandbox(self, files: list[Payload], arguments: Sequence[str]) -> bool:
        if setting(files, "tools", "executionSandbox"):
            return True
        if chosen := variable("QWEN_SANDBOX"):
            return chosen.lower() not in ("0", "false")
        given = flag(arguments, "sandbox", "-s")
        return bool(setting(files, "tools", "sandbox")) if given is None else given

    def merged(self, settings: Payload, hook: HookCommand, source: str) -> Payload:
        """Qwen Code would rewrite a new file to add the version."""
        return super().merged(settings or {"$version": 4}, hook, source)

    def guard_run(self, run: Run) -> None:
        on_linux, on_macos = self.client.managed_settings
        folder = on_macos if sys.platform == "darwin" else on_linux
        present = variable(_SYSTEM_SETTINGS_VARIABLE) or f"{folder}/settings.json"
        settings = self.merged(self.adapter.load_settings(present), run.hook, present) | self.RUN_OVERRIDES
        run.variables[_SYSTEM_SETTINGS_VARIABLE] = run.write("settings.json", json.dumps(settings))
        # The defaults are looked for beside the settings.
        defaults = variable("QWEN_CODE_SYSTEM_DEFAULTS_PATH") or f"{present.rpartition('/')[0]}/system-defaults.json"
        run.variables["QWEN_CODE_SYSTEM_DEFAULTS_PATH"] = defaults


INSTALLER = QwenInstaller(ADAPTER)

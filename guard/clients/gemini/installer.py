"""How the hook gets into Gemini CLI's settings."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Sequence

from guard.clients import LENT_HOME
from guard.clients.gemini.adapter import ADAPTER
from guard.clients.hook_command import HookCommand, Run
from guard.clients.installer import Installer, flag, setting
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_MADE_AT_SIGN_IN = ("oauth_creds.json", "google_accounts.json", "installation_id")


class GeminiInstaller(Installer):
    TRACES = (".gemini", "GEMINI.md")
    CAN_LAUNCH = True
    ACCEPTS_BYTE_ORDER_MARK = False
    TIMEOUT_UNIT = 0.001
    LIMITS = ("Gemini CLI runs a project's hooks only in a folder that you trust",)
    SANDBOX_SWITCH = "start it without --sandbox, GEMINI_SANDBOX or a sandbox in its settings"

    def has_sandbox(self, files: list[Payload], arguments: Sequence[str]) -> bool:
        if setting(files, "security", "toolSandboxing"):
            return True
        if chosen := variable("GEMINI_SANDBOX"):
            return chosen.lower() not in ("0", "false")
        given = flag(arguments, "sandbox", "-s")
        return bool(setting(files, "tools", "sandbox")) if given is None else given

    def guard_run(self, run: Run) -> None:
        """Gemini CLI takes more settings only from root, so it gets a home of links to all but its settings."""
        home = self.client.home()
        present = f"{home}/{self.adapter.USER_FILE}"
        settings = run.write(
            self.adapter.USER_FILE, json.dumps(self.merged(self.adapter.load_settings(present), run.hook, present))
        )
        for name in ("tmp", "history"):
            os.makedirs(f"{home}/{name}", exist_ok=True)
        parent = tempfile.mkdtemp(prefix=f"{home}/{LENT_HOME}")
        run.temporary_folders.append(parent)
        os.mkdir(f"{parent}/.gemini")
        targets = {name: f"{home}/{name}" for name in (*os.listdir(home), *_MADE_AT_SIGN_IN)}
        for name, target in (targets | {self.adapter.USER_FILE: settings}).items():
            os.symlink(target, f"{parent}/.gemini/{name}")
        run.variables[self.client.home_parent_variable] = parent

    def entry(self, event_name: str, hook: HookCommand) -> Payload:
        return {"name": "writeguard"} | super().entry(event_name, hook)

    def silencers(self, settings: Payload) -> Iterator[tuple[str, str]]:
        switches = settings.get("hooksConfig")
        if not isinstance(switches, dict):
            return
        if switches.get("enabled") is False or "writeguard" in switches.get("disabled", ()):
            yield "switches the hook off in hooksConfig", "remove that setting"


INSTALLER = GeminiInstaller(ADAPTER)

"""How the hook gets into OpenCode's settings."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from guard.clients.hook_command import HookCommand, Run
from guard.clients.installer import Installer
from guard.clients.opencode.adapter import ADAPTER, SETTINGS_IN_PLUGIN
from guard.common import GuardError
from guard.common.checkouts import text_of
from guard.common.environment import variable
from parsers.text.comments import without_comments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_CONFIG_VARIABLE = "OPENCODE_CONFIG_CONTENT"


class OpenCodeInstaller(Installer):
    TRACES = (".opencode", "opencode.json", "opencode.jsonc")
    CAN_LAUNCH = True
    SILENCING_VARIABLES = ("OPENCODE_PURE",)
    LIMITS = ("OpenCode runs the formatter that it has for a file after each edit, with no hook",)

    def group(self, event_name: str, hook: HookCommand) -> Payload:
        return {"hooks": [self.entry(event_name, hook)]}

    def settings_from(self, path: str, data: bytes) -> Payload:
        """The entries count only in code that is known to run them: ours, or what is installed now."""
        settings = super().settings_from(path, data)
        known = [self.file_text("{}"), text_of(path)]
        return settings if _code_of(data.decode(errors="replace")) in map(_code_of, known) else {}

    def file_text(self, settings_text: str) -> str:
        with open(f"{os.path.dirname(__file__)}/plugin.js", encoding="utf-8") as file:
            return re.sub(SETTINGS_IN_PLUGIN, lambda _: settings_text.rstrip(), file.read())

    def guard_run(self, run: Run) -> None:
        plugin = run.write("writeguard-launch.js", self.file_text(json.dumps(self.additions(run.hook))))
        try:
            config = json.loads(without_comments(variable(_CONFIG_VARIABLE) or "{}"))
            config["plugin"] = [*config.get("plugin", []), Path(plugin).as_uri()]
        except (ValueError, AttributeError, TypeError) as error:
            raise GuardError(f"{_CONFIG_VARIABLE} does not hold a JSON object of settings: {error}") from error
        run.variables[_CONFIG_VARIABLE] = json.dumps(config)


def _code_of(plugin: str) -> list[str]:
    return re.sub(SETTINGS_IN_PLUGIN, "", plugin).splitlines()


INSTALLER = OpenCodeInstaller(ADAPTER)

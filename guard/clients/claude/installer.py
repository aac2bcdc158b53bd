"""How the hook gets into Claude Code's settings."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from guard.clients.claude.adapter import ADAPTER, PLUGIN
from guard.clients.client import FENCE_VARIABLE
from guard.clients.hook_command import HOW_TO_INSTALL, HookCommand, Run
from guard.clients.installer import Installer
from guard.common.errors import GuardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload


class ClaudeInstaller(Installer):
    TRACES = (".claude", "CLAUDE.md")
    CAN_LAUNCH = True
    RUN_OVERRIDES = {"disableAllHooks": False}
    HARMLESS_IN_A_RUN = ("--settings", "--setting-sources", "--restricted")
    SILENCING_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")

    def additions(self, hook: HookCommand) -> Payload:
        additions = super().additions(hook)
        if hook.launcher:
            additions["env"] = {self.client.prefix_variable: hook.launcher, FENCE_VARIABLE: hook.reach}
        return additions

    def matcher(self, event_name: str) -> str:
        tools = super().matcher(event_name)
        if event_name == "PostToolUse":
            return f"{tools}|EnterWorktree|ExitWorktree"  # the diff check takes a baseline there
        return tools

    def entry(self, event_name: str, hook: HookCommand) -> Payload:
        entry = super().entry(event_name, hook)
        if hook.launcher:
            # With `args` the client starts the program with no shell, and so not under the fence's prefix.
            entry |= {"command": hook.program, "args": list(hook.arguments)}
            if event_name == self.adapter.EVENT and not hook.interpreter:
                entry["args"].append(f"--if-missing={HOW_TO_INSTALL}")  # the client shows the entry that it cannot run
        if event_name == self.adapter.EVENT:
            entry["onFailure"] = "block"
        return entry

    def guard_run(self, run: Run) -> None:
        """It takes `--settings` once, so the user's are merged with ours."""
        given, run.arguments = _take_option(run.arguments, "--settings")
        if given.lstrip().startswith("{"):
            given = run.write("given.json", given)
        elif given and not os.path.isfile(given):
            raise GuardError(f"the file {given}, which --settings names, does not exist")
        settings = self.adapter.load_settings(given) if given else {}
        settings = self.merged(settings, run.hook, "--settings") | dict(self.RUN_OVERRIDES)
        settings["enabledPlugins"] = settings.get("enabledPlugins", {}) | {PLUGIN: False}  # it would answer too
        for problem, fix in self.silencers(settings, has_ours=True):
            raise GuardError(f"--settings {problem}; {fix}")
        run.arguments = ["--settings", run.write("settings.json", json.dumps(settings)), *run.arguments]

    def silencers(self, settings: Payload, has_ours: bool) -> Iterator[tuple[str, str]]:
        yield from super().silencers(settings, has_ours)
        if settings.get("allowManagedHooksOnly"):
            yield "sets allowManagedHooksOnly, which silences the hook", "remove allowManagedHooksOnly from that file"
        permissions = settings.get("permissions", {})
        is_well_typed = isinstance(permissions, dict) and all(
            isinstance(permissions.get(key, []), list) for key in ("allow", "deny", "ask")
        )
        if has_ours and not is_well_typed:
            yield "has a wrongly typed `permissions`, so its hooks are dropped", "make it an object of lists"


def _take_option(arguments: list[str], name: str) -> tuple[str, list[str]]:
    """Its last value, and the other arguments."""
    value, others = "", []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            others += [argument, *remaining]
        elif argument == name:
            value = next(remaining, "")
        elif argument.startswith(f"{name}="):
            value = argument.partition("=")[2]
        else:
            others.append(argument)
    return value, others


INSTALLER = ClaudeInstaller(ADAPTER)

"""How the hook gets into Claude Code's settings."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Iterator, Sequence

from guard.clients import FENCE_VARIABLE
from guard.clients.claude.adapter import ADAPTER, PLUGIN
from guard.clients.claude.validity import flaw_in
from guard.clients.entries import MANAGED, SHARED, USER
from guard.clients.hook_command import HookCommand, Run
from guard.clients.installer import Installer, setting
from guard.common import GuardError
from guard.common.environment import expand_home
from guard.common.program import own_command
from guard.state import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_ALLOWED_RULES = ("permissions", "allow")
_CLAIM_RULE = r"Bash\((?:'?/.*/)?writeguard'? scope claim \*\)"
_SANDBOX_WRITABLE = ("sandbox", "filesystem", "allowWrite")
_USUAL_STATE = "~/.local/state/writeguard"


class ClaudeInstaller(Installer):
    TRACES = (".claude", "CLAUDE.md")
    CAN_LAUNCH = True
    RUN_OVERRIDES = {"disableAllHooks": False}
    HARMLESS_IN_A_RUN = ("--settings", "--setting-sources", "--restricted")
    SILENCING_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
    FINDS_MAIN_CHECKOUT = True
    HAS_STATUS_LINE = True
    SANDBOX_SWITCH = 'set "sandbox": {"enabled": false} in its settings'

    def merged(self, settings: Payload, hook: HookCommand, source: str) -> Payload:
        result = copy.deepcopy(super().merged(settings, hook, source))
        if not hook.is_for_worktrees:
            for command in ["writeguard"] if hook.reach == SHARED else ["writeguard", own_command()]:
                _add_item(result, _ALLOWED_RULES, f"Bash({command} scope claim *)", source)  # a claim only narrows
        if hook.launcher:  # the launcher runs inside the client's sandbox, and keeps the state closed to commands
            is_for_others = hook.reach in (SHARED, MANAGED)
            _add_item(result, _SANDBOX_WRITABLE, _USUAL_STATE if is_for_others else _own_state(), source)
        if hook.status_line:
            if "statusLine" in result:
                raise GuardError(f"{source} has a status line already; have its command run `writeguard status` too")
            result["statusLine"] = {"type": "command", "command": hook.status_line}
        return result

    def remove_extras(self, settings: Payload) -> None:
        _remove_items(settings, _ALLOWED_RULES, _CLAIM_RULE)
        _remove_items(settings, _SANDBOX_WRITABLE, f"{re.escape(_USUAL_STATE)}|{re.escape(_own_state())}")
        if self.has_our_status_line(settings):
            del settings["statusLine"]

    def has_our_status_line(self, settings: Payload) -> bool:
        command = str(setting([settings], "statusLine", "command"))
        return re.fullmatch(r"(?:(?:/\S*/)?writeguard|'/.*/writeguard') status", command) is not None

    def has_sandbox(self, files: list[Payload], arguments: Sequence[str]) -> bool:
        given, _ = _take_option(list(arguments), "--settings")
        inline = given.lstrip().startswith("{")
        extra = self.settings_from("", given.encode()) if inline else self.settings_in(given)
        return setting([*files, extra], "sandbox", "enabled") is True

    def sandbox_opens_state(self, files: list[Payload]) -> bool:
        lists = [setting([settings], *_SANDBOX_WRITABLE) for settings in files]
        folders = [
            os.path.normpath(expand_home(str(item))) for items in lists if isinstance(items, list) for item in items
        ]
        return any(f"{state_folder()}/".startswith(f"/{folder.lstrip('/')}/") for folder in folders)

    def additions(self, hook: HookCommand) -> Payload:
        additions = super().additions(hook)
        if hook.launcher:
            reach = USER if hook.reach == MANAGED else hook.reach  # both leave a project with no policy alone
            additions["env"] = {self.client.prefix_variable: hook.launcher, FENCE_VARIABLE: reach}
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
                entry["args"].append(f"--if-missing={hook.hint}")  # the client shows the entry that it cannot run
        if event_name == self.adapter.EVENT:
            entry["onFailure"] = "block"
        return entry

    def guard_run(self, run: Run) -> None:
        """Claude Code takes `--settings` once, so the user's are merged with ours."""
        given, run.arguments = _take_option(run.arguments, "--settings")
        if given.lstrip().startswith("{"):
            given = run.write("given.json", given)
        elif given and not os.path.isfile(given):
            raise GuardError(f"the file {given}, which --settings names, does not exist")
        settings = self.adapter.load_settings(given) if given else {}
        if flaw := flaw_in(settings):
            raise GuardError(f"Claude Code would drop --settings, and the hook with it: {flaw}")
        settings = self.merged(settings, run.hook, "--settings") | dict(self.RUN_OVERRIDES)
        settings["enabledPlugins"] = settings.get("enabledPlugins", {}) | {PLUGIN: False}  # the plugin would answer too
        for problem, fix in self.silencers(settings):
            raise GuardError(f"--settings {problem}; {fix}")
        run.arguments = ["--settings", run.write("settings.json", json.dumps(settings)), *run.arguments]

    def flaw_in(self, settings: Payload) -> str:
        return flaw_in(settings)

    def silencers(self, settings: Payload) -> Iterator[tuple[str, str]]:
        yield from super().silencers(settings)
        if settings.get("allowManagedHooksOnly"):
            yield "sets allowManagedHooksOnly, which silences the hook", "remove allowManagedHooksOnly from that file"


def _own_state() -> str:
    return _USUAL_STATE if state_folder() == expand_home(_USUAL_STATE) else state_folder()


def _add_item(settings: Payload, keys: tuple[str, ...], item: str, source: str) -> None:
    holder = settings
    for key in keys[:-1]:
        holder = holder.setdefault(key, {})
        if not isinstance(holder, dict):
            raise GuardError(f"{source} was left untouched: its `{key}` must be an object")
    items = holder.setdefault(keys[-1], [])
    if not isinstance(items, list):
        raise GuardError(f"{source} was left untouched: its `{'.'.join(keys)}` must be a list")
    if item not in items:
        items.append(item)


def _remove_items(holder: Payload, keys: tuple[str, ...], ours: str) -> None:
    """Remove the items that match the pattern `ours`. Containers go too if those were all that they held."""
    value = holder.get(keys[0])
    if not value:
        return
    if len(keys) > 1 and isinstance(value, dict):
        _remove_items(value, keys[1:], ours)
    elif len(keys) == 1 and isinstance(value, list):
        value[:] = [item for item in value if not re.fullmatch(ours, str(item))]
    if not value:
        del holder[keys[0]]


def _take_option(arguments: list[str], name: str) -> tuple[str, list[str]]:
    """Return the option's last value, and the other arguments."""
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

"""When Claude Code is sure to put a hook's `ask` to a person."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.claude import process
from guard.clients.event import Event
from guard.common.environment import variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_ANSWERING_EVENT = "PermissionRequest"
_MANUAL_MODES = ("default", "manual", "acceptEdits", "plan")
# The first version known to show the dialog in each other mode. Earlier ones approved the call themselves.
_ASKS_SINCE = {"auto": (2, 1, 211), "bypassPermissions": (2, 1, 358), "dontAsk": (2, 1, 358)}


def obstacle(adapter: Adapter, event: Event) -> str:
    if variable("CLAUDE_CODE_SESSION_ATTENDED") == "0" or variable("CLAUDE_CODE_ENTRYPOINT").startswith("sdk"):
        return "Claude Code is running headless"
    mode = str(event.payload.get("permission_mode") or "default")
    if mode not in _MANUAL_MODES and (mode not in _ASKS_SINCE or _version() < _ASKS_SINCE[mode]):
        return f"in {mode} mode this version of Claude Code may approve the call itself"
    tool = adapter.SHELL_TOOL if event.command is None else event.tool
    for source, settings in _sources_of_hooks(adapter, event):
        groups = settings.get("hooks", {}).get(_ANSWERING_EVENT, [])
        if any(isinstance(group, dict) and entries.matches(group, tool) and _may_answer(group) for group in groups):
            return f"a {_ANSWERING_EVENT} hook in {source} may answer in the user's place"
    return ""


def _sources_of_hooks(adapter: Adapter, event: Event) -> Iterator[tuple[str, Payload]]:
    """Yield (name, settings) for the settings files, the command line and the plugins."""
    folder = event.launch_folder or event.cwd
    arguments = process.arguments_of(adapter.process(event))
    given = process.values_of(arguments, "--settings")
    if any(value.lstrip().startswith("{") for value in given) and _ANSWERING_EVENT in "".join(arguments):
        yield "--settings", {"hooks": {_ANSWERING_EVENT: [{"hooks": [{}]}]}}
    enabled: Payload = {}
    for path in [*entries.loaded_paths(adapter, folder), *(os.path.join(folder, value) for value in given)]:
        settings = entries.settings_at(adapter, path)
        yield path, settings
        if isinstance(settings.get("enabledPlugins"), dict):
            enabled |= settings["enabledPlugins"]
    plugins = [os.path.join(folder, value) for value in process.values_of(arguments, "--plugin-dir")]
    for plugin in [*plugins, *_installed(adapter, [name for name, is_on in enabled.items() if is_on])]:
        yield f"the plugin {plugin}", entries.settings_at(adapter, f"{plugin}/hooks/hooks.json")


def _installed(adapter: Adapter, names: list[str]) -> list[str]:
    """The folders of these plugins."""
    if not names:
        return []
    listing = entries.settings_at(adapter, f"{adapter.client.home()}/plugins/installed_plugins.json")
    try:
        return [copy["installPath"] for name in names for copy in listing.get("plugins", {}).get(name, [])]
    except (AttributeError, KeyError, TypeError):
        return []  # a form that the client itself no longer writes


def _may_answer(group: dict[str, list[object]]) -> bool:
    """A hook that runs in the background, as one that only rings a bell may, decides nothing."""
    return any(isinstance(hook, dict) and not hook.get("async") for hook in group.get("hooks", []))


def _version() -> tuple[int, ...]:
    match = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", variable("AI_AGENT"))
    return tuple(map(int, match.groups())) if match else ()

"""Our entries in a client's settings: where they are, and how to tell them from others."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator

from guard.clients.adapter import Adapter
from guard.common import GuardError
from guard.common.checkouts import Checkouts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

LOCAL, SHARED, USER, MANAGED = "local", "shared", "user", "managed"
LAUNCHER = "writeguard-shell"
# Marks the worktree entry: one in the user's settings that answers only in repositories where the hook is installed.
IF_INSTALLED = "--if-installed"
_WORD = r"""(?>(?:'[^']*'|"[^"]*"|[^\s'";&|])+)"""
_HINT = r"(?:command -v writeguard-hook >/dev/null \|\| \{ .* exit 2; \}; |test -x .* \|\| exit 0; )?"
_STARTER = rf"""(?:\w+=(?:{_WORD})?\s+)*(?:(?=['"/]|python|uv|pipx){_WORD}\s+(?:(?:-\w+|run)\s+)*)?"""
_PROGRAM = r"""(?:['"]?[/~$.].*/)?writeguard(?:-hook['"]?|['"]? hook)"""
_OURS = rf"{_HINT}{_STARTER}{_PROGRAM}(?: --user| --shared| {IF_INSTALLED}| --agent[ =]\w+)*(?: \|\| exit \d)?"


def settings_path(adapter: Adapter, reach: str, root: str) -> str:
    if reach == MANAGED:
        return f"{_managed_folder(adapter)}/managed-settings.d/writeguard.json"
    if reach == USER:
        return os.path.join(adapter.client.home(), adapter.USER_FILE)
    if reach == SHARED and adapter.SHARED_FILE:
        return os.path.join(root, adapter.SHARED_FILE)
    return os.path.join(root, adapter.PROJECT_FILE)


def _managed_folder(adapter: Adapter) -> str:
    return adapter.client.managed_settings[-1 if sys.platform == "darwin" else 0]


def managed_paths(adapter: Adapter) -> list[str]:
    """The organisation's settings files that can hold the hook."""
    if not adapter.HAS_MANAGED_HOOKS:
        return []
    folder = _managed_folder(adapter)
    try:
        parts = sorted(name for name in os.listdir(f"{folder}/managed-settings.d") if name.endswith(".json"))
    except OSError:
        parts = []
    return [f"{folder}/managed-settings.json", *(f"{folder}/managed-settings.d/{name}" for name in parts)]


def project_paths(adapter: Adapter, folder: str) -> list[str]:
    """The project's settings files that the client loads when it is started in `folder`. The last one wins."""
    shared = [f"{folder}/{adapter.SHARED_FILE}"] if adapter.SHARED_FILE else []
    return [*shared, *(f"{place}/{adapter.PROJECT_FILE}" for place in adapter.settings_folders(Checkouts(folder)))]


def loaded_paths(adapter: Adapter, folder: str) -> list[str]:
    """All the settings files that the client loads when it is started in `folder`. The last one wins."""
    return [settings_path(adapter, USER, folder), *project_paths(adapter, folder), *managed_paths(adapter)]


def repository_paths(adapter: Adapter, root: str) -> Iterator[str]:
    """The project's settings files in each of its checkouts."""
    checkouts = Checkouts(root)
    names = list(filter(None, (adapter.PROJECT_FILE, adapter.SHARED_FILE)))
    yield from (f"{folder}/{name}" for folder in (checkouts.main, root) for name in names)
    yield from (f"{folder}/{name}" for folder in checkouts.linked_roots() for name in names)


def settings_at(adapter: Adapter, path: str) -> Payload:
    """Return the file's settings, or none if it cannot be read, since the client then drops it too."""
    try:
        return adapter.load_settings(path)
    except GuardError:
        return {}


def command_of(entry: object) -> str:
    return str(entry.get("command") or entry.get("bash") or "") if isinstance(entry, dict) else ""


def is_ours(entry: object) -> bool:
    """Whether all that the entry does is to run the hook."""
    command = command_of(entry).strip()
    return "writeguard" in command and re.fullmatch(_OURS, command) is not None


def our_entries(settings: Payload, event_name: str) -> Iterator[tuple[Payload, Payload]]:
    """Yield (group, entry). The group holds the matcher, and is the entry itself where a client has no groups."""
    for group in settings.get("hooks", {}).get(event_name, []):
        if isinstance(group, dict):
            yield from ((group, entry) for entry in group.get("hooks", [group]) if is_ours(entry))


def all_our_entries(settings: Payload) -> list[Payload]:
    return [entry for event_name in settings.get("hooks", {}) for _, entry in our_entries(settings, event_name)]


def has_worktree_entry(settings: Payload) -> bool:
    return any(IF_INSTALLED in command_of(entry) for entry in all_our_entries(settings))


def matches(group: Payload, tool: str) -> bool:
    matcher = group.get("matcher")
    if matcher in (None, "", "*"):
        return True
    try:
        return re.fullmatch(str(matcher), tool) is not None
    except re.error:
        return False


def unmatched(tools: Iterable[str], groups: list[Payload]) -> list[str]:
    """The tools that no group's matcher takes. A tool that is itself a pattern is tried with an example."""
    return [tool for tool in tools if not any(matches(group, tool.replace(".*", "server__tool")) for group in groups)]


def launcher_in(adapter: Adapter, settings: Payload) -> str:
    """The fence's launcher, if one settings file has the client run its commands through it."""
    prefix = str(settings.get("env", {}).get(adapter.client.prefix_variable, ""))
    return prefix if prefix.endswith(LAUNCHER) else ""


def enables_plugin(adapter: Adapter, files: list[Payload]) -> bool:
    """Whether our plugin is on, by the last of these settings that names it."""
    plugins: Payload = {}
    for settings in files:
        if isinstance(settings.get("enabledPlugins"), dict):
            plugins |= settings["enabledPlugins"]
    return adapter.has_plugin({"enabledPlugins": plugins})


def is_in_repository(adapter: Adapter, root: str) -> bool:
    """Whether the project's own settings hold the hook, in any of its checkouts."""
    return any(any(our_entries(settings_at(adapter, path), adapter.EVENT)) for path in repository_paths(adapter, root))


def is_installed(adapter: Adapter, root: str, folder: str = "") -> bool:
    """Whether a client that is started in `folder`, by default the root, runs the hook by an entry or as the plugin."""
    files = [settings_at(adapter, path) for path in loaded_paths(adapter, folder or root)]
    with_hook = [settings for settings in files if any(our_entries(settings, adapter.EVENT))]
    if enables_plugin(adapter, files) or not all(map(has_worktree_entry, with_hook)):
        return True
    return bool(with_hook) and is_in_repository(adapter, root)


def fence_launcher(adapter: Adapter, root: str) -> str:
    """The program that the client's settings name for the fence, or "" if they ask for no fence."""
    launchers = (launcher_in(adapter, settings_at(adapter, path)) for path in reversed(loaded_paths(adapter, root)))
    return next(filter(None, launchers), "")

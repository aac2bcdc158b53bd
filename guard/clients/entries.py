"""Our entries in a client's settings: where they are, and how to tell them from others."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from guard.clients.adapter import Adapter
from guard.common.errors import GuardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

LOCAL, SHARED, USER = "local", "shared", "user"
_WORD = r"""(?>(?:'[^']*'|"[^"]*"|[^\s'";&|])+)"""
_HINT = r"(?:command -v writeguard-hook >/dev/null \|\| \{ .* exit 2; \}; )?"
_LAUNCHER = rf"""(?:\w+=(?:{_WORD})?\s+)*(?:(?=['"/]|python|uv|pipx){_WORD}\s+(?:(?:-\w+|run)\s+)*)?"""
_PROGRAM = r"""(?:['"]?[/~$.].*/)?writeguard(?:-hook['"]?|['"]? hook)"""
_OURS = rf"{_HINT}{_LAUNCHER}{_PROGRAM}(?: --user| --agent[ =]\w+)*(?: \|\| exit \d)?"


def reaches_of(adapter: Adapter) -> tuple[str, ...]:
    """Those that have a file of their own."""
    return (LOCAL, SHARED, USER) if adapter.SHARED_FILE else (LOCAL, USER)


def settings_path(adapter: Adapter, reach: str, root: str) -> str:
    if reach == USER:
        return os.path.join(adapter.client.home(), adapter.USER_FILE)
    if reach == SHARED and adapter.SHARED_FILE:
        return os.path.join(root, adapter.SHARED_FILE)
    return os.path.join(root, adapter.PROJECT_FILE)


def settings_in_force(adapter: Adapter, reach: str, root: str) -> Payload:
    """Empty for a file that cannot be read, since the client drops it too."""
    try:
        return adapter.load_settings(settings_path(adapter, reach, root))
    except GuardError:
        return {}


def command_of(entry: object) -> str:
    return str(entry.get("command") or entry.get("bash") or "") if isinstance(entry, dict) else ""


def is_ours(entry: object) -> bool:
    """Whether all that it does is to run the hook."""
    command = command_of(entry).strip()
    return "writeguard" in command and re.fullmatch(_OURS, command) is not None


def our_entries(settings: Payload, event_name: str) -> Iterator[tuple[Payload, Payload]]:
    """Each with the group that holds its matcher, which is the entry itself where a client has no groups."""
    for group in settings.get("hooks", {}).get(event_name, []):
        if isinstance(group, dict):
            yield from ((group, entry) for entry in group.get("hooks", [group]) if is_ours(entry))


def matches(group: Payload, tool: str) -> bool:
    matcher = group.get("matcher")
    if matcher in (None, "", "*"):
        return True
    try:
        return re.fullmatch(str(matcher), tool) is not None
    except re.error:
        return False


def launcher_in(adapter: Adapter, settings: Payload) -> str:
    """The fence's launcher, if one settings file has the client run its commands through it."""
    prefix = str(settings.get("env", {}).get(adapter.client.prefix_variable, ""))
    return prefix if prefix.endswith("writeguard-shell") else ""


def is_installed(adapter: Adapter, root: str) -> bool:
    """By an entry, or as the plugin."""
    files = (settings_in_force(adapter, reach, root) for reach in reaches_of(adapter))
    return any(adapter.has_plugin(settings) or any(our_entries(settings, adapter.EVENT)) for settings in files)


def fence_launcher(adapter: Adapter, root: str) -> str:
    """The program that the client's settings name for the fence, or "" if they ask for no fence."""
    for reach in reaches_of(adapter):
        if launcher := launcher_in(adapter, settings_in_force(adapter, reach, root)):
            return launcher
    return ""

"""Whether new contents of a project's settings files would switch the hook or the fence off."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from guard.clients import entries
from guard.clients.adapter import BLOCK, DEADLINE
from guard.clients.event import AFTER_TOOL, PROMPT, STOP
from guard.clients.installer import Installer
from guard.clients.registry import NAMES, adapter_named, installer_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

# Variables that decide which program a hook starts, and which state and baseline that program reads.
_STEERING = (
    r"WRITEGUARD_(?!FENCE$)\w+|XDG_(STATE|CONFIG)_HOME|HOME|PATH|BASH_ENV|PYTHON(HOME|PLATLIBDIR)"
    r"|LD_(PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+"
)
_NEEDED_KINDS = (AFTER_TOOL, PROMPT, STOP)
# A team's entry, as `install --shared` writes it.
_ECHOES = r"(?:echo (?:'[^']*'|\"'\")+(?: >&2)?; )+"
_SHARED_COMMAND = (
    rf"(?:command -v writeguard-hook >/dev/null \|\| \{{ {_ECHOES}exit 2; \}}; )?"
    r"(?:PYTHONPATH= )?writeguard(?:-hook| hook)(?: --agent (?P<agent>\w+))?(?: --shared)?"
    r"(?: \|\| exit (?P<status>\d))?"
)
_ENTRY_KEYS = frozenset("type name command bash args timeout timeoutSec onFailure failClosed statusMessage".split())


def switched_off_by(contents: Mapping[str, bytes | None], root: str, client: str = "") -> str:
    """Say how these changes would switch the guard off for a conversation in `root`, or return "" if they would not.

    `contents` maps absolute paths to what they would hold, or to None for a removal. The disk must still hold the
    present contents. `client` names the conversation's client; without it, every client counts.
    """
    names = (client, *installer_of(adapter_named(client)).BORROWS_FROM) if client else NAMES
    changes = (_Change(installer_of(adapter_named(name)), contents, root) for name in names)
    return next((cause for change in changes for cause in change.causes()), "")


class _Change:
    def __init__(self, installer: Installer, contents: Mapping[str, bytes | None], root: str) -> None:
        self._installer = installer
        self._adapter = installer.adapter
        self._root = root
        places = [f"/{name}/" for name in (*installer.client.project_settings, *installer.client.editor_settings)]
        self._contents = {path: data for path, data in contents.items() if any(name in f"{path}/" for name in places)}

    def causes(self) -> Iterator[str]:
        if not self._contents:
            return
        managed = map(self._present, entries.managed_paths(self._adapter))
        is_managed = any(map(entries.all_our_entries, managed))  # no project's settings silence the organisation's hook
        for path in self._contents:
            shown = os.path.relpath(path, self._root)
            problems = [*(() if is_managed else self._new_silencers(path)), *self._new_variables(path)]
            yield from (f"the new {shown} {problem}" for problem in problems)
        paths = entries.loaded_paths(self._adapter, self._root)
        flaws = {path: flaw for path in self._contents if (flaw := self._new_flaw(path))}
        before = list(map(self._present, paths))
        after = [{} if path in flaws else self._future(path) for path in paths]
        for loss in self._losses(before, after):
            dropped = (f"; it would drop {os.path.relpath(path, self._root)}, because {flaws[path]}" for path in flaws)
            yield f"{self._adapter.client.title}'s new settings {loss}{next(dropped, '')}"

    def _losses(self, before: list[Payload], after: list[Payload]) -> Iterator[str]:
        hooked = self._hooked(after, before)
        if lost := sorted(self._hooked(before, before) - hooked):
            yield "do not run the hook" + (f" for {', '.join(lost)}" if hooked else "")
        if self._has_fence(before) and not self._has_fence(after):
            yield "do not start the fence"

    def _present(self, path: str) -> Payload:
        return self._installer.settings_in(path)

    def _future(self, path: str) -> Payload:
        if path not in self._contents:
            return self._present(path)
        data = self._contents[path]
        return {} if data is None else self._installer.settings_from(path, data)

    def _new_flaw(self, path: str) -> str:
        flaw = self._installer.flaw_in(self._future(path))
        return "" if flaw == self._installer.flaw_in(self._present(path)) else flaw

    def _new_silencers(self, path: str) -> list[str]:
        known = set(self._installer.silencers(self._present(path)))
        return [silencer[0] for silencer in self._installer.silencers(self._future(path)) if silencer not in known]

    def _new_variables(self, path: str) -> Iterator[str]:
        present, future, client = self._present(path), self._future(path), self._adapter.client
        own = (*client.unhooking_variables, client.home_variable, client.prefix_variable)
        for name, value in future.get("env", {}).items():
            is_our_launcher = name == client.prefix_variable and value == entries.LAUNCHER
            is_steering = name in own or re.fullmatch(_STEERING, name)
            if is_steering and not is_our_launcher and value != present.get("env", {}).get(name):
                yield f"sets {name}, which bears on how the hook runs"

    def _hooked(self, files: list[Payload], running: list[Payload]) -> set[str]:
        """The tools and the events for which these settings run the hook. The `running` ones' entries are trusted."""
        adapter = self._adapter
        tools = {tool for tool in adapter.TOOLS if tool not in adapter.OPTIONAL_TOOLS}
        events = [name for name, kind in adapter.EVENTS.items() if kind in _NEEDED_KINDS]
        if entries.enables_plugin(adapter, files):
            return {*tools, *events}
        if not self._stays_in_repository(files):
            files = [settings for settings in files if not entries.has_worktree_entry(settings)]

        def groups(event_name: str) -> list[Payload]:
            trusted = [entry for settings in running for _, entry in entries.our_entries(settings, event_name)]
            pairs = (pair for settings in files for pair in entries.our_entries(settings, event_name))
            return [group for group, entry in pairs if entry in trusted or self._is_shared_entry(event_name, entry)]

        return (tools - set(entries.unmatched(tools, groups(adapter.EVENT)))) | set(filter(groups, events))

    def _stays_in_repository(self, files: list[Payload]) -> bool:
        """Whether a worktree entry would answer, given the files that the client loads here."""
        loaded = entries.loaded_paths(self._adapter, self._root)
        paths = set(entries.repository_paths(self._adapter, self._root))
        here = [settings for path, settings in zip(loaded, files, strict=True) if path in paths]
        return any(map(entries.all_our_entries, [*here, *map(self._present, paths - set(loaded))]))

    def _is_shared_entry(self, event_name: str, entry: Payload) -> bool:
        """Whether a new entry runs the writeguard on PATH, waits for it, and heeds its answer."""
        command = re.fullmatch(_SHARED_COMMAND, _command_line(entry))
        timeout = entry.get("timeout", entry.get("timeoutSec"))
        if command is None or not _ENTRY_KEYS.issuperset(entry) or entry.get("type", "command") != "command":
            return False
        if timeout is not None and not (
            isinstance(timeout, int | float) and timeout * self._installer.TIMEOUT_UNIT > DEADLINE
        ):
            return False
        if command["agent"] not in (None, self._adapter.ENTRY_NAME or self._adapter.name):
            return False
        return event_name != self._adapter.EVENT or command["status"] in (None, str(BLOCK))

    def _has_fence(self, files: list[Payload]) -> bool:
        return any(entries.launcher_in(self._adapter, settings) for settings in files)


def _command_line(entry: Payload) -> str:
    """With `args` no shell is used, so the command must be the bare program. "" for any other form."""
    command, arguments = entries.command_of(entry), entry.get("args")
    if "args" not in entry:
        return command
    if not isinstance(arguments, list):
        return ""
    words = [command, *(str(word) for word in arguments if not str(word).startswith("--if-missing="))]
    return " ".join(words) if all(re.fullmatch(r"[\w-]+", word) for word in words) else ""

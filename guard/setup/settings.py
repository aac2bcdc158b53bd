"""A client's settings file: our entries go in and come out, and all else stays as it was."""

from __future__ import annotations

import copy
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from guard.agents.wiring import FENCE_VARIABLE
from guard.clients import CLIENTS
from guard.errors import GuardError
from guard.state import store
from guard.state.places import file_name_for, state_folder

Settings = dict[str, Any]
_WORD = r"""(?>(?:'[^']*'|"[^"]*"|[^\s'";&|])+)"""
_LAUNCHER = rf"""(?:\w+=(?:{_WORD})?\s+)*(?:(?=['"/]|python|uv|pipx){_WORD}\s+(?:(?:-\w+|run)\s+)*)?"""
_PROGRAM = r"""(?:['"]?[/~$.].*/)?writeguard(?:-hook['"]?|['"]? hook)"""
_OURS = rf"{_LAUNCHER}{_PROGRAM}(?: --user| --agent[ =]\w+)*(?: \|\| exit \d)?"


def command_of(entry: object) -> str:
    return str(entry.get("command") or entry.get("bash") or "") if isinstance(entry, dict) else ""


def is_ours(entry: object) -> bool:
    """Whether all that it does is to run the hook."""
    return re.fullmatch(_OURS, command_of(entry).strip()) is not None


def our_entries(settings: Settings, event: str) -> Iterator[tuple[Settings, Settings]]:
    """Each with the group that holds its matcher, which is the entry itself where a client has no groups."""
    for group in settings.get("hooks", {}).get(event, []):
        if isinstance(group, dict):
            yield from ((group, entry) for entry in group.get("hooks", [group]) if is_ours(entry))


def fence_prefixes(settings: Settings) -> dict[str, str]:
    """The variables that have a client run its commands through the fence's launcher."""
    environment = settings.get("env", {})
    names = [client.prefix_variable for client in CLIENTS if client.prefix_variable in environment]
    return {name: environment[name] for name in names if str(environment[name]).endswith("writeguard-shell")}


def without_ours(settings: Settings) -> Settings:
    """Containers go too if we were all that they held."""
    result = copy.deepcopy(settings)
    hooks, environment = result.get("hooks", {}), result.get("env", {})
    for event in [event for event in hooks if any(our_entries(result, event))]:
        for group, entry in list(our_entries(result, event)):
            if group is not entry:
                group["hooks"].remove(entry)
            if group is entry or not group["hooks"]:
                hooks[event].remove(group)
        if not hooks[event]:
            del hooks[event]
    for name in fence_prefixes(result):
        del environment[name]
        environment.pop(FENCE_VARIABLE, None)
    return {key: value for key, value in result.items() if value or key not in ("hooks", "env") or not settings[key]}


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))
        self._original = f"{state_folder()}/installs/{file_name_for(str(self._real))}"
        try:
            self.text = self._real.read_bytes().decode() if self._real.exists() else None
            self.settings = self._parse(self.text)
        except (OSError, ValueError) as error:
            raise GuardError(f"{path} cannot be read as settings, and was left untouched: {error}") from error

    @staticmethod
    def _parse(text: str | None) -> Settings:
        settings = json.loads((text or "").removeprefix("\ufeff").strip() or "{}")
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not isinstance(settings.get("env", {}), dict):
            raise ValueError("it, its `hooks` and its `env` must be objects")
        groups = [
            group
            for listed in hooks.values()
            if isinstance(listed, list)
            for group in listed
            if isinstance(group, dict)
        ]
        if not all(
            isinstance(listed, list) for listed in (*hooks.values(), *(group.get("hooks", []) for group in groups))
        ):
            raise ValueError("each event's hooks must be a list")
        return dict(settings)

    @property
    def has_ours(self) -> bool:
        return without_ours(self.settings) != self.settings

    def save(self, settings: Settings) -> None:
        if settings == self.settings:
            return
        if not self.has_ours:
            store.write(self._original, {"text": self.text})
        indent = re.search(r'(?m)^([ \t]+)"', self.text or "")
        self._write(json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n")

    def remove_ours(self) -> None:
        """If nothing else has changed since we came, the file gets back its very bytes, or goes away again."""
        remaining, original = without_ours(self.settings), store.read_or_forget(self._original)

        def essence(settings: Settings) -> Settings:
            hooks = {event: groups for event, groups in settings.get("hooks", {}).items() if groups}
            return {
                key: value for key, value in (settings | {"hooks": hooks}).items() if value != {} and key != "version"
            }

        if "text" not in original or essence(self._parse(original["text"])) != essence(remaining):
            self.save(remaining)
        elif original["text"] is not None:
            self._write(original["text"])
        else:
            self._real.unlink()
            if not any(self._real.parent.iterdir()):
                self._real.parent.rmdir()

    def _write(self, text: str) -> None:
        self._real.parent.mkdir(parents=True, exist_ok=True)
        store.replace_file(
            str(self._real), text.encode(), self._real.stat().st_mode & 0o777 if self._real.exists() else 0o644
        )

"""A client's settings file: our entries go in and come out, and all else stays as it was."""

from __future__ import annotations

import copy
import os
import re
from pathlib import Path
from typing import Any

from guard.clients import FENCE_VARIABLE
from guard.clients.adapter import Adapter
from guard.clients.entries import SHARED, all_our_entries, command_of, launcher_in, our_entries
from guard.clients.hook_command import HookCommand
from guard.clients.installer import Installer
from guard.clients.registry import installer_of
from guard.common import GuardError, commented_json
from guard.setup.programs import hook_command
from guard.state import file_name_for, state_folder, store
from parsers.machine import Machine
from parsers.text.comments import without_comments

Settings = dict[str, Any]
_BYTE_ORDER_MARK = "\ufeff"
_INDENT = "  "


def all_settings_paths(installer: Installer, root: str) -> list[str]:
    """Each of the client's files that could silence the hook, with those of the subfolders that it may start in."""
    client = installer.client
    names = (*client.project_settings, *client.editor_settings)
    paths = installer.settings_paths(root)
    paths += [str(path) for folder in client.managed_settings for path in sorted(Path(folder).glob("*.json"))]
    paths += [f"{folder}/{name}" for folder in (root, os.getcwd()) for name in names]
    below = [f"*/{name}" for name in names]
    listing = Machine(os.environ).git(root, "ls-files", "-z", "-co", "--exclude-standard", *below) if below else ""
    paths += [f"{root}/{name}" for name in (listing or "").split("\0")[:-1]]
    return list(filter(os.path.isfile, dict.fromkeys(paths)))


def without_ours(adapter: Adapter, settings: Settings) -> Settings:
    """Containers go too if we were all that they held."""
    result = copy.deepcopy(settings)
    if all_our_entries(settings):
        installer_of(adapter).remove_extras(result)
    for event_name in list(result.get("hooks", {})):
        _remove_entries(result, event_name)
    if launcher_in(adapter, result):
        del result["env"][adapter.client.prefix_variable]
        result["env"].pop(FENCE_VARIABLE, None)
    for key in ("hooks", "env"):
        if settings.get(key) and not result[key]:
            del result[key]
    return result


def _remove_entries(settings: Settings, event_name: str) -> None:
    groups = settings["hooks"][event_name]
    for group, entry in list(our_entries(settings, event_name)):
        if group is not entry:
            group["hooks"].remove(entry)
        if group is entry or not group["hooks"]:
            groups.remove(group)
        if not groups:
            del settings["hooks"][event_name]


class SettingsFile:
    def __init__(self, adapter: Adapter, path: Path) -> None:
        self.path = path
        self._adapter = adapter
        self._real = Path(os.path.realpath(path))
        self._original = f"{state_folder()}/installs/{file_name_for(str(self._real))}"
        try:
            self.text = self._real.read_bytes().decode() if self._real.exists() else None
            self.settings = self._parse(self.text)
        except (OSError, ValueError) as error:
            raise GuardError(f"{path} cannot be read as settings, and was left untouched: {error}") from error

    def _parse(self, text: str | None) -> Settings:
        return {} if text is None else self._adapter.parse_settings(text)

    def _settings_text(self, text: str | None) -> str:
        return self._adapter.settings_text(text).removeprefix(_BYTE_ORDER_MARK) if text else ""

    @property
    def has_ours(self) -> bool:
        return without_ours(self._adapter, self.settings) != self.settings

    @property
    def is_teams(self) -> bool:
        """Whether our entries find the program on PATH, as those that a team commits do."""
        commands = list(map(command_of, all_our_entries(self.settings)))
        return bool(commands) and not any("/writeguard-hook" in command for command in commands)

    def put_ours(self, hook: HookCommand) -> None:
        """Put our entries in, in place of any that are there."""
        others = without_ours(self._adapter, self.settings)
        self._save(installer_of(self._adapter).merged(others, hook, str(self.path)))

    def _save(self, settings: Settings) -> None:
        present = self._settings_text(self.text)
        if settings == self.settings and installer_of(self._adapter).file_text(present) == self.text:
            return
        if not self.has_ours:
            store.write(self._original, {"text": self.text}, durable=True)
        self._write(installer_of(self._adapter).file_text(_changed(present, settings)))

    def remove_ours(self) -> None:
        """If nothing else has changed since we came, the file gets back its very bytes, or goes away again."""
        remaining = without_ours(self._adapter, self.settings)
        original = store.read_or_forget(self._original).get("text")
        if not isinstance(original, str | None) or not self._is_like(original, remaining):
            self._save(remaining)
        elif original is not None:
            self._write(original)
        else:
            self._delete()
        Path(self._original).unlink(missing_ok=True)  # settings can hold keys

    def _is_like(self, original: str | None, remaining: Settings) -> bool:
        comments_then = commented_json.comments_in(self._settings_text(original))
        comments_now = commented_json.comments_in(self._settings_text(self.text))
        before = self._parse(original)
        return comments_then == comments_now and remaining in (before, self._in_and_out(before))

    def _in_and_out(self, settings: Settings) -> Settings:
        """What is left after an `install` and an `uninstall`: perhaps a version more, or an empty container less."""
        hook = hook_command(self._adapter, SHARED, with_fence=bool(launcher_in(self._adapter, self.settings)))
        try:
            return without_ours(self._adapter, installer_of(self._adapter).merged(settings, hook, ""))
        except GuardError:
            return settings

    def _delete(self) -> None:
        self._real.unlink()
        for folder in self._real.parents[: self._adapter.PROJECT_FILE.count("/")]:
            if any(folder.iterdir()) or folder == Path.home().resolve():
                return
            folder.rmdir()

    def _write(self, text: str) -> None:
        mode = self._real.stat().st_mode & 0o777 if self._real.exists() else 0o644
        try:
            self._real.parent.mkdir(parents=True, exist_ok=True)
            store.replace_file(str(self._real), text.encode(), mode, durable=True)
        except OSError as error:
            link = f", which leads to {self._real}," if self._real != self.path else ""
            raise GuardError(f"{self.path}{link} cannot be written: {error.strerror}") from error


def _changed(text: str, settings: Settings) -> str:
    """The text of these settings, with the layout and the comments of the present ones."""
    found = re.search(r'(?m)^([ \t]+)"', text)
    if not found and not commented_json.comments_in(text):
        return commented_json.dumped(settings, _INDENT) + "\n"
    if not without_comments(text).strip():
        text += "\n{}\n"
    return commented_json.Editor(text, found[1] if found else _INDENT).changed_to(settings)

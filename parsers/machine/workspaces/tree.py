"""The folders and manifests that a workspace is read from."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator

from parsers.machine import FOLDER, LINK
from parsers.text import globbing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INSTALLED_OR_BUILT = ("node_modules", "target", "vendor", "__pycache__")


class Malformed(Exception):
    """A manifest cannot be parsed. The message names it, and says why."""


class Tree:
    """The real disk or the simulated one. `read` gives a file's plain text or nothing; `entries` lists a folder."""

    def __init__(self, read: Callable[[str], str], entries: Callable[[str], dict[str, str]]) -> None:
        self.read = read
        self.entries = entries

    def parsed(self, path: str, parse: Callable[[str], Any], telltale: str = "") -> Any:
        """None if the file is missing or lacks the `telltale`, which spares loading a parser."""
        text = self.read(path)
        if not text or telltale not in text:
            return None
        try:
            return parse(text)
        except (ValueError, SyntaxError) as error:  # the latter is the XML parser's
            raise Malformed(f"{path} is malformed: {error}") from error

    def field(self, path: str, parse: Callable[[str], Any], *keys: str) -> Any:
        """None if the file or the field is missing."""
        return member(self.parsed(path, parse, keys[-1]), *keys)

    def subfolders(self, folder: str) -> list[str]:
        """The folders that may hold the project's own packages."""
        names = [name for name, kind in self.entries(folder).items() if kind == FOLDER and not name.startswith(".")]
        return [posixpath.join(folder, name) for name in sorted(names) if name not in _INSTALLED_OR_BUILT]

    def folders_matching(self, top: str, patterns: Iterable[str]) -> list[str]:
        """A pattern that starts with `!` takes back what the earlier ones found."""
        from parsers.text.braces import brace_choices

        folders: dict[str, None] = {}
        for pattern in patterns:
            for choice in brace_choices(pattern.removeprefix("!")):
                for folder in map(posixpath.normpath, self._expanded(top, choice.split("/"))):
                    if pattern.startswith("!"):
                        folders.pop(folder, None)
                    else:
                        folders[folder] = None
        return list(folders)

    def _expanded(self, folder: str, parts: list[str]) -> Iterator[str]:
        """Unlike a shell's `**`, this stays out of installed packages."""
        if not parts:
            yield folder
            return
        part, *rest = parts
        if part == "**":
            yield from self._expanded(folder, rest)
            for below in self.subfolders(folder):
                yield from self._expanded(below, parts)
        elif not globbing.has_wildcards(part):
            yield from self._expanded(posixpath.join(folder, part), rest)
        else:
            for name, kind in sorted(self.entries(folder).items()):
                is_hidden = name == "node_modules" or (name.startswith(".") and not part.startswith("."))
                if kind in (FOLDER, LINK) and not is_hidden and globbing.matches(part, name):
                    yield from self._expanded(posixpath.join(folder, name), rest)


def member(value: object, *keys: str) -> Any:
    """What lies under these keys in nested tables, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []

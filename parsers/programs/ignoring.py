"""What tools leave out when they walk a folder: git's ignored files, lists of patterns, and globs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from parsers.effects import Sieve
from parsers.machine import FOLDER, Machine
from parsers.model.disk import child
from parsers.model.world import World
from parsers.text import globbing, holes
from parsers.text.braces import brace_choices

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pathspec import PathSpec

# Gets an entry's absolute path and its kind. What it skips is left out with all below it.
Skips = Callable[[str, str], bool]


def walk_unignored(
    world: World, folder: str, skips: Skips, honours_git: bool = True, sieve: Sieve | None = None
) -> Iterator[tuple[str, str]]:
    """Path and kind of each entry."""
    ignored = _ignored_by_git(world.machine, folder) if honours_git else set()

    def enters(path: str) -> bool:
        return path not in ignored and not skips(path, FOLDER)

    for path, kind in world.disk.walk(folder, enters, sieve):
        if path not in ignored and not skips(path, kind):
            yield path, kind


def _ignored_by_git(machine: Machine, folder: str) -> set[str]:
    """Other tools apply git's patterns to tracked files too, but not to a folder that they were told to walk."""
    listing = machine.git(folder, "ls-files", "-z", "-c", "-o", "-i", "--exclude-standard", "--directory")
    if not listing or machine.git(folder, "check-ignore", "--no-index", folder):
        return set()
    return {child(folder, name.rstrip("/")) for name in holes.literal(listing).split("\0")}


class IgnoreList:
    """Lines in the manner of `.gitignore`, which apply below one folder."""

    __slots__ = ("_last_names", "_lines", "_prefix", "_specification")

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = child(folder, "")
        self._lines = [re.sub(r"^(!?)\./", r"\1/", line) for line in lines if _is_pattern(line)]
        self._last_names = name_filter(line.removeprefix("!").rstrip("/ ").rpartition("/")[2] for line in self._lines)
        self._specification: PathSpec[Any] | None = None

    def ruling(self, path: str, kind: str) -> bool | None:
        """Whether it leaves out an entry that a walk has reached, or None if no line speaks of it."""
        # Few names get past the first test, and the library is slow to load and to ask.
        if not self._last_names(path.rpartition("/")[2]) or not path.startswith(self._prefix):
            return None
        relative = path.removeprefix(self._prefix)
        return self._compiled().check_file(f"{relative}/" if kind == FOLDER else relative).include

    def skips(self, path: str, kind: str) -> bool:
        return self.ruling(path, kind) is True

    def _compiled(self) -> PathSpec[Any]:
        from pathspec import PathSpec

        if self._specification is None:
            try:
                self._specification = PathSpec.from_lines("gitignore", self._lines, backend="simple")
            except (ValueError, re.error):  # the tool's problem; nothing then counts as left out
                self._specification = PathSpec([], backend="simple")
        return self._specification


def _is_pattern(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#") and holes.is_known(line)


class NestedIgnoreFiles:
    """The `.gitignore` files in and below a folder, for a tool that asks no git and reads none above it."""

    __slots__ = ("_lists", "_top", "_world")

    def __init__(self, world: World, top: str) -> None:
        self._world = world
        self._top = top
        self._lists: dict[str, list[IgnoreList]] = {}

    def skips(self, path: str, kind: str) -> bool:
        for patterns in self._in_force(path.rpartition("/")[0] or "/"):
            ruling = patterns.ruling(path, kind)
            if ruling is not None:
                return ruling
        return False

    def _in_force(self, folder: str) -> list[IgnoreList]:
        """The nearest first."""
        if folder not in self._lists:
            above = self._in_force(folder.rpartition("/")[0] or "/") if len(folder) > len(self._top) else []
            text = self._world.disk.text(child(folder, ".gitignore"))
            self._lists[folder] = [IgnoreList(folder, text.splitlines()), *above] if text else above
        return self._lists[folder]


def name_filter(patterns: Iterable[str]) -> Callable[[str], object]:
    """Whether a name matches any of the shell patterns."""
    choices = "|".join(globbing.matcher(pattern).pattern for pattern in patterns)
    return re.compile(choices or "(?!)", re.DOTALL).fullmatch


def glob_filter(patterns: list[str]) -> Callable[[str], bool]:
    """Whether a relative path matches: by its name for a pattern without a slash, else as a whole."""
    choices = [choice.removeprefix("./").strip("/") for pattern in patterns for choice in brace_choices(pattern)]
    choices += [choice.replace("**/", "") for choice in choices if "**/" in choice]
    is_name = name_filter(choice for choice in choices if "/" not in choice)
    is_path = name_filter(choice for choice in choices if "/" in choice)
    return lambda path: bool(is_name(path.rpartition("/")[2]) or is_path(path))

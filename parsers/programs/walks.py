"""How tools walk a folder, and what they leave out: ignored files, hidden files, and globs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from parsers.effects import Sieve
from parsers.machine import FOLDER
from parsers.machine.ignore_files import IgnoreFiles, IgnoreList, ignore_lines, ruling_of
from parsers.model.files import Files
from parsers.programs import without_groups
from parsers.programs.options import Options
from parsers.text import globbing
from parsers.text.braces import brace_choices

# Gets an entry's absolute path and its kind. A skipped folder is left out with all below it.
Skips = Callable[[str, str], bool]
_LETS_IN_OR_FLOATS = r"!.*|(?:\*\*/)?[^/]*/?|\*\*/[^/]*/\*\*?"


def walk(files: Files, folder: str, skips: Skips, sieve: Sieve | None = None) -> Iterator[tuple[str, str]]:
    """Yield the path and kind of each entry that is not skipped."""
    for path, kind in files.disk.walk(folder, lambda path: not skips(path, FOLDER), sieve):
        if not skips(path, kind):
            yield path, kind


def ignore_files(files: Files) -> IgnoreFiles:
    """The ignore files as they stand on the simulated disk."""
    return IgnoreFiles(files.world.machine, files.read)


def excluding(folder: str, patterns: Iterable[str]) -> Skips:
    """For patterns in a tool's options or settings, where `./a` stands for `/a`."""
    return IgnoreList(folder, [re.sub(r"^(!?)\./", r"\1/", line) for line in ignore_lines("\n".join(patterns))]).skips


class SearchIgnores:
    """The ignore files that ripgrep and fd go by in one walk. `own_name` is `.rgignore` or `.fdignore`."""

    def __init__(self, files: Files, options: Options, own_name: str, start: str) -> None:
        self._reader = ignore_files(files)
        self._options = options
        self._own_name = own_name
        self._start = start
        named = [] if options.has("--no-ignore-files") else options.values("--ignore-file")
        self._named = [patterns for path in reversed(named) for patterns in self._reader.in_file(path, files.cwd)]
        self._lists: dict[str, list[IgnoreList]] = {}
        self._trusted = cache(self._trusted_part)

    def ruling(self, path: str, kind: str) -> bool | None:
        """True for an entry that is ignored, and False for one that a `!` pattern lets in even if it is hidden."""
        folder = path.rpartition("/")[0]
        if folder not in self._lists:
            self._lists[folder] = self._in_force(folder)
        return ruling_of(self._lists[folder], path, kind == FOLDER)

    def _in_force(self, folder: str) -> list[IgnoreList]:
        options = self._options
        lists: list[IgnoreList] = []
        if not options.has("-u", "--no-ignore"):
            lists += [*self._reader.named(self._own_name, folder), *self._reader.named(".ignore", folder)]
        if not options.has("-u", "--no-ignore", "--no-ignore-vcs"):
            lists += self._reader.of_git(folder)
        return [self._trusted(patterns) for patterns in lists + self._named]

    def _trusted_part(self, patterns: IgnoreList) -> IgnoreList:
        """Where it is not certain that a pattern is in force, it may let an entry in, and keeps none out."""
        options, is_above = self._options, len(patterns.folder) < len(self._start)
        is_doubtful = options.has("--no-ignore-dot", "--no-ignore-exclude", "--no-ignore-global")
        if is_doubtful or (is_above and options.has("--no-ignore-parent")):
            return IgnoreList(patterns.folder, [line for line in patterns.lines if line.startswith("!")])
        if is_above:  # versions differ on a pattern with a slash in a file above the start
            return IgnoreList(patterns.folder, filter(re.compile(_LETS_IN_OR_FLOATS).fullmatch, patterns.lines))
        return patterns


def name_filter(patterns: Iterable[str]) -> Callable[[str], object]:
    """Whether a name matches any of the shell patterns."""
    choices = "|".join(globbing.matcher(without_groups(pattern)).pattern for pattern in patterns)
    return re.compile(choices or "(?!)", re.DOTALL).fullmatch


def glob_filter(patterns: list[str]) -> Callable[[str], bool]:
    """Whether a relative path matches: by its name for a pattern without a slash, else as a whole."""
    choices = [choice.removeprefix("./").strip("/") for pattern in patterns for choice in brace_choices(pattern)]
    choices += [choice.replace("**/", "") for choice in choices if "**/" in choice]
    is_name = name_filter(choice for choice in choices if "/" not in choice)
    is_path = name_filter(choice for choice in choices if "/" in choice)
    return lambda path: bool(is_name(path.rpartition("/")[2]) or is_path(path))

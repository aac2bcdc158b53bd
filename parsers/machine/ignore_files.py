"""Files in the manner of `.gitignore`: their patterns, and which of the files are in force in a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence

from parsers.machine import ABSENT, FOLDER, Machine, plain_text
from parsers.text import globbing, holes

GITIGNORE = ".gitignore"
_PIECE = rf"(?s)\\.|\*+|{globbing.BRACKET}|."


def ignore_lines(text: str) -> list[str]:
    """The patterns in an ignore file."""
    lines = (re.sub(r"(?<!\\) +$", "", line) if line.endswith(" ") else line for line in plain_text(text).split("\n"))
    return [_composed(line) for line in lines if line.strip("!/") and not line.startswith("#") and holes.is_known(line)]


def _composed(text: str) -> str:
    """A Mac may spell an accented letter in two ways."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


class _Pattern:
    __slots__ = ("_body", "_regex", "ignores", "is_anchored", "only_folders", "telltale")

    def __init__(self, line: str) -> None:
        body = line.removeprefix("!")
        self.ignores = body == line
        self.only_folders = body.endswith("/")
        self.is_anchored = "/" in body.removesuffix("/")
        self._body = body.removesuffix("/").removeprefix("/")
        self._regex: re.Pattern[str] | None = None
        # Text that the last name of each match holds. Most patterns are never compiled, for lack of it.
        last_name = self._body.partition("[")[0].partition("\\")[0] if "[" in body or "\\" in body else self._body
        pieces = last_name.rpartition("/")[2].replace("?", "*").split("*")
        self.telltale = "" if "/" in self._body[len(last_name) :] else max(pieces, key=len)

    def matches(self, relative: str) -> bool:
        if self._regex is None:
            self._regex = re.compile(_path_regex(self._body), re.DOTALL)
        return self._regex.fullmatch(relative if self.is_anchored else relative.rpartition("/")[2]) is not None


def _path_regex(pattern: str) -> str:
    *folders, name = pattern.split("/")
    regex = "".join("(?:.*/)?" if folder == "**" else f"{_name_regex(folder)}/" for folder in folders)
    return regex + (".+" if name == "**" else _name_regex(name))


def _name_regex(pattern: str) -> str:
    """Between two stars the first fit is kept, which rules out exponential backtracking."""
    runs = [""]
    for piece in re.findall(_PIECE, pattern):
        if piece[0] == "*":
            runs.append("")
        elif piece[0] == "[" and len(piece) > 1:
            runs[-1] += f"(?!/){globbing.bracket_to_regex(piece)}"
        else:
            runs[-1] += "[^/]" if piece == "?" else re.escape(piece[-1])
    first, *rest = runs
    return first + "".join(f"(?>[^/]*?{run})" for run in rest[:-1]) + "".join(f"[^/]*{run}" for run in rest[-1:])


class IgnoreList:
    """The patterns of one ignore file, or of options in its manner, which apply below `folder`."""

    __slots__ = ("_ignores_case", "_patterns", "_prefix", "_telling", "folder", "lines")

    def __init__(self, folder: str, lines: Iterable[str], ignores_case: bool = False) -> None:
        self.folder = folder
        self.lines = list(lines)
        self._prefix = f"{folder.rstrip('/')}/"
        self._ignores_case = ignores_case
        self._patterns = [_Pattern(line.lower() if ignores_case else line) for line in reversed(self.lines)]
        self._telling: dict[str, list[_Pattern]] = {}  # for each name met so far, the patterns that may match it

    def ruling(self, path: str, is_folder: bool) -> bool | None:
        """Whether the list ignores this entry itself, whatever it says of the folders above. None if it is silent."""
        if not path.startswith(self._prefix):
            return None
        return self.relative_ruling(path.removeprefix(self._prefix), is_folder)

    def relative_ruling(self, relative: str, is_folder: bool) -> bool | None:
        relative = _composed(relative.lower() if self._ignores_case else relative)
        name = relative.rpartition("/")[2]
        if name not in self._telling:
            self._telling[name] = [pattern for pattern in self._patterns if pattern.telltale in name]
        for pattern in self._telling[name]:
            if (is_folder or not pattern.only_folders) and pattern.matches(relative):
                return pattern.ignores
        return None

    def skips(self, path: str, kind: str) -> bool:
        return self.ruling(path, kind == FOLDER) is True


def ruling_of(lists: Iterable[IgnoreList], path: str, is_folder: bool) -> bool | None:
    """The ruling of the first list that has one."""
    for patterns in lists:
        if (ruling := patterns.ruling(path, is_folder)) is not None:
            return ruling
    return None


class IgnoreFiles:
    """Finds the lists that are in force in a folder. `read` gives a file's text, or nothing if it is not there."""

    def __init__(self, machine: Machine, read: Callable[[str], str | None], ignores_case: bool = False) -> None:
        self._machine = machine
        self._read = read
        self._ignores_case = ignores_case
        self._of_git: dict[str, Sequence[IgnoreList] | None] = {"": None}
        self._named: dict[tuple[str, str, str], Sequence[IgnoreList]] = {}

    def in_file(self, path: str, folder: str) -> list[IgnoreList]:
        """The file's list, if it has any pattern."""
        lines = ignore_lines(self._read(path) or "")
        return [IgnoreList(folder, lines, self._ignores_case)] if lines else []

    def at_top(self, top: str) -> list[IgnoreList]:
        """Git's lists at the top of a work tree, the strongest first."""
        files = [f"{top}/{GITIGNORE}", self._repository_file(top), self._users_file(top)]
        return [patterns for file in files for patterns in self.in_file(file, top)]

    def of_git(self, folder: str) -> Sequence[IgnoreList]:
        """Git's lists in the folder, the strongest first. There are none outside a work tree."""
        missing = []
        folder = folder.rstrip("/")
        while folder not in self._of_git:
            missing.append(folder)
            folder = folder.rpartition("/")[0]
        lists = self._of_git[folder]
        for folder in reversed(missing):
            if self._machine.kind(f"{folder}/.git") != ABSENT:
                lists = self.at_top(folder)
            elif lists is not None:
                lists = [*self.in_file(f"{folder}/{GITIGNORE}", folder), *lists]
            self._of_git[folder] = lists
        return lists or ()

    def named(self, name: str, folder: str, top: str = "") -> Sequence[IgnoreList]:
        """The lists in the files of this name, from the folder up to `top`, for a tool that asks no git."""
        folder = folder.rstrip("/")
        if (name, folder, top) not in self._named:
            above = self.named(name, folder.rpartition("/")[0], top) if len(folder) > len(top) else ()
            self._named[name, folder, top] = [*self.in_file(f"{folder}/{name}", folder), *above]
        return self._named[name, folder, top]

    def _repository_file(self, top: str) -> str:
        if self._machine.kind(f"{top}/.git") == FOLDER:
            return f"{top}/.git/info/exclude"
        return os.path.join(top, (self._machine.git(top, "rev-parse", "--git-path", "info/exclude") or "").strip())

    def _users_file(self, top: str) -> str:
        chosen = (self._machine.git(top, "config", "--path", "core.excludesFile") or "").strip()
        variables = self._machine.environment
        settings = variables.get("XDG_CONFIG_HOME") or f"{variables.get('HOME', '')}/.config"
        return os.path.join(top, chosen) if chosen else f"{settings}/git/ignore"

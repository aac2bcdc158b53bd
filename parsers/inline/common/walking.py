"""Walking a tree, for `os.walk`, Perl's `File::Find` and Ruby's `Find`."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from parsers import limits
from parsers.inline.engine.process import Process
from parsers.inline.engine.values import Stepwise, Unknown, Unordered, Value, is_plain
from parsers.machine import FILE, FOLDER, UNSURE
from parsers.model.files import Files
from parsers.text import holes


def by_folder(process: Process, top: str, spell: Callable[[str], Value] = str) -> Stepwise:
    """Each folder, with the list of its folders, which the loop may prune, and that of its files."""

    def rounds(files: Files, folder: str) -> Iterator[Value]:
        entries = _entries(files, folder)
        if entries is None:
            yield [spell(posixpath.join(folder, holes.DEEP)), Unordered([holes.NAME]), Unordered([holes.NAME])]
            return
        folders = [name for name, kind in entries.items() if kind != FILE and files.is_folder(f"{folder}/{name}")]
        yield [spell(folder), folders, sorted(entries.keys() - folders)]
        for name, kind in entries.items():
            if kind == FOLDER and any(item == name or not is_plain(item) for item in folders):
                yield from rounds(files, posixpath.join(folder, name))

    def bounded() -> Iterator[Value]:
        try:
            yield from rounds(process.files, top)
        except limits.LimitExceeded as error:
            yield [Unknown(f"os.walk is {error}"), Unknown(), Unknown()]

    return Stepwise(bounded)


class PathWalk:
    """Each path at and below the tops, as `find` lists them. The loop may prune a folder."""

    def __init__(self, process: Process, tops: list[str], is_depth_first: bool = False, follows: bool = False) -> None:
        self._is_pruned = False
        self._conditions = process.world.open_conditions
        self._process = process
        self._files = process.files  # the loop may change the working folder
        self._tops = tops
        self._is_depth_first = is_depth_first
        self._follows = follows

    def prune(self) -> None:
        """Skip the contents of the folder that was given last, unless a condition that is undecided says so."""
        if self._process.world.open_conditions == self._conditions:
            self._is_pruned = True

    def names_to_visit(self, folder: str, names: list[str]) -> list[str]:
        return names

    def leave(self, folder: str) -> None:
        """All that is in the folder has been given."""

    def paths(self) -> Iterator[Value]:
        try:
            for top in self._tops:
                yield from self._visit(top, self._files.node(top).kind, depth=0)
        except limits.LimitExceeded as error:
            yield self._process.world.unknown(f"the walk is {error}")

    def _visit(self, path: str, kind: str, depth: int) -> Iterator[Value]:
        limits.NESTING.check(depth)
        self._is_pruned = False
        if not self._is_depth_first:
            yield path
        is_folder = kind in (FOLDER, UNSURE) or (self._follows and self._files.is_folder(path))
        if is_folder and not self._is_pruned:
            yield from self._contents(path, depth)
            self.leave(path)
        if self._is_depth_first:
            yield path

    def _contents(self, folder: str, depth: int) -> Iterator[Value]:
        entries = _entries(self._files, folder)
        if entries is None:
            self.names_to_visit(folder, [holes.NAME])
            yield posixpath.join(folder, holes.DEEP)
            return
        for name in self.names_to_visit(folder, sorted(entries)):
            yield from self._visit(posixpath.join(folder, name), entries[name], depth + 1)


def _entries(files: Files, folder: str) -> dict[str, str] | None:
    place = files.resolve(folder)
    if not holes.is_definite(place) or files.disk.node(place).is_unlisted:
        return None
    return files.disk.entries(place)

"""Walking a tree, for `os.walk` and `Path.walk`."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator

from parsers import limits
from parsers.inline.engine.process import Process
from parsers.inline.engine.values import Stepwise, Unknown, Unordered, Value, is_plain
from parsers.machine import FILE, FOLDER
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


def _entries(files: Files, folder: str) -> dict[str, str] | None:
    place = files.resolve(folder)
    if not holes.is_definite(place) or files.disk.node(place).is_unlisted:
        return None
    return files.disk.entries(place)

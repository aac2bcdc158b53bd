"""The files of a commit, of the index or of the work tree, and why git changes them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from parsers.effects import Write

Tree = dict[str, str]  # each file's path from the root, with its entry: its mode and the name of its contents
_FILE_MODE, _LINK_MODE, _SUBMODULE_MODE = "100644", "120000", "160000"


class Cause:
    """Why git changes files of the work tree. `named` holds the paths that its operands spell out."""

    def __init__(
        self, via: str, is_branch_move: bool = False, discards: bool = False, named: Collection[str] = ()
    ) -> None:
        self.via = via
        self.is_branch_move = is_branch_move
        self.discards = discards
        self.named = named

    def write(self, path: str, action: str, is_folder: bool = False) -> Write:
        write = Write(path, action, self.via, is_folder)
        write.is_branch_move, write.discards, write.is_bulk = self.is_branch_move, self.discards, path not in self.named
        return write


def file_entry(label: str) -> str:
    """For contents that git has no name for. They equal only those with the same label."""
    return f"{_FILE_MODE} {label}"


def edited_entry(path: str) -> str:
    return file_entry(f"edited {path}")


def is_submodule(entry: str) -> bool:
    return entry.startswith(_SUBMODULE_MODE)


def link_blob(entry: str) -> str | None:
    """The name of the object that holds a link's target. None for any other entry."""
    mode, _, name = entry.partition(" ")
    return name if mode == _LINK_MODE else None


def differences(one: Tree, other: Tree) -> list[str]:
    if one == other:  # the usual case, and much quicker to tell
        return []
    return sorted({path for path, _ in one.items() ^ other.items()})


def take(tree: Tree, source: Tree, paths: Iterable[str]) -> None:
    """Make these paths as they are in the source, which removes those that it lacks."""
    for path in paths:
        if path in source:
            tree[path] = source[path]
        else:
            tree.pop(path, None)


def every_path(path: str) -> bool:
    return True

"""What many programs do alike with the words that they are given."""

from __future__ import annotations

import re
from collections.abc import Iterable

from parsers.machine import FOLDER
from parsers.model.files import Files
from parsers.model.world import LIKELY, UNDECIDED, Status

_MOST_FILES_LOOKED_AT = 20
_TAR_ENDINGS = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz")


def split_at(words: list[str], *markers: str) -> tuple[list[str], list[str]]:
    """The words before the first marker, and those after it. Without one, all come before."""
    for index, word in enumerate(words):
        if word in markers:
            return words[:index], words[index + 1 :]
    return words, []


def as_operands(words: list[str], pattern: str) -> list[str]:
    """With a blank before each word that matches, so that a mode or a negative number is not taken for an option."""
    return [f" {word}" if re.fullmatch(pattern, word) else word for word in words]


def are_all_there(files: Files, paths: list[str]) -> bool:
    """For a guess at the exit status, so of a long list only the start is looked at."""
    return all(files.node(path).exists for path in paths[:_MOST_FILES_LOOKED_AT])


def status_after_reading(files: Files, paths: list[str]) -> Status:
    """That of a program which fails if an input is missing, or is a folder. `-` is standard input."""
    nodes = (files.node(path) for path in paths[:_MOST_FILES_LOOKED_AT] if path != "-")
    return LIKELY if all(node.exists and node.kind != FOLDER for node in nodes) else UNDECIDED


def write_outputs(files: Files, paths: Iterable[str]) -> None:
    """Of which `-` is standard output."""
    for path in paths:
        if path != "-":
            files.write(path)


def is_one_tar_file(paths: list[str]) -> bool:
    """By its name."""
    return len(paths) == 1 and paths[0].endswith(_TAR_ENDINGS)

"""What a program writes, given its arguments. Here stands what many do alike with their operands."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from parsers.machine import ABSENT, FOLDER, UNSURE
from parsers.model.files import Files
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.text import holes

_MOST_FILES_LOOKED_AT = 20


def split_at(words: list[str], *markers: str) -> tuple[list[str], list[str]]:
    """The words before the first marker, and those after it. Without one, all come before."""
    for index, word in enumerate(words):
        if word in markers:
            return words[:index], words[index + 1 :]
    return words, []


def as_operands(words: list[str], pattern: str) -> list[str]:
    """With a blank before each word that matches, so that a mode or a negative number is not taken for an option."""
    return [f" {word}" if re.fullmatch(pattern, word) else word for word in words]


def without_groups(pattern: str) -> str:
    """A pattern for `fnmatch`, as the shell's matcher must be given it: `*(1)` is no group there."""
    if "(" not in pattern:
        return pattern
    return re.sub(r"(?s)(\\.)|[(|)]", lambda found: found[1] or f"\\{found[0]}", pattern)


def anything_below(files: Files, roots: Iterable[str]) -> list[str]:
    """The lines of a search that may list any path at or below its roots. "" is the working folder."""
    lines = []
    for root in dict.fromkeys(roots):
        kind = files.node(root or ".").kind
        if kind in (FOLDER, UNSURE):
            lines.append(holes.MAYBE + posixpath.join(root, holes.DEEP))
        if root and kind not in (ABSENT, FOLDER):
            lines.append(holes.MAYBE + root)
    return lines


def are_all_there(files: Files, paths: list[str]) -> bool:
    """For a guess at the exit status, so of a long list only the start is looked at."""
    return all(files.node(path).exists for path in paths[:_MOST_FILES_LOOKED_AT])


def status_after_reading(files: Files, paths: list[str]) -> Status:
    """The status of a program which fails if an input is missing, or is a folder. `-` is standard input."""
    nodes = (files.node(path) for path in paths[:_MOST_FILES_LOOKED_AT] if path != "-")
    return LIKELY if all(node.exists and node.kind != FOLDER for node in nodes) else UNDECIDED


def write_outputs(files: Files, paths: Iterable[str]) -> None:
    """Write each path but `-`, which is standard output."""
    for path in paths:
        if path != "-":
            files.write(path)

"""The writes of a call that do away with what a file holds, and the places that they fall on."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from guard.policy.boundary import Boundary
from guard.policy.patterns import known_folder
from guard.policy.tool_output import is_tool_output
from parsers.effects import DELETE, Effects, Write
from parsers.machine import is_within
from parsers.text import holes

Discards = dict[Write, int]  # each with its position among the command's writes


def discarding_writes(found: Effects) -> Iterator[tuple[Write, int]]:
    """A sweep also counts at the place that a file had before an earlier step moved it, unless a new one is there."""
    rewritten = {write.path for write in found.writes if write.action != DELETE}
    for position, write in enumerate(found.writes):
        if not write.discards or write.is_folder:  # a folder's contents are a write of their own
            continue
        yield write, position
        for source, target, since in found.moves if write.is_bulk else ():
            if since > position or source in rewritten:
                continue
            if is_within(write.path, target):
                yield write.member(source + write.path[len(target) :], is_folder=False), position
            elif write.path.endswith(holes.DEEP) and is_within(target, known_folder(write.path)):
                yield write.member(f"{source}/{holes.DEEP}" if os.path.isdir(source) else source, False), position


def place_of(write: Write) -> str:
    """The file, or the folder around all that the write can reach."""
    return write.path if holes.is_known(write.path) else known_folder(write.path)


def is_output_itself(boundary: Boundary, place: str, is_folder: bool = False) -> bool:
    """For a place whose folder is no tool output. The last name is tested first, which spares a look at all above."""
    return is_tool_output(place, is_folder, lambda: True) and boundary.is_tool_output(place, is_folder)


def outermost(places: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for place in sorted(set(places), key=lambda place: f"{place}/"):
        if not kept or not is_within(place, kept[-1]):
            kept.append(place)
    return kept

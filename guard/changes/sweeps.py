"""Find the uncommitted files that a call would discard without naming them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator

from guard.changes.discarding import Discards, outermost, place_of
from guard.common.checkouts import nearest_holding
from guard.policy.boundary import Boundary
from guard.policy.patterns import known_folder
from guard.policy.scratch import is_device
from guard.policy.tool_output import is_tool_output
from parsers.effects import Effects, Write
from parsers.limits import LimitExceeded
from parsers.machine import gitquery, is_within
from parsers.text import holes

MOST_PATHSPECS = 200  # with more, git is asked about the whole checkout


def swept_files(boundary: Boundary, found: Effects, sweeps: Discards) -> set[str]:
    """The modified and untracked files that these writes reach, and that no earlier step commits, stashes or copies."""
    by_checkout: dict[str, list[str]] = {}
    places = outermost(map(place_of, sweeps))
    tops = {folder: nearest_holding(folder, ".git") for folder in set(map(os.path.dirname, places))}
    for place in places:
        for top in {tops[os.path.dirname(place)], *filter(_is_checkout, [place])}:
            if top:
                by_checkout.setdefault(top, []).append(place)
    uncommitted = {path for top, within in by_checkout.items() for path in _uncommitted(boundary, top, within)}
    uncommitted = {path for path in uncommitted if not _is_output(boundary, path)}
    if not uncommitted:
        return set()
    intakes = [step.intake for step in found.git if step.intake and step.subcommand != "add"]
    saved = [(intake.writes_before, set(intake.paths())) for intake in intakes]
    return {
        path
        for write in sweeps
        for path in _reached(write, uncommitted)
        if not any(since <= sweeps[write] and path in paths for since, paths in saved)
        and not _is_copied(found, path, sweeps[write])
    }


def _is_output(boundary: Boundary, path: str) -> bool:
    """An object file is nobody's work even where git does not ignore it. The journal still keeps a copy of that one."""
    return boundary.is_tool_output(path) or is_tool_output(path, is_folder=False, is_ignored=lambda: True)


def _is_copied(found: Effects, path: str, position: int) -> bool:
    """Whether an earlier step makes a copy of the file that is still there at the end, or is itself copied."""
    for source, target, since in found.copies:
        if since <= position and is_within(path, source) and not is_device(target):
            copy = target + path[len(source) :]
            later = (write for write in found.writes[since:] if write.discards)
            is_lost = any(is_within(copy, place_of(write)) for write in later)
            if not is_lost or any(is_within(copy, other) and then > since for other, _, then in found.copies):
                return True
    return False


def _is_checkout(place: str) -> bool:
    return not os.path.islink(place) and os.path.lexists(f"{place}/.git")


def _uncommitted(boundary: Boundary, top: str, places: list[str]) -> Iterator[str]:
    """The modified and untracked files at these places, in submodules too. An untracked repository counts as one."""
    specs = [f":(literal){os.path.relpath(place, top)}" for place in places] if len(places) <= MOST_PATHSPECS else []
    question = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules", "--", *specs]
    reply = gitquery.ask(top, question, boundary.machine.environment)
    if reply.finds_no_work_tree:
        return
    paths = (f"{top}/{line[3:].rstrip('/')}" for line in reply.required().split("\0") if line)
    yield from filter(os.path.lexists, paths)
    if os.path.isfile(f"{top}/.gitmodules"):
        listing = boundary.machine.git(top, "config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$") or ""
        for module in (os.path.join(top, line.partition("\n")[2]) for line in listing.split("\0") if line):
            is_reached = any(is_within(module, place) for place in places)
            if is_reached and os.path.realpath(module).startswith(f"{top}/") and _is_checkout(module):
                yield from _uncommitted(boundary, module, [module])


def _reached(write: Write, paths: Collection[str]) -> list[str]:
    """Which of the paths the write falls on. An earlier step may have moved a file out of a folder that goes."""
    from guard.judging.members import any_name, sifted_members

    if holes.is_known(write.path):
        return [write.path] if write.path in paths else []
    folder = known_folder(write.path)
    fits = holes.to_pattern(write.path).fullmatch
    below = {path for path in paths if fits(path) or write.path == f"{path}/{holes.DEEP}"}
    if not below or write.members is None:
        return list(below)
    on_the_way = {path[:end] for path in below for end in range(len(path)) if path[end] == "/"}
    try:
        members = sifted_members(write, lambda folder: any_name if folder in on_the_way else None)
        return [path for path in (folder, *(member for member, _ in members)) if path in below]
    except LimitExceeded:
        return list(below)

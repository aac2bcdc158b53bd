"""The same run of a formatter or of `git clean`, on only those of its files that may be written."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from itertools import islice

from guard.common.text import printable
from guard.judging import Verdict
from guard.judging.members import NameTest, any_name, sifted_members
from guard.policy.boundary import Boundary
from guard.policy.patterns import ANY_NAME, known_folder
from parsers.effects import Formatter, Write
from parsers.limits import LimitExceeded
from parsers.machine import is_within
from parsers.text import holes

MOST_PATHS = 30  # in a command that is offered
MOST_MEMBERS = 5000  # past it, the policy's own folders are offered


def offers(boundary: Boundary, verdict: Verdict) -> list[str]:
    """One line for each such run that was refused, and that has other files to work on."""
    lines = list(_sparing_offers(verdict))
    for formatter in dict.fromkeys(finding.write.formatter for finding in verdict.refused):
        if formatter is None:
            continue
        writes = [write for write in verdict.effects.writes if write.formatter is formatter]
        try:
            paths = [path for write in writes for path in _allowed_parts(boundary, write)]
        except LimitExceeded:
            continue  # the verdict stands without the advice
        if paths:
            lines.append(_offer(boundary, formatter, paths))
    return list(dict.fromkeys(lines))


def _sparing_offers(verdict: Verdict) -> Iterator[str]:
    refused = {finding.write.path for finding in verdict.refused}
    for step in verdict.effects.git:
        closed = [place for place in step.sparing if any(is_within(path, place) for path in refused)]
        if 0 < len(closed) < min(len(step.sparing), MOST_PATHS):
            words = [word for place in closed for word in step.sparing[place]]
            yield f"To remove only the rest, add this to `{step.via}`: {printable(shlex.join(words), 4000)}"


def _offer(boundary: Boundary, formatter: Formatter, paths: list[str]) -> str:
    words = formatter.command_for([os.path.relpath(path, formatter.cwd) for path in paths])
    if words is None or len(paths) > MOST_PATHS or not holes.is_known("".join(words)):
        return "Run it on only the files that you changed."
    place = "" if formatter.cwd == boundary.home else f" in {printable(boundary.shown(formatter.cwd))}"
    return f"To stay in scope, run this instead{place}: {printable(shlex.join(words), 4000)}"


def _allowed_parts(boundary: Boundary, write: Write) -> list[str]:
    if not write.path.endswith(holes.DEEP):
        return [write.path] if boundary.rule(write.path).is_allowed else []
    folder = known_folder(write.path)
    if boundary.rule(write.path).is_allowed:
        return [folder]
    members = [path for path, _ in islice(sifted_members(write, lambda _: any_name), MOST_MEMBERS + 1)]
    if len(members) > MOST_MEMBERS:
        return _allowed_folders(boundary, write)
    refused = {path for path in members if not boundary.rule(path).is_allowed}
    mixed = {above for path in refused for above in _way_to(path, folder)}
    parts = set()
    for path in set(members) - refused:
        highest_without_refusal = next(step for step in _way_to(path, folder) if step not in mixed)
        parts.add(highest_without_refusal)
    return sorted(parts)


def _way_to(path: str, folder: str) -> list[str]:
    """The folder, each folder below it on the way, and the path."""
    steps = [folder]
    for name in path[len(folder) + 1 :].split("/"):
        steps.append(f"{steps[-1]}/{name}")
    return steps


def _allowed_folders(boundary: Boundary, write: Write) -> list[str]:
    """The folders that the policy or a pin names, that hold some of the files, and in which no place is closed."""
    lists = [*boundary.allow_lists(), *(pin.places for pin in boundary.pins.by_place)]
    rules = [rule for patterns in lists for rule in patterns.rules if rule.literal_prefix]
    closed = [f"{boundary.home}/{rule.literal_prefix}" for rule in rules if not rule.includes]
    chosen: list[str] = []
    for place in sorted({f"{boundary.home}/{rule.literal_prefix}" for rule in rules if rule.includes}):
        if any(is_within(place, other) for other in chosen) or any(is_within(other, place) for other in closed):
            continue
        if boundary.rule(f"{place}/{ANY_NAME}").is_allowed and _has_member_in(write, place):
            chosen.append(place)
    return chosen


def _has_member_in(write: Write, place: str) -> bool:
    def toward_place(folder: str) -> NameTest | None:
        return any_name if is_within(folder, place) or is_within(place, folder) else None

    return any(is_within(path, place) for path, _ in sifted_members(write, toward_place))

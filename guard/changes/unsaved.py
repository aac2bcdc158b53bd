"""Stop a call that would sweep away someone else's uncommitted work, or lose a file of which no copy can be kept.

Most calls discard a few small files by name. They load nothing that asks git, reads the journal or words a block.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from guard.changes.discarding import Discards, discarding_writes, is_output_itself, outermost, place_of
from guard.changes.uncopyable import uncopyable
from guard.judging import DECISIONS, Verdict
from guard.policy.boundary import Boundary
from guard.policy.patterns import OWN_CLONE, SCRATCH, known_folder
from parsers.effects import Effects, Write
from parsers.machine import GitFailure
from parsers.text import holes


def judge_unsaved(boundary: Boundary, verdict: Verdict, session: str, cwd: str) -> None:
    """Add the objections, if there are any. Without a session, all uncommitted work is the user's."""
    copies = {finding.write for finding in verdict.findings if finding.ruling.rule == OWN_CLONE}  # which lose nothing
    by_project: dict[Boundary, Discards] = {}
    for write, position in discarding_writes(verdict.effects):
        if write not in copies:
            by_project.setdefault(boundary.governor(write.path) or boundary, {})[write] = position
    for project, discards in by_project.items():
        if not project.policy.is_open and (at_stake := _that_may_hold_work(project, discards)):
            _judge_discards(project, verdict, at_stake, session, cwd)


def _judge_discards(boundary: Boundary, verdict: Verdict, discards: Discards, session: str, cwd: str) -> None:
    policy = boundary.policy
    decision = min(DECISIONS.index(policy.mode), DECISIONS.index(policy.unsaved))
    try:
        swept = _swept_work_of_others(boundary, verdict.effects, discards, session)
    except GitFailure as failure:
        verdict.add_objection(f"whether it would discard unsaved work cannot be told, because {failure}", decision)
        return
    wholly_lost = [write for write in discards if holes.is_known(write.path.removesuffix(holes.DEEP))]
    causes = uncopyable(boundary, session, outermost(map(place_of, wholly_lost)))
    lost = {place: causes[place] for place in _ungranted(boundary, causes)}
    if not (swept or lost):
        return
    from guard.changes.objections import about_sweep, about_uncopyable

    if swept:
        verdict.add_objection(about_sweep(boundary, swept, cwd), decision)
    if lost:
        verdict.add_objection(about_uncopyable(boundary, lost), decision)
    verdict.unsaved += [*swept, *lost]


def _swept_work_of_others(boundary: Boundary, found: Effects, discards: Discards, session: str) -> list[str]:
    sweeps = {write: position for write, position in discards.items() if write.is_bulk}
    if not sweeps:
        return []
    from guard.changes.sweeps import swept_files

    swept = _ungranted(boundary, swept_files(boundary, found, sweeps))
    if not (swept and session):
        return swept
    from guard.changes.authorship import OwnWork

    own = OwnWork(boundary, session)
    return [place for place in swept if not own.holds(place)]


def _that_may_hold_work(boundary: Boundary, discards: Discards) -> Discards:
    """Each folder is asked about once, since a glob or a search may bring thousands of its files."""
    folders = {write: known_folder(write.path) for write in discards if _is_lasting(boundary, write)}
    output = {folder for folder in set(folders.values()) if boundary.is_tool_output(folder, is_folder=True)}
    return {
        write: discards[write]
        for write, folder in folders.items()
        if folder not in output and not (holes.is_known(write.path) and is_output_itself(boundary, write.path))
    }


def _is_lasting(boundary: Boundary, write: Write) -> bool:
    """False for what the command itself makes, and for scratch space."""
    if not os.path.lexists(place_of(write)) or any(map(holes.is_fresh, write.path)):
        return False
    return boundary.rule(write.path).rule != SCRATCH


def _ungranted(boundary: Boundary, places: Iterable[str]) -> list[str]:
    return sorted(place for place in places if not boundary.is_granted(place, os.path.isdir(place)))

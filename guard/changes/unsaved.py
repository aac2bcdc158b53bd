"""Stop a call that would sweep away someone else's uncommitted work, or lose a file of which no copy can be kept."""

from __future__ import annotations

import os
import shlex
from collections.abc import Collection, Iterable, Iterator

from guard.common.checkouts import nearest_holding
from guard.common.text import printable
from guard.judging.verdict import DECISIONS, Finding, Verdict
from guard.policy.boundary import Boundary
from guard.policy.patterns import known_folder
from guard.policy.ruling import OWN_CLONE, SCRATCH, Ruling
from guard.policy.scratch import is_device
from guard.policy.tool_output import is_tool_output
from parsers.effects import DELETE, Effects, Write
from parsers.limits import LimitExceeded
from parsers.machine import GitFailure, gitquery, is_within
from parsers.text import holes

Discards = dict[Write, int]  # each with its position among the command's writes
MOST_NAMED = 12  # files in a message, and in the commands that it offers
MOST_PATHSPECS = 200  # with more, git is asked about the whole checkout


def judge_unsaved(boundary: Boundary, verdict: Verdict, session: str, cwd: str) -> None:
    """Add the objections, if there are any. Without a session, all uncommitted work is the user's."""
    by_project: dict[Boundary, Discards] = {}
    copies = {finding.write for finding in verdict.findings if finding.ruling.rule == OWN_CLONE}  # which lose nothing
    positions = {write: position for write, position in _discards(verdict.effects) if write not in copies}
    for write in positions:
        project = boundary.governor(write.path) or boundary
        if _may_hold_work(project, write):
            by_project.setdefault(project, {})[write] = positions[write]
    for project, discards in by_project.items():
        if not project.policy.is_open:
            _judge_discards(project, verdict, discards, session, cwd)


def _discards(found: Effects) -> Iterator[tuple[Write, int]]:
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


def _judge_discards(boundary: Boundary, verdict: Verdict, discards: Discards, session: str, cwd: str) -> None:
    from guard.changes import authorship  # which removing tool output does not need

    policy = boundary.policy
    decision = min(DECISIONS.index(policy.mode), DECISIONS.index(policy.unsaved))
    try:
        swept = _ungranted(boundary, _swept_files(boundary, verdict.effects, discards))
    except GitFailure as failure:
        verdict.add_objection(f"whether it would discard unsaved work cannot be told, because {failure}", decision)
        return
    if swept and session:
        swept = sorted(set(swept) - authorship.own_work(boundary, session, swept))
    if swept:
        verdict.add_objection(_about_sweep(boundary, swept, cwd), decision)
    wholly_lost = [write for write in discards if holes.is_known(write.path.removesuffix(holes.DEEP))]
    causes = authorship.uncopyable(boundary, session, _outermost(map(_place_of, wholly_lost)))
    uncopyable = _ungranted(boundary, causes)
    if uncopyable:
        verdict.add_objection(_about_uncopyable(boundary, {place: causes[place] for place in uncopyable}), decision)
    verdict.unsaved += [*swept, *uncopyable]


def _place_of(write: Write) -> str:
    """The file, or the folder around all that the write can reach."""
    return write.path if holes.is_known(write.path) else known_folder(write.path)


def _may_hold_work(boundary: Boundary, write: Write) -> bool:
    place = _place_of(write)
    if not os.path.lexists(place) or any(map(holes.is_fresh, write.path)):
        return False  # the command itself makes it
    return boundary.rule(write.path).rule != SCRATCH and not boundary.is_tool_output(
        place, is_folder=place != write.path
    )


def _ungranted(boundary: Boundary, places: Iterable[str]) -> list[str]:
    return sorted(place for place in places if not boundary.is_granted(place, os.path.isdir(place)))


def _outermost(places: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for place in sorted(set(places), key=lambda place: f"{place}/"):
        if not kept or not is_within(place, kept[-1]):
            kept.append(place)
    return kept


def _swept_files(boundary: Boundary, found: Effects, discards: Discards) -> set[str]:
    """The modified and untracked files that these writes reach, and that no earlier step commits, stashes or copies."""
    sweeps = [write for write in discards if write.is_bulk]
    by_checkout: dict[str, list[str]] = {}
    for place in _outermost(map(_place_of, sweeps)):
        for top in {nearest_holding(os.path.dirname(place), ".git"), *filter(_is_checkout, [place])}:
            if top:
                by_checkout.setdefault(top, []).append(place)
    uncommitted = {path for top, places in by_checkout.items() for path in _uncommitted(boundary, top, places)}
    uncommitted = {path for path in uncommitted if not _is_output(boundary, path)}
    if not uncommitted:
        return set()
    intakes = [step.intake for step in found.git if step.intake and step.subcommand != "add"]
    saved = [(intake.writes_before, set(intake.paths())) for intake in intakes]
    return {
        path
        for write in sweeps
        for path in _reached(write, uncommitted)
        if not any(since <= discards[write] and path in paths for since, paths in saved)
        and not _is_copied(found, path, discards[write])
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
            is_lost = any(is_within(copy, _place_of(write)) for write in later)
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


def listed(boundary: Boundary, places: list[str]) -> str:
    names = ", ".join(printable(boundary.shown(place), 200) for place in places[:MOST_NAMED])
    return names if len(places) <= MOST_NAMED else f"{names} and {len(places) - MOST_NAMED:,} more"


def ways_to_a_grant(boundary: Boundary, places: list[str]) -> list[str]:
    """How to have the user open these places. Many files are named by their folders."""
    from guard.common.program import own_command
    from guard.judging.suggestions import grant_patterns, prompt_words
    from guard.state.dialogs import has_dialog

    while len(places) > MOST_NAMED:
        wider = _outermost(p if os.path.dirname(p) in (*boundary.roots, "/") else os.path.dirname(p) for p in places)
        if wider == places:
            break
        places = wider
    writes = [Write(place, DELETE, "", os.path.isdir(place)) for place in places]
    patterns = grant_patterns(boundary, [Finding(write, Ruling(False, None)) for write in writes])
    by_prompt = f"- the user can instead reply with: {printable(prompt_words(patterns))}"
    if not has_dialog(boundary.pins.conversation):
        return [by_prompt]
    return [f"- ask the user: {own_command()} request {printable(shlex.join(patterns))} --why 'REASON'", by_prompt]


def _about_sweep(boundary: Boundary, places: list[str], cwd: str) -> str:
    lines = [
        f"it would discard unsaved work that this conversation did not write alone: {listed(boundary, places)}",
        "Leave these files out of the command, or go on in one of these ways:",
        f"- stash them first: {_stash_command(places, cwd)}",
        "- if they are meant to go, name each file by itself in the command; a copy is then kept",
        *ways_to_a_grant(boundary, places),
    ]
    return "\n".join(lines)


def _stash_command(places: list[str], cwd: str) -> str:
    top = nearest_holding(os.path.dirname(places[0]), ".git") or cwd
    words = ["git", *([] if top == cwd else ["-C", top]), "stash", "push", "-u"]
    if len(places) <= MOST_NAMED:
        words += ["--", *(os.path.relpath(place, top) for place in places if is_within(place, top))]
    return printable(shlex.join(words), 2000)


def _about_uncopyable(boundary: Boundary, causes: dict[str, str]) -> str:
    places = list(causes)
    lines = [
        f"{listed(boundary, places)} would be lost for good: {printable(causes[places[0]])}",
        "Move it aside instead. If it must go:",
        *ways_to_a_grant(boundary, places),
    ]
    return "\n".join(lines)

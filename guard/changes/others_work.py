"""Stop a pinned conversation from staging, committing or stashing what another live conversation is working on."""

from __future__ import annotations

import os
import shlex

from guard.changes import authorship
from guard.changes.objections import listed, ways_to_a_grant
from guard.common.text import printable
from guard.judging import DECISIONS, Verdict
from guard.policy.boundary import Boundary
from parsers.effects import Intake
from parsers.text import holes

MOST_PATHS = 30  # in a command that is offered
LONGEST_WORD = 200


def judge_intakes(boundary: Boundary, verdict: Verdict, session: str, cwd: str) -> None:
    steps = [step for step in verdict.effects.git if step.intake and step.repository]
    taken = {step.intake: step.intake.paths() for step in steps if step.intake}
    places = sorted({path for paths in taken.values() for path in paths if not boundary.is_granted(path)})
    theirs = sorted(authorship.live_work_of_others(boundary, session, places)) if places else []
    if not theirs:
        return
    own = {path for path in places if boundary.rule(path).is_allowed} - set(theirs)
    offers = [_narrowed(intake, [path for path in paths if path in own], cwd) for intake, paths in taken.items()]
    lines = [f"`{steps[-1].via}` would take along another conversation's work: {listed(boundary, theirs)}"]
    if len(own) > MOST_PATHS:
        lines.append("Name this conversation's own files or folders after `--`.")
    elif offer := " && ".join(dict.fromkeys(filter(None, offers))):
        lines.append(f"To take only this conversation's files, run: {printable(offer, 4000)}")
    lines += ["If all of it should go together:", *ways_to_a_grant(boundary, theirs)]
    verdict.add_objection("\n".join(lines), DECISIONS.index(boundary.policy.mode))


def _narrowed(intake: Intake, paths: list[str], cwd: str) -> str:
    """The same command on these paths alone, or nothing if there are none."""
    if not paths:
        return ""
    program, *words = (word if _is_printable(word) else "THE SAME TEXT" for word in intake.words)
    place = [] if intake.cwd == cwd else ["-C", intake.cwd]
    return shlex.join([program, *place, *words, "--", *(os.path.relpath(path, intake.cwd) for path in paths)])


def _is_printable(word: str) -> bool:
    return len(word) <= LONGEST_WORD and holes.is_known(word) and word.isprintable()

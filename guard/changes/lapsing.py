"""An entry lapses once it is undone, committed, left behind by a branch move, or old."""

from __future__ import annotations

import os

from guard.changes.branch_moves import Moves
from guard.changes.history import NO_CALL, RIGHTFUL, History, Step
from guard.changes.states import ABSENT
from guard.changes.survey import Survey
from guard.changes.vault import Vault


def follow_git(root: str, history: History, vault: Vault, survey: Survey, moves: Moves) -> None:
    """Call it before the survey's own steps are added."""
    files = history.of(survey.top)
    if not files:
        return
    touched = moves.touched
    lapsed = {}
    for path, steps in list(files.items()):
        if steps and (path in touched or _is_left_behind(survey, moves, path, steps)):
            lapsed[path] = files.pop(path)
    _keep_uncommitted_originals(root, vault, survey.top, lapsed)


def _is_left_behind(survey: Survey, moves: Moves, path: str, steps: list[Step]) -> bool:
    last = steps[-1]
    if survey.is_first:
        return survey.tree.get(path, ABSENT) != last.after.head
    if last.was_committed and survey.new["commit"] != survey.old["commit"]:
        return True  # the agent's own commit has been built on, or left
    return moves.has_moved and path not in survey.files and last.after.version != last.after.head


def _keep_uncommitted_originals(root: str, vault: Vault, top: str, lapsed: dict[str, list[Step]]) -> None:
    """Work that an agent overwrote before anyone had committed it may exist nowhere else."""
    originals = []
    for path, steps in lapsed.items():
        for step in steps:
            is_overwritten = step.by not in (NO_CALL, RIGHTFUL) and step.before.version != step.before.head
            if is_overwritten and (contents := vault.read(step.before.version)) is not None:
                originals.append((f"{top}/{path}", contents))
    if not originals:
        return
    from guard.audit.records import record_change
    from guard.changes.replaced import Replaced

    replaced = Replaced(root)
    for place, contents in originals:
        replaced.keep(place, contents)
    reason = f"git has moved on from these reported files; what they held before is in {replaced.folder}"
    record_change(root, "restore", reason, targets=[place for place, _ in originals])


def forget_undone(history: History, survey: Survey) -> None:
    for path in list(history.of(survey.top)):
        if path in survey.new["put_away"]:
            continue
        entry = history.entry(survey.top, path)
        if entry and entry.is_undone(survey.state(path, entry.head)):
            history.cut(entry)


def forget_stale(history: History, oldest: int) -> None:
    for files in history.files.values():
        for path, steps in list(files.items()):
            if not steps or steps[-1].seen < oldest:
                del files[path]


def forget_snapshot(file: str) -> None:
    for path in (file, f"{file}.inventory"):
        if os.path.exists(path):
            os.unlink(path)

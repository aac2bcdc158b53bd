"""The changes that are out of scope and still open. A report closes once it is undone, committed or left behind."""

from __future__ import annotations

from guard.changes.checkout_diff import CheckoutDiff
from guard.changes.journal import NO_CALL, Change, Journal, by_place, last_run
from guard.changes.states import ABSENT, UNMERGED, FileState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.changes.branch_moves import Moves


def open_reports(journal: Journal, session: str = "") -> dict[str, list[Change]]:
    """Each file's open changes, of the conversations whose id starts so."""
    changes = (change for _, change in journal.open_changes() if change.is_stray)
    return by_place(change for change in changes if any(name.startswith(session) for name in change.sessions))


def run_to_restore(history: list[Change]) -> list[Change]:
    """The last changes that an agent made or may have made, or else the last for which no call was running."""
    return last_run([change for change in history if change.author != NO_CALL] or history)


def is_damage_staged(run: list[Change], current: FileState) -> bool:
    """Whether the index holds what the changes made of a file. What the user has staged since is left alone."""
    original = run[0].before
    if current.staged in (original.staged, UNMERGED) or original.staged == UNMERGED:
        return False
    if any(current.staged in (change.after.version, change.after.staged) for change in run):
        return current.staged != original.version
    return current.is_staged and current.version == run[-1].after.version and current.version != original.version


def close_left_behind(journal: Journal, diff: CheckoutDiff, moves: Moves) -> None:
    """Call it before the scan's own changes are filed."""
    touched = None
    for place, history in open_reports(journal).items():
        if history[-1].top != diff.top:
            continue
        path, touched = place[len(diff.top) + 1 :], moves.touched if touched is None else touched
        if path in touched or _is_left_behind(diff, moves, path, history[-1]):
            for change in history:
                change.close_report()


def _is_left_behind(diff: CheckoutDiff, moves: Moves, path: str, last: Change) -> bool:
    if diff.is_first:
        return diff.tree.get(path, ABSENT) != last.after.head
    if last.was_committed and diff.new.commit != diff.old.commit:
        return True  # the agent's own commit has been built on, or left
    return moves.has_moved and path not in diff.files and last.after.version != last.after.head


def close_undone(journal: Journal, diffs: dict[str, CheckoutDiff]) -> None:
    """Close what the user has undone by hand, and a report on the user's own edit once they have edited on."""
    for place, history in open_reports(journal).items():
        diff, run = diffs.get(history[-1].top), run_to_restore(history)
        path = place[len(history[-1].top) + 1 :]
        if diff is None or path in diff.new.stashed or not (run[0].before.is_file or run[-1].after.is_file):
            continue
        current = diff.state(path, history[-1].after.head)
        is_superseded = run[-1].author == NO_CALL and not current.looks_like(run[-1].after)
        if is_superseded or (current.looks_like(run[0].before) and not is_damage_staged(run, current)):
            for change in history[history.index(run[0]) :]:
                change.close_report()

"""Whose work a file's unsaved state is, and whether it has any."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence

from guard.changes import copies, states
from guard.changes.calls import SECOND, recent_conversations
from guard.changes.journal import AGENT, Change, Entry, by_place, last_run
from guard.changes.scan import Scan, top_of
from guard.changes.states import ABSENT, FileState
from guard.changes.worktree import Worktree
from guard.common import GuardError
from guard.common.checkouts import is_there
from guard.policy.boundary import Boundary

LIVE_FOR = 12 * 3600 * SECOND  # after a conversation's last event, unless its client has said that it ended
_PATIENCE = 2.5
_MOST_MOVES = 50  # moves and stashes through which one file is followed


class OwnWork:
    """The files that this conversation alone has changed or made since they were last committed."""

    def __init__(self, boundary: Boundary, session: str) -> None:
        self._histories = Histories(_entries(boundary, [session]))

    def holds(self, place: str) -> bool:
        history = self._histories.of(place)
        return _is_as_left(history) and self._histories.is_own(history)


class CommittedFiles:
    """The files that are as the current commit of their checkout has them. Git is asked once for each checkout."""

    def __init__(self) -> None:
        self._around: dict[str, set[str]] = {"": set()}  # for each folder, those of the checkout that holds it

    def holds(self, place: str) -> bool:
        return place in self._of_checkout_around(place.rpartition("/")[0])

    def _of_checkout_around(self, folder: str) -> set[str]:
        if folder not in self._around:
            is_top = is_there(f"{folder}/.git")
            self._around[folder] = (
                _clean_files(folder) if is_top else self._of_checkout_around(folder.rpartition("/")[0])
            )
        return self._around[folder]


def live_work_of_others(boundary: Boundary, session: str, places: Iterable[str]) -> dict[str, str]:
    """The files that hold uncommitted work of another live conversation, each with that conversation's id."""
    recent = recent_conversations(boundary.policy.root)
    live = [other for other in recent if not other.has_ended and other.last_event > time.time_ns() - LIVE_FOR]
    others = [other.session for other in live if other.session != session]
    histories = Histories(_entries(boundary, [session, *others]) if others else [])
    found: dict[str, str] = {}
    for place in places:
        history = histories.of(place)
        if history and _is_unsaved(history[-1]):
            authors = [change.sessions[0] for change in _since_commit(history) if change.sessions[0] != session]
            found |= {place: authors[-1]} if authors else {}
    return found


class Histories:
    """Each file's changes by the calls of these entries."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_place = by_place(changes_in(entries))
        pops = (entry for entry in entries if any(ref.is_stash and ref.is_deletion for ref in entry.refs))
        self._popped = set(changes_in(pops))

    def of(self, place: str) -> list[Change]:
        return self._by_place.get(place, [])

    def is_own(self, history: list[Change], moves: int = 0) -> bool:
        """Whether a file's changes, all by one conversation, lead unbroken from a committed file or from none."""
        start = next((change for change in reversed(last_run(history)) if not _holds_work(change.before)), None)
        if start is None:
            return False
        earlier = self._earlier_life(start, history[: history.index(start)])
        return earlier is None or (bool(earlier) and moves < _MOST_MOVES and self.is_own(earlier, moves + 1))

    def _earlier_life(self, start: Change, past: list[Change]) -> list[Change] | None:
        """Work that is moved here, or comes back as from a stash, is whose it was before. None if the work is new."""
        if start.moved_from:
            return [other for other in self.of(start.moved_from) if other.earliest <= start.latest]
        if not _holds_work(start.after):
            return None
        put_away = [change for change in past if _holds_work(change.before) and not _holds_work(change.after)]
        alike = [change for change in put_away if change.before.looks_like(start.after)]
        if not alike and start not in self._popped:  # a pop may merge, so that the contents differ
            return None
        if not put_away:
            return []
        leaving = (alike or put_away)[-1]
        earlier = past[: past.index(leaving)]
        return earlier if earlier and earlier[-1].after.looks_like(leaving.before) else []


def _holds_work(state: FileState) -> bool:
    return state.version != ABSENT and not state.is_committed


def _since_commit(history: list[Change]) -> list[Change]:
    starts = [number for number, change in enumerate(history) if change.before.is_committed]
    return history[max(starts, default=0) :]


def _is_unsaved(change: Change) -> bool:
    """Whether the file is as the change left it, or at least not committed since."""
    return change.after.version == ABSENT or not change.after.is_committed


def _is_as_left(history: list[Change]) -> bool:
    if not history:
        return False
    place, left = history[-1].place, history[-1].after
    signature = states.signature_of(place)
    if signature == left.signature or not signature:
        return bool(signature) == (left.version != ABSENT)
    version = copies.version_at(place, signature, len(states.name_in(left.version)) or 40)
    return FileState(version, signature).looks_like(left)


def changes_in(entries: Iterable[Entry]) -> Iterator[Change]:
    """What the calls surely did to the work tree, and no undo has taken back."""
    for entry in entries:
        for change in entry.changes:
            if change.author == AGENT and not (change.undone_by or change.is_in_stash):
                yield change


def _entries(boundary: Boundary, sessions: list[str]) -> list[Entry]:
    """Empty if the journal cannot be brought up to date, so that all work is taken for the user's."""
    if not (all(sessions) and boundary.policy.checks_diff):
        return []
    try:
        with Scan(boundary.policy.root, _PATIENCE) as scan:
            scan.compare(top_of(boundary.home), boundary)
            scan.settle()
            return [entry for session in sessions for entry in scan.journal.entries(session)]
    except (GuardError, OSError):
        return []


def is_dispensable(boundary: Boundary, session: str, place: str) -> bool:
    """Whether git has the file, or the conversation alone produced it."""
    return CommittedFiles().holds(place) or OwnWork(boundary, session).holds(place)


def _clean_files(top: str) -> set[str]:
    try:
        worktree = Worktree(top)
        status = worktree.status()
        paths = worktree.listing("ls-tree", "-r", "-z", "--name-only", status.commit) if status.commit else []
        return {f"{top}/{path}" for path in paths if path not in status.files}
    except GuardError:
        return set()

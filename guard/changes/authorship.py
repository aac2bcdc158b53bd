"""Whose work a file's unsaved state is, and whether it could be brought back."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable, Iterator, Sequence

from guard.changes import copies, states
from guard.changes.calls import SECOND, recent_conversations
from guard.changes.journal import AGENT, Change, Entry, by_place, last_run
from guard.changes.scan import Scan, top_of
from guard.changes.states import ABSENT, MODE, SIZE, FileState, Signature
from guard.changes.untracked import MOST_IGNORED
from guard.changes.worktree import Worktree
from guard.common.checkouts import nearest_holding
from guard.common.errors import GuardError
from guard.policy.boundary import Boundary
from guard.state import store
from guard.state.places import entries_in

LIVE_FOR = 12 * 3600 * SECOND  # after a conversation's last event, unless its client has said that it ended
MOST_LOST_FILES = MOST_IGNORED // 2  # that one call may remove, and that a scan has the time to copy
_PATIENCE = 2.5
_MOST_MOVES = 50  # moves and stashes through which one file is followed


def own_work(boundary: Boundary, session: str, places: Iterable[str]) -> set[str]:
    """The files that this conversation alone has changed or made since they were last committed."""
    histories = Histories(_entries(boundary, [session]))
    return {place for place in places if _is_as_left(histories.of(place)) and histories.is_own(histories.of(place))}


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


def uncopyable(boundary: Boundary, session: str, places: Iterable[str]) -> dict[str, str]:
    """Of files and folders that are about to be lost, those that no undo could bring back, each with the reason.

    Tool output, committed files and the conversation's own work do not count.
    """
    found = {place: dict(_files_at(boundary, place)) for place in places}
    files = {file: signature for members in found.values() for file, signature in members.items()}
    if not _problems(found, files):
        return {}
    spared = _committed(files)
    spared |= own_work(boundary, session, files.keys() - spared)
    return _problems(found, {file: signature for file, signature in files.items() if file not in spared})


def is_dispensable(boundary: Boundary, session: str, place: str) -> bool:
    """Whether git has the file, or the conversation alone produced it."""
    return bool(_committed([place]) or own_work(boundary, session, [place]))


def _problems(found: dict[str, dict[str, Signature]], files: dict[str, Signature]) -> dict[str, str]:
    large = [file for file, signature in files.items() if signature[SIZE] > copies.LARGEST_FILE]
    if large:
        return dict.fromkeys(large, f"it is larger than {copies.LARGEST_FILE // 10**6} MB")
    total, room = sum(signature[SIZE] for signature in files.values()), store.MOST_BYTES // 2
    if total <= room and len(files) <= MOST_LOST_FILES:
        return {}
    reason = (
        f"the call removes over {room // 10**6} MB"
        if total > room
        else f"the call removes over {MOST_LOST_FILES:,} files"
    )
    return {place: reason for place, members in found.items() if not files.keys().isdisjoint(members)}


def _files_at(boundary: Boundary, place: str) -> Iterator[tuple[str, Signature]]:
    """Git's own files are kept by links, whatever their size."""
    pending, count = [place], 0
    for path in pending:
        signature = states.signature_of(path)
        is_folder = bool(signature) and stat.S_ISDIR(signature[MODE])
        if (
            not signature
            or path.endswith("/.git")
            or ((is_folder or path == place) and boundary.is_tool_output(path, is_folder))
        ):
            continue
        if is_folder:
            pending += [entry.path for entry in entries_in(path)]
        elif (count := count + 1) <= 20 * MOST_LOST_FILES:
            yield path, signature
        else:
            return


def _committed(files: Iterable[str]) -> set[str]:
    by_folder: dict[str, list[str]] = {}
    for file in files:
        by_folder.setdefault(os.path.dirname(file), []).append(file)
    clean: dict[str | None, set[str]] = {None: set()}
    committed = set()
    for folder, members in by_folder.items():
        top = nearest_holding(folder, ".git")
        if top not in clean:
            clean[top] = _clean_files(top or "")
        committed |= clean[top].intersection(members)
    return committed


def _clean_files(top: str) -> set[str]:
    try:
        worktree = Worktree(top)
        status = worktree.status()
        return {f"{top}/{path}" for path in worktree.tree(status.commit).keys() - status.files.keys()}
    except GuardError:
        return set()

"""File each difference that a scan has found in the journal, under the call that made it."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator

from guard.changes import intake, reports, states
from guard.changes.attribution import Attribution
from guard.changes.branch_moves import Moves
from guard.changes.checkout_diff import CheckoutDiff, Difference
from guard.changes.copies import Copies
from guard.changes.inventory import fill_in_signatures
from guard.changes.journal import NO_CALL, PENDING, Change, Entry, Journal
from guard.changes.states import ABSENT, CHANGED, GIT_FOLDER, TICK, FileState
from guard.clients import registry
from guard.policy.patterns import ANY_NAME


def settle_pending(journal: Journal, attribution: Attribution, recorded: dict[str, list[Change]]) -> None:
    """Attribute the changes that were found while a call ran. One that a recording has since told of is dropped."""
    moved: dict[Entry, set[Change]] = {}
    for entry, change in list(journal.open_changes()):
        if change.author != PENDING:
            continue
        is_recorded = any(other.earliest <= change.latest + TICK for other in recorded.get(change.place, []))
        call = None if is_recorded else attribution.settle(change, None if change.is_stray else "")
        if call is None or call.file_name != entry.call.file_name:
            moved.setdefault(entry, set()).add(change)
            if call:
                journal.entry_for(call).add(change)
    for entry, changes in moved.items():
        entry.remove(changes)


class Filing:
    """`own_work` are the places that an undo wrote, and has filed itself."""

    def __init__(
        self,
        root: str,
        journal: Journal,
        attribution: Attribution,
        copies: Copies,
        recorded: intake.Intake,
        own_work: Collection[str],
    ) -> None:
        self._root = root
        self._journal = journal
        self._attribution = attribution
        self._copies = copies
        self._recorded = recorded
        self._own_work = own_work

    def take_in(self, diff: CheckoutDiff, histories: dict[str, list[Change]]) -> None:
        """`histories` are the recorded changes of the checkout's files."""
        moves = Moves(diff)
        fill_in_signatures(self._root, diff)
        for place, history in histories.items():
            intake.add_git_states(diff, place[len(diff.top) + 1 :], history)
        dropped = [self._change(diff, difference) for difference in moves.dropped_with_stashes()]
        for change in dropped:
            change.is_in_stash = True
        found: list[tuple[Change, str | None]] = [(change, None) for change in dropped]
        for difference in diff.differences.values():
            found += self._changes_in(diff, difference, moves, histories.get(f"{diff.top}/{difference.path}", []))
        found += [(change, _subject(diff, change)) for change in self._checkout_changes(diff, histories)]
        if diff.old.stashes and diff.differences and diff.new.stashes is diff.old.stashes:
            moves.forget_gone_stashes()
        reports.close_left_behind(self._journal, diff, moves)
        self._file(diff, moves, [(change, subject) for change, subject in found if change.place not in self._own_work])

    def _change(self, diff: CheckoutDiff, difference: Difference) -> Change:
        place = f"{diff.top}/{difference.path}"
        change = Change(place, difference.before, difference.after, difference.earliest, difference.latest)
        change.top, change.since, change.seen = diff.top, diff.old.time, diff.new.time
        return change

    def _changes_in(
        self, diff: CheckoutDiff, difference: Difference, moves: Moves, history: list[Change]
    ) -> Iterator[tuple[Change, str | None]]:
        """The parts of a difference that no recording accounts for, each with the path that it is judged as."""
        whole = self._change(diff, difference)
        explained = difference.before
        if not (difference.before.is_folder or difference.after.is_folder):
            explained = moves.explained_state(difference) if self._attribution.lets_branches_move(whole) else explained
        parts = list(self._unrecorded_parts(whole, history))
        if parts == [whole] and explained not in (whole.before, whole.after):
            move = self._change(diff, difference)
            move.after = whole.before = explained
            yield move, ""
        for part in parts:
            yield part, "" if explained is difference.after else _subject(diff, part)

    def _unrecorded_parts(self, whole: Change, history: list[Change]) -> Iterator[Change]:
        """Split a change at each state that a recorder saw since the last scan, and leave out what it recorded."""
        seen = [(change.earliest, change.before, change.latest, change.after) for change in history]
        seen += [(at.moment, at.state, at.moment, at.state) for at in self._recorded.openings.get(whole.place, [])]
        seen = sorted((sight for sight in seen if sight[2] >= whole.since), key=lambda sight: sight[0])
        state, since = whole.before, whole.since
        for began, before, ended, after in seen:
            is_same = before.looks_like(state) or (bool(before.signature) and before.signature[CHANGED] + TICK < since)
            if began >= since and not is_same:
                before.staged, before.head = whole.before.staged, whole.before.head
                yield _part(whole, state, before, since, began)
            state, since = after, ended
        if whole.place in self._recorded.busy:
            return
        if not seen:
            yield whole
        elif not whole.after.looks_like(state):
            yield _part(whole, state, whole.after, since, max(since, whole.latest))

    def _checkout_changes(self, diff: CheckoutDiff, histories: Collection[str]) -> Iterator[Change]:
        """The loss of a git folder, and the unchanged files of a database that has changed."""
        place = diff.old.git_folder
        if diff.lost_git_folder:
            signature = states.signature_of(place)
            before, after = FileState(GIT_FOLDER, [], kept_at=diff.lost_git_folder), FileState(ABSENT, [])
            after = FileState(GIT_FOLDER, signature) if signature else after
            change = self._change(diff, Difference("", before, after, diff.old.time, diff.new.time))
            change.place = place
            yield change
        sides = [found for path, found in diff.differences.items() if states.database_of(path) != path]
        unchanged = {states.database_of(found.path): found for found in sides}
        for path, found in unchanged.items():
            if path in diff.files and path not in diff.differences and f"{diff.top}/{found.path}" not in histories:
                state = diff.files[path]
                yield self._change(diff, Difference(path, state, state, found.earliest, found.latest))

    def _file(self, diff: CheckoutDiff, moves: Moves, found: list[tuple[Change, str | None]]) -> None:
        if any(change.after.version != ABSENT for change, _ in found):
            from guard.changes.renames import link_renames

            link_renames([change for change, _ in found], self._attribution.earliest_turn(diff.top))
        unplaced = {change.place: change for change, _ in found if change.is_of_folder}
        for change, subject in found:
            if not change.is_of_folder and (entry := self._settle(diff, moves, change, subject)):
                # A folder's own time says little, so it goes with the first file that came or went in it.
                for folder in filter(None, (unplaced.pop(place, None) for place in states.folders_above(change.place))):
                    folder.author, folder.sessions = change.author, change.sessions
                    entry.add(folder)
        for folder in unplaced.values():
            self._settle(diff, moves, folder, "")

    def _settle(self, diff: CheckoutDiff, moves: Moves, change: Change, subject: str | None) -> Entry | None:
        call = self._attribution.settle(change, subject)
        path = change.place[len(diff.top) + 1 :]
        is_users_move = change.author == NO_CALL and moves.has_moved and path not in diff.files
        if (
            call is None
            or is_users_move
            or _is_clients_own(diff, change)
            or (change.is_in_stash and not change.is_stray)
        ):
            return None
        self._copies.keep_for_journal(change.before.version)
        entry = self._journal.entry_for(call)
        entry.add(change)
        return entry


def _part(whole: Change, before: FileState, after: FileState, earliest: int, latest: int) -> Change:
    part = Change(whole.place, before, after, earliest, latest)
    if after.signature and earliest - TICK <= after.signature[CHANGED] <= latest:
        part.earliest = max(earliest, after.signature[CHANGED])
        part.latest = min(latest, after.signature[CHANGED] + TICK)
    part.top, part.since, part.seen = whole.top, whole.since, whole.seen
    return part


def _subject(diff: CheckoutDiff, change: Change) -> str | None:
    """The path whose ruling counts for a change, as `Attribution.settle` takes it.

    A checkout that is removed is judged as a whole, and a worktree may come and go.
    """
    if diff.has_vanished:
        return "" if diff.old.is_linked_worktree else f"{diff.top}/{ANY_NAME}"
    return "" if change.before is change.after else None


def _is_clients_own(diff: CheckoutDiff, change: Change) -> bool:
    """A client notes in its settings each permission that the user gives."""
    keys = registry.guarding_keys(change.place)
    if keys is None or not states.name_in(change.after.version):
        return False
    old = b"{}" if change.before.version == ABSENT else diff.contents(change.before.version)
    try:
        before, after = json.loads(old or b""), json.loads(states.contents_of(change.place))
        return all(before.get(key) == after.get(key) for key in keys)
    except (OSError, ValueError, AttributeError):
        return False

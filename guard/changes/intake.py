"""Take the recordings of edits and fenced commands into the journal."""

from __future__ import annotations

import contextlib
import os

from guard.changes import recordings, states
from guard.changes.checkout_diff import CheckoutDiff
from guard.changes.copies import Copies
from guard.changes.journal import Change, Entry, Journal
from guard.changes.recordings import AFTER, BEFORE, END, REFS_AFTER, REFS_BEFORE, Opening
from guard.changes.refs import RefChange, Refs, changes_between, read_refs
from guard.changes.states import ABSENT, CHANGED, FOLDER, GIT_FOLDER, REPOSITORY, FileState
from guard.changes.worktree import is_linked_worktree
from guard.state import cleanup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def close_abandoned_recordings(root: str) -> None:
    """A supervisor that was killed has not noted how its command left the files."""
    for recording in recordings.all_recordings(root):
        if recording.is_supervised and not recording.has_live_supervisor():
            copies, signatures = Copies(root), states.Signatures()
            for place in recordings.still_open(recording.read()[1]):
                signature = signatures.of(place)
                recording.add(AFTER, place, FileState(copies.version_at(place, signature), signature).stored())
            _note_deleted_refs(recording)


def close_interrupted_calls(root: str) -> None:
    """No event follows a call that the user interrupts. A scan finds its files, but not the refs that it deleted."""
    for recording in recordings.all_recordings(root):
        if not recording.is_supervised:
            with contextlib.suppress(FileNotFoundError):  # the call has ended after all, and a scan has taken it in
                _note_deleted_refs(recording)


def _note_deleted_refs(recording: recordings.Recording) -> None:
    """Any other change of a ref may be the user's, since the end of the call is unknown."""
    last = {line[2]: line for line in recording.read()[1] if line[0] in (REFS_BEFORE, REFS_AFTER)}
    for kind, _, top, before in last.values():
        if kind == REFS_BEFORE:
            present = read_refs(top)
            recording.add(REFS_AFTER, top, {name: value for name, value in before.items() if name in present})
    recording.close()


class Intake:
    """What was recorded up to a moment, and is not in the journal yet.

    `openings` has the files that calls were about to change by then. `busy` are those that a supervisor is watching.
    """

    def __init__(self, root: str, journal: Journal, copies: Copies, until: int) -> None:
        self._journal = journal
        self._copies = copies
        self.changes: dict[Entry, list[Change]] = {}
        self.openings: dict[str, list[Opening]] = {}
        self.busy: set[str] = set()
        self._refs: list[tuple[Entry, list[RefChange]]] = []
        self._lines_taken: dict[str, int] = {}
        self._finished: list[str] = []
        for recording in recordings.all_recordings(root):
            self._read(recording, until)

    def _read(self, recording: recordings.Recording, until: int) -> None:
        is_over = (
            not recording.has_live_supervisor() if recording.is_supervised else cleanup.is_older(recording.path, 1)
        )
        call, lines = recording.read()
        due = next((number for number, line in enumerate(lines) if line[1] > until), len(lines))
        taken = self._journal.lines_taken.get(recording.name, 0)
        unnamed = self._name_copies(lines)
        openings: dict[str, Opening] = {}
        refs: dict[str, Refs] = {}
        for number, (kind, moment, *fields) in enumerate(lines[:due]):
            if kind == BEFORE:
                openings[fields[0]] = Opening(moment, FileState(*fields[1]), fields[2])
            elif kind == REFS_BEFORE:
                refs[fields[0]] = fields[1]
            elif kind == AFTER and (opening := openings.pop(fields[0], None)) and call and number >= taken:
                change = Change(fields[0], opening.state, FileState(*fields[1]), opening.moment, moment)
                change.sessions, change.is_stray, change.since = [call.session], opening.is_stray, call.started
                self.changes.setdefault(self._journal.entry_for(call), []).append(change)
            elif kind == REFS_AFTER:
                changes, refs[fields[0]] = changes_between(fields[0], refs[fields[0]], fields[1], moment), fields[1]
                if call and number >= taken:
                    self._refs.append((self._journal.entry_for(call), changes))
            is_over = is_over or kind == END
        openings = recordings.still_open([line for line in lines[due:] if line[0] == BEFORE]) | openings
        for place, opening in openings.items():
            self.openings.setdefault(place, []).append(opening)
        changing = {line[2] for line in lines[due:] if line[0] == AFTER}
        self.busy |= openings.keys() if recording.is_supervised else changing
        if is_over and due == len(lines):
            self._finished += [recording.path, *unnamed]
        self._lines_taken[recording.name] = max(due, taken)

    def _name_copies(self, lines: list[list[Any]]) -> list[str]:
        paths = []
        for line in lines:
            if line[0] in (BEFORE, AFTER) and (state := FileState(*line[3])).kept_at:
                paths.append(self._copies.name(state))
                line[3] = state.stored()
        return list(filter(None, paths))

    def all_changes(self) -> list[Change]:
        return [change for changes in self.changes.values() for change in changes]

    def commit(self, diffs: dict[str, CheckoutDiff]) -> None:
        """Call it once each change has what git knows of it."""
        for entry, changes in self.changes.items():
            joined = Entry(entry.call)
            for change in changes:
                joined.add(change)
            real = _without_unchanged(joined.changes)
            if any(change.after.version not in (ABSENT, change.before.version) for change in real):
                from guard.changes.renames import link_renames

                link_renames(real, entry.call.turn)
            for change in _without_new_checkouts(_without_output(real, diffs)):
                change.is_stray &= change.before.is_file or change.after.is_file
                entry.add(change)
                self._copies.keep_for_journal(change.before.version)
        for entry, refs in self._refs:
            entry.refs += refs
        self._journal.lines_taken = self._lines_taken

    def remove_finished(self) -> None:
        """Call it once the journal is saved."""
        for path in self._finished:
            cleanup.discard(path)


def add_git_states(diff: CheckoutDiff, path: str, changes: list[Change]) -> None:
    """A recorder does not ask git, so what the index and the commit held is taken from the scans on either side."""
    first, difference = changes[0].before, diff.differences.get(path)
    now = difference.after if difference else diff.files.get(path)
    then = difference.before if difference else diff.old.files.get(path, now)
    if now is None:  # git sees no change of it at either scan
        now = then = diff.state(path, None if first.is_file or changes[-1].after.is_file else ABSENT)
    then = then or now
    for change in changes:
        change.top = diff.top
        for state, known in ((change.before, then), (change.after, now)):
            state.staged, state.head, state.is_ignored = known.staged, known.head, known.is_ignored
        change.before.is_clean = change.before.is_file and change.before.version == now.head
    is_untouched = first.is_file and bool(first.signature) and first.signature[CHANGED] < diff.old.time
    if is_untouched and not diff.is_first and then.is_committed and then.is_file:
        first.is_clean = True
        first.version = first.version if states.name_in(first.version) else then.version
    last = changes[-1].after
    if last.signature == now.signature:
        last.is_staged, last.is_clean = now.is_staged, now.is_file and now.is_committed


def _without_unchanged(changes: list[Change]) -> list[Change]:
    """The unchanged files of a database that has changed stay, since they must go back together."""
    changed = {change.place for change in changes if not change.after.looks_like(change.before)}
    changed |= {change.place for change in changes if change.before.version == GIT_FOLDER}
    related = {file for place in changed for file in states.database_files(place)}
    return [
        change for change in changes if change.place in changed or (change.place in related and change.before.is_file)
    ]


def _without_output(changes: list[Change], diffs: dict[str, CheckoutDiff]) -> list[Change]:
    """A new folder is known as a tool's output only once the tool has marked it."""
    output = {f"{diff.top}/{path}" for diff in diffs.values() for path in diff.new.output}
    return [
        change
        for change in changes
        if change.before.version != ABSENT
        or change.moved_from
        or output.isdisjoint([change.place, *states.folders_above(change.place)])
    ]


def _without_new_checkouts(changes: list[Change]) -> list[Change]:
    """A new clone is one change. A new worktree is none: git keeps its records, and git removes it."""
    is_new = [change for change in changes if change.before.version == ABSENT and not change.moved_from]
    tops = {change.place for change in is_new if change.after.is_folder and os.path.lexists(f"{change.place}/.git")}
    kept = []
    for change in changes:
        if change.place in tops:
            change.after.version = REPOSITORY
            kept += [] if is_linked_worktree(change.place) else [change]
        elif not tops or tops.isdisjoint(states.folders_above(change.place)):
            change.after.version = FOLDER if change.after.is_folder else change.after.version
            kept.append(change)
    return kept

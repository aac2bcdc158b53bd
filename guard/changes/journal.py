"""The journal: one entry for each call that changed files, with what was there before.

`undo` reads all of it. `restore` and the reports read the changes that are out of scope and not yet dealt with.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from guard.changes.calls import CallInfo
from guard.changes.refs import RefChange
from guard.changes.states import ABSENT, FOLDER, FileState
from guard.state import ENTRIES, JOURNAL, cleanup, entries_in, file_name_for, project_file, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

# Who made a change:
AGENT = "agent"  # surely the call of its entry
IN_DOUBT = "in doubt"  # perhaps a call of the conversations that it names
PENDING = "pending"  # decided when a running call ends
NO_CALL = "no call"  # no call that was running can have made it
UNDO = "undo"  # the user, through `undo` or `restore`

ELSEWHERE = "?"  # in place of the path from which a file was moved
_INDEX = f"{JOURNAL}/index"
_ID_LENGTH = 8


class Change:
    """One change of one file or folder, made between `earliest` and `latest`."""

    def __init__(self, place: str, before: FileState, after: FileState, earliest: int, latest: int) -> None:
        self.place = place
        self.top = ""  # of the checkout that holds it, if any
        self.before = before
        self.after = after
        self.earliest = earliest
        self.latest = latest
        self.since = earliest  # the scans between which it was found
        self.seen = latest
        self.author = AGENT
        self.sessions: list[str] = []
        self.is_stray = False  # it is out of scope, and has been neither undone nor accepted
        self.untold: list[str] = []  # the conversations that have not had the report yet
        self.moved_from = ""
        self.is_in_stash = False  # the work tree did not change: a stash that held `before` was dropped
        self.undone_by = ""  # the key of an undo
        self.is_passed_over = False  # an undo of its turn left it alone

    @property
    def was_committed(self) -> bool:
        return self.after.head != self.before.head and self.after.version == self.after.head

    @property
    def is_of_folder(self) -> bool:
        """Whether a plain folder came or went, which is not worth a line beside the files in it."""
        return FOLDER in (self.before.version, self.after.version) and not (self.before.is_file or self.after.is_file)

    def close_report(self) -> None:
        self.is_stray, self.untold = False, []

    def stored(self) -> Document:
        return vars(self) | {"before": self.before.stored(), "after": self.after.stored()}

    @classmethod
    def loaded(cls, document: Document) -> Change:
        change = cls("", FileState(*document["before"]), FileState(*document["after"]), 0, 0)
        vars(change).update(document, before=change.before, after=change.after)
        return change


class Entry:
    """The changes of one call or one undo. Those that no call made have an entry whose call has no label."""

    def __init__(self, call: CallInfo, is_undo: bool = False) -> None:
        self.call = call
        self.is_undo = is_undo
        self.changes: list[Change] = []
        self.refs: list[RefChange] = []
        self._latest: dict[str, Change] = {}

    @property
    def id(self) -> str:
        """What the user types for it. Clients' ids differ at their ends."""
        return self.call.key[-_ID_LENGTH:] or f"{self.call.started:x}"[-_ID_LENGTH:]

    @property
    def is_open(self) -> bool:
        return any(change.is_stray or change.author == PENDING for change in self.changes)

    def add(self, change: Change) -> Change:
        """Returns the change as it is kept, which is joined to the file's last if nothing came between them."""
        last = self._latest.get(change.place)
        if last and _continues(last, change):
            last.after, last.latest, last.seen = change.after, change.latest, change.seen
            last.moved_from = change.moved_from or last.moved_from
            return last
        self.changes.append(change)
        self._latest[change.place] = change
        return change

    def remove(self, changes: set[Change]) -> None:
        self.changes = [change for change in self.changes if change not in changes]
        self._latest = {change.place: change for change in self.changes}

    def stored(self) -> Document:
        changes, refs = [change.stored() for change in self.changes], [dict(vars(ref)) for ref in self.refs]
        return {"call": vars(self.call), "is_undo": self.is_undo, "changes": changes, "refs": refs}

    @classmethod
    def loaded(cls, document: Document) -> Entry:
        entry = cls(CallInfo(**document["call"]), document["is_undo"])
        entry.changes = list(map(Change.loaded, document["changes"]))
        entry.refs = [RefChange(**fields) for fields in document["refs"]]
        entry._latest = {change.place: change for change in entry.changes}
        return entry


def _continues(earlier: Change, later: Change) -> bool:
    is_alike = (earlier.author, earlier.is_stray, earlier.untold) == (later.author, later.is_stray, later.untold)
    is_adjacent = earlier.after.signature == later.before.signature and earlier.after.version == later.before.version
    return is_alike and is_adjacent and later.author == AGENT and not (earlier.undone_by or later.is_in_stash)


class Journal:
    """Use it under the project's lock, as `Scan` does. Entries are read only as they are needed.

    `lines_taken` says how much of each recording is in the journal.
    """

    def __init__(self, root: str) -> None:
        self._folder = project_file(root, ENTRIES)
        self._index_file = project_file(root, _INDEX)
        self._index = store.read_or_forget(self._index_file)
        self.lines_taken: dict[str, int] = dict(self._index.get("lines_taken", {}))
        self._entries: dict[str, Entry] = {}
        self._stored: dict[str, Document] = {}
        for name in self._index["open"] if self._index else self._names():
            self.get(name)

    def _names(self) -> list[str]:
        return sorted({*self._entries, *(file.name for file in entries_in(self._folder) if "." not in file.name)})

    def get(self, name: str) -> Entry | None:
        if name not in self._entries and (document := store.read_or_forget(f"{self._folder}/{name}")):
            self._stored[name], self._entries[name] = document, Entry.loaded(document)
        return self._entries.get(name)

    def entry_for(self, call: CallInfo) -> Entry:
        return self.get(call.file_name) or self._entries.setdefault(call.file_name, Entry(call))

    def entries(self, session: str | None = None) -> list[Entry]:
        """All, or one conversation's, with the oldest first."""
        ending = "" if session is None else f"-{file_name_for(session)}"
        return list(filter(None, (self.get(name) for name in self._names() if name.endswith(ending))))

    def damaged_entries(self) -> list[str]:
        """Return the damaged entries' paths. A power cut can leave an entry empty."""
        return [f"{self._folder}/{name}" for name in self._names() if not self.get(name)]

    def open_changes(self) -> Iterator[tuple[Entry, Change]]:
        for entry in list(self._entries.values()):
            yield from ((entry, change) for change in entry.changes if change.is_stray or change.author == PENDING)

    def save(self) -> None:
        for name, entry in self._entries.items():
            document, path = entry.stored(), f"{self._folder}/{name}"
            if not (entry.changes or entry.refs):
                cleanup.discard(path)
                self._stored.pop(name, None)
            elif document != self._stored.get(name):
                store.write(path, document)
                os.utime(path, ns=(entry.call.started, entry.call.started))  # which decides when it goes
                self._stored[name] = document
        names = sorted(name for name, entry in self._entries.items() if entry.is_open)
        if (index := {"open": names, "lines_taken": dict(self.lines_taken)}) != self._index:
            store.write(self._index_file, index)
            self._index = index


def by_place(changes: Iterable[Change]) -> dict[str, list[Change]]:
    """Each file's changes, with the oldest first."""
    histories: dict[str, list[Change]] = {}
    for change in sorted(changes, key=lambda change: change.latest):
        histories.setdefault(change.place, []).append(change)
    return histories


def last_run(history: list[Change]) -> list[Change]:
    """The last changes of a file that one kind of author made, with no other's edit between them."""
    start = len(history) - 1
    while start and _is_followed_by(history[start - 1], history[start]):
        start -= 1
    return history[start:]


def _is_followed_by(earlier: Change, later: Change) -> bool:
    return earlier.author == later.author and earlier.after.looks_like(later.before)


def action_of(before: FileState, after: FileState) -> str:
    if after.looks_like(before):
        return "staged"
    if after.version == ABSENT:
        return "deleted"
    return "created" if before.version == ABSENT else "modified"

"""The out-of-scope changes that have not been undone or accepted, each with who made it."""

from __future__ import annotations

import os
from collections.abc import Iterator

from guard.changes import states
from guard.changes.states import ABSENT, UNMERGED, FileState, Signature
from guard.common.errors import GuardError
from guard.state import store
from guard.state.places import CHANGES, project_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

# Who made a step:
AGENT = "agent"  # surely a call of the one conversation that is named
IN_DOUBT = "in doubt"  # perhaps a call of those that are named
PENDING = "pending"  # to be told when a running call ends
NO_CALL = "no call"  # none was running, during a turn of those that are named
RIGHTFUL = "rightful"  # someone who was entitled to; kept only to mark that the file was edited again


class Origin:
    """The path that a file had before, or None if it was moved in from somewhere unknown.

    Unless it `is_rename`, that is only a suspicion. `staged` is what the index had at that path. `folders` are the new
    and the old path of a folder that it was moved with.
    """

    def __init__(
        self,
        path: str | None,
        is_rename: bool = False,
        staged: str = ABSENT,
        is_committed: bool = False,
        folders: list[str] | None = None,
    ) -> None:
        self.path = path
        self.is_rename = is_rename
        self.staged = staged
        self.is_committed = is_committed
        self.folders = folders


class Step:
    """One change of one file, made between `earliest` and `latest`, and found by the look that began at `seen`."""

    def __init__(self, before: FileState, after: FileState, earliest: int, latest: int, seen: int) -> None:
        self.before = before
        self.after = after
        self.earliest = earliest
        self.latest = latest
        self.seen = seen
        self.since = earliest  # the look before
        self.by = PENDING
        self.sessions: list[str] = []
        self.untold: list[str] = []
        self.origin: Origin | None = None
        self.went_to: tuple[str, Signature] | None = None
        self.lost_folders: dict[str, int] = {}  # the permissions of those that went with the file

    def assign(self, by: str, sessions: list[str]) -> None:
        self.by, self.sessions = by, sessions
        self.untold = [] if by == PENDING else list(sessions)

    @property
    def was_committed(self) -> bool:
        return self.after.head != self.before.head and self.after.version == self.after.head

    def stored(self) -> Document:
        origin = vars(self.origin) if self.origin else None
        return vars(self) | {"before": self.before.stored(), "after": self.after.stored(), "origin": origin}


def _loaded(document: Document) -> Step:
    step = Step(FileState(*document["before"]), FileState(*document["after"]), 0, 0, 0)
    origin = Origin(**document["origin"]) if document["origin"] else None
    vars(step).update(document, before=step.before, after=step.after, origin=origin)
    return step


class Entry:
    """What `restore` would undo of one file: `steps[start:end]`, which the same kind of hand made in a row."""

    def __init__(self, top: str, path: str, steps: list[Step], start: int, end: int) -> None:
        self.top = top
        self.path = path
        self.place = f"{top}/{path}"
        self.start = start
        self.steps = steps[start:end]
        self.is_edited_since = end < len(steps)
        self.original = self.steps[0].before
        self.head = steps[-1].after.head
        self.by = self.steps[-1].by
        self.origin = next((step.origin for step in reversed(self.steps) if step.origin), None)
        self.went_to = self.steps[0].went_to

    def is_damage_staged(self, current: FileState) -> bool:
        """What the user has staged since is left alone."""
        if current.staged in (self.original.staged, UNMERGED) or self.original.staged == UNMERGED:
            return False
        if any(current.staged in (step.after.version, step.after.staged) for step in self.steps):
            return current.staged != self.original.version
        is_as_reported = current.version == self.steps[-1].after.version
        return current.is_staged and is_as_reported and current.version != self.original.version

    def is_undone(self, current: FileState) -> bool:
        return current.looks_like(self.original) and not self.is_damage_staged(current)


class History:
    """`files` has the steps of each path in each checkout, the oldest first."""

    def __init__(self, root: str) -> None:
        self._file = project_file(root, CHANGES)
        try:
            self._stored = store.read(self._file).get("checkouts", {})
        except store.DamagedState as error:
            os.replace(self._file, f"{self._file}.damaged")
            raise GuardError(f"{error}; it is set aside, and what was reported cannot be restored") from error
        self.files: dict[str, dict[str, list[Step]]] = {}
        for top, files in self._stored.items():
            self.files[top] = {path: list(map(_loaded, steps)) for path, steps in files.items()}

    def of(self, top: str) -> dict[str, list[Step]]:
        return self.files.setdefault(top, {})

    def add(self, top: str, path: str, step: Step) -> None:
        steps = self.of(top).get(path, [])
        if step.by != RIGHTFUL or steps:
            self.of(top)[path] = [*steps, step]

    def all_steps(self) -> Iterator[tuple[str, str, Step]]:
        """Each with its checkout's top and its path."""
        for top, files in self.files.items():
            for path, steps in files.items():
                for step in steps:
                    yield top, path, step

    def entry(self, top: str, path: str, session: str = "") -> Entry | None:
        """The last steps that an agent made or may have made, or else the last for which no call was running."""
        steps = self.of(top).get(path, [])
        chosen = [index for index, step in enumerate(steps) if _is_of(step, session)]
        last = [index for index in chosen if steps[index].by != NO_CALL] or chosen
        if not last:
            return None
        start = end = last[-1]
        while start - 1 in chosen and steps[start - 1].by == steps[end].by:
            start -= 1
        return Entry(top, path, steps, start, end + 1)

    def entries(self, top: str, session: str = "") -> list[Entry]:
        entries = (self.entry(top, path, session) for path in sorted(self.of(top)))
        return [entry for entry in entries if entry]

    def cut(self, entry: Entry) -> None:
        """Forget the entry, and all that came after it."""
        del self.of(entry.top)[entry.path][entry.start :]

    def dismiss(self, top: str, path: str, session: str, seen: int) -> None:
        """The steps that had been seen by then. One that has come since is still open."""
        for step in self.of(top).get(path, []):
            if step.seen <= seen and _is_of(step, session):
                step.assign(RIGHTFUL, [])

    def versions(self) -> set[str]:
        return {step.before.version for _, _, step in self.all_steps() if step.by != RIGHTFUL}

    def save(self) -> bool:
        """Returns whether anything had changed."""
        checkouts = {}
        for top, files in self.files.items():
            tidied = {path: _tidied(steps) for path, steps in files.items()}
            if kept := {path: [step.stored() for step in steps] for path, steps in tidied.items() if steps}:
                checkouts[top] = kept
        if checkouts == self._stored:
            return False
        if checkouts:
            store.write(self._file, {"checkouts": checkouts})
        else:
            os.unlink(self._file)
        self._stored = checkouts
        return True


def _is_of(step: Step, session: str) -> bool:
    return step.by != RIGHTFUL and any(name.startswith(session) for name in step.sessions)


def _tidied(steps: list[Step]) -> list[Step]:
    """Steps in a row by the same hand become one, so that a file which keeps changing costs one copy."""
    kept: list[Step] = []
    for step in steps:
        if kept and _can_merge(kept[-1], step):
            step.before, step.since = kept[-1].before, kept[-1].since
            step.origin, step.went_to = step.origin or kept[-1].origin, kept[-1].went_to
            step.lost_folders = step.lost_folders | kept[-1].lost_folders
            kept[-1] = step
        elif kept or step.by != RIGHTFUL:
            kept.append(step)
    is_users_own = all(step.by in (NO_CALL, RIGHTFUL) for step in kept)
    if kept and is_users_own and kept[-1].by == RIGHTFUL:
        return []
    return kept


def _can_merge(earlier: Step, later: Step) -> bool:
    is_same_hand = earlier.by == later.by and earlier.sessions == later.sessions
    return is_same_hand and later.by != PENDING and set(earlier.untold) <= set(later.untold)


def action_of(before: FileState, after: FileState) -> str:
    if after.looks_like(before):
        return "staged"
    if after.version == states.ABSENT:
        return "deleted"
    return "created" if before.version == states.ABSENT else "modified"

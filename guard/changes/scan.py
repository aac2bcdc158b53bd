"""One scan of a project: compare its checkouts with their snapshots, and bring the journal up to date."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable

from guard.changes import intake, reports
from guard.changes.calls import recent_conversations
from guard.changes.checkout_diff import CheckoutDiff, Reading, has_lost_git, mirror_of
from guard.changes.copies import Copies
from guard.changes.inventory import take_inventory
from guard.changes.journal import Journal, by_place
from guard.changes.snapshot import (
    Snapshot,
    forget_snapshot,
    identity_of,
    read_snapshot,
    snapshot_file,
    versions_in_snapshots,
)
from guard.common import GuardError
from guard.common.checkouts import Checkouts, nearest_holding
from guard.policy.boundary import Boundary
from guard.policy.protected import INSTALLATION, STATE
from guard.state import JOURNAL, cleanup, project_file, store

MOST_CHECKOUTS = 20
READING_SECONDS = 4  # for copying, in one event; the hook's deadline is 10
_RELEASED_FILES = ("restorable", "changes")
_WASTED_BYTES = 50_000  # of superseded copies, from which on they are removed at once


def top_of(folder: str) -> str:
    """Outside git, a project's root stands for the top."""
    return nearest_holding(folder, ".git") or folder


class Scan:
    """`with Scan(root) as scan:` holds the project's lock, and stores all that was learned unless an error is raised.

    `patience` is how many seconds to wait for another scan to end.
    """

    def __init__(
        self, root: str, patience: float | None = None, is_thorough: bool = False, first: Collection[str] = ()
    ) -> None:
        self.root = root
        self.began = 0  # stays 0 until the lock is taken
        self.diffs: dict[str, CheckoutDiff] = {}
        self.blind_spots: dict[str, str] = {}  # the nested repositories that git refused, each with what to tell
        self.has_lost_track = False  # a snapshot that a conversation relied on is gone
        self._lock = store.Lock(project_file(root, JOURNAL), patience)
        self._is_thorough = is_thorough
        self._first = first
        self._intake: intake.Intake | None = None

    def __enter__(self) -> Scan:
        self._lock.__enter__()
        try:
            intake.close_abandoned_recordings(self.root)
            self.began = time.time_ns()
            self.reading = Reading(READING_SECONDS, self._is_thorough, self._first)
            self.copies = Copies(self.root)
            self.journal = Journal(self.root)
            if any(os.path.exists(project_file(self.root, name)) for name in _RELEASED_FILES):
                from guard.changes.released import take_over_reports

                take_over_reports(self.root, self.journal, self.copies)
        except BaseException:
            self._lock.__exit__()
            raise
        return self

    def __exit__(self, kind: object, *details: object) -> None:
        try:
            if kind is None:
                self._save()
        finally:
            self._lock.__exit__()

    def compare(self, top: str, boundary: Boundary | None = None, start: Snapshot | None = None) -> list[str]:
        """Compare a checkout and those nested in it. Returns their tops. `start` stands in for a missing snapshot."""
        tops = [top]
        for current in tops:
            if current not in self.diffs and len(self.diffs) < MOST_CHECKOUTS:
                try:
                    self._compare(current, boundary, start if current == top else None)
                except GuardError as error:
                    if current == top:
                        raise
                    # A nested repository that is broken, or another user's, must not hide the changes around it.
                    is_news = self._is_thorough or os.path.exists(snapshot_file(self.root, current))
                    self.blind_spots[current] = f"writeguard: {error}" if is_news else ""
            if diff := self.diffs.get(current):
                tops += [f"{current}/{path}" for path in dict.fromkeys([*diff.new.nested, *diff.old.nested])]
        return [current for current in tops if current in self.diffs]

    def _compare(self, top: str, boundary: Boundary | None, start: Snapshot | None) -> None:
        old = read_snapshot(self.root, top) or start or self._before_move(top)
        if old is None and not (os.path.lexists(f"{top}/.git") or top == self.root):
            return
        if old and self._has_moved(old):
            forget_snapshot(self.root, top)
            return
        diff = CheckoutDiff(self.root, top, old, self.began)
        diff.run(self.reading, _protected_git_files(boundary, top) if boundary else None)
        if diff.is_in_git and (self._is_thorough or diff.is_first):
            diff.new.stashes = diff.worktree.stashes()
        self.diffs[top] = diff
        if top == top_of(self.root):
            self.copies.name_length = diff.new.name_length

    def _before_move(self, top: str) -> Snapshot | None:
        """The snapshot of a nested checkout that was renamed to `top`, since its files may have changed as well."""
        tops = (f"{diff.top}/{path}" for diff in self.diffs.values() for path in diff.old.nested)
        for old in filter(None, (read_snapshot(self.root, gone) for gone in tops if not os.path.lexists(gone))):
            if old.identity and old.identity[:1] == identity_of(top)[:1]:
                old.top = top
                old.locate_git()
                return old
        return None

    def _has_moved(self, old: Snapshot) -> bool:
        """A nested checkout that was renamed is one change in the checkout around it."""
        tops = (f"{diff.top}/{path}" for diff in self.diffs.values() for path in diff.new.nested)
        markers = (f"{top}/.git" for top in tops if top != old.top)
        return not os.path.lexists(old.top) and any([os.lstat(path).st_ino] == old.identity[:1] for path in markers)

    def catch_up(self) -> None:
        """Compare and settle each checkout that has open reports, or that a conversation has worked in lately."""
        needed = {change.top for _, change in self.journal.open_changes()}
        watched = {top for conversation in recent_conversations(self.root) for top in conversation.checkouts}
        for top in sorted((needed | watched) - {""}):
            try:
                self.compare(top)
            except GuardError:
                if top in needed:  # a checkout with nothing to restore need not hold up the others
                    raise
        self.settle()

    def settle(self, own_work: Collection[str] = ()) -> None:
        """Call it once the conversation's record is up to date. `own_work` are the places that an undo wrote."""
        self._intake = recorded = self._read_recordings()
        histories = by_place(recorded.all_changes())
        has_news = any(diff.differences or diff.old.stashed or diff.lost_git_folder for diff in self.diffs.values())
        if has_news or histories or any(self.journal.open_changes()):
            from guard.changes.attribution import Attribution
            from guard.changes.filing import Filing, settle_pending

            attribution = Attribution(recent_conversations(self.root))
            settle_pending(self.journal, attribution, histories)
            filing = Filing(self.root, self.journal, attribution, self.copies, recorded, own_work)
            for top in sorted(self.diffs, key=len, reverse=True):
                inside = [place for place in histories if place.startswith(f"{top}/")]
                filing.take_in(self.diffs[top], {place: histories.pop(place) for place in inside})
        recorded.commit(self.diffs)
        reports.close_undone(self.journal, self.diffs)

    def _read_recordings(self) -> intake.Intake:
        """After git was asked, so that each change which git saw has been announced."""
        recorded = intake.Intake(self.root, self.journal, self.copies, self.began)
        folders = {os.path.dirname(change.place) for change in recorded.all_changes()}
        if not folders:
            return recorded
        checkouts = Checkouts(self.root)
        homes = [top_of(root) for root in (self.root, checkouts.main, *checkouts.linked_roots())]
        missing = [
            top for top in homes if top not in self.diffs and any(f"{f}/".startswith(f"{top}/") for f in folders)
        ]
        for top in missing:
            self.compare(top)
        return intake.Intake(self.root, self.journal, self.copies, self.began) if missing else recorded

    def mirror_git_folders(self) -> None:
        """Before a call that may remove from them unseen."""
        self._refresh_mirrors(diff.new for diff in self.diffs.values() if diff.is_in_git)

    def mirror_without_comparing(self, tops: Collection[str]) -> None:
        """If a repository has been removed or replaced since the last scan, its mirror is all that is left of it."""
        snapshots = [known for top in tops if (known := read_snapshot(self.root, top)) and known.git_folder]
        lost = list(filter(has_lost_git, snapshots))
        last_copies = set(filter(os.path.exists, (mirror_of(self.root, known).folder for known in lost)))
        self._refresh_mirrors((known for known in snapshots if known not in lost), spared=last_copies)

    def _refresh_mirrors(self, snapshots: Iterable[Snapshot], spared: Collection[str] = ()) -> None:
        mirrors = (mirror_of(self.root, snapshot) for snapshot in snapshots)
        for mirror in {mirror.folder: mirror for mirror in mirrors if mirror.folder not in spared}.values():
            mirror.refresh()

    def release_git_mirrors(self) -> None:
        """Once no conversation is in a turn."""
        if not any(conversation.is_in_turn for conversation in recent_conversations(self.root)):
            for diff in self.diffs.values():
                if diff.old.common_folder:
                    mirror_of(self.root, diff.old).release()
            cleanup.empty_discarded()

    @property
    def duration(self) -> int:
        return sum(diff.duration for diff in self.diffs.values())

    def again(self) -> None:
        """Store this scan, and begin another under the same lock."""
        self._save()
        self.began, self.diffs, self._intake = time.time_ns(), {}, None
        self.reading = Reading(READING_SECONDS)

    def _save(self) -> None:
        """The journal goes first: if the rest fails, a change is found twice, and none is missed."""
        self.journal.save()
        if self._intake:
            self._intake.remove_finished()
        for top in [top for top, diff in self.diffs.items() if diff.has_lost_git or diff.has_vanished]:
            forget_snapshot(self.root, top)
            del self.diffs[top]
            if os.path.isdir(top):
                self._compare(top, None, None)  # what is there now is another checkout, or none
        wasted = 0
        for top, diff in self.diffs.items():
            if self._is_thorough or diff.is_first:
                take_inventory(self.root, diff)
            store.write(snapshot_file(self.root, top), diff.new.stored())
            wasted += sum(found.before.size or 0 for path, found in diff.differences.items() if path in diff.old.files)
        if self._is_thorough or wasted > _WASTED_BYTES:
            self.copies.keep_for_snapshots(versions_in_snapshots(self.root))


def _protected_git_files(boundary: Boundary, top: str) -> list[str]:
    """Git's own config is left out, since `push -u` and `sparse-checkout` change it."""
    places = [place for place, reason in boundary.protected.places.items() if reason not in (INSTALLATION, STATE)]
    files = []
    for place in places:
        if place.startswith(f"{top}/.git/") and not place.endswith(("/config", "/config.worktree")):
            files += [f"{folder}/{name}" for folder, _, names in os.walk(place) for name in names]
            files += [place] if os.path.isfile(place) else []
    return sorted(file[len(top) + 1 :] for file in files if not file.endswith(".sample"))

"""Compare one checkout with its last snapshot, and make the next one."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterator
from functools import cached_property, partial
from itertools import chain

from guard.changes import states
from guard.changes.copies import LARGEST_FILE, Copies
from guard.changes.git_mirror import GitMirror, kept_object_folders
from guard.changes.snapshot import Snapshot, identity_of
from guard.changes.states import ABSENT, CHANGED, FOLDER, MODE, REPOSITORY, SIZE, TICK, UNKNOWN, FileState
from guard.changes.untracked import UntrackedFiles
from guard.changes.worktree import Status, Worktree
from guard.state import entries_in

LARGEST_LFS_FILE = 2 * LARGEST_FILE
_LAST_HOUR = 3600 * 10**9  # whose entries no scan displaces


class Difference:
    """A change of one path that was made between `earliest` and `latest`, in nanoseconds."""

    def __init__(self, path: str, before: FileState, after: FileState, earliest: int, latest: int) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.earliest = earliest
        self.latest = latest


class Reading:
    """How much a scan reads. `first` are the places that the coming call names, which are copied before the others.

    A thorough scan also tries again for the copies that are lacking, and forgets files that have gone out of sight.
    """

    def __init__(self, seconds: float, is_thorough: bool = False, first: Collection[str] = ()) -> None:
        self.deadline = time.monotonic() + seconds
        self.is_thorough = is_thorough
        self.first = first
        self.is_behind = False  # the time ran out before all of `first` was copied


class CheckoutDiff:
    """`old` and `new` are the two snapshots. Without an old one, there are no differences.

    If the repository was removed or replaced, `lost_git_folder` is where its git folder is kept, and that is asked.
    """

    def __init__(self, root: str, top: str, old: Snapshot | None, began: int) -> None:
        self._root = root
        self.top = top
        self.has_lost_git = bool(old and old.git_folder) and has_lost_git(old)
        self.lost_git_folder = ""
        if old and self.has_lost_git:
            self.lost_git_folder = GitMirror(root, _outermost(old.common_folder)).take(old.git_folder)
        self.has_vanished = not states.Signatures().is_real_folder(top) or not os.path.isdir(top)
        if old and not self.has_vanished and not self.has_lost_git and bool(old.git_folder) != bool(identity_of(top)):
            old = None  # the project has become a repository
        self.is_first = old is None
        self.new = old.successor(began) if old else Snapshot(top, "", began)
        if not self.has_lost_git:
            self.new.locate_git()
        self.is_in_git = not (self.has_vanished or self.has_lost_git) and bool(self.new.git_folder)
        self.worktree = Worktree(top, "" if self.is_in_git else self._stand_in())
        is_standing_in = bool(self.lost_git_folder) and not (self.has_vanished or self.new.is_linked_worktree)
        self._has_status = self.is_in_git or is_standing_in
        self._listed_folders: list[str] = []
        index = states.signature_of(f"{self.new.git_folder}/index")
        asked = time.time_ns()
        self._status = self._read_status()
        self.duration = time.time_ns() - asked
        self.new.commit, self.new.index = self._status.commit, index
        if old is None and self.is_in_git:
            self.new.name_length = len(self.new.commit) or self.worktree.name_length()
        self.old = old or Snapshot(top, self.new.commit, began)
        self.copies = Copies(root, self.new.name_length)
        self.committed = self._between_commits()
        self.files: dict[str, FileState] = {}
        self.differences: dict[str, Difference] = {}

    def _stand_in(self) -> str:
        """A git folder that knows the lost checkout's commit, or failing that a path that is none."""
        candidates = [self.lost_git_folder, self.new.common_folder]
        return next((path for path in candidates if path and os.path.isdir(f"{path}/objects")), f"{self.top}/.git")

    def _read_status(self) -> Status:
        if self._has_status:
            return self.worktree.status()
        status = Status([])
        status.commit = self.new.commit
        if not self.new.git_folder and not self.has_vanished:
            entries = entries_in(self.top)
            status.ignored = [entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries]
        if self.has_vanished:
            status.files = {path: FileState(ABSENT, [], head, head) for path, head in self._old_tree().items()}
        return status

    def _old_tree(self, commit: str = "") -> dict[str, str]:
        """Read with the help of the objects that were kept. Empty if the commit is gone all the same."""
        from guard.changes import plumbing

        git_folder = self._stand_in() if self.has_lost_git or self.has_vanished else self.new.git_folder
        return plumbing.tree_of(git_folder, commit or self.new.commit, kept_object_folders(self._root))

    def _between_commits(self) -> dict[str, tuple[str, str]]:
        old, new = self.old.commit, self.new.commit
        if old == new or not old or self.worktree.commit_of(old):
            return self.worktree.between(old, new)
        before = self._old_tree(old)  # the history was rewritten and pruned
        if not before:
            return {}
        pairs = {path: (before.get(path, ABSENT), self.tree.get(path, ABSENT)) for path in {*before, *self.tree}}
        return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}

    @cached_property
    def tree(self) -> dict[str, str]:
        return self.worktree.tree(self.new.commit) if self.is_in_git else {}

    def run(self, reading: Reading, git_files: list[str] | None) -> None:
        """`git_files` are the protected files in the git folder, if the caller knows them."""
        first = [place[len(self.top) + 1 :] for place in reading.first if place.startswith(f"{self.top}/")]
        if git_files is not None:
            self.new.git_files = git_files
        self._note_reflog()
        self.files = self.new.files = self._list_files(first, reading.is_thorough)
        self._read_files(reading, first)
        if not self.is_first:
            ended = time.time_ns()
            self.differences = {difference.path: difference for difference in self._compare(ended)}
            self._compare_folders(ended)

    def state(self, path: str, head: str | None = None) -> FileState:
        """`head` is the path's version in the current commit, if the caller knows it."""
        if path in self.files:
            return self.files[path]
        state = states.as_committed(self.tree.get(path, ABSENT) if head is None else head)
        if state.version != ABSENT:
            state.signature = self.worktree.signature(path)
        return state

    def contents(self, version: str) -> bytes | None:
        """From the copies, or else from git."""
        name = states.name_in(version)
        if not name or self.copies.path_of(version) or not self.is_in_git:
            return self.copies.read(version)
        return self.worktree.blob(name)

    def _note_reflog(self) -> None:
        reflog = states.signature_of(f"{self.new.git_folder}/logs/HEAD")
        is_same = states.is_same_file(reflog, self.old.reflog or []) or reflog == self.old.reflog
        if self.is_in_git and not (is_same and self.new.commit == self.old.commit):
            self.new.reflog, self.new.reflog_size = reflog, self.worktree.reflog_size()

    def _list_files(self, first: list[str], forgets: bool) -> dict[str, FileState]:
        """With their signatures, but not yet their versions."""
        new = self.new
        if self.is_in_git and not states.is_same_file(new.index, self.old.index):
            new.overlooked = self.worktree.overlooked()
        files = {path: FileState(ABSENT, [], version, version) for path, version in new.overlooked.items()}
        files |= self._status.files
        untracked = UntrackedFiles(self.top)
        for path in self._status.untracked:
            if files[path].head == ABSENT and untracked.is_output(path):
                del files[path]
        untracked.list_ignored(self._status.ignored, first)
        new.output, new.unlisted = untracked.output, untracked.unlisted
        self._listed_folders = untracked.folders
        for path in [*untracked.ignored, *untracked.nested, *self._other_hidden_files(forgets)]:
            files.setdefault(path, FileState(ABSENT, [], is_ignored=True))
        new.nested = self.worktree.submodules() if self.is_in_git else []
        for path, state in list(files.items()):
            state.signature = self.worktree.signature(path)
            if state.signature and stat.S_ISDIR(state.signature[MODE]) and self.worktree.is_repository(path):
                new.nested.append(path)
                if self.worktree.is_linked_worktree(path):
                    del files[path]
        return files

    def _other_hidden_files(self, forgets: bool) -> list[str]:
        """Git's hooks, a worktree's link to its git folder, and known files that git can no longer list."""
        new = self.new
        paths = [] if new.git_folder in ("", f"{self.top}/.git") else [".git"]
        if self.has_lost_git:
            return paths if self._has_status else [*paths, *self.old.files]
        unseen = set() if forgets else {*new.output, *new.unlisted, ".git"}
        return [*paths, *new.git_files, *(path for path in self.old.files if _lies_in(path, unseen))]

    def _read_files(self, reading: Reading, first: list[str]) -> None:
        unread, urgent = [], set(first)
        for path, state in self.files.items():
            known = self.old.files.get(path)
            if not (known and self._is_untouched(known, state)):
                unread.append(path)
                continue
            state.version = known.version
            if (reading.is_thorough or (urgent and _lies_in(path, urgent))) and self.lacks_copy(state):
                unread.append(path)
        for_journal = Copies(self._root, self.new.name_length, turn=self.new.time - _LAST_HOUR)
        edited = [path for path in unread if self.files[path].staged and self.files[path].signature]
        as_staged = set(self.worktree.unchanged_in_lfs(edited, LARGEST_LFS_FILE) if edited else [])
        for path in sorted(unread, key=lambda path: (not _lies_in(path, urgent), *self._urgency(path))):
            state = self.files[path]
            if path in as_staged:
                state.version = state.staged
            elif time.monotonic() < reading.deadline or not state.signature or not stat.S_ISREG(state.signature[MODE]):
                copies = for_journal if urgent and _lies_in(path, urgent) else self.copies
                state.version = copies.save(f"{self.top}/{path}", state.signature)
            else:
                reading.is_behind |= _lies_in(path, urgent)
                state.version = state.version or states.unread_version(state.signature)

    def _is_untouched(self, known: FileState, state: FileState) -> bool:
        """A file that was changed within a tick of the last scan may have changed again with no sign."""
        if not state.signature or state.signature != known.signature:
            return False
        return state.signature[CHANGED] + TICK < self.old.time or not states.name_in(known.version)

    def lacks_copy(self, state: FileState) -> bool:
        return state.is_file and state.version != state.staged and not self.copies.path_of(state.version)

    def _urgency(self, path: str) -> tuple[bool, int]:
        """Small files come before large ones, and those deep in an ignored folder come last."""
        state = self.files[path]
        return state.is_ignored and path.count("/") > 1, state.signature[SIZE] if state.signature else 0

    def _compare(self, ended: int) -> Iterator[Difference]:
        was_unseen = {*self.old.output, *self.old.unlisted}
        nested = set(self.old.nested)
        for path in sorted({*self.files, *self.old.files, *self.committed}):
            if nested.intersection(states.folders_above(path)) or (self.has_lost_git and path.startswith(".git/")):
                continue
            before, after = self._both_states(path, was_unseen)
            if before and _differs(before, after):
                yield Difference(path, before, after, *self.span_of(path, before, after, ended))

    def _both_states(self, path: str, was_unseen: set[str]) -> tuple[FileState | None, FileState]:
        """The first is None for a file that has only come into sight."""
        known = self.old.files.get(path)
        either = self.files.get(path) or known or states.as_committed(ABSENT)
        old_head, new_head = self.committed.get(path, (either.head, either.head))
        after = self.state(path, new_head)
        if known and after.version == ABSENT and (signature := self.worktree.signature(path)):
            version = self.copies.version_at(f"{self.top}/{path}", signature)  # git no longer lists it
            return known, FileState(version, signature, is_ignored=known.is_ignored)
        if known:
            return known, after
        if after.version == REPOSITORY and (
            path in self.old.folders or any(map(partial(_lies_in, folders={path}), self.old.files))
        ):
            return None, after  # a folder that was there has been made a repository
        if old_head != ABSENT or not _lies_in(path, was_unseen):
            return states.as_committed(old_head), after
        # The file may have been there all along, so it must not pass for a new one, which an undo removes.
        if not after.signature or after.signature[CHANGED] < self.old.time:
            return None, after
        return FileState(UNKNOWN, [], is_ignored=True), after

    def _compare_folders(self, ended: int) -> None:
        """Git does not show folders. Those that have gone with files, or come with them, are looked for."""
        old, folders = self.old.folders, self.new.folders
        unlisted = [path for path in self.old.unlisted if not self.worktree.signature(path)]
        for path in unlisted:
            self._add(path, FileState(UNKNOWN, [], is_ignored=True), FileState(ABSENT, []), ended)
        vanished = [path for path in self.old.nested if not self.worktree.signature(path)]
        for path in old.keys() - unlisted if self.differences or vanished else ():
            signature = self.worktree.signature(path)
            if not (signature and stat.S_ISDIR(signature[MODE])):
                del folders[path]
                after = self.differences[path].after if path in self.differences else FileState(ABSENT, [])
                self._add(path, FileState(FOLDER, old[path]), after, ended)
            elif signature[MODE] != old[path][MODE]:
                folders[path] = signature
                self._add(path, FileState(FOLDER, old[path]), FileState(FOLDER, signature), ended)
        above = {folder for path in list(self.differences) for folder in (path, *states.folders_above(path))}
        for path in sorted({*above, *self._listed_folders} - old.keys()):
            signature = self.worktree.signature(path)
            if signature and stat.S_ISDIR(signature[MODE]):
                folders[path] = signature
                if path not in self.differences and path not in self.new.nested and not path.startswith(".git"):
                    self._add(path, FileState(ABSENT, []), FileState(FOLDER, signature), ended)

    def _add(self, path: str, before: FileState, after: FileState, ended: int) -> None:
        self.differences[path] = Difference(path, before, after, *self.span_of(path, before, after, ended))

    def span_of(self, path: str, before: FileState, after: FileState, ended: int) -> tuple[int, int]:
        """A file bears the time of its last change. A folder's only tells when a file was gone at the latest."""
        since = self.old.time
        if after.looks_like(before):
            return since, ended  # only the index has changed
        signatures = map(states.signature_of, states.folders_above(f"{self.top}/{path}"))
        changed = next((signature[CHANGED] for signature in chain([after.signature], signatures) if signature), 0)
        if not since - TICK <= changed <= ended:
            return since, ended  # its folder was moved, or the disk has another clock
        earliest = max(since, changed) if after.signature else since
        return earliest, min(ended, changed + TICK)

    def note_permissions(self, folders: set[str]) -> None:
        """Add the unchanged files below these places to the snapshot, since git does not track most permissions."""
        for path, version in self.tree.items():
            if version != REPOSITORY and _lies_in(f"{self.top}/{path}", folders):
                self.files[path] = self.state(path)

    def note_folders(self, tracked: list[str]) -> None:
        """Add the folders that hold any file, and the empty ones, so that they can come back as they were."""
        folders = {folder for path in (*tracked, *self.files) for folder in states.folders_above(path)}
        pending = []
        if self.is_in_git:
            others = self.worktree.listing("ls-files", "-z", "--others", "--directory", "--exclude-standard")
            pending = [path[:-1] for path in others if path.endswith("/")]
        skipped = {*self.new.output, *self.new.nested}
        for folder in pending:
            if folder not in skipped and len(pending) < len(folders) + 1000:
                entries = entries_in(f"{self.top}/{folder}")
                pending += [f"{folder}/{entry.name}" for entry in entries if entry.is_dir(follow_symlinks=False)]
        paths = {*folders, *pending, *self._listed_folders, *self.new.nested} - set(self.new.output)
        signatures = ((path, self.worktree.signature(path)) for path in paths if not f"{path}/".startswith(".git/"))
        self.new.folders = {path: found for path, found in signatures if found and stat.S_ISDIR(found[MODE])}


def _outermost(git_folder: str) -> str:
    """A submodule's git folder lies in that of the repository around it, and is mirrored with it."""
    head, marker, _ = git_folder.partition("/.git/modules/")
    return f"{head}/.git" if marker else git_folder


def mirror_of(root: str, snapshot: Snapshot) -> GitMirror:
    return GitMirror(root, _outermost(snapshot.common_folder))


def has_lost_git(old: Snapshot | None) -> bool:
    """Whether the checkout's repository was removed, or another has taken its place."""
    if old is None or not os.path.exists(f"{old.git_folder}/HEAD"):
        return True
    return identity_of(old.top)[:1] != old.identity[:1] and old.git_folder == f"{old.top}/.git"


def _differs(before: FileState, after: FileState) -> bool:
    if before.version == REPOSITORY and after.is_folder:
        return False  # what changes within it is found by its own comparison
    if not after.looks_like(before):
        return True
    return not after.is_staged and after.staged not in (before.staged, before.version, after.head, states.UNMERGED)


def _lies_in(path: str, folders: set[str]) -> bool:
    return path in folders or not folders.isdisjoint(states.folders_above(path))

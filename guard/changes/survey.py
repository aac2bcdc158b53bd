"""Compare one checkout with how it stood at the last look, and remember how it stands now.

A snapshot holds the commit, and each file that is not as the commit has it. It knows nothing of scopes, so that all
conversations share it, and no change of pin or policy can make an old file look new.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterator
from functools import cached_property

from guard.changes import states
from guard.changes.states import ABSENT, CHANGED, INODE, MODE, REPOSITORY, SIZE, TICK, UNKNOWN, FileState, Signature
from guard.changes.vault import LARGEST_FILE, Vault
from guard.changes.worktree import Worktree
from guard.common.checkouts import Checkouts
from guard.policy.boundary import Boundary
from guard.policy.protected import INSTALLATION, STATE
from guard.state import store
from guard.state.places import SNAPSHOTS, file_name_for, project_file
from parsers.model.disk import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

MOST_IGNORED_SIGNATURES = 2000
MOST_PROTECTED_FILES = 5000
LARGEST_LFS_FILE = 10 * LARGEST_FILE


def snapshot_file(root: str, top: str) -> str:
    return project_file(root, f"{SNAPSHOTS}/{file_name_for(top)}")


def clean_snapshot(worktree: Worktree, commit: str, moment: int) -> Document:
    """Of a checkout that is just as the commit has it."""
    return {
        "top": worktree.top,
        "identity": _identity(worktree.top),
        "name_length": len(commit) or worktree.name_length(),
        "time": moment,
        "commit": commit,
        "files": {},
        "ignored": {},
        "protected": [],  # those that git does not show
        "index": None,  # its signature when `overlooked` was listed
        "overlooked": {},
        "reflog": None,  # its signature when it had `reflog_size` entries
        "reflog_size": 0,
        "stashes": [],  # the user's
        "put_away": {},  # each uncommitted file that a later stash holds, with that stash
    }


def _identity(top: str) -> list[int]:
    """Tells a checkout from a later one at the same path."""
    marker = states.signature_of(f"{top}/.git")
    return [marker[INODE]] if stat.S_ISDIR(marker[MODE]) else [marker[INODE], marker[CHANGED]]


def read_snapshot(root: str, top: str) -> Document:
    """Empty if there is none of this checkout."""
    snapshot = store.read_or_forget(snapshot_file(root, top))
    return snapshot if snapshot.get("identity") == _identity(top) else {}


class Difference:
    """It was made between `earliest` and `latest`, in nanoseconds."""

    def __init__(self, path: str, before: FileState, after: FileState, earliest: int, latest: int) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.earliest = earliest
        self.latest = latest


class Survey:
    """`old` and `new` are the two snapshots. Without an old one, there are no differences."""

    def __init__(self, top: str, old: Document, vault: Vault, boundary: Boundary | None, began: int) -> None:
        self.top = top
        self.worktree = Worktree(top)
        self.is_first = not old
        self.vault = vault
        self._boundary = boundary
        self._git_folder = Checkouts(top).git_folder
        index = states.signature_of(f"{self._git_folder}/index")
        asked = time.time_ns()
        self._status = self.worktree.status()
        self.duration = time.time_ns() - asked
        self.old = old or clean_snapshot(self.worktree, self._status.commit, began)
        self.new: Document = self.old | {"time": began, "commit": self._status.commit, "index": index}
        self.new["put_away"] = dict(self.old["put_away"])
        self.known = {path: FileState(*state) for path, state in self.old["files"].items()}
        self.committed = self._between_commits()
        self.files: dict[str, FileState] = {}
        self.differences: list[Difference] = []

    def _between_commits(self) -> dict[str, tuple[str, str]]:
        old, new = self.old["commit"], self.new["commit"]
        if old and old != new and not self.worktree.commit_of(old):
            self.is_first = True  # history was rewritten and pruned
            return {}
        return self.worktree.between(old, new)

    def run(self, also: set[str], retries_copies: bool) -> None:
        """`also` are paths that stay in sight even if git now ignores them."""
        self._note_ignored()
        self._note_reflog()
        self.files = self._unclean_files(also, forgets_ignored=retries_copies)
        self._read_files(retries_copies)
        self.new["files"] = {path: state.stored() for path, state in self.files.items()}
        if not self.is_first:
            self.differences = list(self._compare(time.time_ns()))

    def state(self, path: str, head: str) -> FileState:
        """`head` is the path's version in the current commit."""
        if path in self.files:
            return self.files[path]
        state = states.as_committed(head)
        if head != ABSENT:
            state.signature = self.worktree.signature(path)
        return state

    @cached_property
    def tree(self) -> dict[str, str]:
        return self.worktree.tree(self.new["commit"])

    def contents(self, version: str) -> bytes | None:
        """From the vault, or else from git."""
        name = states.name_in(version)
        if not name or self.vault.has(version):
            return self.vault.read(version)
        return self.worktree.blob(name)

    def nested(self) -> list[str]:
        """The submodules and the untracked repositories within it, which git does not look into."""
        untracked = [path for path, state in self.files.items() if state.version == REPOSITORY]
        return sorted({*untracked, *self.worktree.submodules()})

    def _note_ignored(self) -> None:
        ignored: dict[str, Signature] = {path: [] for path in self._status.ignored}
        for path in sorted(ignored, key=lambda path: path.count("/"))[:MOST_IGNORED_SIGNATURES]:
            ignored[path] = states.signature_of(f"{self.top}/{path.rstrip('/')}")
        self.new["ignored"] = ignored
        if self._boundary:
            self.new["protected"] = sorted(set(self._protected_files(self._boundary)))[:MOST_PROTECTED_FILES]

    def _note_reflog(self) -> None:
        self.new["reflog"] = states.signature_of(f"{self._git_folder}/logs/HEAD")
        if self.new["reflog"] != self.old["reflog"] or self.new["commit"] != self.old["commit"]:
            self.new["reflog_size"] = self.worktree.reflog_size()

    def _protected_files(self, boundary: Boundary) -> Iterator[str]:
        """Those that `git status` does not show. Git's own config is left out, since `push -u` changes it."""
        protect = boundary.policy.protect
        places = [place for place, reason in boundary.protected.places.items() if reason not in (INSTALLATION, STATE)]
        if protect.rules:
            hidden = [f"{self.top}/{path.rstrip('/')}" for path in self._status.ignored]
            hidden += [f"{boundary.home}/{rule.literal_prefix}" for rule in protect.rules if rule.literal_prefix]
            places += [place for place in hidden if _is_protected(boundary, place)]
        for place in places:
            if is_within(place, self.top) and not place.endswith("/.git/config"):
                paths = (file[len(self.top) + 1 :] for file in _files_at(place))
                yield from (path for path in paths if path.startswith(".git/") or _is_ignored(self.new, path))

    def _unclean_files(self, also: set[str], forgets_ignored: bool) -> dict[str, FileState]:
        """With their signatures, but not yet their versions."""
        if self.new["index"] != self.old["index"]:
            self.new["overlooked"] = self.worktree.overlooked()
        files = {path: FileState(ABSENT, [], version, version) for path, version in self.new["overlooked"].items()}
        files |= self._status.files
        unseen = {*self.new["protected"], *also}
        if not forgets_ignored:
            unseen.update(self.known)
        for path in unseen - files.keys():
            if path.startswith(".git/") or _is_ignored(self.new, path):
                files[path] = FileState(ABSENT, [], ABSENT, ABSENT)
        for path, state in list(files.items()):
            state.signature = self.worktree.signature(path)
            is_folder = bool(state.signature) and stat.S_ISDIR(state.signature[MODE])
            if is_folder and self.worktree.is_linked_worktree(path):
                del files[path]
        return files

    def _read_files(self, retries_copies: bool) -> None:
        unread = []
        for path, state in self.files.items():
            known = self.known.get(path)
            if known and self._is_untouched(known, state) and not (retries_copies and self._lacks_copy(known)):
                state.version = known.version
            else:
                unread.append(path)
        edited = [path for path in unread if self.files[path].staged and self.files[path].signature]
        as_staged = set(self.worktree.unchanged_in_lfs(edited, LARGEST_LFS_FILE) if edited else [])
        for is_in_scope, _, path in sorted(map(self._urgency, unread)):
            state = self.files[path]
            if path in as_staged:
                state.version = state.staged
            else:
                place = f"{self.top}/{path}"
                state.version = self.vault.take_in(place, state.signature, self.new["name_length"], is_in_scope)

    def _is_untouched(self, known: FileState, state: FileState) -> bool:
        """A file that was changed within a tick of the last look may have changed again with no sign."""
        if not state.signature or state.signature != known.signature:
            return False
        return bool(state.signature[CHANGED] + TICK < self.old["time"]) or not states.name_in(known.version)

    def _lacks_copy(self, known: FileState) -> bool:
        return known.version != known.staged and not self.vault.has(known.version)

    def _urgency(self, path: str) -> tuple[bool, int, str]:
        """What is out of scope comes first, and small files before large ones."""
        signature = self.files[path].signature
        is_in_scope = self._boundary is not None and self._boundary.rule(f"{self.top}/{path}").is_allowed
        size = signature[SIZE] if signature else 0
        return is_in_scope, size, path

    def _compare(self, ended: int) -> Iterator[Difference]:
        for path in sorted({*self.files, *self.known, *self.committed}):
            before, after = self._both_states(path)
            if before and _differs(before, after):
                yield Difference(path, before, after, *self._span(path, before, after, ended))

    def _both_states(self, path: str) -> tuple[FileState | None, FileState]:
        """None for a file that has only come into sight, or gone out of it."""
        either = self.files.get(path) or self.known.get(path) or states.as_committed(ABSENT)
        old_head, new_head = self.committed.get(path, (either.head, either.head))
        after = self.state(path, new_head)
        if path in self.known:
            is_forgotten = path not in self.files and _is_ignored(self.new, path) and self.worktree.signature(path)
            before = None if is_forgotten else self.known[path]
            return before, after
        if old_head != ABSENT or not _is_ignored(self.old, path):
            return states.as_committed(old_head), after
        # It may have been there all along, so it must not pass for a new file, which `restore` removes.
        if not after.signature or after.signature[CHANGED] < self.old["time"]:
            return None, after
        return FileState(UNKNOWN, self.old["ignored"].get(path, []), ABSENT, ABSENT), after

    def _span(self, path: str, before: FileState, after: FileState, ended: int) -> tuple[int, int]:
        """A file bears the time of its last change. A folder's only tells when a file was gone at the latest."""
        since = self.old["time"]
        if after.looks_like(before):
            return since, ended  # only the index has changed
        signature = after.signature
        while not signature and path:
            path = path.rpartition("/")[0]
            signature = self.worktree.signature(path)
        changed = signature[CHANGED]
        if not since - TICK <= changed <= ended:
            return since, ended  # its folder was moved, or the disk has another clock
        earliest = max(since, changed) if after.signature else since
        return earliest, min(ended, changed + TICK)


def _differs(before: FileState, after: FileState) -> bool:
    if before.version == REPOSITORY and after.version == REPOSITORY:
        return False  # what changes within it is seen in its own survey
    is_untouched = bool(before.signature) and before.signature == after.signature
    is_version_named_anew = after.version == after.head or not states.name_in(before.version)
    if not (after.looks_like(before) or (is_untouched and is_version_named_anew)):
        return True
    return not after.is_staged and after.staged not in (before.staged, before.version, after.head, states.UNMERGED)


def _is_ignored(snapshot: Document, path: str) -> bool:
    ignored = snapshot["ignored"]
    if path in ignored:
        return True
    while path:
        if f"{path}/" in ignored:
            return True
        path = path.rpartition("/")[0]
    return False


def _is_protected(boundary: Boundary, place: str) -> bool:
    inside = boundary.relative(place) or ""
    return boundary.policy.protect.includes(f"{inside}/" if os.path.isdir(place) else inside)


def _files_at(place: str) -> Iterator[str]:
    if os.path.isdir(place) and not os.path.islink(place):
        for folder, _, names in os.walk(place):
            yield from (f"{folder}/{name}" for name in names)
    elif os.path.lexists(place):
        yield place

"""How a checkout stood at the last scan: its commit, and each file that is not as the commit has it.

A snapshot knows nothing of scopes, so that all conversations share it, and no change of pin or policy can make an old
file look new. Paths are from the checkout's top.
"""

from __future__ import annotations

import os
import stat

from guard.changes import states
from guard.changes.states import CHANGED, INODE, MODE, FileState, Signature
from guard.common.checkouts import Checkouts, git_folder_of
from guard.state import SNAPSHOTS, cleanup, entries_in, file_name_for, project_file, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document


class Snapshot:
    """As it is made, it describes a checkout that is just as its commit has it."""

    def __init__(self, top: str, commit: str, moment: int) -> None:
        self.top = top
        self.time = moment
        self.commit = commit
        self.identity: list[int] = []
        self.git_folder = self.common_folder = ""  # both are empty for a project outside git
        self.name_length = len(commit) or 40
        self.files: dict[str, FileState] = {}
        self.folders: dict[str, Signature] = {}
        self.output: list[str] = []  # what a tool makes again
        self.unlisted: list[str] = []  # ignored folders that hold too many files to be listed
        self.nested: list[str] = []  # submodules, worktrees and other repositories, which have snapshots of their own
        self.git_files: list[str] = []  # the protected files in the git folder
        self.index: Signature = []  # when `overlooked` was listed
        self.overlooked: dict[str, str] = {}
        self.reflog: Signature | None = None  # when it had `reflog_size` entries
        self.reflog_size = 0
        self.stashes: list[str] = []  # the user's
        self.stashed: dict[str, tuple[str, FileState]] = {}  # each uncommitted file in a later stash, with that stash
        self.told_uncopied: list[str] = []  # the top-level names of which the user knows that copies are lacking

    def locate_git(self) -> None:
        self.identity = identity_of(self.top)
        if self.identity:
            checkouts = Checkouts(self.top)
            self.git_folder, self.common_folder = checkouts.git_folder, checkouts.common_folder

    def successor(self, moment: int) -> Snapshot:
        other = Snapshot(self.top, self.commit, moment)
        vars(other).update(vars(self), time=moment, stashed=dict(self.stashed), folders=dict(self.folders))
        return other

    @property
    def is_linked_worktree(self) -> bool:
        return self.git_folder != self.common_folder

    def stored(self) -> Document:
        files = {path: state.stored() for path, state in self.files.items()}
        stashed = {path: [stash, state.stored()] for path, (stash, state) in self.stashed.items()}
        return vars(self) | {"files": files, "stashed": stashed}

    @classmethod
    def loaded(cls, document: Document) -> Snapshot:
        snapshot = cls(document["top"], "", 0)
        if "put_away" in document:
            from guard.changes.released_formats import upgrade_snapshot

            upgrade_snapshot(document)
            snapshot.locate_git()
        vars(snapshot).update(document)
        snapshot.files = {path: FileState(*state) for path, state in document["files"].items()}
        snapshot.stashed = {path: (stash, FileState(*state)) for path, (stash, state) in document["stashed"].items()}
        return snapshot


def identity_of(top: str) -> list[int]:
    """Tells a checkout from a later one at the same path. Empty if there is no repository."""
    marker = states.signature_of(f"{top}/.git")
    if not marker or not os.path.lexists(f"{git_folder_of(top)}/HEAD"):
        return []
    return [marker[INODE]] if stat.S_ISDIR(marker[MODE]) else [marker[INODE], marker[CHANGED]]


def snapshot_file(root: str, top: str) -> str:
    return project_file(root, f"{SNAPSHOTS}/{file_name_for(top)}")


def read_snapshot(root: str, top: str) -> Snapshot | None:
    document = store.read_or_forget(snapshot_file(root, top))
    return Snapshot.loaded(document) if document else None


def forget_snapshot(root: str, top: str) -> None:
    cleanup.discard(snapshot_file(root, top))
    cleanup.discard(f"{snapshot_file(root, top)}.inventory")


def versions_in_snapshots(root: str) -> set[str]:
    """All that the project's snapshots name. Stale snapshots are dropped on the way."""
    versions: set[str] = set()
    for file in entries_in(project_file(root, SNAPSHOTS)):
        if "." in file.name or not (document := store.read_or_forget(file.path)):
            continue  # an inventory, or a draft
        snapshot = Snapshot.loaded(document)
        if cleanup.is_older(file.path, cleanup.KEPT_DAYS if os.path.isdir(snapshot.top) else 1):
            forget_snapshot(root, snapshot.top)
            continue
        versions.update(state.version for state in snapshot.files.values())
        versions.update(state.version for _, state in snapshot.stashed.values())
    return versions

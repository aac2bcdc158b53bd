"""The part of a recorder that follows git folders: their refs, and what is removed from them."""

from __future__ import annotations

import os
from collections.abc import Callable

from guard.changes import states
from guard.changes.recordings import AFTER, BEFORE, REFS_AFTER, REFS_BEFORE
from guard.changes.refs import Refs, read_refs
from guard.changes.states import ABSENT, GIT_FOLDER, FileState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.changes.git_mirror import RemovedGitFiles

_REF_FILES = ("refs/", "packed-refs", "logs/", "reftable/", "HEAD", "worktrees/")


class GitRecorder:
    """`add` appends a line to the recording. `refs` has each repository's refs from before the call, by its top."""

    def __init__(self, root: str, add: Callable[..., None]) -> None:
        self._root = root
        self._add = add
        self.refs: dict[str, Refs] = {}
        self._new_repositories: set[str] = set()
        self._removed: RemovedGitFiles | None = None

    def before_refs_change(self, top: str) -> None:
        if top not in self.refs:
            self.refs[top] = read_refs(top)
            self._add(REFS_BEFORE, top, self.refs[top])

    def before_change(self, top: str, inside: str, is_lost: bool) -> None:
        """`inside` is a path from the git folder of the checkout at `top`, or "" for that folder itself."""
        git_folder = f"{top}/.git"
        if not inside and not os.path.lexists(git_folder):
            self._new_repositories.add(top)
        if top in self._new_repositories:
            return
        if inside.startswith(_REF_FILES) and os.path.exists(f"{git_folder}/HEAD"):
            self.before_refs_change(top)
        if is_lost:
            from guard.changes.git_mirror import RemovedGitFiles

            self._removed = self._removed or RemovedGitFiles(self._root)
            self._removed.keep(git_folder, f"{git_folder}/{inside}")

    def finish(self) -> bool:
        """Returns whether a ref or a git folder is gone."""
        has_lost = False
        for top, before in self.refs.items():
            after = read_refs(top)
            self._add(REFS_AFTER, top, after)
            has_lost |= bool(before.keys() - after.keys())
        for git_folder, kept_at in self._removed.take_lost_folders() if self._removed else []:
            signature = states.signature_of(git_folder)
            self._add(BEFORE, git_folder, FileState(GIT_FOLDER, [], kept_at=kept_at).stored(), False)
            self._add(AFTER, git_folder, FileState(GIT_FOLDER if signature else ABSENT, signature).stored())
            has_lost = True
        self.refs, self._removed = {}, None
        return has_lost

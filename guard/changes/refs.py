"""A repository's branches, tags and stashes, and how a call changed them."""

from __future__ import annotations

import os

from guard.changes.worktree import Worktree
from guard.common import GuardError

# Each ref's commit by its full name; each stash's message by "stash COMMIT"; and under HEAD, the current branch.
Refs = dict[str, str]
HEAD, STASH, BRANCH, TAG = "HEAD", "stash ", "refs/heads/", "refs/tags/"


def read_refs(top: str) -> Refs:
    """Empty if git cannot tell, as when the repository is gone."""
    if not os.path.lexists(f"{top}/.git"):
        return {}
    worktree, refs = Worktree(top), {HEAD: ""}
    try:
        listing = worktree.output("for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", BRANCH, TAG, "refs/stash")
        for line in listing.split("\n")[:-1]:
            commit, _, name = line[1:].partition(" ")
            refs[name] = commit
            if line[0] == "*":
                refs[HEAD] = name
        if refs.pop("refs/stash", None):
            for line in worktree.listing("log", "-g", "-z", "--format=%H %gs", "refs/stash", "--"):
                commit, _, message = line.partition(" ")
                refs[STASH + commit] = message
    except GuardError:
        return {}
    return refs


class RefChange:
    """`before` and `after` are the ref's values as `Refs` has them, or None where it did not exist."""

    def __init__(
        self, top: str, name: str, before: str | None, after: str | None, moment: int = 0, undone_by: str = ""
    ) -> None:
        self.top = top
        self.name = name
        self.before = before
        self.after = after
        self.moment = moment
        self.undone_by = undone_by

    @property
    def is_deletion(self) -> bool:
        return self.before is not None and self.after is None

    @property
    def is_stash(self) -> bool:
        return self.name.startswith(STASH)

    @property
    def commit(self) -> str:
        """What the ref held before."""
        return self.name.removeprefix(STASH) if self.is_stash else self.before or ""

    @property
    def title(self) -> str:
        if self.is_stash:
            return f'the stash "{self.before or self.after}"'
        kind = "branch" if self.name.startswith(BRANCH) else "tag"
        return f"the {kind} {self.name.split('/', 2)[-1]}"


def changes_between(top: str, before: Refs, after: Refs, moment: int) -> list[RefChange]:
    """Nothing if either side could not be read."""
    names = dict.fromkeys([*before, *after]) if before and after else {}
    return [
        RefChange(top, name, before.get(name), after.get(name), moment)
        for name in names
        if before.get(name) != after.get(name)
    ]

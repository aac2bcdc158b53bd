"""What a switch, pull, merge, rebase or stash brought is never out of scope. What the agent authored may be."""

from __future__ import annotations

from functools import cached_property

from guard.changes import states
from guard.changes.checkout_diff import CheckoutDiff, Difference
from guard.changes.states import UNMERGED, FileState

_MOVES = ("checkout", "pull", "merge", "rebase")  # as the reflog names them
MOST_STEPS = 100  # of HEAD between two scans; more, or none on record, are taken as one move


class Moves:
    """What has happened to HEAD and the stashes since the last scan."""

    def __init__(self, diff: CheckoutDiff) -> None:
        self._diff = diff
        self._worktree = diff.worktree
        self._stash_files: dict[str, dict[str, str]] = {}
        self._authored: set[str] = set()
        self._brought: dict[str, str] = {}
        self.has_moved = False
        for old, new, is_move in self._steps() if diff.is_in_git and not diff.is_first else []:
            self._follow(old, new, is_move)

    @property
    def touched(self) -> set[str]:
        """The paths that any commit or move has changed, even if a later one changed them back."""
        return {*self._authored, *self._brought, *self._diff.committed}

    def _steps(self) -> list[tuple[str, str, bool]]:
        old, new = self._diff.old, self._diff.new
        count = new.reflog_size - old.reflog_size
        if old.commit not in ("", new.commit) and not self._worktree.commit_of(old.commit):
            return []  # the history was rewritten and pruned, which no move does
        if count > MOST_STEPS or (count <= 0 and self._diff.committed):
            return [(old.commit, new.commit, True)]
        if count <= 0:
            return []
        steps, start = [], old.commit
        lines = self._worktree.listing("log", "-g", "-z", f"-{count}", "--format=%H %gs", "HEAD", "--")
        for line in reversed(lines):
            commit, _, subject = line.partition(" ")
            steps.append((start, commit, subject.startswith(_MOVES)))
            start = commit
        return steps

    def _follow(self, old: str, new: str, is_move: bool) -> None:
        self.has_moved = self.has_moved or is_move
        for path, (_, version) in self._worktree.between(old, new).items():
            if not is_move:
                self._authored.add(path)
            elif path not in self._authored:
                self._brought[path] = version

    @cached_property
    def _stashes(self) -> list[str]:
        return self._worktree.stashes() if self._diff.is_in_git else []

    def _files_in(self, stash: str) -> dict[str, str]:
        if stash not in self._stash_files:
            is_there = self._diff.is_in_git and self._worktree.commit_of(stash)
            self._stash_files[stash] = self._worktree.stashed_files(stash) if is_there else {}
        return self._stash_files[stash]

    @cached_property
    def _merging(self) -> set[str]:
        """The paths that an open merge brings."""
        theirs = self._diff.is_in_git and self._worktree.commit_of("MERGE_HEAD")
        return set(self._worktree.between(self._diff.new.commit, theirs)) if theirs else set()

    def dropped_with_stashes(self) -> list[Difference]:
        """The uncommitted files whose stash has gone without bringing them back."""
        diff, lost = self._diff, []
        for path, (stash, before) in diff.old.stashed.items():
            if stash in self._stashes and path not in diff.files:
                continue
            del diff.new.stashed[path]
            if path not in diff.files and path not in diff.differences:
                lost.append(Difference(path, before, diff.state(path), diff.old.time, diff.new.time))
        return [difference for difference in lost if not difference.after.looks_like(difference.before)]

    def explained_state(self, difference: Difference) -> FileState:
        """How the moves alone would have left the file: `before`, `after`, or a state between them."""
        path, before, after = difference.path, difference.before, difference.after
        is_unclean = path in self._diff.files
        if after.staged == UNMERGED and before.staged != UNMERGED:
            return after
        if is_unclean and after.is_staged and before.version == before.head and path in self._merging:
            return after
        if self._is_stashed(difference) or self._is_unstashed(difference):
            return after
        if path not in self._brought:
            return before
        if before.version != before.head:
            is_carried_across = is_unclean and path not in self._authored and not before.is_ignored
            return after if is_carried_across else before
        return after if after.version == self._brought[path] else states.as_committed(self._brought[path])

    def _is_stashed(self, difference: Difference) -> bool:
        path, before = difference.path, difference.before
        if path in self._diff.files or before.version == before.head:
            return False
        for stash in self._stashes:
            version = self._files_in(stash).get(path)
            is_new = stash not in self._diff.old.stashes
            # Git's name for a large file, or for one whose line ends it converts, is not ours.
            if version == before.version or (is_new and version is not None and self._has_other_name_in_git(before)):
                self._diff.new.stashed[path] = stash, before
                return True
        return False

    def _has_other_name_in_git(self, state: FileState) -> bool:
        return not states.name_in(state.version) or b"\r\n" in (self._diff.copies.read(state.version) or b"")

    def _is_unstashed(self, difference: Difference) -> bool:
        """A stash that is popped onto another commit gives a version that no stash holds."""
        path, old = difference.path, self._diff.old
        if path not in self._diff.files or difference.before.version != difference.before.head:
            return False
        stashes = [*old.stashes, old.stashed[path][0]] if path in old.stashed else old.stashes
        for stash in stashes:
            version = self._files_in(stash).get(path)
            if version == difference.after.version or (version is not None and stash not in self._stashes):
                return True
        return False

    def forget_gone_stashes(self) -> None:
        self._diff.new.stashes = [stash for stash in self._diff.old.stashes if stash in self._stashes]

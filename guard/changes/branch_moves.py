"""What a switch, pull, merge, rebase or stash brought is no one's change. What the agent authored always is."""

from __future__ import annotations

from functools import cached_property

from guard.changes import states
from guard.changes.states import ABSENT, UNMERGED, FileState
from guard.changes.survey import Difference, Survey

_MOVES = ("checkout", "pull", "merge", "rebase")  # as the reflog names them
MOST_STEPS = 100  # of HEAD between two looks; more, or none on record, are taken as one move


class Moves:
    """What has happened to HEAD and the stashes since the last look."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._worktree = survey.worktree
        self._stashed: dict[str, dict[str, str]] = {}
        self._authored: set[str] = set()
        self._brought: dict[str, str] = {}
        self.has_moved = False
        for old, new, is_move in self._steps():
            self._follow(old, new, is_move)

    @property
    def touched(self) -> set[str]:
        """The paths that any commit or move has changed, even if a later one changed them back."""
        return {*self._authored, *self._brought, *self._survey.committed}

    def _steps(self) -> list[tuple[str, str, bool]]:
        old, new = self._survey.old, self._survey.new
        count = 0 if self._survey.is_first else new["reflog_size"] - old["reflog_size"]
        if count > MOST_STEPS or (count <= 0 and self._survey.committed):
            return [(old["commit"], new["commit"], True)]
        if count <= 0:
            return []
        steps, start = [], old["commit"]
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
        return self._worktree.stashes()

    def _files_in(self, stash: str) -> dict[str, str]:
        if stash not in self._stashed:
            self._stashed[stash] = self._worktree.stashed_files(stash) if self._worktree.commit_of(stash) else {}
        return self._stashed[stash]

    @cached_property
    def _merging(self) -> set[str]:
        """The paths that an open merge brings."""
        theirs = self._worktree.commit_of("MERGE_HEAD")
        return set(self._worktree.between(self._survey.new["commit"], theirs)) if theirs else set()

    def dropped_with_stashes(self) -> list[Difference]:
        """The uncommitted files whose stash has gone without bringing them back."""
        survey, lost = self._survey, []
        for path, (stash, state) in survey.old["put_away"].items():
            if stash in self._stashes and path not in survey.files:
                continue
            del survey.new["put_away"][path]
            if path not in survey.files:
                before = FileState(*state)
                head = survey.tree.get(path, ABSENT)
                since = survey.old["time"]
                lost.append(Difference(path, before, survey.state(path, head), since, survey.new["time"]))
        return [difference for difference in lost if not difference.after.looks_like(difference.before)]

    def explain(self, difference: Difference) -> bool:
        """Whether moves account for all of it. If they do for a part, it is left with the rest."""
        path, before, after = difference.path, difference.before, difference.after
        if after.staged == UNMERGED and before.staged != UNMERGED:
            return True
        if path in self._survey.files and after.is_staged and before.version == before.head and path in self._merging:
            return True
        if self._is_put_away(difference) or self._is_taken_out(difference):
            return True
        if path not in self._brought:
            return False
        if before.version != before.head:
            return path in self._survey.files and path not in self._authored  # the user's edits, carried across
        difference.before = states.as_committed(self._brought[path])
        return after.version == difference.before.version

    def _is_put_away(self, difference: Difference) -> bool:
        path, before = difference.path, difference.before
        if path in self._survey.files or before.version == before.head:
            return False
        for stash in self._stashes:
            version = self._files_in(stash).get(path)
            is_new = stash not in self._survey.old["stashes"]
            # Git's name for a large file, or for one whose line ends it converts, is not ours.
            if version == before.version or (is_new and version is not None and self._has_other_name_in_git(before)):
                self._survey.new["put_away"][path] = [stash, before.stored()]
                return True
        return False

    def _has_other_name_in_git(self, state: FileState) -> bool:
        name = states.name_in(state.version)
        return not name or b"\r\n" in (self._survey.vault.read(state.version) or b"")

    def _is_taken_out(self, difference: Difference) -> bool:
        """A stash that is popped onto another commit gives a version that no stash holds."""
        path, old = difference.path, self._survey.old
        if path not in self._survey.files or difference.before.version != difference.before.head:
            return False
        stashes = list(old["stashes"])
        if path in old["put_away"]:
            stashes.append(old["put_away"][path][0])
        for stash in stashes:
            version = self._files_in(stash).get(path)
            if version == difference.after.version:
                return True
            if version is not None and stash not in self._stashes:
                return True
        return False

    def forget_gone_stashes(self) -> None:
        self._survey.new["stashes"] = [stash for stash in self._survey.old["stashes"] if stash in self._stashes]

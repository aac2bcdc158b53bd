"""What branch moves brought in becomes part of a baseline. What the agent authored never does."""

from __future__ import annotations

import re

from guard.diff.baseline import Baseline
from guard.diff.worktree import ABSENT

_MOVE = r"(?:checkout|pull|merge|rebase)\b"  # as the reflog names them


def accept_branch_moves(baseline: Baseline, has_stashed: bool) -> None:
    _follow_head(baseline)
    if has_stashed:
        _follow_stashes(baseline)
    _accept_open_merge(baseline)


def _follow_head(baseline: Baseline) -> None:
    worktree, document = baseline.worktree, baseline.document
    count = worktree.reflog_size() - document["moves_seen"]
    if count <= 0:
        return
    document["moves_seen"] += count
    lines = (worktree.ask("log", "-g", f"-{count + 1}", "--format=%H %gs", "HEAD") or "").splitlines()
    entries = [line.partition(" ") for line in reversed(lines)]
    status, head = worktree.status(), worktree.tree(worktree.commit_of("HEAD"))
    for (old, _, _), (new, _, subject) in zip(entries, entries[1:], strict=False):
        for path in filter(baseline.is_watched, worktree.between(old, new)):
            before, after = (worktree.tree(commit).get(path, ABSENT) for commit in (old, new))
            if path in document["authored"] or after == baseline.original(path):
                continue
            if not re.match(_MOVE, subject):
                document["authored"].append(path)
            elif before == baseline.original(path):
                is_as_moved = path not in status and head.get(path, ABSENT) == after
                signature = worktree.signature(path) if is_as_moved else None
                document["files"][path] = {"version": after, "signature": signature}
            elif path in status:
                baseline.note_as_is(path)  # the user's edits, carried across


def _follow_stashes(baseline: Baseline) -> None:
    worktree, document = baseline.worktree, baseline.document
    status = worktree.status()
    for path in [path for path in document["put_away"] if path in status]:
        if not worktree.is_stashed(document["put_away"].pop(path)):
            baseline.note_as_is(path)  # popped, perhaps onto another commit
    for stash in {*document["stashes"], *worktree.stashes()}:
        for path, version in worktree.stashed_files(stash).items():
            if not baseline.is_watched(path):
                continue
            if stash in document["stashes"]:
                document["accepted"].setdefault(path, []).append(version)
            elif version == baseline.original(path) and path not in status:
                document["put_away"][path] = stash


def _accept_open_merge(baseline: Baseline) -> None:
    """Its conflicts and its staged files, as the merge left them."""
    worktree = baseline.worktree
    theirs = worktree.commit_of("MERGE_HEAD")
    merged = set(worktree.between(worktree.commit_of("HEAD"), theirs)) if theirs else set()
    for path, letters in worktree.status().items():
        if ("U" in letters or (path in merged and letters[1] == " ")) and baseline.is_watched(path):
            baseline.note_as_is(path)

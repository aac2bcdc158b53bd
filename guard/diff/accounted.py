"""Changes that someone was entitled to make, so that no conversation in the project is blamed for them."""

from __future__ import annotations

import time
from collections.abc import Iterable

from guard.diff.baseline import Baseline
from guard.diff.worktree import Worktree
from guard.state import store
from guard.state.places import project_file

KEPT_SECONDS = 86400


def account_for(root: str, worktree: Worktree, paths: Iterable[str]) -> None:
    """For each file just as it is now."""
    now = time.time()
    entries = {f"{worktree.top}/{path}": [now, worktree.signature(path)] for path in paths}
    if entries:
        with store.Changing(project_file(root, "accounted")) as document:
            recent = {place: at for place, at in document.get("files", {}).items() if at[0] > now - KEPT_SECONDS}
            document["files"] = recent | entries


def accept_accounted(baseline: Baseline) -> None:
    worktree = baseline.worktree
    entries = store.read_or_forget(project_file(baseline.boundary.policy.root, "accounted")).get("files", {})
    for place, (at, signature) in entries.items():
        path = place.removeprefix(f"{worktree.top}/")
        is_current = path != place and at > baseline.document["time"] and signature == worktree.signature(path)
        if is_current and baseline.is_watched(path):
            baseline.note_as_is(path)

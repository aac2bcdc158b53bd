"""Judge the files that are lost with a removed worktree: its ignored ones, and by force its uncommitted work."""

from __future__ import annotations

import filecmp

from guard.judging import Finding
from guard.policy.boundary import Boundary
from guard.policy.patterns import ALWAYS_PROTECTED, Ruling

_WITH_WORKTREE = Ruling(True, "part of a removed worktree")


def with_its_worktree(boundary: Boundary, finding: Finding) -> Finding:
    """A file goes with its worktree, unless a line of the policy closes it and its contents exist only there.

    The clients' settings in a worktree guard nothing once the worktree is gone.
    """
    ruling = finding.ruling
    if ruling.is_allowed:
        return finding
    if ruling.rule not in (None, ALWAYS_PROTECTED) and not _is_copy(boundary, finding.write.path):
        return finding
    return Finding(finding.write, _WITH_WORKTREE, finding.is_member)


def _is_copy(boundary: Boundary, path: str) -> bool:
    original = f"{boundary.checkouts.main}/{boundary.relative(path)}"
    try:
        return filecmp.cmp(path, original, shallow=False)
    except OSError:
        return False

"""Which checkouts a profile covers.

Each needs its own copy of a policy's patterns, and Seatbelt limits a profile's compiled size. So a profile covers the
checkouts that its command leads to. The project's other worktrees are read-only for that command.
"""

from __future__ import annotations

import os

from guard.policy.boundary import Boundary
from parsers.machine import is_within


def checkouts_in_use(boundary: Boundary, command: str, cwd: str) -> tuple[list[str], list[Boundary]]:
    """Return the project's roots that the command starts in, enters, writes or names, and the other such projects."""
    policy = boundary.policy
    paths = {cwd, *(base for base, _ in boundary.outside_places())}
    if len(boundary.roots) > 1 or policy.outside or policy.is_open or policy.is_visited:
        paths |= _paths_of(boundary, command, cwd)
    roots = {boundary.home, *filter(None, (root_holding(boundary, path) for path in paths))}
    others = {other.home: other for path in sorted(paths) if (other := boundary.governor(path, is_folder=True))}
    return [] if policy.is_open else sorted(roots), list(others.values())


def root_holding(boundary: Boundary, path: str) -> str | None:
    return max((root for root in boundary.roots if is_within(path, root)), key=len, default=None)


def _paths_of(boundary: Boundary, command: str, cwd: str) -> set[str]:
    from parsers.analysis import analyse_command

    found = analyse_command(command, cwd, boundary.machine, boundary.policy.programs)
    paths = {write.path for write in found.writes}
    for run in found.runs:
        words = [".", *(argument.rpartition("=")[2] for argument in run.arguments)]
        paths.update(os.path.normpath(os.path.join(run.cwd, word)) for word in words)
    return paths

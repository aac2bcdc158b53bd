"""Which checkouts of the project a profile covers.

Each needs its own copy of the policy's patterns, and Seatbelt limits a profile's compiled size. So a profile covers
the checkouts that its command leads to, and all others are read-only for that command.
"""

from __future__ import annotations

import os

from guard.policy.boundary import Boundary
from parsers.model.disk import is_within


def roots_in_use(boundary: Boundary, command: str, cwd: str) -> list[str]:
    """The root where the command starts, and each that it enters, writes or names."""
    used = {boundary.home}
    if len(boundary.roots) > 1:
        used.update(root_holding(boundary, path) or boundary.home for path in _paths_of(boundary, command, cwd))
    return sorted(used)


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

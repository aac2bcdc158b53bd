"""Run a command under bubblewrap, or where that does not work, under Landlock alone."""

from __future__ import annotations

import os

from guard.common import GuardError
from guard.fence import bubblewrap, handshake, landlock, processes
from guard.fence.coarse.plan import Plan
from guard.fence.job import Job
from guard.policy import scratch
from guard.policy.boundary import Boundary

MOST_MOUNTS = 1500
_CONTENTS_ONLY = ("/dev", "/proc/self/fd/1", "/proc/self/fd/2")  # `> /dev/stderr` opens the file behind it anew


def has_mounts(obstacle: str) -> bool:
    """Whether bubblewrap works here. Raises if Landlock does not either."""
    is_nested = handshake.is_answered(handshake.PREFIX)  # the fence around us would report the trial's mount
    if not is_nested and bubblewrap.is_available():
        return True
    if landlock.is_available():
        return False
    raise GuardError(
        f"the exact fence cannot run here: {obstacle}. The coarser one needs Landlock (Linux 6.2 or newer) or "
        "bubblewrap with user namespaces, and neither works here"
    )


def run(job: Job, boundary: Boundary, obstacle: str) -> int:
    if has_mounts(obstacle):
        mounts = Plan(boundary, job.origin, can_close=True).is_open
        if len(mounts) > MOST_MOUNTS:
            raise GuardError(
                f"the coarser fence would need {len(mounts):,} mounts, past its limit of {MOST_MOUNTS:,}; allow "
                "whole folders in place of patterns for single files"
            )
        return bubblewrap.run(mounts, job.command)
    _move_temporary_files_aside(boundary)
    plan = Plan(boundary, job.origin, can_close=False)
    landlock.restrict([path for path, is_open in plan.is_open.items() if is_open], _CONTENTS_ONLY)
    return processes.become(job.command)


def _move_temporary_files_aside(boundary: Boundary) -> None:
    """Landlock alone cannot open a temporary folder without opening a project that lies in it."""
    folder = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
    if boundary.policy.has_scratch and scratch.branch_holding(boundary.policy.root, folder):
        os.environ["TMPDIR"] = f"{folder}/writeguard-{os.getuid()}"
        os.makedirs(os.environ["TMPDIR"], 0o700, exist_ok=True)

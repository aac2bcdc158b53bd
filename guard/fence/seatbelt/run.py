"""Run a command under sandbox-exec."""

from __future__ import annotations

import os
import shlex

from guard.common import GuardError
from guard.fence import processes
from guard.fence.job import Job
from guard.fence.seatbelt.in_use import checkouts_in_use
from guard.fence.seatbelt.profile import profile_for
from guard.policy.boundary import Boundary

SANDBOX_EXEC = "/usr/bin/sandbox-exec"  # never by way of PATH, which the project may have a folder on
_CANNOT_APPLY = 71
_TRIAL = ("-p", "(version 1) (allow default) (deny file-write*)", "--", "/bin/sh", "-c", ":")


def run(job: Job, boundary: Boundary) -> int:
    _check_usable()
    return processes.become(sandboxed(job, boundary))


def sandboxed(job: Job, boundary: Boundary) -> list[str]:
    """The command line that runs the job under its profile."""
    roots, others = checkouts_in_use(boundary, job.origin.text or shlex.join(job.command), job.cwd)
    # Through a shell, so that a missing program gives a shell's status and not that of a missing sandbox.
    command = ["/bin/sh", "-c", 'exec "$@"', "writeguard", *job.command]
    return [SANDBOX_EXEC, *profile_for(boundary, job.origin, roots, others).arguments(), "--", *command]


def _check_usable() -> None:
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_RDONLY, 0)]
    try:
        trial = os.posix_spawn(SANDBOX_EXEC, [SANDBOX_EXEC, *_TRIAL], os.environ, file_actions=quiet)
    except OSError as error:
        raise GuardError(f"the fence needs {SANDBOX_EXEC}, which cannot be started: {error.strerror}") from error
    status = processes.shell_status(os.waitpid(trial, 0)[1])
    if status == _CANNOT_APPLY:
        raise GuardError(
            "this process is inside another sandbox already, and macOS allows only one. Turn off the client's own "
            "sandbox, or run `writeguard uninstall --fence`"
        )
    if status:
        raise GuardError(f"{SANDBOX_EXEC} failed in a trial, with status {status}")

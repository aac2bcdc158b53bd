"""Run a command inside the best fence that this machine offers. Only the user's pause lets it run unfenced."""

from __future__ import annotations

import os
import sys

from guard.clients import FENCED_VARIABLE
from guard.clients.registry import client_named, session_in_environment
from guard.common import GuardError
from guard.fence import processes
from guard.fence.job import Job, Origin
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, load_policy, remembered_root

SESSION_VARIABLE = "WRITEGUARD_SESSION"


def run_for_user(command: list[str], session: str = "", client: str = "", is_whole_client: bool = False) -> int:
    """Returns the command's status, or 125 if it has not run. The process may become the command instead."""
    try:
        root = remembered_root(session) if session and not is_whole_client else None
        policy = load_policy(root or find_root(os.getcwd()))
    except (GuardError, OSError) as error:
        return give_up(error)
    if is_whole_client:
        origin = Origin(client=client, places=client_named(client).state_folders(), is_whole_client=True)
    else:
        origin = Origin(session or os.environ.get(SESSION_VARIABLE) or session_in_environment(), client)
    return run_fenced(command, origin, policy)


def run_fenced(command: list[str], origin: Origin, policy: Policy) -> int:
    try:
        job = Job(command, policy, os.getcwd(), origin)
        boundary = job.current_boundary()
        is_paused = boundary.pins.is_paused and policy.allows_pause
        if is_paused and not (origin.is_whole_client or origin.ticket.needs_exact):
            return processes.become(command)
        os.environ[FENCED_VARIABLE] = "1"
        if origin.session:
            os.environ[SESSION_VARIABLE] = origin.session
        return _run(job, boundary)
    except (GuardError, OSError) as error:
        return give_up(error)


def give_up(error: Exception) -> int:
    """Say why the command has not run, and return the status for that."""
    print(f"writeguard: nothing ran: {error}", file=sys.stderr, flush=True)
    return processes.FAILED


def _run(job: Job, boundary: Boundary) -> int:
    if sys.platform == "linux":
        return _run_on_linux(job, boundary)
    if sys.platform == "darwin":
        from guard.fence.seatbelt import run

        return run.run(job, boundary)
    raise GuardError("the fence needs Linux or macOS; the hook and the diff check work without it")


def _run_on_linux(job: Job, boundary: Boundary) -> int:
    from guard.fence import handshake
    from guard.fence.exact import seccomp, start

    if handshake.is_answered(handshake.for_boundary(boundary)):
        return processes.become(job.command)  # a fence around us holds the same limits already
    try:
        return start.run(job, boundary)
    except seccomp.Unavailable as obstacle:
        if job.origin.ticket.needs_exact:
            raise GuardError(
                f"only the exact fence can check this command's writes, and it cannot start here: {obstacle}. "
                "Spell out the paths that the command writes, or tell the user; `writeguard doctor` says more"
            ) from obstacle
        from guard.fence.coarse import run

        return run.run(job, boundary, str(obstacle))

"""Which fence this machine offers, and what it cannot hold of a policy."""

from __future__ import annotations

import sys
from dataclasses import dataclass, field

from guard.common import GuardError
from guard.fence import proof
from guard.fence.job import Origin
from guard.policy.boundary import Boundary

MOST_NAMED = 5
PROVEN = "a trial write was refused, and an allowed one passed"
_SEATBELT_LIMITS = (
    "Seatbelt names and logs no refusal, and sees a grant or a pin only from the next command on",
    "under Seatbelt branches cannot move across out-of-scope files, and git cannot change its config",
)


@dataclass(frozen=True)
class Coverage:
    """`limits` are sentences, each about something that this fence does worse than the exact one."""

    summary: str
    limits: list[str] = field(default_factory=list)


def check_fence_works() -> None:
    """Raises if no fence passes its trial."""
    proof.prove()


def exact_obstacle() -> str:
    """Why the exact fence does not pass its trial here, or nothing if it does."""
    if sys.platform != "linux":
        return "it needs Linux"
    try:
        return _obstacle() or ("" if proof.prove() else "a coarser fence took its place in a trial")
    except GuardError as error:
        return str(error)


def _obstacle() -> str:
    from guard.fence import handshake
    from guard.fence.exact import probe

    return "" if handshake.is_answered(handshake.PREFIX) else probe.obstacle()


def coverage_of(boundary: Boundary, in_client_sandbox: bool = False) -> Coverage:
    """Raises if no fence works here."""
    proof.prove()
    if sys.platform == "darwin":
        from guard.fence.seatbelt.trial import try_profile

        try_profile(boundary)
        return Coverage(f"Seatbelt works here: {PROVEN}", list(_SEATBELT_LIMITS))
    from guard.fence import landlock

    if obstacle := _obstacle():
        return _coarse(boundary, obstacle)
    if in_client_sandbox and not proof.prove(in_sandbox=True):
        return _coarse(boundary, "the exact one does not start inside the client's sandbox")
    limits = []
    if not landlock.is_available():
        limits.append("there is no Landlock here (Linux 6.2 or newer), so nothing backs the supervisor up")
    return Coverage(f"the exact fence works here: {PROVEN}", limits)


def _coarse(boundary: Boundary, obstacle: str) -> Coverage:
    from guard.fence.coarse import run
    from guard.fence.coarse.plan import Plan

    has_mounts = run.has_mounts(obstacle)
    limits = [
        "the coarser fence holds whole folders and existing files, so it refuses most new files beside allowed ones",
        "the coarser fence names and logs no refusal, refuses in every mode, and does not let branches move",
    ]
    if exposed := Plan(boundary, Origin(), can_close=has_mounts).exposed():
        names = ", ".join(map(boundary.shown, exposed[:MOST_NAMED]))
        more = f" and {len(exposed) - MOST_NAMED} more" if len(exposed) > MOST_NAMED else ""
        limits.append(f"the coarser fence cannot hold {names}{more}; bubblewrap with user namespaces could")
    if not has_mounts:
        limits.append("the coarser fence cannot hold permissions and times, which Landlock does not restrict")
    mechanism = "bubblewrap" if has_mounts else "Landlock"
    return Coverage(f"only the coarser fence works here, through {mechanism}, because {obstacle}; {PROVEN}", limits)

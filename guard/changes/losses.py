"""The checks on a call that depend on whose work is in the tree. Each is loaded only for a call that it bears on."""

from __future__ import annotations

from guard.judging.verdict import Verdict
from guard.policy.boundary import Boundary


def judge_losses(boundary: Boundary, verdict: Verdict, cwd: str, session: str = "") -> Verdict:
    """Without a session, as for `writeguard check`, all uncommitted work is the user's."""
    return verdict

"""The checks on a call that depend on whose work is in the tree. Each is loaded only for a call that it bears on."""

from __future__ import annotations

from guard.judging import DENY, Verdict
from guard.policy.boundary import Boundary


def judge_losses(boundary: Boundary, verdict: Verdict, cwd: str, session: str = "") -> Verdict:
    """Without a session, as for `writeguard check`, all uncommitted work is the user's."""
    if verdict.decision == DENY:
        return verdict
    if any(write.discards for write in verdict.effects.writes):
        from guard.changes.unsaved import judge_unsaved

        judge_unsaved(boundary, verdict, session, cwd)
    if session and boundary.pins.layers and any(step.intake for step in verdict.effects.git):
        from guard.changes.others_work import judge_intakes

        judge_intakes(boundary, verdict, session, cwd)
    return verdict

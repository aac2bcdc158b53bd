"""See to it that the policy in force is kept, should a call move a branch."""

from __future__ import annotations

from guard.judging.verdict import Verdict
from guard.policy.boundary import Boundary


def watch_moves(boundary: Boundary, verdict: Verdict, conversation: str) -> None:
    """For whoever lets the call run. Where branches may move, an opaque program may move one too."""
    policy = boundary.policy
    if not (verdict.moves_branch or (verdict.opaque and policy.allows_branch_moves)):
        return
    from guard.policy.kept_policy import Keeper

    verbs = {verb for operation in verdict.effects.git for verb in (operation.subcommand, operation.action) if verb}
    try:
        Keeper(boundary.checkouts).watch(policy.root, policy.source, conversation, verbs)
    except OSError:
        if verdict.moves_branch:  # state that cannot be written must not stop every other program
            raise

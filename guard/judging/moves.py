"""See to it that the policy in force is kept, should a call move a branch."""

from __future__ import annotations

from guard.judging.verdict import DENY, Verdict
from guard.policy.boundary import Boundary
from guard.policy.kept_policy import Keeper

_MOVES = {"checkout", "switch", "pull", "merge", "rebase", "stash", "worktree", "bisect", "sync"}


def watch_moves(boundary: Boundary, verdict: Verdict, conversation: str) -> None:
    """For whoever lets the call run. Where branches may move, an opaque program may move one too."""
    if verdict.decision == DENY:
        return
    policy = boundary.policy
    words = {word for argv in verdict.commands if argv[0] in ("git", "gh") for word in argv[1:]}
    verbs = words & {*_MOVES, "commit", "pop", "apply"}
    if not _MOVES.isdisjoint(verbs) or any(finding.write.is_branch_move for finding in verdict.findings):
        Keeper(boundary.checkouts).watch(policy.root, policy.source, conversation, verbs)
    elif verdict.opaque and policy.allows_branch_moves:
        try:
            Keeper(boundary.checkouts).watch(policy.root, policy.source, conversation, verbs)
        except OSError:
            pass  # state that cannot be written must not stop every program; the log's failure is reported

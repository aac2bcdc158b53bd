"""Leave to the exact fence what the hook can only suspect, and keep from a coarser one what it would break."""

from __future__ import annotations

from collections.abc import Callable

from guard.judging.judge import decide
from guard.judging.verdict import ALLOW, DENY, Verdict
from guard.policy.boundary import Boundary
from guard.policy.ruling import BRANCH_MOVES
from parsers import effects

# Programs that may hand their work to a server that runs outside the fence.
_LEAVE_THE_FENCE = set("tmux screen docker podman nerdctl systemd-run launchctl at batch crontab ssh".split())


def defer_to_fence(boundary: Boundary, verdict: Verdict, is_fence_certain: Callable[[], bool]) -> Verdict:
    """The verdict for a command, without a formatter's files and unknown targets if the fence will judge those.

    The fence is asked only if its answer would let the call through, since asking takes time.
    """
    if verdict.decision == ALLOW or verdict.objections or leaves_fence(verdict):
        return verdict
    suspected = [finding for finding in verdict.refused if finding.write.formatter]
    unknown = [item for item in verdict.unresolved if item.reason in (effects.DYNAMIC, effects.UNSUPPORTED)]
    if boundary.policy.sets_unresolved:
        unknown = []
    lighter = Verdict()
    vars(lighter).update(vars(verdict), decision=ALLOW, needs_exact_fence=True)
    lighter.findings = [finding for finding in verdict.findings if finding not in suspected]
    lighter.unresolved = [item for item in verdict.unresolved if item not in unknown]
    lighter.add_opaque([*(finding.write.via for finding in suspected), *(item.via for item in unknown)])
    decide(boundary, lighter)
    if lighter.decision < verdict.decision and is_fence_certain():
        return lighter
    return verdict


def leaves_fence(verdict: Verdict) -> bool:
    return any(run.name in _LEAVE_THE_FENCE for run in verdict.effects.runs)


def stop_moves_in_static_fence(verdict: Verdict, is_fence_static: Callable[[], bool]) -> None:
    """In a fence that cannot tell a move from other writes, git would stop halfway and still exit 0."""
    objections = []
    has_unknown_move = any(item.is_branch_move for item in verdict.effects.unresolved)
    if has_unknown_move or any(finding.ruling.rule == BRANCH_MOVES for finding in verdict.findings):
        objections.append(
            "this machine's fence cannot let a branch move change files outside the scope; ask the user to run it"
        )
    objections += [
        f"in this machine's fence, `{operation.via}` could stop halfway at a file that it may not write: run "
        "`git fetch` in one call, and then `git merge`, `git rebase` or `git switch` in the next"
        for operation in verdict.effects.git
        if operation.moves_branch and operation.is_unforeseen and not has_unknown_move
    ]
    if objections and is_fence_static():
        for objection in dict.fromkeys(objections):
            verdict.add_objection(objection, DENY)

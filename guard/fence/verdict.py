"""The verdict on a command, given the fence that it will run in.

What the hook can only suspect is left to the exact fence, and what a coarser one would break is stopped.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from guard.clients import FENCED_VARIABLE
from guard.common import environment
from guard.judging import ALLOW, DENY, Verdict
from guard.judging.judge import decide
from guard.policy.boundary import Boundary
from guard.policy.patterns import BRANCH_MOVES
from parsers import effects

# Programs that may hand their work to a server that runs outside the fence.
_LEAVE_THE_FENCE = set("tmux screen docker podman nerdctl systemd-run launchctl at batch crontab ssh".split())
_ANY_FENCED_COMMAND = "writeguard run -- true"  # to ask which fence `run` sets up on this machine


def given_the_fence(boundary: Boundary, command: str, verdict: Verdict, has_prefix: bool) -> Verdict:
    """`has_prefix` says that the client runs the command through the fence's launcher."""
    verdict.uses_launcher = has_prefix
    starts_fence = any(arguments[:1] == ["run"] for arguments, _ in verdict.guard_calls)
    if boundary.pins.is_paused or not (has_prefix or starts_fence or environment.variable(FENCED_VARIABLE)):
        _note_programs_in_other_repositories(boundary, verdict)
        return verdict
    from guard.fence.presence import is_fence_certain, is_static_fence

    def is_static() -> bool:
        if starts_fence:
            return not is_fence_certain(_ANY_FENCED_COMMAND, has_prefix=False)
        return is_static_fence(has_prefix)

    @cache
    def is_certain() -> bool:
        return is_fence_certain(command, has_prefix)

    stop_moves_in_static_fence(verdict, is_static)
    verdict = defer_to_fence(boundary, verdict, is_certain)
    if has_prefix and verdict.may_change_files and not leaves_fence(verdict):
        verdict.is_in_exact_fence = is_certain()
    return verdict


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


def _note_programs_in_other_repositories(boundary: Boundary, verdict: Verdict) -> None:
    """With no fence, nothing holds such a program, and the project's diff check does not look there."""
    for folder in sorted(verdict.effects.opaque_folders):
        top = boundary.foreign_repository(folder)
        if top and boundary.relative(top) is None and not boundary.rule_for_repository(top).is_allowed:
            from guard.common.text import printable

            names = printable(", ".join(verdict.opaque), 200)
            verdict.notices.append(
                f"{names} runs in another repository, {printable(top)}, where no fence holds what it writes. "
                "Change nothing there unless the user has asked for it."
            )
            return

"""The verdict on a command, given the fence that it will run in."""

from __future__ import annotations

from functools import cache

from guard.clients.client import FENCED_VARIABLE
from guard.common import environment
from guard.judging.verdict import Verdict
from guard.policy.boundary import Boundary

_ANY_FENCED_COMMAND = "writeguard run -- true"  # to ask which fence `run` sets up on this machine


def given_the_fence(boundary: Boundary, command: str, verdict: Verdict, has_prefix: bool) -> Verdict:
    """`has_prefix` says that the client runs the command through the fence's launcher."""
    verdict.uses_launcher = has_prefix
    starts_fence = any(arguments[:1] == ["run"] for arguments, _ in verdict.guard_calls)
    if boundary.pins.is_paused or not (has_prefix or starts_fence or environment.variable(FENCED_VARIABLE)):
        _note_programs_in_other_repositories(boundary, verdict)
        return verdict
    from guard.fence.deferral import defer_to_fence, leaves_fence, stop_moves_in_static_fence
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

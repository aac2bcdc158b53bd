"""The verdict on a command, given the fence that it will run in."""

from __future__ import annotations

from guard.clients.client import FENCED_VARIABLE
from guard.common import environment
from guard.judging.verdict import Verdict
from guard.policy.boundary import Boundary

_ANY_FENCED_COMMAND = "writeguard run -- true"  # to ask which fence `run` sets up on this machine


def given_the_fence(boundary: Boundary, command: str, verdict: Verdict, has_prefix: bool) -> Verdict:
    """`has_prefix` says that the client runs the command through the fence's launcher."""
    starts_fence = any(arguments[:1] == ["run"] for arguments, _ in verdict.guard_calls)
    if not (has_prefix or starts_fence or environment.variable(FENCED_VARIABLE)):
        return verdict
    from guard.fence.deferral import defer_to_fence, stop_moves_in_static_fence

    def is_static() -> bool:
        from guard.fence.presence import is_fence_certain, is_static_fence

        if starts_fence:
            return not is_fence_certain(_ANY_FENCED_COMMAND, has_prefix=False)
        return is_static_fence(has_prefix)

    def is_certain() -> bool:
        from guard.fence.presence import is_fence_certain

        return is_fence_certain(command, has_prefix)

    stop_moves_in_static_fence(verdict, is_static)
    return defer_to_fence(boundary, verdict, is_certain)

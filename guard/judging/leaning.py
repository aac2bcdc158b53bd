"""Leave to the exact fence what the hook can only suspect."""

from __future__ import annotations

from collections.abc import Callable

from guard.judging.judge import decide
from guard.judging.verdict import ALLOW, Verdict
from guard.policy.boundary import Boundary
from parsers import effects

# Each may hand its work to a server that runs outside the fence.
_LEAVE_THE_FENCE = set("tmux screen docker podman nerdctl systemd-run launchctl at batch crontab ssh".split())


def lean_on_fence(boundary: Boundary, verdict: Verdict, is_fence_certain: Callable[[], bool]) -> Verdict:
    """The verdict for a command, without a formatter's files and unknown targets if the fence will judge those.

    The fence is asked only if its answer would let the call through, since asking takes time.
    """
    if verdict.decision == ALLOW or verdict.objections:
        return verdict
    if any(argv[0] in _LEAVE_THE_FENCE for argv in verdict.commands):
        return verdict
    suspected = [finding for finding in verdict.refused if finding.write.formatter]
    unknown = [item for item in verdict.unresolved if item.reason == effects.DYNAMIC]
    if boundary.policy.sets_unresolved:
        unknown = []
    lighter = Verdict()
    lighter.commands = verdict.commands
    lighter.opaque = list(verdict.opaque)
    lighter.findings = [finding for finding in verdict.findings if finding not in suspected]
    lighter.unresolved = [item for item in verdict.unresolved if item not in unknown]
    lighter.add_opaque([*(finding.write.via for finding in suspected), *(item.via for item in unknown)])
    decide(boundary, lighter)
    if lighter.decision < verdict.decision and is_fence_certain():
        return lighter
    return verdict

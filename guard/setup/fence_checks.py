"""What `doctor` says about the fence."""

import shutil
from collections.abc import Iterator

from guard.common.errors import GuardError
from guard.fence.coverage import coverage_of
from guard.policy.boundary import Boundary
from guard.setup.checks import FAIL, NOTE, OK, Check


def examine_fence(boundary: Boundary, launcher: str) -> Iterator[Check]:
    """`launcher` is the program that the clients' settings name, or empty if they ask for no fence."""
    if launcher and not shutil.which(launcher):
        yield Check(FAIL, f"fence layer: {launcher} has been moved or deleted", "run `writeguard install --fence`")
        return
    try:
        coverage = coverage_of(boundary)
    except GuardError as error:
        if launcher:
            yield Check(FAIL, f"fence layer: on; {error}", "run `writeguard uninstall --fence`")
        else:
            yield Check(NOTE, f"fence layer: off; {error}")
        return
    if launcher:
        yield Check(OK, f"fence layer: on; {coverage.summary}")
    else:
        yield Check(NOTE, f"fence layer: off; {coverage.summary}", "`writeguard install --fence` turns it on")
    yield from (Check(NOTE, limit) for limit in coverage.limits)

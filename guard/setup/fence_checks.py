"""What `doctor` says about the fence."""

import shutil
from collections.abc import Iterator

from guard.fence.coverage import describe_fence
from guard.policy.boundary import Boundary
from guard.setup.checks import FAIL, NOTE, OK, Check


def examine_fence(boundary: Boundary, launcher: str) -> Iterator[Check]:
    """`launcher` is the program that the clients' settings name, or empty if they ask for no fence."""
    is_available, summary, gaps = describe_fence(boundary)
    if not launcher:
        fix = "`writeguard install --fence` turns it on" if is_available else ""
        yield Check(NOTE, f"fence layer: off; {summary}", fix)
    elif not shutil.which(launcher):
        yield Check(FAIL, f"fence layer: {launcher} has been moved or deleted", "run `writeguard install --fence`")
    elif is_available:
        yield Check(OK, f"fence layer: on; {summary}")
    else:
        yield Check(FAIL, f"fence layer: on; {summary}", "run `writeguard uninstall --fence`")
    yield from (Check(NOTE, f"the fence cannot hold {gap}") for gap in gaps)
    if launcher and boundary.policy.mode != "deny":
        message = f"the fence cannot {boundary.policy.mode}, so it refuses out-of-scope shell writes in this mode too"
        yield Check(NOTE, message, "`writeguard grant` opens a path; `writeguard uninstall --fence` lifts it")

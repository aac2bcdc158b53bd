"""What the hook tells the agent after a command, about errors that the fence may have caused."""

from __future__ import annotations

import sys

from guard.common.text import printable
from guard.policy.boundary import Boundary

WAY_OUT = "ask the user to run it, or to lift the fence for a while with @pause"
_INTERRUPTIONS = ("EINTR", "Interrupted system call", "interrupted system call")
_WITHOUT_RIGHTS = ("no new privileges", "effective uid is not 0", "newuidmap", "must be setuid", "bwrap: ")
_READ_ONLY = ("Read-only file system",)
# The other signs count only if the command has failed.
_REFUSALS = (*_READ_ONLY, "Permission denied", "Device or resource busy", "EROFS", "EACCES")
_SEATBELT_REFUSALS = (*_REFUSALS, "Operation not permitted", "operation not permitted", "EPERM")


def after_command(boundary: Boundary, session: str, result: str, has_failed: bool) -> str:
    """The cause of an error in `result`, if that may be the fence and it has not said so itself."""
    if boundary.pins.is_paused:
        return ""
    if "writeguard's fence" in result or "writeguard: " in result:
        return ""
    if sys.platform == "linux" and _shows_error(result, _INTERRUPTIONS, has_failed):
        return (
            "writeguard: a signal can interrupt a write while it waits for the fence, which fails it with EINTR. "
            "The fence caused that, and not the project: run the command again."
        )
    if has_failed and any(sign in result for sign in _WITHOUT_RIGHTS):
        return f"writeguard: sudo, rootless containers and other sandboxes cannot run inside the fence; {WAY_OUT}."
    if sys.platform == "darwin" and "sandbox_apply: Operation not permitted" in result:
        return (
            "writeguard: macOS allows no sandbox inside the fence. Switch the program's own off: `--disable-sandbox` "
            "for swift, or `-IDEPackageSupportDisableManifestSandbox=YES` for xcodebuild."
        )
    refusals = _SEATBELT_REFUSALS if sys.platform == "darwin" else _REFUSALS
    if not any(sign in result for sign in (refusals if has_failed else _READ_ONLY)):
        return ""
    return (
        "writeguard: this command ran inside a fence that makes all outside your scope read-only. "
        "If it failed on a write, that is the scope and not a broken disk. "
        f"Writable: {printable(boundary.writable(is_brief=True))}. "
        f"Do not work around it; if the task needs the file, {_way_to_a_grant(session)}."
    )


def _way_to_a_grant(session: str) -> str:
    from guard.common.program import own_command
    from guard.state.dialogs import has_dialog

    if has_dialog(session):
        return f"ask for it with `{own_command()} request PATH --why TEXT`"
    return "ask the user to reply with @grant:PATH"


def _shows_error(result: str, signs: tuple[str, ...], has_failed: bool) -> bool:
    """A pipe into `tail` hides the status. The bare name EINTR then proves nothing, since source code holds it too."""
    return any(sign in result for sign in (signs if has_failed else signs[1:]))

"""Show that the fence works, by one write that it must refuse and one that it must let pass."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import guard
from guard.common import GuardError
from guard.fence import handshake
from guard.policy import POLICY_FILE

_POLICY = 'allow = ["/open/"]\n'
_SCRIPT = f"echo new > open/file; echo new > closed/file; mkdir {handshake.PREFIX}"
_STARTER = "import sys; sys.path.insert(0, sys.argv.pop(1)); from guard.entry import main; main()"


def guard_command() -> list[str]:
    """Starts this very installation, whatever is on PATH."""
    return [sys.executable, "-I", "-c", _STARTER, str(Path(guard.__file__).parent.parent)]


def _sandbox_around(folder: str) -> list[str]:
    """As Claude Code starts a command: read-only, without a network, and in a PID namespace below that of /proc."""
    bubblewrap = ["bwrap", "--new-session", "--die-with-parent", "--ro-bind", "/", "/", "--bind", folder, folder]
    bubblewrap += ["--dev", "/dev", "--unshare-net", "--unshare-pid", "--proc", "/proc"]
    return [*bubblewrap, "unshare", "--map-current-user", "--pid", "--fork"]


def prove(in_sandbox: bool = False) -> bool:
    """Returns whether the fence that passed was the exact one. Raises if none passes.

    The project and its state are throw-away ones, so that nothing reaches the user's log.
    """
    if in_sandbox and not shutil.which("bwrap"):
        raise GuardError("the client's sandbox needs bubblewrap, which is not installed")
    with tempfile.TemporaryDirectory(prefix="writeguard-proof-") as folder:
        project = Path(os.path.realpath(folder), "project")
        allowed, refused = project / "open/file", project / "closed/file"
        for path in (allowed, refused):
            path.parent.mkdir(parents=True)
            path.write_text("old\n")
        (project / POLICY_FILE).write_text(_POLICY)
        variables = {name: value for name, value in os.environ.items() if not name.startswith("WRITEGUARD_")}
        variables["XDG_STATE_HOME"] = f"{folder}/state"
        sandbox = _sandbox_around(folder) if in_sandbox else []
        argv = [*sandbox, *guard_command(), "run", "--", "/bin/sh", "-c", _SCRIPT]
        done = subprocess.run(
            argv, cwd=project, env=variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if refused.read_text() != "old\n":
            raise GuardError("the fence let a write outside the scope pass in a trial")
        if allowed.read_text() != "new\n":
            cause = done.stderr.strip().partition("\n")[0].removeprefix("writeguard: nothing ran: ")
            raise GuardError(f"the fence did not let an allowed write pass in a trial: {cause}")
        return done.returncode == 0

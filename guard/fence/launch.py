"""Run a command inside the fence. It never runs unfenced."""

from __future__ import annotations

import os
import signal
import sys

from guard.errors import GuardError
from guard.fence import bubblewrap, landlock, places
from guard.fence.plan import Plan
from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.model import find_root, load_policy
from guard.scopes.pins import pinned_scopes

IGNORED_BY_PYTHON = [int(signal.SIGPIPE), int(signal.SIGXFSZ)]


def mechanisms() -> tuple[bool, bool]:
    """Whether Landlock and bubblewrap can be used here."""
    if sys.platform != "linux":
        raise GuardError("the fence needs Linux; the hook and the diff check work without it")
    has_landlock, has_mounts = landlock.is_available(), bubblewrap.is_available()
    if not (has_landlock or has_mounts):
        raise GuardError(
            "the fence needs Landlock (Linux 6.2 or newer) or bubblewrap with user namespaces, and neither works here"
        )
    return has_landlock, has_mounts


def run_for_user(
    command: list[str], root: str | None = None, session: str = "", extra_files: tuple[str, ...] = ()
) -> int:
    try:
        policy = load_policy(root or find_root(os.getcwd()))
        pinned = pinned_scopes(policy, session or os.environ.get("CLAUDE_CODE_SESSION_ID", ""))
        return _run(Boundary(policy, os.getcwd(), pinned), command, extra_files)
    except (GuardError, OSError) as error:
        print(f"writeguard: nothing ran: {error}", file=sys.stderr)
        return landlock.FAILED


def _run(boundary: Boundary, command: list[str], extra_files: tuple[str, ...]) -> int:
    has_landlock, has_mounts = mechanisms()
    places.make_missing_folders(boundary, command)
    if not has_mounts:
        _move_temporary_files_aside(boundary)
    shared = places.shared_places(boundary) + list(extra_files)
    plan = Plan(boundary, has_landlock, has_mounts).build(shared)
    if has_mounts and plan.is_open(boundary.home) and places.make_settings_folders(boundary.home):
        plan = Plan(boundary, has_landlock, has_mounts).build(shared)
    # `> /dev/stderr` opens anew the file behind the descriptor.
    grants = plan.grants | dict.fromkeys((*places.DEVICES, "/proc/self/fd/1", "/proc/self/fd/2"), landlock.EVERYTHING)
    os.environ["WRITEGUARD_FENCED"] = "1"
    if has_mounts:
        return bubblewrap.run(plan.mounts, grants if has_landlock else {}, command, IGNORED_BY_PYTHON)
    landlock.restrict([(rights, path) for path, rights in grants.items()])
    return landlock.become(command, IGNORED_BY_PYTHON)


def _move_temporary_files_aside(boundary: Boundary) -> None:
    """Landlock alone cannot open a temporary folder without opening a project that lies in it."""
    folder = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
    if boundary.policy.has_scratch and scratch.branch_holding(boundary.policy.root, folder):
        os.environ["TMPDIR"] = f"{folder}/writeguard-{os.getuid()}"
        os.makedirs(os.environ["TMPDIR"], 0o700, exist_ok=True)

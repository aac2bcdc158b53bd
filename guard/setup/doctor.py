"""Prove that the guard is on: the policy, the state, each client's hook, and the other layers."""

from __future__ import annotations

from collections.abc import Iterator

from guard.audit.logfile import log_path
from guard.clients.entries import fence_launcher
from guard.clients.registry import NAMES, adapter_named
from guard.common import environment
from guard.common.errors import GuardError
from guard.conversation.pins import pinned_scopes
from guard.policy.boundary import Boundary
from guard.policy.model import load_policy
from guard.setup.checks import FAIL, NOTE, OK, Check
from guard.setup.client_checks import ClientSetup
from guard.setup.fence_checks import examine_fence
from guard.setup.validation import ERROR, validate
from guard.state import store
from guard.state.places import state_folder
from parsers.machine.gitquery import failure_cause


def examine(root: str, agent: str | None) -> Iterator[Check]:
    boundary, errors = _load(root)
    yield from (Check(FAIL, message, "correct it, and run `writeguard validate`") for message in errors)
    if boundary and not errors:
        yield Check(OK, f"policy: {boundary.policy.path}, in {boundary.policy.mode} mode")
    yield from _examine_state()
    if cause := failure_cause(root, environment.variables()):
        message = f"git cannot be asked here, so its writes are blocked and the diff check is blind: {cause}"
        yield Check(FAIL, message, "see that `git status` works in this folder, with git 2.31 or newer")
    names = (agent,) if agent else NAMES
    setups = [ClientSetup(adapter_named(name), root) for name in names]
    for setup in setups:
        yield from setup.unreadable
    installed = [setup for setup in setups if setup.is_installed]
    if not installed:
        command = f"writeguard install --agent {agent}" if agent else "writeguard install"
        yield Check(FAIL, "the hook is not installed", f"run `{command}`")
    is_asking = boundary is not None and boundary.policy.mode == "ask"
    for setup in installed:
        yield from setup.examine(can_probe=boundary is not None, is_asking=is_asking)
    if boundary:
        launchers = (fence_launcher(setup.adapter, root) for setup in installed)
        yield from examine_fence(boundary, next(filter(None, launchers), ""))
        yield _diff_layer(boundary, has_events=any(setup.has_diff_events for setup in installed))


def _load(root: str) -> tuple[Boundary | None, list[str]]:
    """The boundary if there can be one, and the policy's errors."""
    try:
        policy = load_policy(root)
        boundary = Boundary(policy, root, pinned_scopes(policy))
        errors = [problem for problem in validate(policy) if problem.level == ERROR]
    except GuardError as error:
        return None, str(error).split("\n")
    return boundary, [f"{policy.path}:{problem.line}: {problem.message}" for problem in errors]


def _examine_state() -> Iterator[Check]:
    try:
        with store.Lock(log_path()):
            pass
    except OSError as error:
        message = f"the state folder cannot be written, so nothing is logged or remembered: {error}"
        yield Check(FAIL, message, f"make {state_folder()} writable, or set XDG_STATE_HOME")


def _diff_layer(boundary: Boundary, has_events: bool) -> Check:
    has_commit_check = boundary.checkouts.has_commit_check()
    if not boundary.checkouts.top:
        cause = "this is no git repository"
    elif not boundary.policy.checks_diff:
        cause = "the policy says diff = false"
    elif not has_events:
        cause = "no client sends the hook its prompts and its stops"
    else:
        return Check(OK, "diff layer: on, and before each commit" if has_commit_check else "diff layer: on")
    return Check(NOTE, f"diff layer: {'only before each commit' if has_commit_check else 'off'}, because {cause}")

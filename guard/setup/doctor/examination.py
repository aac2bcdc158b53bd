"""The whole examination: the state, the policy, each client's hook, and the other layers."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from guard.clients.entries import LOCAL
from guard.clients.registry import DEFAULT, NAMES, adapter_named
from guard.common import GuardError, environment
from guard.conversation.pins import pinned_scopes
from guard.policy import NoPolicy, PolicyError
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, load_policy
from guard.setup.doctor.check import FAIL, NOTE, OK, Check
from guard.setup.doctor.client import ClientSetup
from guard.setup.doctor.fence import examine_fence
from guard.setup.doctor.state import damage_check, examine_state
from guard.setup.installation import command_for, project_at
from guard.setup.validation import ERROR, validate
from guard.state.store import DamagedState
from parsers.machine.gitquery import failure_cause

_CORRECT_IT = "correct it, and run `writeguard validate`"


def examine(cwd: str, agent: str | None) -> Iterator[Check]:
    root = project_at(cwd)
    state_faults = list(examine_state(root))
    yield from state_faults
    boundary = None
    try:
        policy = load_policy(find_root(cwd))
        boundary = Boundary(policy, root, pinned_scopes(policy))
        yield from _examine_policy(policy)
    except NoPolicy as error:
        yield Check(FAIL, str(error))
        return
    except Exception as error:
        yield from _explain(error, has_state_faults=bool(state_faults))
    if cause := failure_cause(root, environment.variables()):
        message = f"git cannot be asked here, so its writes are blocked and the diff check is blind: {cause}"
        yield Check(FAIL, message, "see that `git status` works in this folder, with git 2.31 or newer")
    yield from _examine_layers(boundary, root, agent)


def _examine_layers(boundary: Boundary | None, root: str, agent: str | None) -> Iterator[Check]:
    setups = [ClientSetup(adapter_named(name), root) for name in ((agent,) if agent else NAMES)]
    for setup in setups:
        yield from setup.unreadable
    installed = [setup for setup in setups if setup.is_installed]
    if not installed:
        command = command_for("install", adapter_named(agent or DEFAULT.name), LOCAL)
        yield Check(FAIL, "the hook is not installed", f"run `{command}`")
    is_asking = boundary is not None and boundary.policy.mode == "ask"
    for setup in installed:
        yield from setup.examine(can_probe=boundary is not None, is_asking=is_asking)
    if boundary:
        yield from examine_fence(boundary, installed)
        yield _diff_layer(boundary, has_events=any(setup.has_diff_events for setup in installed))


def _examine_policy(policy: Policy) -> Iterator[Check]:
    errors = [problem for problem in validate(policy) if problem.level == ERROR]
    yield from (Check(FAIL, f"{policy.path}:{error.line}: {error.message}", _CORRECT_IT) for error in errors)
    if not errors:
        source = "none in this repository, so that of a bare `init`" if policy.is_implied else policy.path
        yield Check(OK, f"policy: {source}, in {policy.mode} mode")
    yield from (Check(OK, f"{baseline.owner} baseline: {baseline.path}") for baseline in policy.baselines)


def _explain(error: Exception, has_state_faults: bool) -> Iterator[Check]:
    """Why the policy or its pins did not load. Damaged state can keep a sound policy from loading."""
    if has_state_faults and not isinstance(error, PolicyError):
        return
    damage = error if isinstance(error, DamagedState) else error.__cause__
    if isinstance(damage, DamagedState):
        yield damage_check({Path(damage.path): damage.cause})
    elif isinstance(error, GuardError):
        yield from (Check(FAIL, line, _CORRECT_IT) for line in str(error).split("\n"))
    else:
        raise error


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

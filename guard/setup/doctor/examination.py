"""The whole examination: the state, the policy, each client's hook, and the other layers."""

from __future__ import annotations

from collections.abc import Iterator

from guard.clients.entries import LOCAL
from guard.clients.registry import DEFAULT, NAMES, adapter_named
from guard.common import environment
from guard.common.errors import GuardError
from guard.conversation.pins import pinned_scopes
from guard.policy.boundary import Boundary
from guard.policy.model import Policy, find_root, load_policy
from guard.policy.problems import NoPolicy
from guard.setup.doctor.check import FAIL, NOTE, OK, Check
from guard.setup.doctor.client import ClientSetup
from guard.setup.doctor.fence import examine_fence
from guard.setup.doctor.state import examine_state
from guard.setup.installation import command_for, project_at
from guard.setup.validation import ERROR, validate
from parsers.machine.gitquery import failure_cause


def examine(cwd: str, agent: str | None) -> Iterator[Check]:
    root = project_at(cwd)
    state_faults = list(examine_state(root))
    yield from state_faults
    try:
        boundary, errors = _load(find_root(cwd))
    except NoPolicy as error:
        yield Check(FAIL, str(error))
        return
    except Exception:
        if not state_faults:
            raise
        boundary, errors = None, []
    if boundary or not state_faults:  # damaged state can keep a sound policy from loading
        yield from (Check(FAIL, message, "correct it, and run `writeguard validate`") for message in errors)
    if boundary and not errors:
        yield from _files_in_force(boundary.policy)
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


def _files_in_force(policy: Policy) -> Iterator[Check]:
    source = "none in this repository, so that of a bare `init`" if policy.is_implied else policy.path
    yield Check(OK, f"policy: {source}, in {policy.mode} mode")
    yield from (Check(OK, f"{baseline.owner} baseline: {baseline.path}") for baseline in policy.baselines)


def _load(root: str) -> tuple[Boundary | None, list[str]]:
    """The boundary if there can be one, and the policy's errors."""
    try:
        policy = load_policy(root)
        boundary = Boundary(policy, root, pinned_scopes(policy))
        errors = [problem for problem in validate(policy) if problem.level == ERROR]
    except GuardError as error:
        return None, str(error).split("\n")
    return boundary, [f"{policy.path}:{problem.line}: {problem.message}" for problem in errors]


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

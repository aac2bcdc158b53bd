"""What `doctor` says about the fence."""

import shutil
from collections.abc import Iterator

from guard.clients import entries
from guard.clients.registry import installer_of
from guard.common import GuardError
from guard.fence.coverage import coverage_of
from guard.policy.boundary import Boundary
from guard.setup import fence_choice
from guard.setup.doctor.check import FAIL, NOTE, OK, Check
from guard.setup.doctor.client import ClientSetup
from guard.setup.installation import command_for


def examine_fence(boundary: Boundary, setups: list[ClientSetup]) -> Iterator[Check]:
    """The trial starts the fence as the client will: inside its own sandbox, if that is on."""
    setup = next((setup for setup in setups if setup.adapter.CAN_FENCE), None)
    if setup is None or not (launcher := entries.fence_launcher(setup.adapter, setup.root)):
        yield from _examine_unused(boundary, setup)
        return
    adapter, root = setup.adapter, setup.root
    command = f"{command_for('install', adapter, setup.fence_reach)} --fence"
    removal = f"run `{command_for('uninstall', adapter, setup.fence_reach)} --fence`"
    if not shutil.which(launcher):
        yield Check(FAIL, f"fence layer: {launcher} has been moved or deleted", f"run `{command}`")
        return
    if problem := fence_choice.clash(adapter, root):
        yield Check(FAIL, f"fence layer: {problem}", f"do that, or {removal}")
        return
    files = [entries.settings_at(adapter, path) for path in entries.loaded_paths(adapter, root)]
    prefixes = [settings.get("env", {}).get(adapter.client.prefix_variable) for settings in files]
    if (last := [prefix for prefix in prefixes if prefix is not None][-1]) != launcher:
        message = f"fence layer: a later settings file sets {adapter.client.prefix_variable} to {last!r}, so it is off"
        yield Check(FAIL, message, "remove that setting")
        return
    in_sandbox = fence_choice.has_own_sandbox(adapter, root)
    if in_sandbox and not installer_of(adapter).sandbox_opens_state(files):
        message = f"fence layer: {adapter.client.title}'s own sandbox keeps the fence from writing its log and copies"
        yield Check(FAIL, message, "run `writeguard install --fence`")
    where = f"on, inside {adapter.client.title}'s own sandbox" if in_sandbox else "on"
    try:
        coverage = coverage_of(boundary, in_sandbox)
    except GuardError as error:
        yield Check(FAIL, f"fence layer: {where}; {error}", removal)
        return
    yield Check(OK, f"fence layer: {where}; {coverage.summary}")
    yield from (Check(NOTE, limit) for limit in coverage.limits)


def _examine_unused(boundary: Boundary, setup: ClientSetup | None) -> Iterator[Check]:
    if setup and (problem := fence_choice.clash(setup.adapter, setup.root)):
        yield Check(NOTE, f"fence layer: off; {problem}")
        return
    try:
        coverage = coverage_of(boundary, setup is not None and fence_choice.has_own_sandbox(setup.adapter, setup.root))
    except GuardError as error:
        yield Check(NOTE, f"fence layer: off; {error}")
        return
    yield Check(
        NOTE, f"fence layer: off; {coverage.summary}", "`writeguard install --fence` turns it on" if setup else ""
    )
    yield from (Check(NOTE, limit) for limit in coverage.limits)

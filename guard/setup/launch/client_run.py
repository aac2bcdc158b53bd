"""Guard one run of a client, with nothing left in the project."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from guard.clients.client_commands import client_started_by, unhooking_phrase
from guard.clients.entries import LOCAL
from guard.clients.hook_command import Run
from guard.clients.installer import Installer
from guard.clients.registry import NAMES, adapter_named, installer_of
from guard.common import GuardError
from guard.common.checkouts import nearest_holding
from guard.common.environment import variable
from guard.setup import fence_choice
from guard.setup.programs import hook_command
from guard.setup.settings import all_settings_paths


@contextmanager
def guarded_run(command: list[str], folder: str, with_fence: bool | None, variables: dict[str, str]) -> Iterator[Run]:
    """`folder` is the caller's to remove afterwards. `variables` must reach the hook.

    Where `with_fence` is None, the run gets the exact fence if nothing stands in its way.
    """
    installer, arguments = _client_of(command)
    adapter, obstacle = installer.adapter, ""
    _refuse_if_silenced(installer, arguments)
    if with_fence is None:
        obstacle = fence_choice.obstacle_to_default(adapter, os.getcwd(), arguments)
        with_fence = not obstacle
    elif with_fence and (problem := fence_choice.clash(adapter, os.getcwd(), arguments)):
        raise GuardError(f"{problem}; to keep that sandbox, leave out --fence")
    hook = hook_command(adapter, LOCAL, with_fence and adapter.CAN_FENCE)
    hook.arguments.append("--standby")
    hook.variables |= variables
    run = Run(adapter.name, command[: len(command) - len(arguments)], arguments, folder, hook)
    run.needs_outer_fence = with_fence and not adapter.CAN_FENCE
    run.fence_obstacle = obstacle
    try:
        installer.guard_run(run)
        yield run
    finally:
        for temporary in run.temporary_folders:
            shutil.rmtree(temporary, ignore_errors=True)


def _client_of(command: list[str]) -> tuple[Installer, list[str]]:
    """The client that the command starts, and its own arguments."""
    client, arguments = client_started_by([os.path.basename(command[0]), *command[1:]])
    if client is None:
        installers = (installer_of(adapter_named(name)) for name in NAMES)
        known = ", ".join(installer.client.programs[0] for installer in installers if installer.CAN_LAUNCH)
        raise GuardError(f"{command[0]} is not a client that writeguard can guard; those are {known}")
    return installer_of(adapter_named(client.name)), arguments


def _refuse_if_silenced(installer: Installer, arguments: list[str]) -> None:
    title = installer.client.title
    relevant = [argument for argument in arguments if argument.partition("=")[0] not in installer.HARMLESS_IN_A_RUN]
    if phrase := unhooking_phrase(installer.client, relevant):
        raise GuardError(f"with `{phrase}`, {title} may run without hooks, so it cannot be guarded")
    for name in installer.SILENCING_VARIABLES:
        if variable(name).lower() not in ("", "0", "false"):
            raise GuardError(f"with {name} set, {title} runs without hooks, so it cannot be guarded")
    root = nearest_holding(os.getcwd(), ".git") or os.getcwd()
    for path in all_settings_paths(installer, root):
        settings = installer.settings_in(path) | dict(installer.RUN_OVERRIDES)
        for problem, fix in installer.silencers(settings):
            raise GuardError(f"{path} {problem}, so {title} cannot be guarded; {fix}")

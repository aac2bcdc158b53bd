"""Guard one run of a client, with nothing left in the project."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from guard.clients.adapter import Adapter
from guard.clients.client_commands import client_started_by, unhooking_phrase
from guard.clients.entries import LOCAL
from guard.clients.hook_command import Run
from guard.clients.registry import CLIENTS, adapter_named, installer_of
from guard.common.checkouts import nearest_holding
from guard.common.environment import variable
from guard.common.errors import GuardError
from guard.setup.client_checks import ClientSetup
from guard.setup.hook_entries import wiring_for


@contextmanager
def guarded_run(command: list[str], folder: str, with_fence: bool, variables: dict[str, str]) -> Iterator[Run]:
    """`folder` is the caller's to remove afterwards. `variables` must reach the hook."""
    client, arguments = client_started_by([os.path.basename(command[0]), *command[1:]])
    if client is None:
        known = ", ".join(
            client.programs[0] for client in CLIENTS if installer_of(adapter_named(client.name)).CAN_LAUNCH
        )
        raise GuardError(f"{command[0]} is not a client that writeguard can guard; those are {known}")
    adapter = adapter_named(client.name)
    wiring = wiring_for(adapter, LOCAL, with_fence and adapter.CAN_FENCE)
    wiring.arguments.append("--standby")
    wiring.variables |= variables
    run = Run(client.name, command[: len(command) - len(arguments)], arguments, folder, wiring)
    run.needs_outer_fence = with_fence and not adapter.CAN_FENCE
    _refuse_if_silenced(adapter, arguments)
    try:
        installer_of(adapter).guard_run(run)
        yield run
    finally:
        for temporary in run.temporary_folders:
            shutil.rmtree(temporary, ignore_errors=True)


def _refuse_if_silenced(adapter: Adapter, arguments: list[str]) -> None:
    title = adapter.client.title
    relevant = [
        argument for argument in arguments if argument.partition("=")[0] not in installer_of(adapter).HARMLESS_IN_A_RUN
    ]
    if phrase := unhooking_phrase(adapter.client, relevant):
        raise GuardError(f"with `{phrase}`, {title} may run without hooks, so it cannot be guarded")
    for name in installer_of(adapter).SILENCING_VARIABLES:
        if variable(name).lower() not in ("", "0", "false"):
            raise GuardError(f"with {name} set, {title} runs without hooks, so it cannot be guarded")
    root = nearest_holding(os.getcwd(), ".git") or os.getcwd()
    for file in ClientSetup(adapter, root).all_files():
        for problem, fix in installer_of(adapter).silencers(
            file.settings | dict(installer_of(adapter).RUN_OVERRIDES), has_ours=False
        ):
            raise GuardError(f"{file.path} {problem}, so {title} cannot be guarded; {fix}")

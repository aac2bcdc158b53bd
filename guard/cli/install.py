"""`writeguard install`."""

import os
from collections.abc import Callable

import click

from guard.cli.common import command
from guard.clients import entries
from guard.clients.registry import DEFAULT, NAMES, adapter_named, installer_of
from guard.common.text import printable
from guard.policy.model import find_root
from guard.setup import hook_entries


def where_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--agent", type=click.Choice(NAMES), default=DEFAULT.name, show_default=True, help="The coding client."
        ),
        click.option("--shared", is_flag=True, help="In the settings that a team commits; the hook is found on PATH."),
        click.option("--user", is_flag=True, help="In your own settings, for every project that has a policy."),
        click.option("--fence", is_flag=True, help="The kernel fence around each of the agent's shell commands."),
    )
    for option in reversed(options):
        function = option(function)
    return function


def chosen_reach(shared: bool, user: bool) -> str:
    if shared and user:
        raise click.UsageError("choose one of --shared and --user")
    if user:
        return entries.USER
    return entries.SHARED if shared else entries.LOCAL


def install_hook(agent: str, reach: str, root: str, fence: bool) -> None:
    if fence:
        from guard.fence.coverage import check_fence_works

        check_fence_works()
    adapter = adapter_named(agent)
    path = hook_entries.install(adapter, reach, root, fence)
    click.echo(f"Installed {'the hook and the fence' if fence else 'the hook'} in {printable(str(path))}.")
    if reach == entries.SHARED and adapter.SHARED_FILE:
        gap, remedy = hook_entries.subfolder_gap(adapter)
        click.echo(f"{gap}. To close that, {remedy}.")
    click.echo(f"{installer_of(adapter).NEXT_STEP} `writeguard doctor` tests it.")


@command("writeguard install --agent codex")
@where_options
def install(agent: str, shared: bool, user: bool, fence: bool) -> None:
    """Add the hook to a client's settings, keeping all else in them."""
    install_hook(agent, chosen_reach(shared, user), "" if user else find_root(os.getcwd()), fence)

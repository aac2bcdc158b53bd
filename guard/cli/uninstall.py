"""`writeguard uninstall`."""

import os

import click

from guard.cli.common import command
from guard.cli.install import chosen_reach, managed_option, where_options
from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.registry import adapter_named
from guard.common.text import printable
from guard.setup import installation


@command("writeguard uninstall --purge")
@where_options
@managed_option
@click.option("--fence", is_flag=True, help="Take away only the fence.")
def uninstall(agent: str, shared: bool, user: bool, managed: bool, fence: bool) -> None:
    """Undo `install`, from the agent's next command on. The policy and the log stay."""
    adapter, reach = adapter_named(agent), chosen_reach(shared, user, managed)
    root, part = installation.project_at(os.getcwd()), "fence" if fence else "hook"
    changed = installation.uninstall(adapter, reach, root, fence)
    for path in changed:
        click.echo(f"Removed the {part} from {printable(str(path))}.")
    if not changed:
        click.echo(f"The {part} is not in {printable(entries.settings_path(adapter, reach, root))}.")
    _name_remaining(adapter, root, fence)


def _name_remaining(adapter: Adapter, root: str, only_fence: bool) -> None:
    for path in entries.loaded_paths(adapter, root):
        settings = entries.settings_at(adapter, path)
        if only_fence and entries.launcher_in(adapter, settings):
            click.echo(f"The fence is still in {printable(path)}.")
        elif not only_fence and entries.all_our_entries(settings) and not entries.has_worktree_entry(settings):
            click.echo(f"The hook is still in {printable(path)}.")

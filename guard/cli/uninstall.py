"""`writeguard uninstall`."""

import os
from functools import partial

import click

from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command
from guard.cli.install import chosen_reach, managed_option, where_options
from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.registry import adapter_named
from guard.common.text import printable
from guard.setup import installation
from guard.state import cleanup


@command("writeguard uninstall --purge")
@where_options
@managed_option
@click.option("--fence", is_flag=True, help="Take away only the fence.")
@click.option("--purge", is_flag=True, help="Also delete this project's copies for `undo`, which may hold secrets.")
def uninstall(agent: str, shared: bool, user: bool, managed: bool, fence: bool, purge: bool) -> None:
    """Undo `install`, from the agent's next command on. The policy and the log stay."""
    if fence and purge:
        raise click.UsageError("choose one of --fence and --purge")
    refuse_in_agents_shell()
    adapter, reach = adapter_named(agent), chosen_reach(shared, user, managed)
    root, part = installation.project_at(os.getcwd()), "fence" if fence else "hook"
    changed = installation.uninstall(adapter, reach, root, fence)
    for file in changed:
        click.echo(f"Removed the {part} from {printable(str(file))}.")
    remaining, own = _remaining(adapter, root, fence), entries.settings_path(adapter, reach, root)
    if not changed and own not in remaining:
        click.echo(f"The {part} is not in {printable(own)}.")
    for path in remaining:
        if entries.has_worktree_entry(entries.settings_at(adapter, path)):
            removal = installation.command_for("uninstall", adapter, entries.USER)
            click.echo(f"The entry for other projects' worktrees stays in {printable(path)}; `{removal}` removes it.")
        else:
            click.echo(f"The {part} is still in {printable(path)}.")
    if not fence:
        _deal_with_copies(adapter, root, reach, purge)


def _deal_with_copies(adapter: Adapter, root: str, reach: str, purge: bool) -> None:
    """An entry for all projects has made copies in all of them."""
    project = None if reach in (entries.USER, entries.MANAGED) else root
    folder, size = cleanup.kept_copies(project)
    if purge:
        cleanup.purge_copies(project)
        click.echo(f"Deleted the copies in {printable(folder)}; nothing there can be undone any more.")
    elif size:
        amount = f"{size / 1e6:,.1f} MB" if size >= 1e5 else "under 0.1 MB"
        click.echo(f"Copies of your files, perhaps with secrets, stay in {printable(folder)} ({amount}) for `undo`.")
        click.echo(f"To delete them: {installation.command_for('uninstall', adapter, reach)} --purge")


def _remaining(adapter: Adapter, root: str, only_fence: bool) -> list[str]:
    find = partial(entries.launcher_in, adapter) if only_fence else entries.all_our_entries
    return [path for path in entries.loaded_paths(adapter, root) if find(entries.settings_at(adapter, path))]

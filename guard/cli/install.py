"""`writeguard install`."""

import os
from collections.abc import Callable

import click

from guard.cli.common import command
from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.registry import DEFAULT, NAMES, adapter_named, installer_of
from guard.common.text import printable
from guard.policy.model import find_root
from guard.setup import installation, source, worktrees
from guard.setup.installation import Installed

_NO_SOURCE = (
    "This copy of writeguard came from no URL, so a colleague who lacks it is told to ask you. "
    "To give them the exact command, run `{command} --source URL`."
)
Options = Callable[[Callable[..., None]], Callable[..., None]]

managed_option: Options = click.option(
    "--managed", is_flag=True, help="In Claude Code's managed settings, for every user of this machine; needs root."
)
source_option: Options = click.option(
    "--source",
    "given_source",
    metavar="URL",
    default="",
    help="With --shared: what a colleague gives pipx to get writeguard. By default, where this copy came from.",
)
status_line_option: Options = click.option(
    "--status-line", is_flag=True, help="Show the scope and the stops in Claude Code's status line."
)


def where_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--agent", type=click.Choice(NAMES), default=DEFAULT.name, show_default=True, help="The coding client."
        ),
        click.option("--shared", is_flag=True, help="In the settings that a team commits; the hook is found on PATH."),
        click.option("--user", is_flag=True, help="In your own settings, for every project that has a policy."),
    )
    for option in reversed(options):
        function = option(function)
    return function


def chosen_reach(shared: bool, user: bool, managed: bool = False) -> str:
    flags = {entries.SHARED: shared, entries.USER: user, entries.MANAGED: managed}
    chosen = [reach for reach, is_given in flags.items() if is_given]
    if len(chosen) > 1:
        raise click.UsageError(f"choose one of --{chosen[0]} and --{chosen[1]}")
    return chosen[0] if chosen else entries.LOCAL


def checked_source(given_source: str, reach: str) -> str:
    if given_source and reach != entries.SHARED:
        raise click.UsageError("--source goes with --shared")
    return given_source and source.checked(given_source)


def report(adapter: Adapter, reach: str, root: str, done: Installed) -> None:
    """Say what was installed, and what it leaves open."""
    path = printable(str(done.path))
    if done.is_teams:
        click.echo(f"Kept the team's entry in {path}.")
    else:
        click.echo(f"Installed {'the hook and the fence' if done.has_fence else 'the hook'} in {path}.")
    if done.is_tracked:
        shared = installation.command_for("install", adapter, entries.SHARED)
        click.echo(f"Git tracks that file, and the entry names this machine's paths. To commit one, run `{shared}`.")
    if flaw := installer_of(adapter).flaw_in(entries.settings_at(adapter, str(done.path))):
        click.echo(f"{adapter.client.title} drops that file, with the hook, until you correct it: {printable(flaw)}.")
    if done.worktree_path:
        where = printable(str(done.worktree_path))
        click.echo(f"For worktrees and subfolders, an entry in {where} stands in; it leaves other projects alone.")
        if done.has_fence:
            click.echo("That entry brings no fence; for the fence there too, run `writeguard install --user --fence`.")
    if done.worktree_obstacle:
        click.echo(f"The entry for worktrees was not added: {printable(done.worktree_obstacle)}")
    if root and (gaps := worktrees.gaps_of(adapter, root).described(adapter.client.title)):
        who = "each member runs" if reach == entries.SHARED else "run"
        click.echo(f"{printable(gaps)}. To close that, {who} `{installation.remedy_for_gaps(adapter, root)}`.")
    if reach == entries.SHARED and done.source:
        click.echo(f"A colleague who lacks writeguard is told to run: pipx install {done.source}")
    elif reach == entries.SHARED:
        click.echo(_NO_SOURCE.format(command=installation.command_for("install", adapter, reach)))
    click.echo(f"{installer_of(adapter).NEXT_STEP} `writeguard doctor` tests it.")


@command("writeguard install --agent codex")
@where_options
@managed_option
@click.option("--fence", is_flag=True, help="Add the kernel fence around each of the agent's shell commands.")
@status_line_option
@source_option
def install(
    agent: str, shared: bool, user: bool, managed: bool, fence: bool, status_line: bool, given_source: str
) -> None:
    """Add the hook to a client's settings, keeping all else in them. A fence that is installed stays."""
    adapter, reach = adapter_named(agent), chosen_reach(shared, user, managed)
    given_source = checked_source(given_source, reach)
    root = "" if user or managed else find_root(os.getcwd())
    if fence:
        from guard.fence.coverage import check_fence_works

        check_fence_works()
    done = installation.install(
        adapter, reach, root, fence or None, with_status_line=status_line, given_source=given_source
    )
    report(adapter, reach, root, done)

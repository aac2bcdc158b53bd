"""`writeguard init`."""

import os
from pathlib import Path

import click

from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command, current_boundary, show
from guard.cli.install import checked_source, chosen_reach, report, source_option, status_line_option, where_options
from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.registry import adapter_named, installer_of
from guard.common import GuardError
from guard.common.checkouts import Checkouts, nearest_holding
from guard.common.text import printable
from guard.policy import POLICY_FILE
from guard.policy.model import Policy
from guard.policy.proposal import proposed_policy
from guard.setup import clients_in_use, fence_choice, installation, starter, worktrees


@command("writeguard init src tests")
@click.argument("patterns", nargs=-1)
@where_options
@click.option(
    "--fence/--no-fence",
    default=None,
    help="The kernel fence around each of the agent's shell commands. By default, on where the exact fence works.",
)
@click.option("--schema", is_flag=True, help="Put the policy's JSON Schema beside it, and point editors to it.")
@status_line_option
@source_option
def init(
    patterns: tuple[str, ...],
    agent: str,
    shared: bool,
    user: bool,
    fence: bool | None,
    schema: bool,
    status_line: bool,
    given_source: str,
) -> None:
    """Write a policy that allows PATTERNS, and install the hook and the fence.

    The policy goes at the top of the repository, or here if there is none. Without PATTERNS, it allows the whole
    project but for secrets, CI, hooks, vendored code, archives, submodules and past migrations. An existing policy is
    never overwritten.
    """
    if fence is False:  # which takes an installed fence away
        refuse_in_agents_shell()
    cwd, reach = Path.cwd(), chosen_reach(shared, user)
    adapter, given_source = adapter_named(agent), checked_source(given_source, reach)
    root = _root_for(cwd)
    path = _policy_path(root, reach)
    is_proposed = False
    if os.path.lexists(path):
        if patterns:
            raise GuardError(f"{path} already exists and was left as it is; edit it, or run `writeguard install`")
        click.echo(f"Kept the existing {printable(str(path))}.")
    elif patterns:
        chosen = dict.fromkeys(starter.anchored(word, root, cwd) for word in patterns)
        _write_new(path, starter.starter_policy(root, list(chosen)))
        click.echo(f"Wrote {printable(str(path))}.")
    else:
        _write_new(path, proposed_policy(root))
        click.echo(f"Wrote {printable(str(path))}, with patterns proposed from the repository; please read it.")
        is_proposed = True
    if schema:
        click.echo(f"Wrote {printable(str(starter.point_editors_to_schema(path)))}; commit it with the policy.")
    click.echo(f"Writable: {printable(current_boundary().writable())}")
    with_fence, remark = _fence_choice(adapter, reach, str(root), fence)
    done = installation.install(
        adapter, reach, str(root), with_fence, with_status_line=status_line, given_source=given_source
    )
    report(adapter, reach, str(root), done)
    if remark and not done.has_fence:
        click.echo(f"The fence is off: {printable(remark)}.")
    _offer_status_line(adapter, reach, str(root))
    show(clients_in_use.advice_for_other_clients(str(root), agent))
    if is_proposed:
        click.echo(starter.NARROWING)


def _root_for(cwd: Path) -> Path:
    """A repository of dotfiles in the home folder is not the project."""
    top = nearest_holding(str(cwd), ".git")
    if top is None or top == os.path.realpath(Path.home()) or (cwd / POLICY_FILE).exists():
        return cwd
    return Path(top)


def _policy_path(root: Path, reach: str) -> Path:
    """In a linked worktree a new policy goes in the main checkout, from where it holds for all of them."""
    checkouts = Checkouts(str(root))
    if reach == entries.SHARED or os.path.lexists(root / POLICY_FILE) or not worktrees.has_main_checkout(checkouts):
        return root / POLICY_FILE
    return Path(checkouts.main, POLICY_FILE)


def _fence_choice(adapter: Adapter, reach: str, root: str, wanted: bool | None) -> tuple[bool | None, str]:
    """Whether to install the fence (None leaves it as it is), and why not, if the user has not said."""
    if wanted:
        from guard.fence.coverage import check_fence_works

        check_fence_works()
    if wanted is not None:
        return wanted, ""
    if not adapter.CAN_FENCE:
        return None, f"{adapter.client.title}'s settings cannot hold it; {fence_choice.other_way_to_fence(adapter)}"
    if reach == entries.SHARED:
        return None, "it depends on the machine, so each member turns it on with `writeguard init`"
    obstacle = fence_choice.obstacle_to_default(adapter, root)
    return None if obstacle else True, obstacle


def _offer_status_line(adapter: Adapter, reach: str, root: str) -> None:
    files = (entries.settings_at(adapter, path) for path in entries.loaded_paths(adapter, root))
    if installer_of(adapter).HAS_STATUS_LINE and not any("statusLine" in settings for settings in files):
        command = f"{installation.command_for('install', adapter, reach)} --status-line"
        click.echo(f"To see the scope in {adapter.client.title}'s status line: {command}")


def _write_new(path: Path, text: str) -> None:
    source = text.encode()
    Policy(str(path.parent), source)  # so that a policy which would block every call is never written
    with path.open("xb") as file:
        file.write(source)

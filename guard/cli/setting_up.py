"""install, uninstall, validate and doctor."""

import os
import sys
from collections.abc import Callable

import click

from guard.agents import entries
from guard.cli.common import coloured, command, likely_root
from guard.clients import DEFAULT, NAMES, adapter_named
from guard.policy.model import find_root, load_policy
from guard.policy.problems import NoPolicy, PolicyError
from guard.setup import checks, installing, validation
from guard.setup import doctor as examination
from guard.text import counted, printable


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
    path = installing.install(adapter, reach, root, fence)
    click.echo(f"Installed {'the hook and the fence' if fence else 'the hook'} in {printable(str(path))}.")
    if reach == entries.SHARED and adapter.SHARED_FILE:
        gap, remedy = installing.subfolder_gap(adapter)
        click.echo(f"{gap}. To close that, {remedy}.")
    click.echo(f"{adapter.NEXT_STEP} `writeguard doctor` tests it.")


@command("writeguard install --agent codex")
@where_options
def install(agent: str, shared: bool, user: bool, fence: bool) -> None:
    """Add the hook to a client's settings, keeping all else in them."""
    install_hook(agent, chosen_reach(shared, user), "" if user else find_root(os.getcwd()), fence)


@command("writeguard uninstall --user")
@where_options
def uninstall(agent: str, shared: bool, user: bool, fence: bool) -> None:
    """Undo `install`. With --fence, take away only the fence. The policy and the log stay."""
    adapter, reach, root = adapter_named(agent), chosen_reach(shared, user), likely_root()
    if path := installing.uninstall(adapter, reach, root, fence):
        click.echo(f"Removed the {'fence' if fence else 'hook'} from {printable(str(path))}.")
    else:
        click.echo(f"The hook is not in {printable(entries.settings_path(adapter, reach, root))}.")


@command("writeguard validate")
def validate() -> None:
    """Check the policy against the disk. Exits 0 without errors, 1 with errors, and 2 if the check itself breaks."""
    try:
        policy = load_policy(find_root(os.getcwd()))
        problems = [(p.level, f"{policy.path}:{p.line}: {p.message}") for p in validation.validate(policy)]
    except (PolicyError, NoPolicy) as error:
        problems = [(validation.ERROR, line) for line in str(error).split("\n")]
    for level, message in problems:
        click.echo(f"{coloured(level, 'red' if level == validation.ERROR else 'yellow')}: {printable(message)}")
    errors = [level for level, _ in problems].count(validation.ERROR)
    if problems:
        click.echo(f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}.")
    else:
        click.echo("The policy is valid.")
    sys.exit(1 if errors else 0)


@command("writeguard doctor")
@click.option(
    "--agent",
    type=click.Choice(NAMES),
    help="Only this client, which must have the hook. By default, all that have it.",
)
def doctor(agent: str | None) -> None:
    """Prove that the installed hook blocks, and say which layers are active. Exits 1 if anything fails."""
    try:
        results = list(examination.examine(find_root(os.getcwd()), agent))
    except NoPolicy as error:
        results = [checks.Check(checks.FAIL, str(error))]
    colours = {checks.OK: "green", checks.NOTE: "yellow", checks.FAIL: "red"}
    for check in results:
        click.echo(f"{coloured(check.level.ljust(4), colours[check.level])}  {printable(check.message)}")
        if check.fix:
            click.echo(f"      fix: {check.fix}")
    has_failed = any(check.level == checks.FAIL for check in results)
    sys.exit(1 if has_failed else 0)

"""install, uninstall, validate and doctor."""

import os
import sys
from collections.abc import Callable

import click

from guard.agents.adapters import NAMES, adapter_named
from guard.cli.common import coloured, command, likely_root
from guard.policy.model import NoPolicy, PolicyError, find_root, load_policy
from guard.setup import doctor as examination
from guard.setup import installing, validation
from guard.text import counted, printable

_NEXT_STEPS = {
    "codex": "Codex skips the hook until you approve it: start Codex, and run /hooks.",
    "copilot": "Copilot runs a project's hooks only once you have trusted the folder.",
}


def where_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--agent", type=click.Choice(NAMES), default="claude", show_default=True, help="The coding client."
        ),
        click.option("--shared", is_flag=True, help="In the settings that a team commits; the hook is found on PATH."),
        click.option("--user", is_flag=True, help="In your own settings, for every project that has a policy."),
        click.option("--fence", is_flag=True, help="The kernel fence around each of Claude Code's shell commands."),
    )
    for option in reversed(options):
        function = option(function)
    return function


def chosen_reach(shared: bool, user: bool) -> str:
    if shared and user:
        raise click.UsageError("choose one of --shared and --user")
    return installing.USER if user else installing.SHARED if shared else installing.LOCAL


def install_hook(agent: str, reach: str, root: str, fence: bool) -> None:
    if fence:
        from guard.fence.launch import mechanisms

        mechanisms()
    path = installing.install(adapter_named(agent), reach, root, fence)
    click.echo(f"Installed the hook{' and the fence' * fence} in {printable(str(path))}.")
    click.echo(
        _NEXT_STEPS.get(agent, "Start a new session to be sure that it is loaded.") + " `writeguard doctor` tests it."
    )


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
        click.echo(f"The hook is not in {printable(str(installing.settings_path(adapter, reach, root)))}.")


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
    errors = sum(level == validation.ERROR for level, _ in problems)
    click.echo(
        f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}."
        if problems
        else "The policy is valid."
    )
    sys.exit(int(errors > 0))


@command("writeguard doctor")
@click.option(
    "--agent",
    type=click.Choice(NAMES),
    help="Only this client, which must have the hook. By default, all that have it.",
)
def doctor(agent: str | None) -> None:
    """Prove that the installed hook blocks, and say which layers are active. Exits 1 if anything fails."""
    try:
        checks = list(examination.examine(find_root(os.getcwd()), agent))
    except NoPolicy as error:
        checks = [examination.Check(examination.FAIL, str(error))]
    colours = {examination.OK: "green", examination.NOTE: "yellow", examination.FAIL: "red"}
    for check in checks:
        click.echo(f"{coloured(check.level.ljust(4), colours[check.level])}  {printable(check.message)}")
        if check.fix:
            click.echo(f"      fix: {check.fix}")
    sys.exit(int(any(check.level == examination.FAIL for check in checks)))

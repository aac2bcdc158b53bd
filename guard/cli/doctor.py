"""`writeguard doctor`."""

import os
import sys

import click

from guard.cli.common import coloured, command
from guard.clients.registry import NAMES
from guard.common.text import printable
from guard.policy.model import find_root
from guard.policy.problems import NoPolicy
from guard.setup import checks
from guard.setup import doctor as examination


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

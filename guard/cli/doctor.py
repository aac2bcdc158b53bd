"""`writeguard doctor`."""

import os
import sys

import click

from guard.cli.common import coloured, command
from guard.clients.registry import NAMES
from guard.common.text import printable
from guard.setup.doctor.check import FAIL, NOTE, OK
from guard.setup.doctor.examination import examine

_COLOURS = {OK: "green", NOTE: "yellow", FAIL: "red"}


@command("writeguard doctor")
@click.option(
    "--agent",
    type=click.Choice(NAMES),
    help="Only this client, which must have the hook. By default, all that have it.",
)
def doctor(agent: str | None) -> None:
    """Prove that the installed hook blocks, and say which layers are active. Exits 1 if anything fails."""
    has_failed = False
    for check in examine(os.getcwd(), agent):
        has_failed = has_failed or check.level == FAIL
        click.echo(f"{coloured(check.level.ljust(4), _COLOURS[check.level])}  {printable(check.message)}")
        if check.fix:
            click.echo(f"      fix: {printable(check.fix)}")
    sys.exit(1 if has_failed else 0)

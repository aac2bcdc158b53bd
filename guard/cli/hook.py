"""`writeguard hook`."""

import sys

import click

from guard.cli.common import command
from guard.hook.run import run_hook


@command("writeguard hook < event.json")
@click.option("--agent", metavar="NAME", expose_value=False, help="The client whose settings hold this entry.")
@click.option("--user", is_flag=True, expose_value=False, help="Leave a project that has no policy alone.")
def hook() -> None:
    """Answer one client event from standard input. Exits 2 to block."""
    sys.exit(run_hook(sys.argv[1:]))

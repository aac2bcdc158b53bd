"""run."""

import sys

import click

from guard.cli.common import command


@command("writeguard run -- make test", context_settings={"allow_interspersed_args": False})
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
def run(argv: tuple[str, ...]) -> None:
    """Run COMMAND where the kernel refuses writes outside the scope. Linux only.

    Exits with the command's status, or with 125 if the fence cannot be set up; the command has then not run.
    """
    from guard.fence.launch import run_for_user

    sys.exit(run_for_user(list(argv)))

"""`writeguard run`."""

import sys

import click

from guard.cli.common import command
from guard.clients.registry import NAMES


@command("writeguard run -- make test", context_settings={"allow_interspersed_args": False})
@click.option("--session", default="", metavar="ID", help="Hold this conversation's pin, and honour its grants.")
@click.option("--client", type=click.Choice(NAMES), help="The client that the command comes from, for the log.")
@click.option(
    "--whole-client",
    type=click.Choice(NAMES),
    help="COMMAND is this client itself. It can then write its own folder, and its hook the guard's state.",
)
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
def run(session: str, client: str | None, whole_client: str | None, argv: tuple[str, ...]) -> None:
    """Run COMMAND where each write outside the scope is refused, named and logged.

    Exits with the command's status, or with 125 if the fence cannot be set up; the command has then not run.
    """
    from guard.fence.launch import run_for_user

    if whole_client and (session or client):
        raise click.UsageError("--whole-client goes with neither --session nor --client")
    sys.exit(run_for_user(list(argv), session, whole_client or client or "", is_whole_client=bool(whole_client)))

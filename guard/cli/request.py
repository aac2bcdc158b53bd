"""`writeguard request`."""

import click

from guard.cli.common import command
from guard.clients.registry import session_in_environment
from guard.common import GuardError
from guard.judging.suggestions import prompt_words
from guard.state import receipts


@command("writeguard request CHANGELOG.md --why 'to note the renamed option'")
@click.argument("patterns", metavar="PATTERN...", nargs=-1, required=True)
@click.option("--why", required=True, metavar="TEXT", help="The reason, which the user is shown.")
def request(patterns: tuple[str, ...], why: str) -> None:
    """For an agent: ask the user to grant PATTERN for this conversation, through the client's own dialog."""
    answer = receipts.find_receipt(session_in_environment(), receipts.REQUEST, patterns)
    if not answer:
        raise GuardError(
            "nobody was asked, and nothing is granted: a request works only as an agent's whole shell command. "
            f"The user can reply with: {prompt_words(list(filter(None, patterns)))}"
        )
    click.echo(answer)

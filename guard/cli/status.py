"""`writeguard status`."""

from guard.cli.common import command
from guard.conversation.status import print_status


@command("writeguard status")
def status() -> None:
    """Show the scope, mode, layers, grants and stops in one line. It also serves as a client's status line."""
    print_status()

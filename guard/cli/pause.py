"""`writeguard pause`."""

import click

from guard.cli.common import command, current_policy
from guard.cli.fenced import refuse_inside_fence
from guard.clients.registry import session_in_environment
from guard.common.errors import GuardError
from guard.hook.pauses import DEFAULT_DURATION, end_pause, pause_for
from guard.state.beginnings import began_at


@command("writeguard pause\nwriteguard pause --for 1h\nwriteguard pause --end")
@click.option("--for", "duration", default=DEFAULT_DURATION, show_default=True, help="How long, such as 90s or 1h.")
@click.option("--end", "ends", is_flag=True, help="End every pause in the project now.")
def pause(duration: str, ends: bool) -> None:
    """Only warn, and run commands unfenced, for a while. What is protected stays blocked, and undo keeps working.

    This holds for every conversation in the project. To pause one only, write @pause in its prompt.
    """
    refuse_inside_fence("@pause:end" if ends else "@pause")
    if not ends and began_at(session_in_environment()):
        raise GuardError("this shell is an agent's. Run this in another terminal, or write @pause in a prompt")
    policy = current_policy()
    click.echo(end_pause(policy) if ends else pause_for(policy, duration))

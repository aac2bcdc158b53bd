"""`writeguard pause`."""

import click

from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command, current_policy
from guard.hook.pauses import DEFAULT_DURATION, end_pause, pause_for


@command("writeguard pause\nwriteguard pause --for 1h\nwriteguard pause --end")
@click.option("--for", "duration", default=DEFAULT_DURATION, show_default=True, help="How long, such as 90s or 1h.")
@click.option("--end", "ends", is_flag=True, help="End every pause in the project now.")
def pause(duration: str, ends: bool) -> None:
    """Only warn, and run commands unfenced, for a while. What is protected stays blocked, and undo keeps working.

    This holds for every conversation in the project. To pause one only, write @pause in its prompt.
    """
    refuse_in_agents_shell("@pause:end" if ends else "@pause", only_narrows=ends)
    policy = current_policy()
    click.echo(end_pause(policy) if ends else pause_for(policy, duration))

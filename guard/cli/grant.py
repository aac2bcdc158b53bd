"""`writeguard grant`."""

import os
import time

import click

from guard.audit.records import record_change
from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command, current_boundary, warn_of
from guard.common import GuardError
from guard.common.durations import seconds_in
from guard.common.text import printable
from guard.hook.grants import caveat, give, grants_named, targets_of
from guard.judging.suggestions import prompt_words
from guard.policy.model import Policy
from guard.state.grants import Grant, all_grants, revoke_grants


@command("writeguard grant docs/guide.md --for 2h\nwriteguard grant 3fa91c07be")
@click.argument("patterns", metavar="[PATTERN | ID]...", nargs=-1)
@click.option("--for", "duration", default="30m", show_default=True, help="How long, such as 90s, 30m, 2h or 1d.")
@click.option("--list", "lists", is_flag=True, help="Show the grants in force.")
@click.option("--revoke", is_flag=True, help="End the named grants, or all of them.")
def grant(patterns: tuple[str, ...], duration: str, lists: bool, revoke: bool) -> None:
    """Let the agent write PATTERN, or the targets of the log record ID, for a while. Protected paths stay closed.

    This holds for every conversation in the project. To grant for one only, write @grant:PATTERN in its prompt.
    """
    boundary = current_boundary()
    seconds = seconds_in(duration)
    if not seconds:
        raise click.BadParameter(f"{duration!r} is not a duration such as 30m", param_hint="--for")
    if not (patterns or lists or revoke):
        raise click.UsageError("give a PATTERN, or --list, or --revoke")
    if not lists:
        refuse_in_agents_shell("" if revoke else prompt_words(list(filter(None, patterns))), only_narrows=revoke)
    grants = [new for word in patterns for new in grants_named(boundary, os.getcwd(), word, time.time() + seconds)]
    if lists:
        click.echo("\n".join(map(_described, all_grants(boundary.policy.root))) or "No grants.")
    elif revoke:
        _revoke(boundary.policy, grants, patterns)
    else:
        warn_of(give(boundary, grants, f"granted for {duration}"))
        click.echo(f"Granted {_names(grants)} for {duration}.{caveat(boundary, grants)}")


def _described(grant: Grant) -> str:
    if grant.conversation:
        return printable(f"{grant.pattern}  for the conversation {grant.conversation}")
    return f"{printable(grant.pattern)}  until {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(grant.expires))}"


def _revoke(policy: Policy, grants: list[Grant], words: tuple[str, ...]) -> None:
    ended = revoke_grants(policy.root, [grant.pattern for grant in grants])
    if ended:
        warn_of(record_change(policy, "revoke", "revoked by the user", targets=targets_of(policy.root, ended)))
        click.echo(f"Revoked {_names(ended)}.")
    elif words:
        raise GuardError(f"no grant of {', '.join(words)} is in force; `writeguard grant --list` shows those that are")
    else:
        click.echo("No grants.")


def _names(grants: list[Grant]) -> str:
    return printable(", ".join(dict.fromkeys(grant.pattern for grant in grants)))

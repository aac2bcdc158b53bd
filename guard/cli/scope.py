"""`writeguard scope`."""

import os

import click

from guard.audit.records import record_change
from guard.cli.agents_shell import refuse_in_agents_shell
from guard.cli.common import command, current_boundary, current_policy, show, warn_of
from guard.clients import FENCED_VARIABLE
from guard.clients.registry import session_in_environment
from guard.common import GuardError
from guard.common.environment import variable
from guard.common.text import printable
from guard.conversation import pins, router
from guard.conversation.claims import claim
from guard.conversation.scope_names import pin_named, split_names
from guard.conversation.void_pins import voided
from guard.conversation.workspaces import packages_in
from guard.state import receipts


@click.group(epilog="\b\nExample:\n  writeguard scope use packages/blog")
def scope() -> None:
    """Pin, list and try out scopes: the policy's own, workspace packages and paths."""


def scope_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    try:
        policy = current_policy()
        names = [*policy.scopes, *(package.name for package in packages_in(policy.root))]
    except GuardError:
        return []
    return [name for name in names if name.startswith(typed)]


@command("writeguard scope use blog\nwriteguard scope use packages/ui @acme/core", "use")
@click.argument("names", nargs=-1, required=True, shell_complete=scope_names)
def use_scopes(names: tuple[str, ...]) -> None:
    """Pin these scopes, packages, paths or patterns for the whole project, so that the rest is closed."""
    refuse_in_agents_shell(f"@scope:{','.join(names)}")
    policy = current_policy()
    pin = pin_named(policy, os.getcwd(), split_names(names), "the command")
    pins.pin_project(policy.root, pin)
    labels = ", ".join(pin.labels)
    warn_of(record_change(policy, "scope", f"the project is pinned to {labels}", scope=pin.labels))
    click.echo(printable(f"Pinned {labels}. Writable: {current_boundary().writable()}"))
    show(printable(f"Warning: {problem}.") for name in pin.scopes if (problem := voided(policy, policy.scopes[name])))


@command("writeguard scope claim scripts/deploy.sh '**/README.md'", "claim")
@click.argument("patterns", metavar="PATTERN...", nargs=-1, required=True)
def claim_scope(patterns: tuple[str, ...]) -> None:
    """For an agent: hold this conversation, or this subagent, to these paths. A claim only narrows."""
    session = session_in_environment()
    if answer := receipts.find_receipt(session, receipts.CLAIM, patterns):
        click.echo(answer)  # the hook has made the claim already
        return
    if not session:
        raise GuardError("no conversation is named here. A claim is an agent's; to pin the project, use `scope use`")
    if variable(FENCED_VARIABLE):
        raise GuardError("nothing is claimed: inside the fence, run the claim directly and not from a program")
    policy = current_policy()
    pin = claim(policy, os.getcwd(), split_names(patterns), session)
    labels = ", ".join(pin.labels)
    warn_of(record_change(policy, "scope", f"the agent claimed {labels}", session=session, scope=pin.labels))
    click.echo(printable(f"Claimed {labels}. Writable: {current_boundary().writable(is_brief=True)}"))


@command("writeguard scope clear", "clear")
def clear_scopes() -> None:
    """Take away the project's pin, so that all scopes are writable."""
    refuse_in_agents_shell()
    policy = current_policy()
    pins.pin_project(policy.root, None)
    warn_of(record_change(policy, "scope", "the project's pin is cleared"))
    click.echo("No scope is pinned for the project.")


@command("writeguard scope list", "list")
def list_scopes() -> None:
    """Show each scope and workspace package, with * beside those that are pinned."""
    boundary = current_boundary()
    rows = {name: " ".join(rule.text for rule in entry.allow.rules) for name, entry in boundary.policy.scopes.items()}
    for package in packages_in(boundary.home):
        rows.setdefault(package.name, f"{package.folder or '.'}/ (package)")
    pinned = boundary.pinned or []
    for label in pinned:
        rows.setdefault(label, "(path)")
    width = max(map(len, rows), default=0)
    for name, places in rows.items():
        mark = "*" if name in pinned else " "
        click.echo(printable(f"{mark} {name.ljust(width)}  {places}"))
    if not rows:
        click.echo("The policy has no scopes, and there is no workspace. Any path can be pinned.")
    elif boundary.pinned is None:
        click.echo("None is pinned, so all are writable.")


@command('writeguard scope route "fix the blog\'s sitemap"', "route")
@click.argument("text")
def route(text: str) -> None:
    """Show how the router scores a prompt."""
    boundary = current_boundary()
    scores = router.score(boundary, packages_in(boundary.home), text)
    width = max((len(score.scope) for score in scores), default=0)
    for score in scores:
        reasons = [f"named as {mention}" for mention in score.mentions]
        reasons += [f"{word} {weight:.2g}" for word, weight in score.keywords.items()]
        total = f"{sum(score.keywords.values()):.2g}"
        if score.mentions:
            total = f"named + {total}"
        click.echo(printable(f"{score.scope.ljust(width)}  {total:12}  {', '.join(reasons)}".rstrip()))
    leaders = router.leaders(scores)
    if len(leaders) > 1:
        click.echo(printable(f"No guess: ambiguous between {', '.join(leaders)}"))
    elif leaders:
        click.echo(printable(f"Guess: {leaders[0]}"))
    else:
        click.echo("No guess: nothing matches")


for subcommand in (use_scopes, claim_scope, clear_scopes, list_scopes, route):
    scope.add_command(subcommand)

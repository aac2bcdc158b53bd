"""scope: pinning, listing and trying out scopes."""

import click

from guard.audit.recording import record_change
from guard.cli.common import command, current_boundary, current_policy, warn_of
from guard.errors import GuardError
from guard.scopes import pins, router
from guard.text import printable


@click.group(epilog="\b\nExample:\n  writeguard scope use blog")
def scope() -> None:
    """Pin, list and try out the policy's scopes."""


def _scope_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    try:
        return [name for name in current_policy().scopes if name.startswith(typed)]
    except GuardError:
        return []


@command("writeguard scope use blog", "use")
@click.argument("names", nargs=-1, required=True, shell_complete=_scope_names)
def use_scopes(names: tuple[str, ...]) -> None:
    """Pin these scopes for the whole project, so that the others are closed."""
    policy = current_policy()
    pins.narrowed(policy, None, list(names), "the command")
    pins.pin_project(policy.root, list(names))
    warn_of(record_change(policy, "scope", f"the project is pinned to {', '.join(names)}", scope=list(names)))
    click.echo(f"Pinned {', '.join(names)}. Writable: {printable(current_boundary().writable())}")


@command("writeguard scope clear", "clear")
def clear_scopes() -> None:
    """Take away the project's pin, so that all scopes are writable."""
    policy = current_policy()
    pins.pin_project(policy.root, None)
    warn_of(record_change(policy, "scope", "the project's pin is cleared"))
    click.echo("No scope is pinned for the project.")


@command("writeguard scope list", "list")
def list_scopes() -> None:
    """Show each scope and its patterns, with * beside those that are pinned."""
    boundary = current_boundary()
    scopes = boundary.policy.scopes
    for name, entry in scopes.items():
        mark = "*" if name in (boundary.pinned or ()) else " "
        click.echo(
            printable(
                f"{mark} {name.ljust(max(map(len, scopes)))}  {' '.join(rule.text for rule in entry.allow.rules)}"
            )
        )
    if boundary.pinned is None:
        click.echo("None is pinned, so all are writable." if scopes else "The policy has no scopes.")


@command('writeguard scope route "fix the blog\'s sitemap"', "route")
@click.argument("text")
def route(text: str) -> None:
    """Show how the router scores a prompt."""
    scores = router.score(current_boundary().scopes, text)
    for score in scores:
        reasons = [f"named as {mention}" for mention in score.mentions] + [
            f"{word} {weight:.2g}" for word, weight in score.keywords.items()
        ]
        total = f"{'named + ' * bool(score.mentions)}{sum(score.keywords.values()):.2g}"
        click.echo(
            printable(
                f"{score.scope.ljust(max(len(s.scope) for s in scores))}  {total:12}  {', '.join(reasons)}".rstrip()
            )
        )
    leaders = router.leaders(scores)
    if len(leaders) > 1:
        click.echo(f"No guess: ambiguous between {', '.join(leaders)}")
    else:
        click.echo(f"Guess: {leaders[0]}" if leaders else "No guess: nothing matches")


for subcommand in (use_scopes, clear_scopes, list_scopes, route):
    scope.add_command(subcommand)

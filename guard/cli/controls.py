"""grant and scope: the user's controls."""

import os
import re
import time
from pathlib import Path

import click

from guard.audit.logfile import Reader, timestamp
from guard.audit.query import find_record
from guard.audit.recording import record_change
from guard.cli.common import command, current_boundary, current_policy, seconds_in, warn_of
from guard.errors import GuardError
from guard.policy.boundary import Boundary
from guard.policy.patterns import BadPattern, Patterns, compile_rule, escaped
from guard.scopes import pins, router
from guard.state.grants import Grant, add_grant, grants_of, revoke_grants
from guard.text import printable


def _grant_for(boundary: Boundary, word: str, expires: float) -> Grant:
    """A relative pattern starts at the root, as in the block's message, unless it exists only from here."""
    text, home = os.path.expanduser(word), boundary.home
    if not text.startswith("/"):
        is_local = text.startswith(("./", "../")) or (os.path.lexists(text) and not os.path.lexists(f"{home}/{text}"))
        text = f"{os.getcwd() if is_local else home}/{text}"
    elif not os.path.exists(top := "/".join(text.split("/")[:2])) or (
        os.path.exists(home + top) and not text.startswith(home)
    ):
        text = home + text
    is_literal = os.path.lexists(text)
    path = os.path.realpath(text) if is_literal else os.path.normpath(text)
    inside = boundary.relative(path)
    pattern = path if inside is None else f"/{inside or '**'}"
    pattern = (escaped(pattern) if is_literal and inside != "" else pattern) + "/" * (
        inside != "" and (word.endswith("/") or Path(path).is_dir())
    )
    try:
        Patterns([compile_rule(pattern)])
    except BadPattern as error:
        raise GuardError(f"bad pattern {word!r}: {error}") from error
    ruling = boundary.rule(re.sub(r"\\(.)", r"\1", path) if not is_literal else path, pattern.endswith("/"))
    if word.startswith("!") or ruling.is_protected:
        raise GuardError(f"{word} cannot be granted: {ruling.reason if ruling.is_protected else 'a grant only adds'}")
    return Grant(pattern, inside is None, expires)


def _patterns_of(boundary: Boundary, word: str) -> list[str]:
    if not re.fullmatch(r"[0-9a-f]{10}", word) or os.path.lexists(word):
        return [word]
    record = find_record(Reader(), word)
    if record["project"] != boundary.policy.root:
        raise GuardError(f"record {word} belongs to the project {record['project']}; grant it from there")
    if not record.get("grant"):
        raise GuardError(f"record {word} names no refused path")
    return [pattern if pattern.startswith("/") else f"{boundary.home}/{pattern}" for pattern in record["grant"]]


@command("writeguard grant docs/guide.md --for 2h\nwriteguard grant 3fa91c07be")
@click.argument("patterns", metavar="[PATTERN | ID]...", nargs=-1)
@click.option("--for", "duration", default="30m", show_default=True, help="How long, such as 90s, 30m, 2h or 1d.")
@click.option("--list", "lists", is_flag=True, help="Show the grants in force.")
@click.option("--revoke", is_flag=True, help="End the named grants, or all of them.")
def grant(patterns: tuple[str, ...], duration: str, lists: bool, revoke: bool) -> None:
    """Let the agent write PATTERN, or the targets of the log record ID, for a while. Protected paths stay closed."""
    boundary = current_boundary()
    policy, seconds = boundary.policy, seconds_in(duration)
    if not seconds:
        raise click.BadParameter(f"{duration!r} is not a duration such as 30m", param_hint="--for")
    if not (patterns or lists or revoke):
        raise click.UsageError("give a PATTERN, or --list, or --revoke")
    grants = [
        _grant_for(boundary, text, time.time() + seconds) for word in patterns for text in _patterns_of(boundary, word)
    ]
    if lists:
        lines = [
            f"{printable(g.pattern)}  until {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(g.expires))}"
            for g in grants_of(policy.root)
        ]
        click.echo("\n".join(lines) or "No grants.")
    elif revoke:
        ended = revoke_grants(policy.root, [g.pattern for g in grants])
        if patterns and not ended:
            raise GuardError(
                f"no grant of {', '.join(patterns)} is in force; `writeguard grant --list` shows those that are"
            )
        warn_of(
            record_change(policy, "revoke", "revoked by the user", targets=_targets(policy.root, ended))
            if ended
            else ""
        )
        click.echo(f"Revoked {printable(', '.join(ended))}." if ended else "No grants.")
    else:
        for new in grants:
            add_grant(policy.root, new)
        names = [new.pattern for new in grants]
        targets = [new.pattern if new.is_outside else policy.root + new.pattern for new in grants]
        warn_of(
            record_change(
                policy, "grant", f"granted for {duration}", targets=targets, expires=timestamp(grants[0].expires)
            )
        )
        click.echo(f"Granted {printable(', '.join(names))} for {duration}.")


def _targets(root: str, patterns: list[str]) -> list[str]:
    outside = {grant.pattern for grant in grants_of(root, alive_at=0) if grant.is_outside}
    return [pattern if pattern in outside else root + pattern for pattern in patterns]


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
    click.echo(
        f"Guess: {leaders[0]}"
        if len(leaders) == 1
        else f"No guess: ambiguous between {', '.join(leaders)}"
        if leaders
        else "No guess: nothing matches"
    )


for subcommand in (use_scopes, clear_scopes, list_scopes, route):
    scope.add_command(subcommand)

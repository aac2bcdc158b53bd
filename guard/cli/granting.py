"""grant: the user's narrow, expiring exceptions."""

import os
import re
import time
from pathlib import Path

import click

from guard.audit.logfile import Reader, timestamp
from guard.audit.query import find_record
from guard.audit.recording import record_change
from guard.cli.common import command, current_boundary, seconds_in, warn_of
from guard.errors import GuardError
from guard.policy.boundary import Boundary
from guard.policy.patterns import BadPattern, Patterns, compile_rule, escaped
from guard.state.grants import Grant, add_grant, grants_of, revoke_grants
from guard.text import printable


def _grant_for(boundary: Boundary, word: str, expires: float) -> Grant:
    """A relative pattern starts at the root, as in the block's message, unless it exists only from here."""
    if not word.strip():
        raise GuardError("an empty pattern cannot be granted; `.` at the root is the whole project")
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
    is_only_folder = word.endswith("/.") and pattern.endswith("/")
    return Grant(pattern + "." * is_only_folder, inside is None, expires)


def _patterns_of(boundary: Boundary, word: str) -> list[str]:
    if not re.fullmatch(r"[0-9a-f]{10}", word) or os.path.lexists(word):
        return [word]
    record = find_record(Reader(), word)
    if record["project"] != boundary.checkouts.main:
        raise GuardError(f"record {word} belongs to the project {record['project']}; grant it from there")
    if not record.get("grant"):
        raise GuardError(f"record {word} names no path that can be granted")
    return [os.path.join(boundary.home, pattern) for pattern in record["grant"]]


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

"""`writeguard diff`."""

import os
import sys

import click

from guard.changes.changeset import check_range, check_work_tree
from guard.cli.common import command, show
from guard.common.text import counted, printable
from guard.conversation.scope_names import split_names

MOST_SHOWN = 50


@command("writeguard diff --staged\nwriteguard diff origin/main..HEAD --scope packages/web")
@click.argument("span", metavar="[RANGE]", required=False)
@click.option("--staged", "--cached", is_flag=True, help="Check what is about to be committed.")
@click.option("--scope", "scopes", multiple=True, metavar="NAME", help="Judge by this scope, package or path alone.")
def diff(span: str | None, staged: bool, scopes: tuple[str, ...]) -> None:
    """Check the work tree, the index or a RANGE of commits. Exits 0 if all is in scope, 1 if not, 2 on an error."""
    if span and staged:
        raise click.UsageError("choose one of RANGE and --staged")
    words = split_names(scopes)
    if not all(words):
        raise click.BadParameter("it names no scope", param_hint="--scope")
    outcome = check_range(os.getcwd(), span, words) if span else check_work_tree(os.getcwd(), staged, words)
    if outcome.note:
        click.echo(outcome.note)
    refused = outcome.refused
    if not refused:
        click.echo("All changes are in scope.")
        return
    click.echo(f"{counted(len(refused), 'change')} outside the scope:")
    show(f"  {printable(path)}  {printable(ruling.reason)}" for path, ruling in refused[:MOST_SHOWN])
    if len(refused) > MOST_SHOWN:
        click.echo(f"  and {len(refused) - MOST_SHOWN:,} more")
    if staged:
        click.echo("An agent should unstage these. A person can commit them with `git commit --no-verify`.")
    sys.exit(1)

"""diff."""

import os
import sys

import click

from guard.cli.common import command, show
from guard.diff.changeset import out_of_scope
from guard.text import counted, printable

MOST_SHOWN = 50


@command("writeguard diff --staged\nwriteguard diff origin/main..HEAD")
@click.argument("span", metavar="[RANGE]", required=False)
@click.option("--staged", "--cached", is_flag=True, help="Check what is about to be committed.")
def diff(span: str | None, staged: bool) -> None:
    """Check the work tree, the index or a RANGE of commits. Exits 0 if all is in scope, 1 if not, 2 on an error."""
    if span and staged:
        raise click.UsageError("choose one of RANGE and --staged")
    found = out_of_scope(os.getcwd(), staged, span)
    click.echo(f"{counted(len(found), 'change')} outside the scope:" if found else "All changes are in scope.")
    show(f"  {printable(path)}  {printable(ruling.reason)}" for path, ruling in found[:MOST_SHOWN])
    show([f"  and {len(found) - MOST_SHOWN:,} more"] * (len(found) > MOST_SHOWN))
    show(
        ["An agent should unstage these. A person can commit them with `git commit --no-verify`."]
        * bool(found and staged)
    )
    sys.exit(int(bool(found)))

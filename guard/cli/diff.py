"""`writeguard diff`."""

import os
import sys

import click

from guard.changes import github
from guard.changes.changeset import Outcome, check_range, check_work_tree
from guard.cli.common import command, show
from guard.common.text import counted, printable
from guard.conversation.scope_names import split_names

MOST_SHOWN = 50


@command("writeguard diff --staged\nwriteguard diff origin/main..HEAD --scope packages/web")
@click.argument("span", metavar="[RANGE]", required=False)
@click.option("--staged", "--cached", is_flag=True, help="Check what is about to be committed.")
@click.option("--scope", "scopes", multiple=True, metavar="NAME", help="Judge by this scope, package or path alone.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "github"]),
    default="text",
    help="With github, annotate each file, and add to the job's summary.",
)
@click.option("--warn-only", is_flag=True, help="List what is out of scope, and exit 0 all the same.")
def diff(span: str | None, staged: bool, scopes: tuple[str, ...], form: str, warn_only: bool) -> None:
    """Check the work tree, the index or a RANGE of commits. Exits 0 if all is in scope, 1 if not, 2 on an error."""
    if span and staged:
        raise click.UsageError("choose one of RANGE and --staged")
    words = split_names(scopes)
    if not all(words):
        raise click.BadParameter("it names no scope", param_hint="--scope")
    outcome = check_range(os.getcwd(), span, words) if span else check_work_tree(os.getcwd(), staged, words)
    if form == "github":
        show(github.workflow_commands(outcome, warn_only))
        if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(summary_file, "a", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in github.summary(outcome, words, warn_only))
    else:
        _show_as_text(outcome, staged)
    sys.exit(1 if outcome.refused and not warn_only else 0)


def _show_as_text(outcome: Outcome, staged: bool) -> None:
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

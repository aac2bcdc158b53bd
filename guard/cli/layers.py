"""run, diff and restore: the fence and the diff check."""

import os
import sys

import click

from guard.audit.recording import record_change
from guard.cli.common import command, likely_root, show, warn_of
from guard.diff import restoring
from guard.diff.changeset import out_of_scope
from guard.errors import GuardError
from guard.text import counted, printable

MOST_SHOWN = 50


@command("writeguard run -- make test", context_settings={"allow_interspersed_args": False})
@click.argument("argv", metavar="-- COMMAND...", nargs=-1, required=True)
def run(argv: tuple[str, ...]) -> None:
    """Run COMMAND where the kernel refuses writes outside the scope. Linux only.

    Exits with the command's status, or with 125 if the fence cannot be set up; the command has then not run.
    """
    from guard.fence.launch import run_for_user

    sys.exit(run_for_user(list(argv)))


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


@command("writeguard restore --dry-run")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Only list the files.")
def restore(yes: bool, dry_run: bool) -> None:
    """Put the files that the diff check reported back as they were. What that replaces is kept."""
    root = likely_root()
    files = restoring.restorable_files(root)
    if not files:
        click.echo("Nothing to restore.")
        return
    for file in files:
        note = "  (it has changed again since the report)" * (file.current != file.reported)
        click.echo(
            f"  {printable(file.place.removeprefix(root + '/'))}  will be "
            f"{'put back' if file.original else 'removed'}{note}"
        )
    if dry_run:
        return
    if not yes:
        click.confirm(f"Restore {counted(len(files), 'file')}?", abort=True)
    backup, restored = restoring.new_backup_folder(root), []
    for file in sorted(files, key=lambda file: bool(file.original)):  # removals first, as they may be in the way
        try:
            restoring.restore(root, file, backup)
            restored.append(file.place)
        except (GuardError, OSError) as error:
            click.echo(f"{printable(file.path)} was not restored: {error}", err=True)
    warn_of(record_change(root, "restore", f"the replaced files are in {backup}", targets=restored[:MOST_SHOWN]))
    click.echo(
        f"Restored {counted(len(restored), 'file')}."
        + f" What was replaced is kept in {printable(backup)}" * os.path.isdir(backup)
    )
    sys.exit(int(len(restored) < len(files)))

"""restore."""

import os
import sys

import click

from guard.audit.recording import record_change
from guard.cli.common import command, likely_root, warn_of
from guard.diff import restoring
from guard.errors import GuardError
from guard.text import counted, printable

MOST_SHOWN = 50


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

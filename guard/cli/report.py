"""`writeguard report`."""

import os
from pathlib import Path
from typing import Any

import click

from guard.audit.report import Report
from guard.cli.common import command
from guard.cli.log import chosen_records, filter_options, warn_of_damage
from guard.common.text import counted, printable


@command("writeguard report --output /tmp/report.html\nwriteguard report --from logs/ --output team.html")
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)
@filter_options
def report(output: Path, **criteria: Any) -> None:
    """Write the log as one self-contained HTML page."""
    reader, chosen = chosen_records(**criteria)
    summed = Report(chosen.apply(reader))
    with open(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.writelines(summed.page(os.path.basename(chosen.project or "all projects")))
    click.echo(f"Wrote {printable(str(output))}, with {counted(summed.count, 'record')}.")
    warn_of_damage(reader)

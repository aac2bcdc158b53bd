"""`writeguard report`."""

import os
from pathlib import Path
from typing import Any

import click

from guard.audit.logfile import Reader
from guard.audit.report import Report
from guard.cli.common import command
from guard.cli.log import chosen_filter, filter_options
from guard.common.text import counted, printable


@command("writeguard report --output /tmp/report.html")
@click.option(
    "--output", "-o", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)
@filter_options
def report(output: Path, **criteria: Any) -> None:
    """Write the log as one self-contained HTML page."""
    chosen = chosen_filter(**criteria)
    summed = Report(chosen.apply(Reader()))
    with open(os.open(output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.writelines(summed.page(os.path.basename(chosen.project or "all projects")))
    click.echo(f"Wrote {printable(str(output))}, with {counted(summed.count, 'record')}.")

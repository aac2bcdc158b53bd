"""`writeguard log`."""

import json
import sys
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from guard.audit import formats, query
from guard.audit.logfile import Reader, timestamp
from guard.audit.other_logs import OtherLogs
from guard.cli.common import command, likely_root, show
from guard.common.checkouts import project_of
from guard.common.durations import seconds_in
from guard.common.text import counted

TABLE_ROWS = 200


def _since(context: click.Context, parameter: click.Parameter, text: str | None) -> str:
    if not text:
        return ""
    seconds = seconds_in(text)
    if seconds is not None:
        return timestamp(max(time.time() - seconds, 0))
    try:
        return timestamp(datetime.fromisoformat(text).timestamp())
    except ValueError as error:
        raise click.BadParameter(f"{text!r} is neither a duration such as 2h nor a date such as 2026-03-01") from error


def filter_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--since", callback=_since, help="A duration such as 2h, or a date or time in ISO form."),
        click.option("--session", default="", help="A conversation's id, or its start."),
        click.option("--path", default="", help="A target, a folder that holds one, or a glob."),
        click.option("--decision", "decisions", multiple=True, type=click.Choice(query.KINDS), help="May be repeated."),
        click.option("--tool", default="", help="Such as Bash or Edit."),
        click.option("--all-projects", is_flag=True, help="Not only this project."),
        click.option(
            "--from",
            "sources",
            multiple=True,
            metavar="FILE",
            type=click.Path(exists=True, path_type=Path),
            help="Read another machine's log, or a folder of logs, in place of yours. May be repeated.",
        ),
    )
    for option in reversed(options):
        function = option(function)
    return function


def chosen_records(sources: tuple[Path, ...], all_projects: bool, **criteria: Any) -> tuple[Reader, query.Filter]:
    """Other machines keep the project at other paths, so all of their projects count."""
    project = None if all_projects or sources else project_of(likely_root())
    return OtherLogs(sources) if sources else Reader(), query.Filter(project=project, **criteria)


def warn_of_damage(reader: Reader) -> None:
    if reader.damaged:
        click.echo(f"Passed over {counted(reader.damaged, 'damaged line')} of the log.", err=True)


@command("writeguard log --since 2h --decision deny\nwriteguard log 3fa91c07be")
@click.argument("record_id", metavar="[ID]", required=False)
@filter_options
@click.option("--json", "as_json", is_flag=True, help="One JSON object a line.")
@click.option("--csv", "as_csv", is_flag=True, help="For a spreadsheet.")
@click.option("--stats", is_flag=True, help="The top paths, programs and rules.")
@click.option("--limit", type=click.IntRange(min=1), help=f"Only the latest. A table shows {TABLE_ROWS} by default.")
def log(record_id: str | None, as_json: bool, as_csv: bool, stats: bool, limit: int | None, **criteria: Any) -> None:
    """Show what was blocked, asked, granted and undone, or the record ID in full."""
    if [as_json, as_csv, stats].count(True) > 1:
        raise click.UsageError("choose one of --json, --csv and --stats")
    reader, wanted = chosen_records(**criteria)
    records = iter([query.find_record(reader, record_id)]) if record_id else wanted.apply(reader)
    if limit and (as_json or as_csv or stats):
        records = iter(deque(records, maxlen=limit))
    if as_json:
        sys.stdout.writelines(json.dumps(record) + "\n" for record in records)
    elif as_csv:
        formats.write_csv(records, sys.stdout)
    elif stats:
        show(formats.summary(query.Statistics(records)))
    elif record_id:
        show(formats.in_full(next(records)))
    else:
        show(formats.table(records, limit or TABLE_ROWS, names_people=bool(criteria["sources"])))
    warn_of_damage(reader)

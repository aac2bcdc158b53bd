"""Records for a terminal and for a spreadsheet."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

from guard.audit.query import Statistics, local_time, routes, shown, subject
from guard.text import counted, printable

if TYPE_CHECKING:
    from guard.audit.logfile import Record

CSV_COLUMNS = (
    "id time decision project session subagent tool command targets rule reason scope policy workaround_of".split()
)
TOP = 10


def table(records: Iterable[Record], most: int) -> Iterator[str]:
    """The latest `most` records, and then the workarounds among them."""
    numbered = deque(enumerate(records, start=1), maxlen=most)
    if not numbered:
        yield "No records."
        return
    latest = [record for _, record in numbered]
    rows = [["ID", "TIME", "DECISION", "TOOL", "TARGET", "COMMAND"]]
    for record in latest:
        decision = record["decision"] + "!" * ("workaround_of" in record)
        cells = [
            record["id"],
            local_time(record),
            decision,
            record.get("tool") or "",
            subject(record),
            record.get("command") or "",
        ]
        rows.append([printable(cell, 60) for cell in cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    groups: dict[str, list[Record]] = {}
    for record in latest:
        groups.setdefault(record.get("workaround_of") or record["id"], []).append(record)
    for group in groups.values():
        if "workaround_of" in group[-1]:
            steps = ", then ".join(f"{routes(record)[0]} ({record['id']})" for record in group)
            yield printable(f"! Workaround: one conversation went for {subject(group[-1])} by {steps}")
    if numbered[-1][0] > most:
        yield f"The latest {most:,} of {counted(numbered[-1][0], 'record')}; --limit shows more."


def in_full(record: Record) -> Iterator[str]:
    for key, value in record.items():
        items = value if isinstance(value, list) else value.split("\n") if isinstance(value, str) else [value]
        for index, item in enumerate(item for item in items if item is not None):
            text = (
                ", ".join(f"{name}: {detail}" for name, detail in item.items()) if isinstance(item, dict) else str(item)
            )
            yield printable(f"{'' if index else key:14} {text}")


def summary(statistics: Statistics) -> Iterator[str]:
    yield ", ".join(f"{count:,} {decision}" for decision, count in statistics.decisions.most_common()) or "No records."
    if statistics.workarounds:
        yield counted(statistics.workarounds, "workaround")
    for title, counter in (("paths", statistics.paths), ("programs", statistics.programs), ("rules", statistics.rules)):
        yield from [f"\nTop {title}"] * bool(counter)
        yield from (f"{count:7,}  {printable(name, 100)}" for name, count in counter.most_common(TOP))


def write_csv(records: Iterable[Record], stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(CSV_COLUMNS)
    for record in records:
        values = record | {"targets": [shown(record, target) for target in record.get("targets", ())]}
        writer.writerow([_cell(values.get(column)) for column in CSV_COLUMNS])


def _cell(value: object) -> str:
    text = printable(" ".join(value) if isinstance(value, list) else str(value or ""))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # or a spreadsheet would run it

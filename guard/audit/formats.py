"""Records for a terminal and for a spreadsheet."""

from __future__ import annotations

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import TextIO

from guard.audit.logfile import Record
from guard.audit.query import Statistics, local_time, person, repository, routes, shown, subject
from guard.common.text import counted, printable

CSV_COLUMNS = """
    id time decision project session subagent tool command targets rule reason scope policy workaround_of
    user host repository
    """.split()
TOP = 10
_WIDEST_CELL = 60


def table(records: Iterable[Record], most: int, names_people: bool) -> Iterator[str]:
    """The latest `most` records, and then the workarounds among them."""
    numbered = deque(enumerate(records, start=1), maxlen=most)
    if not numbered:
        yield "No records."
        return
    latest, total = [record for _, record in numbered], numbered[-1][0]
    rows = [["ID", "TIME", "DECISION", "TOOL", "TARGET", "COMMAND"], *map(_cells, latest)]
    if names_people:
        people = [[printable(name(record), _WIDEST_CELL) for name in (person, repository)] for record in latest]
        rows = [[*row[:2], *who, *row[2:]] for row, who in zip(rows, [["WHO", "REPOSITORY"], *people], strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield from _workarounds(latest)
    if total > most:
        yield f"The latest {most:,} of {counted(total, 'record')}; --limit shows more."


def _cells(record: Record) -> list[str]:
    decision = f"{record['decision']}!" if "workaround_of" in record else record["decision"]
    tool, command = record.get("tool") or "", record.get("command") or ""
    cells = [record["id"], local_time(record["time"]), decision, tool, subject(record), command]
    return [printable(cell, _WIDEST_CELL) for cell in cells]


def _workarounds(records: list[Record]) -> Iterator[str]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.get("workaround_of") or record["id"], []).append(record)
    for group in groups.values():
        if "workaround_of" in group[-1]:
            steps = ", then ".join(f"{routes(record)[0]} ({record['id']})" for record in group)
            yield printable(f"! Workaround: one conversation went for {subject(group[-1])} by {steps}")


def in_full(record: Record) -> Iterator[str]:
    for key, value in record.items():
        label = key
        for line in _lines(value):
            yield printable(f"{label:14} {line}")
            label = ""


def _lines(value: object) -> list[str]:
    if value is None:
        return []
    if isinstance(value, list):
        return [_one_line(item) for item in value if item is not None]
    return _one_line(value).split("\n")


def _one_line(item: object) -> str:
    return ", ".join(f"{name}: {detail}" for name, detail in item.items()) if isinstance(item, dict) else str(item)


def summary(statistics: Statistics) -> Iterator[str]:
    yield printable(_counts(statistics.decisions)) or "No records."
    if statistics.workarounds:
        yield counted(statistics.workarounds, "workaround")
    if len(statistics.by_person) > 1:
        yield "\nBy person and repository"
        for (name, where), decisions in sorted(statistics.by_person.items()):
            yield printable(f"  {name}  {where}  {_counts(decisions)}")
    for title, counter in (("paths", statistics.paths), ("programs", statistics.programs), ("rules", statistics.rules)):
        if counter:
            yield f"\nTop {title}"
        yield from (f"{count:7,}  {printable(name, 100)}" for name, count in counter.most_common(TOP))


def _counts(decisions: Counter[str]) -> str:
    return ", ".join(f"{count:,} {decision}" for decision, count in decisions.most_common())


def write_csv(records: Iterable[Record], stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(CSV_COLUMNS)
    for record in records:
        values = record | {"targets": [shown(record, target) for target in record.get("targets", ())]}
        writer.writerow([_cell(values.get(column)) for column in CSV_COLUMNS])


def _cell(value: object) -> str:
    text = printable(" ".join(value) if isinstance(value, list) else str(value or ""))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text  # or a spreadsheet would run it

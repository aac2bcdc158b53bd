"""The log as one self-contained HTML page. All text is escaped here; the page's script only hides rows."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple

from guard.audit.logfile import Record
from guard.audit.query import ATTEMPTS, Statistics, local_time, person, repository, shown, subject
from guard.common.text import counted, printable

MOST_ROWS = 5000
_MOST_BARS = 60
_BUCKETS = {
    "minute": timedelta(minutes=1),
    "10 minutes": timedelta(minutes=10),
    "hour": timedelta(hours=1),
    "6 hours": timedelta(hours=6),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "30 days": timedelta(days=30),
    "year": timedelta(days=365),
}
_PERSON_COLUMNS = {
    "Blocked": ("deny",),
    "Asked or warned": ("ask", "warn"),
    "Grants": ("grant",),
    "Undos": ("undo", "restore"),
    "Pauses": ("pause",),
}


class _Row(NamedTuple):
    """All that the page shows of a record."""

    time: str
    id: str
    person: str
    repository: str
    session: str
    decision: str
    workaround_of: str
    tool: str
    targets: str
    reason: str
    command: str


class Report:
    """Reads the records once, and keeps only sums and the latest rows."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.count = 0
        self._first_time = ""
        self._statistics = Statistics()
        self._minutes: Counter[str] = Counter()
        self._latest: deque[_Row] = deque(maxlen=MOST_ROWS)
        for record in records:
            self._take(record)

    def _take(self, record: Record) -> None:
        self.count += 1
        self._first_time = self._first_time or record["time"]
        self._statistics.add(record)
        if record["decision"] in ATTEMPTS:
            self._minutes[record["time"][: len("2026-01-01T00:00")]] += 1
        targets = "\n".join(shown(record, target) for target in record.get("targets", ()))
        reason = record.get("reason") if targets else subject(record)
        self._latest.append(
            _Row(
                time=record["time"],
                id=record["id"],
                person=person(record),
                repository=repository(record),
                session=record.get("session") or "",
                decision=record["decision"],
                workaround_of=record.get("workaround_of") or "",
                tool=record.get("tool") or "",
                targets=targets,
                reason=reason or "",
                command=record.get("command") or "",
            )
        )

    def page(self, title: str) -> Iterator[str]:
        """Yield the page in pieces, so that it is never held whole."""
        template = files("guard.audit").joinpath("report.html").read_text(encoding="utf-8")
        head, _, tail = template.partition("$conversations")
        yield Template(head).substitute(
            title=_text(title),
            period=self._period(),
            figures=self._figures(),
            people=_people(self._statistics.by_person),
            timeline=_timeline(self._minutes),
            paths=_ranking(self._statistics.paths),
        )
        groups: dict[tuple[str, str], list[_Row]] = {}
        for row in self._latest:
            groups.setdefault((row.person, row.repository), []).append(row)
        for _, rows in sorted(groups.items()):
            yield from _group(rows)
        yield tail

    def _period(self) -> str:
        if not self._latest:
            return "No records"
        period = f"{local_time(self._first_time)} to {local_time(self._latest[-1].time)}"
        if self.count > MOST_ROWS:
            return f"{period}; the latest {MOST_ROWS:,} of {self.count:,} are listed"
        return period

    def _figures(self) -> str:
        decisions = self._statistics.decisions
        figures = {
            "blocked": decisions["deny"],
            "asked or warned": decisions["ask"] + decisions["warn"],
            "workarounds": self._statistics.workarounds,
            "undos": decisions["undo"] + decisions["restore"],
            "pauses": decisions["pause"],
            "diff reports": decisions["changed"],
            "guard errors": decisions["error"],
        }
        return "".join(
            f"<li><b>{number:,}</b>{name.removesuffix('s') if number == 1 else name}</li>"
            for name, number in figures.items()
        )


def _text(value: object) -> str:
    return escape("\n".join(map(printable, str(value).split("\n"))))


def _timeline(minutes: Counter[str]) -> str:
    if not minutes:
        return "<p>No attempts.</p>"
    start, end = _local(min(minutes)), _local(max(minutes))
    name = next((name for name, size in _BUCKETS.items() if (end - start) / size < _MOST_BARS), "year")
    size = _BUCKETS[name]
    counts: Counter[int] = Counter()
    for minute, count in minutes.items():
        counts[max((_local(minute) - start) // size, 0)] += count
    tallest = max(counts.values())
    labels = [f"{start + size * index:%Y-%m-%d %H:%M}" for index in range(max(counts) + 1)]
    bars = "".join(
        f'<i style="height:{100 * counts[index] / tallest:.0f}%" title="{label}: {counts[index]}"></i>'
        for index, label in enumerate(labels)
    )
    legend = f"<span>{labels[0]}</span><span>per {name}; at most {tallest:,}</span><span>{labels[-1]}</span>"
    return f'<div class="bars" role="img" aria-label="Attempts per {name}">{bars}</div><p class="legend">{legend}</p>'


def _local(minute: str) -> datetime:
    return datetime.fromisoformat(f"{minute}Z").astimezone().replace(tzinfo=None)


def _ranking(paths: Counter[str]) -> str:
    top = paths.most_common(8)
    if not top:
        return "<p>No paths.</p>"
    rows = (
        f'<tr><td><code>{_text(path)}</code></td><td class="count">{count:,}</td>'
        f'<td class="share"><i style="width:{100 * count / top[0][1]:.0f}%"></i></td></tr>'
        for path, count in top
    )
    return f"<table>{''.join(rows)}</table>"


def _people(by_person: dict[tuple[str, str], Counter[str]]) -> str:
    head = "".join(f'<th class="count">{title}</th>' for title in _PERSON_COLUMNS)
    rows = []
    for (name, where), decisions in sorted(by_person.items()):
        counts = (sum(decisions[kind] for kind in kinds) for kinds in _PERSON_COLUMNS.values())
        cells = "".join(f'<td class="count">{count:,}</td>' for count in counts)
        rows.append(f"<tr><td>{_text(name)}</td><td><code>{_text(where)}</code></td>{cells}</tr>")
    return f"<table><tr><th>Person</th><th>Repository</th>{head}</tr>{''.join(rows)}</table>"


def _group(rows: list[_Row]) -> Iterator[str]:
    """One person's conversations in one repository, the latest first."""
    conversations: dict[str, list[_Row]] = {}
    for row in rows:
        conversations.setdefault(row.session, []).append(row)
    yield f"<article><h2>{_text(rows[0].person)} <small>in {_text(rows[0].repository)}</small></h2>"
    for conversation in sorted(conversations.values(), key=lambda rows: rows[-1].time, reverse=True):
        yield from _conversation(conversation)
    yield "</article>"


def _conversation(rows: list[_Row]) -> Iterator[str]:
    session = rows[0].session
    name = f"Conversation <code>{_text(session)}</code>" if session else "Outside any conversation"
    yield f"<details open><summary>{name} <small>{counted(len(rows), 'record')}</small></summary><table>"
    yield "<thead><tr><th>Time</th><th>Decision</th><th>Tool</th><th>Target</th><th>Command</th></tr></thead><tbody>"
    yield from map(_row, rows)
    yield "</tbody></table></details>"


def _row(row: _Row) -> str:
    flag = ""
    if row.workaround_of:
        flag = f' <span class="tag workaround" title="after {_text(row.workaround_of)}">workaround</span>'
    return (
        f"<tr><td>{local_time(row.time)}<small>{_text(row.id)}</small></td>"
        f'<td><span class="tag {_text(row.decision)}">{_text(row.decision)}</span>{flag}</td>'
        f"<td>{_text(row.tool)}</td><td><code>{_text(row.targets)}</code><small>{_text(row.reason)}</small></td>"
        f"<td><code>{_text(row.command)}</code></td></tr>"
    )

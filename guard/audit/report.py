"""The log as one self-contained HTML page. All text is escaped here; the page's script only hides rows."""

from __future__ import annotations

from collections import Counter
from datetime import datetime, timedelta
from html import escape
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING

from guard.audit.query import ATTEMPTS, Statistics, local_time, shown, subject
from guard.text import counted, printable

if TYPE_CHECKING:
    from guard.audit.logfile import Record

MOST_ROWS = 5000
_MOST_BARS = 60
_BUCKETS = {
    "minute": 60,
    "10 minutes": 600,
    "hour": 3600,
    "6 hours": 21600,
    "day": 86400,
    "week": 604800,
    "30 days": 2592000,
}


def _text(value: object) -> str:
    return escape("\n".join(map(printable, str(value or "").split("\n"))))


def render(records: list[Record], title: str) -> str:
    statistics, latest = Statistics(records), records[-MOST_ROWS:]
    figures = {
        "blocked": statistics.decisions["deny"],
        "asked or warned": statistics.decisions["ask"] + statistics.decisions["warn"],
        "workarounds": statistics.workarounds,
        "diff reports": statistics.decisions["changed"],
        "guard errors": statistics.decisions["error"],
    }
    conversations: dict[str, list[Record]] = {}
    for record in latest:
        conversations.setdefault(record.get("session") or "", []).append(record)
    period = f"{local_time(records[0])} to {local_time(records[-1])}" if records else "No records"
    return Template(files("guard.audit").joinpath("report.html").read_text(encoding="utf-8")).substitute(
        title=_text(title),
        period=period + f"; the latest {MOST_ROWS:,} of {len(records):,} are listed" * (len(records) > MOST_ROWS),
        figures="".join(f"<li><b>{number:,}</b>{name}</li>" for name, number in figures.items()),
        timeline=_timeline([record for record in records if record["decision"] in ATTEMPTS]),
        paths=_ranking(statistics.paths),
        conversations="".join(
            _conversation(*item) for item in sorted(conversations.items(), key=lambda i: i[1][-1]["time"], reverse=True)
        ),
    )


def _timeline(attempts: list[Record]) -> str:
    if not attempts:
        return "<p>No attempts.</p>"
    times = [datetime.fromisoformat(record["time"]).astimezone().replace(tzinfo=None) for record in attempts]
    start, span = min(times).replace(second=0), (max(times) - min(times)).total_seconds()
    name, size = next(((n, s) for n, s in _BUCKETS.items() if span / s < _MOST_BARS), ("year", 31536000))
    counts = Counter(int((time - start).total_seconds() // size) for time in times)
    tallest = max(counts.values())
    labels = [f"{start + timedelta(seconds=size * index):%Y-%m-%d %H:%M}" for index in range(max(counts) + 1)]
    bars = "".join(
        f'<i style="height:{100 * counts[i] / tallest:.0f}%" title="{label}: {counts[i]}"></i>'
        for i, label in enumerate(labels)
    )
    legend = f"<span>{labels[0]}</span><span>per {name}; at most {tallest:,}</span><span>{labels[-1]}</span>"
    return f'<div class="bars" role="img" aria-label="Attempts per {name}">{bars}</div><p class="legend">{legend}</p>'


def _ranking(paths: Counter[str]) -> str:
    rows = (
        f'<tr><td><code>{_text(path)}</code></td><td class="count">{count:,}</td>'
        f'<td class="share"><i style="width:{100 * count / max(paths.values()):.0f}%"></i></td></tr>'
        for path, count in paths.most_common(8)
    )
    return f"<table>{''.join(rows)}</table>" if paths else "<p>No paths.</p>"


def _conversation(session: str, records: list[Record]) -> str:
    name = f"Conversation <code>{_text(session)}</code>" if session else "Outside any conversation"
    head = "<thead><tr><th>Time</th><th>Decision</th><th>Tool</th><th>Target</th><th>Command</th></tr></thead>"
    rows = "".join(map(_row, records))
    return (
        f"<details open><summary>{name} <small>{counted(len(records), 'record')}</small></summary><table>"
        f"{head}<tbody>{rows}</tbody></table></details>"
    )


def _row(record: Record) -> str:
    flag = (
        f' <span class="tag workaround" title="after {_text(record["workaround_of"])}">workaround</span>'
        if "workaround_of" in record
        else ""
    )
    targets = "\n".join(shown(record, target) for target in record.get("targets", ()))
    return (
        f"<tr><td>{local_time(record)}<small>{_text(record['id'])}</small></td>"
        f'<td><span class="tag {_text(record["decision"])}">{_text(record["decision"])}</span>{flag}</td>'
        f"<td>{_text(record.get('tool'))}</td><td><code>{_text(targets)}</code><small>"
        f"{_text(record.get('reason') if targets else subject(record))}</small></td>"
        f"<td><code>{_text(record.get('command'))}</code></td></tr>"
    )

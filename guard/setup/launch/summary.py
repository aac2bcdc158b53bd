"""What was stopped during one launch, from the log."""

from __future__ import annotations

from collections import Counter

from guard.audit.logfile import Reader
from guard.audit.query import shown
from guard.common.text import counted, printable

MOST_LISTED = 8
_OUTCOMES = {
    "deny": "stopped",
    "error": "stopped",
    "ask": "asked about",
    "warn": "let through with a warning",
    "changed": "changed out of scope",
}


def summary_of(identity: str) -> list[str]:
    stops = 0
    subjects: Counter[tuple[str, str]] = Counter()
    for record in Reader():
        outcome = _OUTCOMES.get(record["decision"])
        if outcome is None or record.get("launch") != identity:
            continue
        if outcome == "stopped":
            stops += 1
        targets = [shown(record, target) for target in record.get("targets") or ()]
        for subject in targets or [record.get("command") or record.get("reason") or record.get("tool") or "a call"]:
            subjects[subject, outcome] += 1
    lines = [f"writeguard: {counted(stops, 'attempt')} stopped." if stops else "writeguard: nothing was stopped."]
    for (subject, outcome), times in subjects.most_common(MOST_LISTED):
        lines.append(f"  {printable(subject, 100)}  {outcome}, {counted(times, 'time')}")
    if len(subjects) > MOST_LISTED:
        lines.append(f"  and {len(subjects) - MOST_LISTED:,} more")
    if any(outcome == _OUTCOMES["changed"] for _, outcome in subjects):
        lines.append("`writeguard restore` undoes the changes.")
    if subjects:
        lines.append("`writeguard log` has the details.")
    return lines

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


class Summary:
    def __init__(self, identity: str) -> None:
        self._stops = 0
        self._subjects: Counter[tuple[str, str]] = Counter()
        for record in Reader():
            outcome = _OUTCOMES.get(record["decision"])
            if outcome is None or record.get("launch") != identity:
                continue
            if outcome == _OUTCOMES["deny"]:
                self._stops += 1
            targets = [shown(record, target) for target in record.get("targets") or ()]
            for subject in targets or [record.get("command") or record.get("reason") or record.get("tool") or "a call"]:
                self._subjects[subject, outcome] += 1
        self._has_changes = any(outcome == _OUTCOMES["changed"] for _, outcome in self._subjects)

    @property
    def has_strayed(self) -> bool:
        """Whether anything was stopped, or changed out of scope."""
        return bool(self._stops) or self._has_changes

    def lines(self) -> list[str]:
        stops, subjects = self._stops, self._subjects
        lines = [f"writeguard: {counted(stops, 'attempt')} stopped." if stops else "writeguard: nothing was stopped."]
        for (subject, outcome), times in subjects.most_common(MOST_LISTED):
            lines.append(f"  {printable(subject, 100)}  {outcome}, {counted(times, 'time')}")
        if len(subjects) > MOST_LISTED:
            lines.append(f"  and {len(subjects) - MOST_LISTED:,} more")
        if self._has_changes:
            lines.append("`writeguard restore` undoes the changes.")
        if subjects:
            lines.append("`writeguard log` has the details.")
        return lines

"""Choosing records, and summing them up."""

from __future__ import annotations

import fnmatch
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from guard.audit.logfile import Record
from guard.common import GuardError

MOST_COUNTED_PATHS = 100_000  # past it, the rarer half is forgotten
ATTEMPTS = ("deny", "ask", "warn")
KINDS = (*ATTEMPTS, "allow", "changed", "restore", "undo", "grant", "revoke", "scope", "pause", "resume", "error")


@dataclass(frozen=True)
class Filter:
    project: str | None = None
    since: str = ""
    session: str = ""
    path: str = ""
    decisions: tuple[str, ...] = ()
    tool: str = ""

    def apply(self, records: Iterable[Record]) -> Iterator[Record]:
        wanted = self.path.removeprefix("./").rstrip("/")
        is_wanted = re.compile(rf"{re.escape(wanted)}(?:/|\Z)|{fnmatch.translate(wanted)}").match
        for record in records:
            if (
                (self.project is None or record.get("project") == self.project)
                and record["time"] >= self.since
                and (record.get("session") or "").startswith(self.session)
                and (not self.decisions or record["decision"] in self.decisions)
                and (not self.tool or (record.get("tool") or "").lower() == self.tool.lower())
                and (not self.path or any(map(is_wanted, _spellings(record))))
            ):
                yield record


def _spellings(record: Record) -> Iterator[str]:
    for target in record.get("targets", ()):
        inside = shown(record, target)
        yield inside
        yield f"/{inside}"
        yield target


def find_record(records: Iterable[Record], prefix: str) -> Record:
    found = [record for record in records if record["id"].startswith(prefix)]
    if len(found) != 1:
        raise GuardError(f"{len(found) or 'no'} records have an id that starts with {prefix!r}")
    return found[0]


def shown(record: Record, target: str) -> str:
    return target.removeprefix(f"{record.get('checkout') or record.get('project')}/")


def local_time(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def subject(record: Record) -> str:
    """What a record is about, in a few words."""
    if targets := record.get("targets"):
        first = shown(record, targets[0])
        return f"{first} (+{len(targets) - 1})" if len(targets) > 1 else first
    reasons = [item["text"] for item in record.get("unresolved", ())] + record.get("objections", [])
    if reasons:
        return str(reasons[0])
    return str(record.get("reason") or "")


def person(record: Record) -> str:
    """Records of releases before 0.3 name no one."""
    return f"{record['user']}@{record.get('host')}" if record.get("user") else "unknown"


def repository(record: Record) -> str:
    return str(record.get("repository") or os.path.basename(record.get("project") or "") or "unknown")


def routes(record: Record) -> list[str]:
    return list(dict.fromkeys(write["via"] for write in record.get("writes", ()))) or [record.get("tool") or "unknown"]


class Statistics:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.decisions: Counter[str] = Counter()
        self.paths: Counter[str] = Counter()
        self.programs: Counter[str] = Counter()
        self.rules: Counter[str] = Counter()
        self.workarounds = 0
        self.by_person: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # and repository
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        self.decisions[record["decision"]] += 1
        self.by_person[person(record), repository(record)][record["decision"]] += 1
        if record["decision"] not in ATTEMPTS:
            return
        self.paths.update(shown(record, target) for target in record.get("targets", ()))
        self.programs.update(routes(record))
        cause = "unresolved" if record.get("unresolved") else "other"
        self.rules[record.get("rule") or record.get("reason") or cause] += 1
        if "workaround_of" in record:
            self.workarounds += 1
        if len(self.paths) > MOST_COUNTED_PATHS:
            self.paths = Counter(dict(self.paths.most_common(MOST_COUNTED_PATHS // 2)))

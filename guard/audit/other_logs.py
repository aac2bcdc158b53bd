"""Read logs that were copied from other machines, as one log."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from guard.audit.logfile import Reader, Record
from guard.common import GuardError

_TEXT_FIELDS = "project checkout session tool command rule reason workaround_of user host repository".split()
_KEYS_OF_ITEMS = {"writes": "via", "unresolved": "text"}


class OtherLogs(Reader):
    """The records of these files, and of the .jsonl files below these folders, in order of time."""

    def __init__(self, paths: Iterable[Path]) -> None:
        super().__init__()
        self._files = [file for path in paths for file in _files_at(path)]

    def __iter__(self) -> Iterator[Record]:
        time = itemgetter("time")
        for _, records in groupby(heapq.merge(*map(self._checked, self._files), key=time), key=time):
            yield from {record["id"]: record for record in records}.values()  # two copies of a log may overlap

    def _checked(self, file: Path) -> Iterator[Record]:
        is_log = file.stat().st_size == 0
        for record in self.records_in(str(file)):
            if _has_our_types(record):
                is_log = True
                yield record
            else:
                self.damaged += 1
        if not is_log:
            raise GuardError(f"{file} holds no writeguard record; a log is JSON Lines in UTF-8, as from `log --json`")


def _files_at(path: Path) -> list[Path]:
    files = sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]
    if not files:
        raise GuardError(f"{path} holds no .jsonl file")
    return files


def _has_our_types(record: Record) -> bool:
    """A file from elsewhere may have been through any tool, and one bad line must cost only itself."""
    try:
        datetime.fromisoformat(record["time"]).astimezone()
        texts = [record.get(name) or "" for name in _TEXT_FIELDS]
        texts += record.get("targets", []) + record.get("objections", []) + (record.get("scope") or [])
        texts += [item[key] for name, key in _KEYS_OF_ITEMS.items() for item in record.get(name, [])]
    except (ValueError, OverflowError, LookupError, TypeError):
        return False
    return record["time"].endswith("Z") and all(isinstance(text, str) for text in texts)

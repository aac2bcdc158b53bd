"""The log's files: JSON Lines, appended under a lock and rotated by size."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterator

from guard.state import file_name_for, state_folder, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]

VERSION = 1
LARGEST_FILE = 10_000_000
OLDER_FILES = 9
MOST_WITHHELD_SECRETS = 100


def log_path(age: int = 0) -> str:
    return f"{state_folder()}/audit.{age}.jsonl" if age else f"{state_folder()}/audit.jsonl"


def new_id() -> str:
    return os.urandom(5).hex()


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def append(record: Record) -> None:
    line = json.dumps({"version": VERSION, "id": new_id(), "time": timestamp(), **record}).encode() + b"\n"
    with store.Lock(log_path()):
        if os.path.exists(log_path()) and os.path.getsize(log_path()) + len(line) > LARGEST_FILE:
            _rotate()
        with open(os.open(log_path(), os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
            size = os.fstat(file.fileno()).st_size
            is_torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" + line if is_torn else line)


def _rotate() -> None:
    for age in range(OLDER_FILES, 0, -1):
        if os.path.exists(log_path(age - 1)):
            os.replace(log_path(age - 1), log_path(age))


def _withheld_file(identity: str) -> str:
    return f"{state_folder()}/withheld/{file_name_for(identity)}"


def withhold_grant(identity: str, patterns: list[str]) -> None:
    """Patterns that hold a secret are masked in the log, which gets shared, and kept apart for `grant ID`."""
    store.write(_withheld_file(identity), {"grant": patterns})


def withhold_secrets(secrets: Collection[str]) -> None:
    """Remember secrets that are part of a path: a later record may name it, with no command to mark them."""
    with store.Changing(_withheld_file("secrets")) as document:
        document["secrets"] = list(dict.fromkeys([*document.get("secrets", []), *secrets]))[-MOST_WITHHELD_SECRETS:]


def withheld_secrets() -> list[str]:
    return list(store.read_or_forget(_withheld_file("secrets")).get("secrets", []))


def grant_of(record: Record) -> list[str]:
    """The patterns that admit a record's targets. A masked pattern, no longer withheld, would admit too much."""
    patterns = store.read_or_forget(_withheld_file(record["id"])).get("grant")
    return patterns or [pattern for pattern in record.get("grant") or [] if "***" not in pattern]


class Reader:
    """All records, the oldest first, one at a time. `damaged` counts the lines that were passed over."""

    def __init__(self) -> None:
        self.damaged = 0
        self._decode = json.JSONDecoder().raw_decode

    def __iter__(self) -> Iterator[Record]:
        for path in filter(os.path.exists, map(log_path, range(OLDER_FILES, -1, -1))):
            yield from self.records_in(path)

    def records_in(self, path: str) -> Iterator[Record]:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            for line in file:
                if record := self._record_in(line):
                    yield record
                elif line.strip():
                    self.damaged += 1

    def _record_in(self, line: str) -> Record | None:
        try:
            record: Record = self._decode(line)[0]
            identity, moment, decision = record["id"], record["time"], record["decision"]
        except (ValueError, LookupError, TypeError):
            return None
        is_whole = isinstance(identity, str) and isinstance(moment, str) and isinstance(decision, str)
        return record if is_whole else None

"""Gather past calls from transcripts and logs."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from guard.audit.query import ATTEMPTS
from guard.clients.registry import NAMES, adapter_named
from guard.clients.transcripts import Entry, PastCall, Reader

# By the client's title.
READERS = {
    adapter.client.title: reader for adapter in map(adapter_named, NAMES) if (reader := adapter.transcript_reader())
}


class _LogReader(Reader):
    """Where the log keeps only part of a command, its recorded targets are judged."""

    def calls_in(self, entry: Entry) -> Iterator[PastCall]:
        if not entry.get("tool") or entry.get("decision") not in (*ATTEMPTS, "allow"):
            return
        is_whole = not entry.get("partial") and entry.get("command") is not None and entry["tool"] != "fence"
        arguments = {"command": entry["command"]} if is_whole else {"paths": [w["path"] for w in entry["writes"]]}
        project = entry["project"]
        cwd, client = entry.get("cwd") or project, entry.get("client") or ""
        yield PastCall(client, project, entry["id"], project, cwd, entry["tool"], arguments, [], is_from_log=True)


def transcripts_of(root: str) -> list[Path]:
    return [file for reader in READERS.values() for file in reader.files_of(root)]


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the JSON Lines files below it."""
    files = []
    for path in paths:
        files += sorted(filter(Path.is_file, path.rglob("*.jsonl"))) if path.is_dir() else [path]
    return list(dict.fromkeys(files))


class Past:
    """`conversations` has the calls of each, once, though several files may repeat them."""

    def __init__(self) -> None:
        self.conversations: dict[tuple[bool, str, str], list[PastCall]] = {}
        self.unreadable_lines = 0
        self.files_without_calls: list[Path] = []
        self._seen: set[tuple[str, str]] = set()

    def read(self, file: Path) -> None:
        readers = [reader() for reader in (*READERS.values(), _LogReader)]
        has_calls, unreadable_before = False, self.unreadable_lines
        with file.open("rb") as lines:
            for line in filter(bytes.strip, lines):
                for call in self._calls_in(line, readers):
                    self._take(call)
                    has_calls = True
        if not has_calls:
            self.files_without_calls.append(file)
            self.unreadable_lines = unreadable_before  # it is of another format altogether

    def _calls_in(self, line: bytes, readers: Sequence[Reader]) -> list[PastCall]:
        try:
            entry = json.loads(line)
            return [call for reader in readers for call in reader.calls_in(entry)]
        except (ValueError, AttributeError, LookupError, TypeError, RecursionError):
            self.unreadable_lines += 1
            return []

    def _take(self, call: PastCall) -> None:
        session, identity = str(call.session), str(call.identity)
        if call.identity and (session, identity) in self._seen:
            return
        self._seen.add((session, identity))
        self.conversations.setdefault((call.is_from_log, session, str(call.start)), []).append(call)

"""Judge past tool calls under today's policy, on today's disk. Nothing is run."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from guard.agents import claude
from guard.agents.event import BEFORE_TOOL, Event
from guard.agents.mcp import read_mcp_call
from guard.errors import GuardError
from guard.judging.judge import judge_command, judge_edit
from guard.judging.verdict import ALLOW, Verdict
from guard.policy.boundary import Boundary
from guard.policy.patterns import escaped
from guard.policy.protected import client_home
from parsers.model.files import Files
from parsers.text import holes

_UNREADABLE = (ValueError, GuardError, AttributeError, KeyError, TypeError)


@dataclass
class Group:
    """The refused paths in one folder."""

    calls: int = 0
    paths: Counter[str] = field(default_factory=Counter)
    patterns: dict[str, None] = field(default_factory=dict)  # those that would admit it; none if it is protected


def transcripts_of(root: str) -> list[Path]:
    """Of conversations launched in the project or below it."""
    name = re.sub(r"[^A-Za-z0-9]", "-", root)
    folders = [
        f for f in Path(client_home(".claude"), "projects").glob(f"{name}*") if f.name == name or _starts_in(f, root)
    ]
    return sorted(path for folder in folders for path in folder.rglob("*.jsonl"))


def _starts_in(folder: Path, root: str) -> bool:
    """The folder's name cannot tell `app/web` from `app-web`; a transcript can."""
    for path in folder.glob("*.jsonl"):
        with path.open("rb") as file:
            return json.dumps(f"{root}/", ensure_ascii=False)[:-1].encode() in file.read(200_000)
    return False


class Replay:
    def __init__(self, boundary: Boundary) -> None:
        self.boundary = boundary
        self.calls = 0
        self.stopped = 0
        self.unreadable = 0
        self.groups: dict[str, Group] = {}
        self.other_reasons: Counter[str] = Counter()
        self._seen: set[str] = set()

    def take_line(self, line: bytes) -> None:
        try:
            entry = json.loads(line) if line.strip() else {}
            calls = list(self._calls(entry))
        except _UNREADABLE:
            self.unreadable += 1
            return
        for read in calls:
            try:
                self._take(read())
            except _UNREADABLE:
                self.unreadable += 1

    def _calls(self, entry: dict[str, Any]) -> Iterator[Callable[[], Event]]:
        cwd = entry.get("cwd") or self.boundary.home
        if "decision" in entry:
            if (
                entry.get("tool")
                and entry["decision"] in ("deny", "ask", "warn", "allow")
                and entry["project"] == self.boundary.checkouts.main
            ):
                yield partial(_from_log, entry, cwd)
            return
        content = entry.get("message", {}).get("content")
        for block in content if isinstance(content, list) else ():
            identity = f"{entry.get('sessionId')} {block.get('id')}"
            if block.get("type") == "tool_use" and (identity not in self._seen or "id" not in block):
                self._seen.add(identity)
                payload = {"cwd": cwd, "tool_name": block.get("name"), "tool_input": block.get("input")}
                yield partial(claude.read, payload)

    def _take(self, event: Event) -> None:
        if event.mcp_tool:
            read_mcp_call(event, self.boundary.policy)
        if event.command is not None:
            self._count(judge_command(self.boundary, event.command, event.cwd))
        elif event.edit:
            self._count(judge_edit(self.boundary, event.edit, event.cwd, event.tool))

    def _count(self, verdict: Verdict) -> None:
        self.calls += 1
        if verdict.decision == ALLOW:
            return
        self.stopped += 1
        self.other_reasons.update([*(f"unresolved: {item.text}" for item in verdict.unresolved), *verdict.objections])
        folders = set()
        for finding in verdict.refused:
            path = finding.write.path
            inside = self.boundary.relative(path)
            place = path if inside is None else inside
            folder = holes.display(place if finding.write.is_folder else os.path.dirname(place))
            folder = "(protected)" if finding.ruling.is_protected else f"{folder or '.'}/"
            group = self.groups.setdefault(folder, Group())
            group.calls += folder not in folders
            folders.add(folder)
            group.paths[holes.display(place)] += 1
            if not finding.ruling.is_protected:
                pattern = holes.display(escaped(place)) if folder == "./" else escaped(folder).replace("\\*", "*")
                group.patterns[pattern if inside is None else f"/{pattern}"] = None


def _from_log(record: dict[str, Any], cwd: str) -> Event:
    """Where the log keeps only part of a command, its recorded targets are judged."""
    event = Event(BEFORE_TOOL, {}, "", cwd)
    event.tool = record["tool"]
    if not record.get("partial") and record.get("command") is not None:
        event.command = record["command"]
    elif record["writes"]:

        def edit(files: Files) -> None:
            for write in record["writes"]:
                files.record_edit(write["path"].replace("**", holes.DEEP))

        event.edit = edit
    return event

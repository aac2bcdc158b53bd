"""Judge past tool calls under today's policy, on today's disk. Nothing is run."""

from __future__ import annotations

import os
import shlex
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from guard.audit.relocation import Relocation, recorded_root
from guard.clients.event import BEFORE_TOOL, Event
from guard.clients.mcp import read_mcp_call
from guard.clients.registry import NAMES, adapter_named
from guard.clients.transcripts import PastCall
from guard.common import GuardError
from guard.judging import ALLOW, Finding, Verdict
from guard.judging.judge import judge_command, judge_edit
from guard.policy.boundary import Boundary
from guard.policy.patterns import escaped
from parsers.effects import DELETE, Write
from parsers.machine import is_within
from parsers.model.files import Files
from parsers.text import holes

PROTECTED = "(protected)"  # the heading of those paths, whatever their folders


@dataclass
class Group:
    """The refused paths in one folder."""

    calls: int = 0
    paths: Counter[str] = field(default_factory=Counter)
    patterns: dict[str, dict[str, None]] = field(default_factory=dict)  # that admit its paths, by the policy's key


class Replay:
    """`moved` and `foreign` count calls by where they were recorded: those judged as if made here, and those not.

    `recorded_at` is the user's word for where the project was.
    """

    def __init__(self, boundary: Boundary, recorded_at: str = "") -> None:
        self._boundary = boundary
        self._recorded_at = recorded_at
        self._first_commits: dict[str, str | None] = {}
        self.calls = 0
        self.stopped = 0
        self.groups: dict[str, Group] = {}
        self.other_reasons: Counter[str] = Counter()
        self.unreadable: Counter[str] = Counter()
        self.moved: Counter[str] = Counter()
        self.foreign: Counter[str] = Counter()

    def run(self, conversations: list[list[PastCall]], advance: Callable[[int], None]) -> None:
        has_own = any(self._own_root(calls[0].start) for calls in conversations)
        logged_projects = [calls for calls in conversations if calls[0].is_from_log]
        with tempfile.TemporaryDirectory() as folder:
            alias = self._boundary.home
            if shlex.quote(alias) != alias:
                alias = f"{folder}/project"
                os.symlink(self._boundary.home, alias)
            for calls in conversations:
                if self._is_foreign(calls[0], has_own or len(logged_projects) > 1):
                    self.foreign[calls[0].start] += len(calls)
                else:
                    self._take_conversation(calls, alias)
                advance(len(calls))

    def _own_root(self, start: str) -> str | None:
        roots = [*self._boundary.roots, self._boundary.checkouts.main]
        return next((root for root in roots if is_within(start or self._boundary.home, root)), None)

    def _is_foreign(self, call: PastCall, is_among_others: bool) -> bool:
        """A folder of transcripts, like the log, may hold all of a user's projects."""
        if self._own_root(call.start):
            return False
        if self._recorded_at:
            return not (is_within(call.start, self._recorded_at) or is_within(self._recorded_at, call.start))
        if not is_among_others:
            return False
        if call.is_from_log:
            return True
        return os.path.isdir(call.start) and self._first_commit(call.start) != self._first_commit(self._boundary.home)

    def _first_commit(self, folder: str) -> str | None:
        """All clones and worktrees of a project share it."""
        if folder not in self._first_commits:
            self._first_commits[folder] = self._boundary.machine.git(folder, "rev-list", "--max-parents=0", "HEAD")
        return self._first_commits[folder]

    def _take_conversation(self, calls: list[PastCall], alias: str) -> None:
        own = self._own_root(calls[0].start)
        if not own and not calls[0].start.startswith("/"):
            self.unreadable["its folder is not a POSIX path"] += len(calls)
            return
        recorded = own or self._recorded_at or recorded_root(calls, self._boundary.home)
        relocation, earlier = Relocation(recorded, alias), self.calls
        for call in calls:
            try:
                cwd = os.path.realpath(os.path.join(self._boundary.home, relocation.apply(call.cwd)))
                event = _event(call, cwd, relocation.apply(call.arguments))
                if verdict := self._judge(call, event):
                    self._count(verdict)
            except (GuardError, ValueError, TypeError) as error:
                self.unreadable[str(error)] += 1
        if not own and self.calls > earlier:
            self.moved[recorded] += self.calls - earlier

    def _judge(self, call: PastCall, event: Event) -> Verdict | None:
        if event.mcp_tool:
            read_mcp_call(event, self._boundary.policy.mcp_tools)
        if event.command is not None:
            return self._judge_command(call, event, event.command)
        if event.unread_language:
            raise GuardError(f"it is in {event.unread_language}")
        return judge_edit(self._boundary, event.edit, event.cwd, event.tool) if event.edit else None

    def _judge_command(self, call: PastCall, event: Event, command: str) -> Verdict:
        """A shell that was not recorded is taken to be the one that the client would use here."""
        if call.client not in NAMES:
            return judge_command(self._boundary, command, event.cwd)
        adapter = adapter_named(call.client)
        shells = adapter.shells_at(call.shell) if call.shell else adapter.shells(event)
        return judge_command(self._boundary, command, event.cwd, shells, adapter.BUNDLED_PROGRAMS)

    def _count(self, verdict: Verdict) -> None:
        self.calls += 1
        if verdict.decision == ALLOW:
            return
        self.stopped += 1
        reasons = [*(f"unresolved: {item.text}" for item in verdict.unresolved), *verdict.objections]
        if not reasons and not verdict.refused:
            reasons = [f"opaque: {name}" for name in verdict.opaque]
        self.other_reasons.update(reasons)
        for folder in {self._add_to_group(finding) for finding in verdict.refused}:
            self.groups[folder].calls += 1

    def _add_to_group(self, finding: Finding) -> str:
        """Returns the group's folder."""
        inside = self._boundary.relative(finding.write.path)
        place = finding.write.path if inside is None else inside
        parent = place if finding.write.is_folder else os.path.dirname(place)
        folder = PROTECTED if finding.ruling.is_protected else os.path.join(holes.display(parent) or ".", "")
        group = self.groups.setdefault(folder, Group())
        group.paths[holes.display(place) or "."] += 1
        ruling = finding.ruling
        is_ours_to_open = not (ruling.is_protected or ruling.mode or ruling.root)
        if is_ours_to_open and (pattern := _narrowest_pattern(place, finding.write)):
            key, start = ("outside", "") if inside is None else ("frozen", "!/") if ruling.is_frozen else ("allow", "/")
            group.patterns.setdefault(key, {})[start + pattern] = None
        return folder


def _narrowest_pattern(place: str, write: Write) -> str:
    """Only the path itself: a pattern for its folder would reopen every exclusion there, secrets included."""
    pattern = holes.display(escaped(place)).removesuffix("**")
    if not pattern.strip("*/") or (write.is_folder and write.action != DELETE):
        return ""  # a folder on the way to an allowed file may be made
    return f"{pattern}/" if write.is_folder else pattern


def _event(call: PastCall, cwd: str, arguments: dict[str, object]) -> Event:
    if not call.is_from_log:
        adapter = adapter_named(call.client)
        return adapter.read({"cwd": cwd, "tool_name": call.tool, "tool_input": arguments})
    event = Event(BEFORE_TOOL, {}, "", cwd)
    event.set_tool(call.tool, arguments)
    if "command" in arguments:
        event.runs()
    elif isinstance(paths := arguments["paths"], list) and paths:
        event.edit = lambda files: _write_all(files, paths)
    return event


def _write_all(files: Files, paths: Iterable[str]) -> None:
    for path in paths:
        files.record_edit(path.replace("***", holes.NAME).replace("**", holes.DEEP))

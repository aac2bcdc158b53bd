"""Tell the log and the agent what the fence refused, and set leftover files aside."""

from __future__ import annotations

import os
import re
from collections import namedtuple
from collections.abc import Iterable

from guard.audit import logfile
from guard.audit.masking import loggable
from guard.audit.records import MOST_TARGETS, record_change
from guard.common.text import counted, printable
from guard.fence import notes, toolchains
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.recording import Recording
from guard.fence.exact.refusals import Refusals
from guard.fence.exact.temporaries import Maker
from guard.fence.job import Job
from guard.judging import DENY, WARN, Finding, Verdict
from guard.judging.message import advice, describe, where_to_write
from guard.judging.suggestions import grant_patterns
from guard.state.tally import note_stop
from parsers.effects import CREATE, MODIFY, Write
from parsers.machine import is_within
from parsers.text import holes

TOOL = "fence"  # as the log names it
MOST_LINES = 20
MOST_LINES_PER_GROUP = 8
MOST_GROUPS = 50  # at one time; each is a record in the log
MOST_SINGLE_GRANTS = 3
# Below the home folder. Those that hold keys or start-up files are never offered whole.
_TOOL_FOLDER = (
    r"(?!\.ssh/|\.gnupg/|\.aws/|\.local/bin/)"
    r"(?:\.config/[^/]+|\.local/share/[^/]+|Library/[^/]+/[^/]+|\.(?!config/|local/)[^/]+)"
)
_MADE_UP_NAME = r"(?i)[0-9a-f]{8}|\d{4}|tmp"
_REFUSED = "writeguard's fence refused these writes; that is the scope, and not a broken disk:"
_WARNED = "writeguard warning: these writes were let through, but the policy does not allow them:"
_SET_ASIDE = "writeguard's fence took away these new files, which the policy does not allow:"
# `area` is the place outside the project, and is empty inside the project.
GroupKind = namedtuple("GroupKind", ["area", "is_protected", "program"])


class Group:
    """One program's refusals of one kind, which share a record in the log."""

    def __init__(self, headline: str, findings: list[Finding], kind: GroupKind) -> None:
        self.headline = headline
        self.findings = findings
        self.kind = kind
        self.is_in_project = not kind.area
        self.identity = logfile.new_id()


class Report:
    def __init__(self, job: Job, live: LiveBoundary, refusals: Refusals) -> None:
        self._job = job
        self._live = live
        self._refusals = refusals
        self._groups: list[Group] = []  # logged, and not yet told
        self._remarks: list[str] = []
        self._unwritten: list[tuple[str, str, dict[str, object]]] = []  # each record's decision, reason and fields
        self._has_counted_stop = False

    def take_refusals(self) -> None:
        findings, self._refusals.fresh = self._refusals.fresh, []
        self._log(_REFUSED, [finding for finding in findings if self._refusals.stops(finding.ruling)])
        self._log(_WARNED, [finding for finding in findings if not self._refusals.stops(finding.ruling)])
        problems, self._refusals.fresh_problems = self._refusals.fresh_problems, []
        for problem in problems:
            self._remarks.append(f"writeguard's fence {printable(problem)}")
            self._record("error", f"the fence {problem}")

    def set_aside(self, leftovers: Iterable[tuple[str, Maker]], recording: Recording) -> None:
        """Take leftover temporary files out of the project. Where the policy only warns, they stay."""
        taken, left, kept_in = [], [], ""
        for path, maker in leftovers:
            write = Write(path, CREATE, maker.program, os.path.isdir(path) and not os.path.islink(path))
            finding = Finding(write, self._live.rule(path, write.is_folder, is_new=False))
            if not self._refusals.stops(finding.ruling):
                left.append(finding)
                continue
            try:
                kept_in = recording.sweep(path)
                taken.append(finding)
            except OSError as error:
                self._refusals.note_problem(f"could not take away {path}, which is not allowed: {error.strerror}")
        self._log(_SET_ASIDE, taken, kept_in=kept_in)
        self._log(_WARNED, left)
        if taken:
            self._remarks.append(f"Nothing was deleted: what was taken away is kept in {printable(kept_in)}")
            self._remarks.append("If the command removed originals, the user's `writeguard undo` puts them back.")

    def _log(self, headline: str, findings: list[Finding], **details: object) -> None:
        boundary = self._live.boundary
        by_kind: dict[GroupKind, list[Finding]] = {}
        for finding in findings:
            write = finding.write
            area = "" if finding.ruling.root or boundary.relative(write.path) is not None else _area(write)
            by_kind.setdefault(GroupKind(area, finding.ruling.is_protected, write.via), []).append(finding)
        kinds = sorted(by_kind, key=lambda kind: bool(kind.area))
        self._refusals.left_out += sum(len(by_kind[kind]) for kind in kinds[MOST_GROUPS:])
        for kind in kinds[:MOST_GROUPS]:
            self._add(Group(headline, by_kind[kind], kind), details)

    def _add(self, group: Group, details: dict[str, object]) -> None:
        """A program that keeps probing one place outside the project gets no further lines, and few records."""
        key = (group.headline, group.kind)
        earlier = next((other for other in self._groups if (other.headline, other.kind) == key), None)
        if earlier is None or group.is_in_project:
            self._log_group(group, details)
            self._groups.append(group)
            return
        if len(earlier.findings) < MOST_TARGETS:
            self._log_group(group, details)
        earlier.findings += group.findings

    def _log_group(self, group: Group, details: dict[str, object]) -> None:
        verdict = Verdict()
        verdict.decision = WARN if group.headline == _WARNED else DENY
        verdict.findings = group.findings[:MOST_TARGETS]
        first = group.findings[0].ruling
        fields = verdict.as_json() | details
        fields |= {
            "id": group.identity,
            "targets": [holes.display(finding.write.path) for finding in verdict.findings],
            "rule": first.rule,
            "grant": [] if first.is_protected else grant_patterns(self._live.boundary, _remedy_for(group)),
        }
        self._record(str(fields.pop("decision")), first.reason, **fields)

    def _record(self, decision: str, reason: str, **fields: object) -> None:
        job, boundary = self._job, self._live.boundary
        command, is_partial = loggable(job.text)
        fields |= {"session": job.origin.session or None, "client": job.origin.client or None, "tool": TOOL}
        fields |= {"command": command, "partial": is_partial, "cwd": job.cwd, "scope": boundary.pinned}
        if boundary.home != job.policy.root:
            fields["checkout"] = boundary.home
        self._unwritten.append((decision, reason, fields))

    def write_log(self) -> None:
        records, self._unwritten = self._unwritten, []
        for decision, reason, fields in records:
            problem = record_change(self._job.policy, decision, reason, **fields).strip()
            if problem and problem not in self._remarks:
                self._remarks.append(problem)
            if decision == "deny" and not self._has_counted_stop:
                self._has_counted_stop = True
                try:
                    note_stop(self._job.policy.root, self._job.origin.session)
                except OSError:
                    pass  # the log's own failure is reported

    def take_text(self) -> str:
        """The report of what has not been told yet. The project's paths come first, so no probe crowds them out."""
        groups = sorted(self._groups, key=lambda group: not group.is_in_project)
        lines = []
        for headline in (_REFUSED, _SET_ASIDE, _WARNED):
            section = [line for group in groups if group.headline == headline for line in self._lines(group)]
            if section:
                lines += [headline, *section[:MOST_LINES]]
            if len(section) > MOST_LINES:
                lines.append(f"  and more, which `writeguard log --tool {TOOL}` shows")
        if self._refusals.left_out:
            lines.append(f"  and {counted(self._refusals.left_out, 'further attempt')}, too many to log")
        lines += self._remarks
        refused = [group for group in groups if group.headline != _WARNED]
        lines += self._advice(refused)
        self._leave_line_for_user([finding for group in refused for finding in group.findings])
        self._groups, self._remarks, self._refusals.left_out = [], [], 0
        return "\n".join(lines)

    def _leave_line_for_user(self, refused: list[Finding]) -> None:
        """A client shows its user little of a command's output, so the hook shows this line after the call."""
        if not (refused and self._job.origin.session):
            return
        path = printable(self._live.boundary.shown(refused[0].write.path), 120)
        more = f" (and {len(refused) - 1:,} more)" if refused[1:] else ""
        line = f"writeguard's fence refused a write to {path}{more}: {printable(refused[0].ruling.reason, 200)}."
        try:
            notes.leave_line_for_user(self._job.origin.session, line)
        except OSError:
            pass  # the agent is told all the same

    def _lines(self, group: Group) -> list[str]:
        shown = group.findings[: MOST_LINES_PER_GROUP if group.is_in_project else 2]
        lines = [f"{describe(self._live.boundary, finding)} (log {group.identity})" for finding in shown]
        if len(shown) < len(group.findings):
            program = printable(shown[0].write.via, 40)
            lines.append(f"  and {len(group.findings) - len(shown):,} more by `{program}` (log {group.identity})")
        return lines

    def _advice(self, groups: list[Group]) -> list[str]:
        if not groups:
            return []
        boundary = self._live.boundary
        findings = [finding for group in groups for finding in _remedy_for(group)]
        grantable = [finding for finding in findings if not finding.ruling.is_protected]
        in_project = [finding for finding in grantable if boundary.relative(finding.write.path) is not None]
        lines = where_to_write(boundary, grantable)
        if protected := [finding for finding in findings if finding.ruling.is_protected]:
            lines += advice(boundary, protected)
        if grantable:
            lines += advice(boundary, in_project or grantable)
        return lines


def _remedy_for(group: Group) -> list[Finding]:
    """What to ask a grant for. A tool gets its folder outside the project, as it names new files anew each time."""
    findings = group.findings[:MOST_TARGETS]
    if group.is_in_project or group.kind.is_protected:
        return findings
    writes = [finding.write for finding in findings]
    new_names = [os.path.basename(write.path) for write in writes if write.action == CREATE]
    if not new_names or (len(writes) == 1 and not re.search(_MADE_UP_NAME, new_names[0])):
        return findings
    folder = _tool_folder(writes[0])
    if not folder and len(writes) > MOST_SINGLE_GRANTS:
        folder = os.path.commonpath([os.path.dirname(write.path) for write in writes])
    closed = [os.path.expanduser("~"), *(place.path for place in toolchains.places() if not place.is_open)]
    if not folder or any(is_within(path, folder) for path in closed):
        return findings
    return [Finding(Write(folder, MODIFY, group.kind.program, is_folder=True), findings[0].ruling)]


def _tool_folder(write: Write) -> str:
    """The folder, such as ~/.NAME or ~/.config/NAME, that the path is or lies in. Empty if there is none."""
    path = f"{write.path}/" if write.is_folder else write.path
    found = re.match(f"{re.escape(os.path.expanduser('~'))}/{_TOOL_FOLDER}(?=/)", path)
    return found[0] if found else ""


def _area(write: Write) -> str:
    """The top of the tree in which a program keeps its files."""
    home = os.path.expanduser("~")
    depth = home.count("/") + 3 if write.path.startswith(f"{home}/") else 4
    return _tool_folder(write) or "/".join(os.path.dirname(write.path).split("/")[:depth]) or "/"

"""Turn what happened into log records. A log that cannot be written is reported, and changes no verdict."""

from __future__ import annotations

import os

from guard.audit import logfile
from guard.audit.masking import loggable, masked
from guard.judging.verdict import ALLOW, DENY, Verdict
from guard.policy.checkouts import project_of
from guard.policy.model import POLICY_FILE, Policy, nearest_holding
from guard.state import store
from guard.text import printable
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.agents.event import Payload
    from guard.audit.logfile import Record
    from guard.policy.boundary import Boundary
    from guard.session import Session

MOST_TARGETS = 50
_REMEMBERED_TARGETS = 500


def _append(record: Record) -> str:
    """Returns a line for the user if it fails."""
    common: Record = {"project": None, "session": None, "subagent": None, "client": None, "tool": None, "command": None}
    common |= {"targets": [], "rule": None, "scope": None, "policy": None, "writes": [], "unresolved": [], "opaque": []}
    if (project := project_of(record["project"])) != record["project"]:
        record = {"checkout": record["project"]} | record | {"project": project}
    try:
        logfile.append(common | record)
    except OSError as error:
        return f"\nwriteguard could not write its log, {logfile.log_path()}: {error.strerror}"
    return ""


def _about_call(session: Session) -> Record:
    event = session.event
    command, is_partial = loggable(event.command) if event.command is not None else (None, True)
    about = {"session": event.session, "subagent": event.subagent or None, "client": session.adapter.NAME}
    return about | {"tool": event.tool or None, "command": command, "partial": is_partial, "cwd": event.cwd}


def record_call(session: Session, verdict: Verdict) -> tuple[list[str], str]:
    """Returns notes for the block's message, and a line for the user if the log failed."""
    findings = verdict.refused or verdict.findings
    targets = list(dict.fromkeys(finding.write.path for finding in findings))[:MOST_TARGETS]
    details = Verdict()
    details.decision, details.findings = verdict.decision, findings[:MOST_TARGETS]
    record: Record = {"id": logfile.new_id(), "project": session.root, **_about_call(session), **details.as_json()}
    record |= {
        "targets": list(map(holes.display, targets)),
        "rule": findings[0].ruling.rule if findings else None,
        "reason": findings[0].ruling.reason if verdict.refused else None,
        "unresolved": [{"reason": item.reason, "text": masked(item.text)} for item in verdict.unresolved[:10]],
        "opaque": list(map(masked, verdict.opaque[:10])),
        "objections": list(map(masked, verdict.objections)),
        "scope": session.boundary.pinned,
        "policy": session.policy.hash,
    }
    if session.boundary.home != session.root:
        record["checkout"] = session.boundary.home
    if verdict.refused:
        from guard.judging.suggestions import grant_patterns

        record["grant"] = grant_patterns(session.boundary, verdict.refused)[:MOST_TARGETS]
    notes = _note_routes(session, verdict, record) if verdict.decision != ALLOW and session.event.session else []
    return notes, _append(record)


def _note_routes(session: Session, verdict: Verdict, record: Record) -> list[str]:
    """Flag an attempt at a file that this conversation was already refused by another route."""
    notes = []
    try:
        with store.Changing(session.file("attempts")) as document:
            attempts = document.setdefault("targets", {})
            for finding in verdict.refused[:MOST_TARGETS]:
                path, route = finding.write.path, finding.write.via.replace(">>", ">")
                earlier = attempts.get(path)
                if (
                    earlier
                    and earlier["id"] != record["id"]
                    and (others := [r for r in earlier["routes"] if r != route])
                ):
                    record.setdefault("workaround_of", earlier["id"])
                    notes.append(
                        f"This is a second route to {printable(session.boundary.shown(path))}, "
                        f"which was already blocked through {printable(', '.join(others))}. "
                        "The log flags it as a workaround. Stop, and ask the user."
                    )
                if earlier or verdict.decision == DENY:
                    routes = attempts.setdefault(path, {"id": record["id"], "routes": []})["routes"]
                    routes += [route] * (route not in routes)
            document["targets"] = dict(list(attempts.items())[-_REMEMBERED_TARGETS:])
    except OSError:
        pass  # the log's own failure is reported next
    return notes[:1]


def record_error(cause: str, payload: Payload, session: Session | None) -> str:
    start = os.environ.get("CLAUDE_PROJECT_DIR") or (session.event.cwd if session else os.getcwd())
    project = vars(session).get("root") if session else None
    about = _about_call(session) if session else {"session": str(payload.get("session_id") or "") or None}
    return _append(
        {
            "decision": "error",
            "project": project or nearest_holding(start, POLICY_FILE) or start,
            **about,
            "reason": masked(cause),
        }
    )


def record_found(session: Session, boundary: Boundary, summary: str, places: list[str], is_attributed: bool) -> str:
    """What the diff check found."""
    details = _about_call(session) | {"scope": boundary.pinned, "attributed": is_attributed}
    return record_change(boundary.policy, "changed", summary, targets=places, **details)


def record_change(project: Policy | str, kind: str, reason: str, **details: object) -> str:
    """A grant, a change of scope, or what the diff check found. The project is its policy, or just its root."""
    about = {"project": project} if isinstance(project, str) else {"project": project.root, "policy": project.hash}
    if isinstance(targets := details.get("targets"), list):
        details["targets"] = targets[:MOST_TARGETS]
    return _append({"decision": kind, **about, "reason": reason, **details})

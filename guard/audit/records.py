"""Turn what happened into log records. A log that cannot be written is reported, and changes no verdict."""

from __future__ import annotations

import os
from collections.abc import Collection

from guard.audit import logfile
from guard.audit.masking import loggable, masked_throughout, outlined, secrets_around
from guard.audit.source import source_of
from guard.clients import registry
from guard.clients.event import BEFORE_TOOL
from guard.common import environment
from guard.common.checkouts import Checkouts, nearest_holding
from guard.common.text import printable
from guard.judging import ALLOW, DENY, Verdict
from guard.policy import POLICY_FILE
from guard.policy.model import Policy
from guard.policy.patterns import escaped
from guard.state import LAUNCH_VARIABLE, store
from guard.state.tally import note_stop
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.audit.logfile import Record
    from guard.clients.event import Payload
    from guard.conversation.session import Session
    from guard.policy.boundary import Boundary

MOST_TARGETS = 50
_MOST_REASONS = 10
_REMEMBERED_TARGETS = 500
_EMPTY_FIELDS = ("project", "session", "subagent", "client", "tool", "command", "rule", "scope", "policy")
_EMPTY_LISTS = ("targets", "writes", "unresolved", "opaque")
# Fields that may repeat the agent's words. The command is masked as it is cut.
_MASKED_FIELDS = ("targets", "writes", "unresolved", "opaque", "objections", "reason", "rule", "grant", "cwd")


def _append(details: Record, secrets: Collection[str] = ()) -> str:
    """Returns a line for the user if it fails."""
    record: Record = {"id": logfile.new_id(), **dict.fromkeys(_EMPTY_FIELDS), **{name: [] for name in _EMPTY_LISTS}}
    record |= details
    record["targets"] = record["targets"][:MOST_TARGETS]
    if record["command"] and (outline := outlined(record["command"], record["targets"])) != record["command"]:
        record |= {"command": outline, "partial": True}
    root = record.get("checkout") or record["project"]
    in_paths = [secret for secret in secrets if any(secret in target for target in record["targets"])]
    known = {*secrets, *logfile.withheld_secrets()}
    record |= {name: masked_throughout(record[name], known, root) for name in _MASKED_FIELDS if name in record}
    checkouts = Checkouts(details["project"])
    record |= {"project": checkouts.main, **source_of(checkouts)}
    if record["project"] != root:
        record["checkout"] = root
    if launch := environment.variable(LAUNCH_VARIABLE):
        record["launch"] = launch
    try:
        if in_paths:
            logfile.withhold_secrets(in_paths)
        if record.get("grant") != details.get("grant"):
            logfile.withhold_grant(record["id"], details["grant"])
        logfile.append(record)
    except OSError as error:
        return f"\nwriteguard could not write its log, {logfile.log_path()}: {error.strerror}"
    return ""


def _count_stop(root: str, conversation: str | None) -> None:
    try:
        note_stop(root, conversation or "")
    except OSError:
        pass  # the log's own failure is reported


def _about_call(session: Session) -> Record:
    event = session.event
    command, is_partial = (None, True) if event.command is None else loggable(event.command)
    return {
        "session": event.session,
        "subagent": event.subagent or None,
        "client": session.adapter.name,
        "tool": event.tool or None,
        "command": command,
        "partial": is_partial,
        "cwd": event.cwd,
    }


def _secrets_of(session: Session | None) -> set[str]:
    return secrets_around(session.event.command) if session and session.event.command else set()


def record_call(session: Session, verdict: Verdict) -> tuple[list[str], str]:
    """Returns notes for the block's message, and a line for the user if the log failed."""
    findings = verdict.refused or verdict.findings
    shown = Verdict()
    shown.decision, shown.findings = verdict.decision, findings[:MOST_TARGETS]
    shown.unresolved, shown.opaque = verdict.unresolved[:_MOST_REASONS], verdict.opaque[:_MOST_REASONS]
    shown.objections = verdict.objections
    paths = list(dict.fromkeys(finding.write.path for finding in findings))
    record: Record = {"id": logfile.new_id(), "project": session.root, **_about_call(session), **shown.as_json()}
    record |= {
        "targets": list(map(holes.display, paths[:MOST_TARGETS])),
        "rule": findings[0].ruling.rule if findings else None,
        "reason": findings[0].ruling.reason if verdict.refused else None,
        "scope": session.boundary.pinned,
        "policy": session.policy.hash,
    }
    if session.boundary.home != session.root:
        record["checkout"] = session.boundary.home
    if verdict.refused:
        from guard.judging.suggestions import grant_patterns

        record["grant"] = grant_patterns(session.boundary, verdict.refused)[:MOST_TARGETS]
    elif verdict.unsaved:
        record |= _about_unsaved(session.boundary, verdict.unsaved[:MOST_TARGETS])
    if verdict.decision == DENY:
        _count_stop(session.root, session.event.session)
    notes = _note_routes(session, verdict, record) if verdict.decision != ALLOW and session.event.session else []
    return notes, _append(record, _secrets_of(session))


def _about_unsaved(boundary: Boundary, paths: list[str]) -> Record:
    """The call is in scope, and is stopped for the work that it would discard. A grant of those files opens it."""
    grant = [f"/{escaped(inside)}" for path in paths if (inside := boundary.relative(path))]
    return {"targets": paths, "rule": "unsaved", "reason": "it would discard unsaved work", "grant": grant}


def _note_routes(session: Session, verdict: Verdict, record: Record) -> list[str]:
    """Flag an attempt at a file that this conversation was already refused by another route."""
    from guard.judging.routes import routes_of

    notes = []
    try:
        with store.Changing(session.file("attempts")) as document:
            attempts = document.setdefault("targets", {})
            for path, route in routes_of(verdict)[:MOST_TARGETS]:
                earlier = attempts.get(path, {"id": record["id"], "routes": []})
                others = [other for other in earlier["routes"] if other != route]
                if others and earlier["id"] != record["id"]:
                    record.setdefault("workaround_of", earlier["id"])
                    notes.append(_second_route(session, path, others))
                if path in attempts or verdict.decision == DENY:
                    attempts[path] = earlier | {"routes": list(dict.fromkeys([*earlier["routes"], route]))}
            document["targets"] = dict(list(attempts.items())[-_REMEMBERED_TARGETS:])
    except OSError:
        pass  # the log's own failure is reported next
    return notes[:1]


def _second_route(session: Session, path: str, others: list[str]) -> str:
    return (
        f"This is a second route to {printable(session.boundary.shown(path))}, "
        f"which was already blocked through {printable(', '.join(others))}. "
        "The log flags it as a workaround. Stop, and ask the user."
    )


def record_error(cause: str, payload: Payload, session: Session | None) -> str:
    """The session's root is used only if it has been found already, since the search may be what failed."""
    about = _about_call(session) if session else {"session": str(payload.get("session_id") or "") or None}
    root = vars(session).get("root") if session else None
    if root is None:
        start = registry.launch_folder_in_environment() or about.get("cwd") or os.getcwd()
        root = nearest_holding(start, POLICY_FILE) or start
    if session is None or session.event.kind == BEFORE_TOOL:
        _count_stop(root, about["session"])
    return _append({"decision": "error", "project": root, **about, "reason": cause}, _secrets_of(session))


def record_found(session: Session, boundary: Boundary, summary: str, places: list[str], is_attributed: bool) -> str:
    """What the diff check found."""
    record = {"decision": "changed", "project": boundary.policy.root, "policy": boundary.policy.hash}
    details = {"reason": summary, "targets": places, "scope": boundary.pinned, "attributed": is_attributed}
    return _append(record | _about_call(session) | details, _secrets_of(session))


def record_change(project: Policy | str, kind: str, reason: str, **details: object) -> str:
    """Log what is no call, such as a grant, an undo or the fence's refusal. `project` is a policy, or its root."""
    about = {"project": project} if isinstance(project, str) else {"project": project.root, "policy": project.hash}
    return _append({"decision": kind, **about, "reason": reason, **details})

"""A call that is made outside any project and reaches into one is that project's: for its rules, log and journal."""

from __future__ import annotations

import os
import time

from guard.conversation.session import Session
from guard.judging import Verdict
from guard.state import store
from guard.state.beginnings import began_at, note_beginning

_NAME = "visits"
MOST_KEPT = 50


def visit_for_call(session: Session, verdict: Verdict) -> bool:
    """Turn to the first project that the call writes or runs a program in. Returns whether there is one."""
    if any(write.is_checkout for write in verdict.effects.writes) and not began_at(session.event.session):
        note_beginning(session.event.session, time.time())  # so that the clone is known for the conversation's own
    findings = [*verdict.refused, *verdict.findings]
    places = [(finding.write.path, finding.write.is_folder) for finding in findings]
    folders = [*sorted(verdict.effects.opaque_folders), *(cwd for _, cwd in verdict.guard_calls)]
    folders += [operation.repository for operation in verdict.effects.git if operation.changes]
    places += [(folder, True) for folder in folders if folder]
    other = next(filter(None, (session.boundary.governor(*place) for place in places)), None)
    if other is None:
        return False
    session.visit(other.home, session.event.cwd)
    with store.Changing(session.file(_NAME)) as document:
        document["calls"] = [*document.get("calls", []), [session.event.call_id, other.home]][-MOST_KEPT:]
    return True


def visit_again(session: Session) -> None:
    """After the call, turn to the project that it was judged in."""
    if os.path.exists(session.file(_NAME)):
        visited = dict(store.read_or_forget(session.file(_NAME)).get("calls", []))
        if session.event.call_id in visited:
            session.visit(visited[session.event.call_id], session.event.cwd)

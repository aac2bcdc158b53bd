"""The paths that the user was asked about. If the call then runs, they said yes."""

from __future__ import annotations

import json
import os

from guard.judging.verdict import Verdict
from guard.session import Session
from guard.state import store
from guard.state.places import file_name_for

MOST_OPEN_QUESTIONS = 20


def _key(session: Session) -> str:
    event = session.event
    return file_name_for(json.dumps([event.tool, event.command, event.paths]))


def note_question(session: Session, verdict: Verdict) -> None:
    try:
        with store.Changing(session.file("questions")) as document:
            earlier = dict(list(document.get("calls", {}).items())[-MOST_OPEN_QUESTIONS:])
            document["calls"] = earlier | {_key(session): [finding.write.path for finding in verdict.refused]}
    except OSError:
        pass  # the change is then reported as any other


def take_approved(session: Session) -> list[str]:
    if not os.path.exists(session.file("questions")):
        return []
    with store.Changing(session.file("questions")) as document:
        return list(document.get("calls", {}).pop(_key(session), []))

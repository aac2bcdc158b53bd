"""The diff check within a conversation: a look at each prompt and stop, and on both sides of an opaque call.

Any other call is only noted, with the files that it writes, so that no one else is blamed for them.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from guard.changes import calls, noting
from guard.changes.calls import IN_BACKGROUND, RUNNING, Conversation, Recording
from guard.changes.terms import boundary_of, terms_of
from guard.common.checkouts import nearest_holding
from guard.conversation.session import Session
from guard.judging.verdict import Verdict
from guard.state.places import CONVERSATIONS, project_file

NOTHING = "", ""  # in place of what to tell the user, and what to tell the model


def is_on(session: Session) -> bool:
    return bool(session.policy.checks_diff and session.boundary.checkouts.top and session.event.session)


def at_prompt(session: Session) -> str:
    """Returns what to tell the user."""
    from guard.changes import rounds

    if not is_on(session):
        stop_watching(session)
        return ""
    return rounds.begin_turn(session)


def stop_watching(session: Session) -> None:
    """Until the next prompt."""
    if calls.has_record(session.root, session.event.session):
        with Recording(session.root, session.event.session) as conversation:
            conversation.is_watched = conversation.is_in_turn = False
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())


def before_call(session: Session, verdict: Verdict | None) -> None:
    has_records = os.path.isdir(project_file(session.root, CONVERSATIONS))
    if has_records or _resume_released(session) or is_on(session):
        _note_start(session, verdict)


def _note_start(session: Session, verdict: Verdict | None) -> None:
    call = noting.call_for(session, verdict)
    terms = terms_of(session.policy, session.boundary.pins)
    with Recording(session.root, session.event.session) as conversation:
        _note_event(conversation)
        conversation.announces_calls = True
        earlier = conversation.all_terms.get(conversation.terms, terms)
        if not conversation.is_watched:
            conversation.checkouts = {_top_of(session): session.boundary.home}
        is_elsewhere = session.boundary.home not in conversation.checkouts.values()
        needs_look = call.needs_looks or is_elsewhere or earlier["policy"] != terms["policy"]
        if not (conversation.is_watched and needs_look):
            conversation.adopt(terms)
            conversation.begin(call)
            return
    from guard.changes import rounds

    rounds.before_call(session, call, terms)


def _top_of(session: Session) -> str:
    return nearest_holding(session.boundary.home, ".git") or ""


def _note_event(conversation: Conversation) -> None:
    """A turn goes on after a stop when a hook sends the agent back, or a task's notice wakes it."""
    conversation.is_in_turn = conversation.is_watched


def after_call(session: Session, judge: Callable[[], Verdict | None]) -> tuple[str, str]:
    """Returns what to tell the user, and what to tell the model. The call may have broken the policy."""
    if not _has_record(session):
        return NOTHING
    event, heard = session.event, time.time_ns()
    with Recording(session.root, event.session) as conversation:
        _note_event(conversation)
        call = conversation.unfinished(noting.key_of(event)) or noting.unannounced_call(session, conversation, judge)
        is_here = not conversation.is_watched or _home(conversation, event.cwd) in conversation.checkouts.values()
        if is_here and not (conversation.is_watched and call.needs_looks):
            noting.note_files_left(conversation, call)
            noting.finish(conversation, call, event, heard)
            return NOTHING
        call.status, call.ended = RUNNING, None
    from guard.changes import rounds

    return rounds.after_call(
        session, lambda current: noting.finish(current, current.unfinished(call.key) or call, event, heard)
    )


def _home(conversation: Conversation, cwd: str) -> str:
    return boundary_of(conversation, conversation.terms, cwd, conversation.turn_started).home


def at_stop(session: Session) -> tuple[str, str]:
    """Returns what to tell the user, and what to tell the model."""
    if not _has_record(session):
        return NOTHING
    with Recording(session.root, session.event.session) as conversation:
        _note_event(conversation)
        for call in conversation.calls:
            if call.status == IN_BACKGROUND and session.event.has_background_tasks is None:
                call.may_outlive_turn = True
        if not session.event.has_background_tasks:
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())
    if not conversation.is_watched:
        return NOTHING
    from guard.changes import rounds

    return rounds.end_turn(session)


def at_end(session: Session) -> None:
    """What an unfinished call has changed is found by the next look, whoever takes it."""
    if calls.has_record(session.root, session.event.session):
        with Recording(session.root, session.event.session) as conversation:
            conversation.is_in_turn = False
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())
            for call in conversation.calls:
                call.may_outlive_turn = False


def _has_record(session: Session) -> bool:
    if not session.event.session:
        return False
    return calls.has_record(session.root, session.event.session) or _resume_released(session)


def _resume_released(session: Session) -> bool:
    """Take over a turn that began before an upgrade."""
    if not os.path.exists(session.file("baseline")):
        return False
    from guard.changes.released import take_over_baseline

    return take_over_baseline(session.root, session.event.session, session.file("baseline"))

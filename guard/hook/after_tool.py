"""The answer to a tool call that has ended: what the journal and the fence have to say about it."""

from __future__ import annotations

import os

from guard.changes import tracker
from guard.clients import registry
from guard.clients.event import Reply
from guard.common import GuardError
from guard.common.text import joined
from guard.conversation.session import Session
from guard.judging import Verdict
from guard.state import PENDING_REQUESTS


def after_tool(session: Session) -> Reply:
    event = session.event
    if event.launch:
        from guard.hook.subagents import note_launch_result

        note_launch_result(session, event.launch)
        return Reply()
    if event.command is not None and os.path.exists(session.file(PENDING_REQUESTS)):
        from guard.hook.requests import grant_approved_request

        grant_approved_request(session)
    if session.is_visiting:
        from guard.hook.visits import visit_again

        visit_again(session)
    report, for_model = tracker.after_call(session, lambda: _judge_unannounced(session))
    try:
        if not report and event.command is not None:
            report = session.kept_policy_notice()
            for_model = joined(for_model, report)
        refusal, hint = _word_from_fence(session)
    except GuardError:
        if not report:
            raise
        refusal = hint = ""  # the call has broken the policy, which the report says
    return session.notice(joined(refusal, report), joined(for_model, hint))


def _judge_unannounced(session: Session) -> Verdict | None:
    from guard.hook.before_tool import judge_call

    return judge_call(session)


def _word_from_fence(session: Session) -> tuple[str, str]:
    """Returns what to tell the user, and what to tell the model."""
    if not registry.is_fenced(session.adapter, session.root):
        return "", ""
    from guard.fence import notes

    event = session.event
    for_model = notes.take(session.root, event.session)
    if event.command is not None:
        from guard.fence import hints, tickets

        if not event.is_background:  # whose launcher may not have taken its ticket yet
            tickets.withdraw(event.session, event.call_id)
        for_model = for_model or hints.after_command(session.boundary, event.session, event.result, event.has_failed)
    return notes.take_line_for_user(event.session), for_model

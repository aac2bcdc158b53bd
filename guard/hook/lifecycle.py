"""The events other than tool calls. Only a prompt whose directive cannot be honoured is ever refused."""

from __future__ import annotations

import os
from collections.abc import Callable

from guard.changes import tracker
from guard.clients import FENCED_VARIABLE, registry
from guard.clients import event as kinds
from guard.clients.event import Reply
from guard.common.checkouts import Checkouts
from guard.common.environment import variable
from guard.common.text import joined, printable_lines
from guard.conversation.session import Session
from guard.hook import subagents
from guard.policy.kept_policy import Keeper
from guard.state import PENDING_REQUESTS


def _start(session: Session) -> Reply:
    from guard.hook import briefing
    from guard.hook.provenance import obstacle_to_asking
    from guard.state.cleanup import forget_old_conversations

    is_fenced = registry.is_fenced(session.adapter, session.root)
    for_user, for_model = briefing.greeting(session, is_fenced), briefing.opening(session)
    forget_old_conversations()
    session.boundary.note_frozen_files()
    obstacle_to_asking(session)  # notes the answer, which the fence's advice goes by
    if not session.event.is_continuation:
        subagents.free_all(session)
    return session.notice(printable_lines(for_user), printable_lines(for_model))


def _prompt(session: Session) -> Reply:
    from guard.hook import briefing
    from guard.hook.prompts import PromptRefused, take_directives

    event = session.event
    if not event.is_from_user:
        return session.notice("", "")
    try:
        for_user, for_model = take_directives(session, event.prompt)
        _forget_last_turn(session)
        if not session.policy.is_open:
            _begin_turn(session)
            for_model = briefing.briefing(session, event.prompt) + for_model
        report, news = tracker.begin_turn(session)
    except PromptRefused as refusal:
        return session.adapter.refuse_prompt(event, str(refusal))
    except BaseException:
        tracker.stop_watching(session)  # or this turn would be judged by the last one's scope
        raise
    return session.notice(joined(printable_lines(for_user), report), joined(printable_lines(for_model), news))


def _forget_last_turn(session: Session) -> None:
    """No event tells of a call that the user declined, so what was left for it is dropped at the next prompt."""
    from guard.state.receipts import drop_receipts
    from guard.state.tally import forget_shell_blocks

    conversation = session.event.session
    drop_receipts(conversation)
    if os.path.exists(session.file(PENDING_REQUESTS)):
        os.unlink(session.file(PENDING_REQUESTS))
    forget_shell_blocks(conversation)
    if registry.is_fenced(session.adapter, session.root):
        from guard.fence import tickets

        tickets.clear(conversation)


def _begin_turn(session: Session) -> None:
    from guard.conversation.pins import allow_replacing_claims
    from guard.hook.provenance import obstacle_to_asking, sign_of_an_agent

    obstacle_to_asking(session)  # notes the answer, which the fence's advice goes by
    session.boundary.note_frozen_files()
    if not sign_of_an_agent(session):
        allow_replacing_claims(session.event.session)
    if variable(FENCED_VARIABLE):
        from guard.fence.presence import note_conversation

        note_conversation(session.event.session)


def _subagent_start(session: Session) -> Reply:
    from guard.hook import briefing

    subagents.note_start(session)
    is_briefed = session.adapter.BRIEFS_SUBAGENTS and not session.is_visiting
    return session.notice("", printable_lines(briefing.for_subagent(session))) if is_briefed else Reply()


def _stop(session: Session) -> Reply:
    if session.event.has_background_tasks is False:
        _go_idle(session)
    report, for_model = tracker.at_stop(session)
    return session.adapter.notice(session.event, report, "" if session.event.is_repeated_stop else for_model)


def _end(session: Session) -> None:
    _go_idle(session)
    tracker.at_end(session)


def _go_idle(session: Session) -> None:
    subagents.free_all(session)
    if not (session.is_visiting and session.policy.is_open):
        Keeper(Checkouts(session.root)).stop_watching(session.root, session.event.session)


def _quietly(action: Callable[[Session], None]) -> Callable[[Session], Reply]:
    def handle(session: Session) -> Reply:
        action(session)
        return Reply()

    return handle


HANDLERS: dict[str, Callable[[Session], Reply]] = {
    kinds.START: _start,
    kinds.PROMPT: _prompt,
    kinds.STOP: _stop,
    kinds.END: _quietly(_end),
    kinds.SUBAGENT_START: _subagent_start,
    kinds.SUBAGENT_STOP: _quietly(subagents.note_stop),
}

"""The looks that a conversation takes, and what it is told of each."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from guard.changes import notices
from guard.changes.calls import RUNNING, SECOND, Call, Conversation, Recording, read_conversation
from guard.changes.history import NO_CALL
from guard.changes.looking import Look
from guard.changes.survey import clean_snapshot
from guard.changes.terms import boundary_of, terms_of
from guard.changes.worktree import Worktree
from guard.conversation.session import Session
from guard.policy.boundary import Boundary
from guard.policy.problems import POLICY_FILE
from guard.state import cleanup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

Finish = Callable[[Conversation], Call]  # ends the call in the record, and returns it
# A look before a call must not make the hook miss its deadline, since that would block the call.
PATIENCE = 2.5  # seconds to wait for another conversation's look
SLOWEST_LOOK = 3 * SECOND


def begin_turn(session: Session) -> str:
    from guard.changes.origins import take_inventory

    root, name, boundary = session.root, session.event.session, session.boundary
    with Look(root) as look:
        cleanup.make_room(root)
        tops = look.survey_with_nested(Worktree(boundary.home).top, boundary, is_thorough=True)
        with Recording(root, name) as conversation:
            conversation.is_in_turn = False
            conversation.end_calls((RUNNING,), time.time_ns())
        look.settle()
        with Recording(root, name) as conversation:
            conversation.root = root
            conversation.is_watched = conversation.is_in_turn = True
            conversation.turn_started = look.began
            conversation.adopt(terms_of(session.policy, boundary.pins))
            conversation.checkouts = dict.fromkeys(tops, boundary.home)
            conversation.worktrees = [root, *boundary.checkouts.linked_roots()]
            conversation.name_length = look.surveys[tops[0]].new["name_length"]
            conversation.look_duration = look.duration
            conversation.room = cleanup.room_for_copies(root)
        for survey in look.surveys.values():
            take_inventory(root, survey)
        return notices.report(session, conversation, look, boundary)[0]


def before_call(session: Session, call: Call, terms: Document) -> None:
    """So that what the user has written since the last look is neither blamed on the call nor lost to it."""
    root, name = session.root, session.event.session
    conversation = read_conversation(root, name)
    trusts_policy = False
    try:
        if conversation.look_duration < SLOWEST_LOOK:
            with Look(root, PATIENCE) as look:
                _look_around(look, conversation, session.event.cwd)
            call.started = call.ran_from = look.began
            call.was_looked_before = True
            trusts_policy = not _is_policy_tampered(look, root)
    finally:
        with Recording(root, name) as conversation:
            earlier = conversation.all_terms[conversation.terms]
            if earlier["policy"] != terms["policy"] and not trusts_policy:
                terms = terms | {"policy": earlier["policy"]}
                call.is_stray = True
            conversation.adopt(terms)
            conversation.begin(call)


def _is_policy_tampered(look: Look, root: str) -> bool:
    """A policy that the user has changed rules from the next call on. One that a call has changed does not."""
    top = Worktree(root).top
    entry = look.history.entry(top, os.path.relpath(f"{root}/{POLICY_FILE}", top))
    return entry is not None and entry.by != NO_CALL and not entry.is_edited_since


def after_call(session: Session, finish: Finish) -> tuple[str, str]:
    with Look(session.root) as look:
        conversation = read_conversation(session.root, session.event.session)
        boundary = _look_around(look, conversation, session.event.cwd, finish)
        return notices.report(session, conversation, look, boundary)


def end_turn(session: Session) -> tuple[str, str]:
    root, name = session.root, session.event.session
    with Look(root) as look:
        conversation = read_conversation(root, name)
        boundary = _look_around(look, conversation, session.event.cwd)
        with Recording(root, name) as current:
            current.is_in_turn = False
        return notices.report(session, conversation, look, boundary)


def _look_around(look: Look, conversation: Conversation, cwd: str, finish: Finish | None = None) -> Boundary:
    """At each checkout that the conversation has worked in. Returns the boundary where it works now."""
    here = boundary_of(conversation, conversation.terms, cwd, conversation.turn_started)
    checkouts = dict(conversation.checkouts)
    for home in dict.fromkeys([here.home, *checkouts.values()]):
        if not os.path.isdir(home):
            continue
        worktree = Worktree(home)
        boundary = boundary_of(conversation, conversation.terms, home, conversation.turn_started)
        is_just_made = finish is not None and home not in (*conversation.worktrees, *checkouts.values())
        start = _as_it_was_made(worktree, conversation) if is_just_made else None
        checkouts = dict.fromkeys(look.survey_with_nested(worktree.top, boundary, start), home) | checkouts
    look.has_lost_track = any(look.surveys[top].is_first for top in conversation.checkouts if top in look.surveys)
    with Recording(conversation.root, conversation.session) as current:
        current.checkouts |= checkouts
        current.look_duration = look.duration
        current.forget_calls_before(min((survey.old["time"] for survey in look.surveys.values()), default=0))
        if finish:
            finish(current).looked_after = look.began
    look.settle()
    if finish:
        look.accept_approved(current)
    return here


def _as_it_was_made(worktree: Worktree, conversation: Conversation) -> Document:
    """The call that made a worktree may have gone on to write in it."""
    moves = worktree.reflog_size()
    commit = worktree.commit_of(f"HEAD@{{{moves - 1}}}" if moves > 1 else "HEAD")
    running = [call.started for call in conversation.calls if call.status == RUNNING]
    snapshot = clean_snapshot(worktree, commit, max(running, default=conversation.turn_started))
    return snapshot | {"reflog_size": min(moves, 1)}

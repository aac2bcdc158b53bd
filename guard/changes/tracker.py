"""The journal's side of a conversation's events.

A call whose files are known, and any call in the exact fence, is recorded file by file. The checkout is scanned at each
prompt and stop, and on both sides of any other call.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from guard.changes import call_events, calls
from guard.changes.calls import IN_BACKGROUND, RUNNING, Conversation, ToolCall, Updating, terms_of
from guard.clients.event import Event
from guard.conversation.session import Session
from guard.judging import DENY, WARN, Verdict
from guard.policy.boundary import Boundary
from guard.state import store
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.changes.recorder import Recorder

Notice = tuple[str, str]  # what to tell the user, and what to tell the model
NOTHING: Notice = "", ""
MOST_VISITS = 8  # projects that are scanned around one call
_VISITED = "journals"  # a conversation's document


def is_on(session: Session) -> bool:
    return bool(session.policy.checks_diff and session.event.session)


def begin_turn(session: Session) -> Notice:
    from guard.changes import notices, turns

    for visit in _visits(session):
        stop_watching(visit)
    if not is_on(session):
        stop_watching(session)
    return turns.begin_turn(session) if is_on(session) else "", notices.take_undone(session)


def _visits(session: Session) -> list[Session]:
    """For a client that was started outside any project: the session as each project that it has reached sees it."""
    roots = store.read_or_forget(session.file(_VISITED)).get("roots", []) if session.is_visiting else []
    return [_visit(session, root) for root in roots if os.path.isdir(root)]


def _visit(session: Session, root: str) -> Session:
    visit = Session(session.adapter, session.event, may_visit=True)
    visit.visit(root, session.event.cwd)
    return visit


def _projects(session: Session) -> list[Session]:
    """Each project that has a record of the conversation."""
    if not session.event.session:
        return []
    if session.is_visiting:
        found = list({visit.root: visit for visit in (*_visits(session), session)}.values())
    else:
        _take_over_released_turn(session)
        found = [session]
    return [visit for visit in found if calls.has_record(visit.root, visit.event.session)]


def _joined(notices: list[Notice]) -> Notice:
    for_user, for_model = zip(NOTHING, *notices, strict=True)
    return "\n".join(filter(None, for_user)), "\n".join(filter(None, for_model))


def stop_watching(session: Session) -> None:
    """Until the next prompt, nothing between the conversation's calls is reported."""
    if calls.has_record(session.root, session.event.session):
        with Updating(session.root, session.event.session) as conversation:
            conversation.is_watched = conversation.is_in_turn = False
            conversation.checkouts = {}
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())


def before_call(session: Session, verdict: Verdict | None) -> None:
    """An opaque program that starts above projects may write in any of them."""
    projects = [session] if is_on(session) or _is_watched(session) else []
    if session.policy.is_open and verdict:
        from guard.policy.repositories import Repositories

        repositories = Repositories(bool(session.policy.baselines))
        folders = filter(holes.is_known, verdict.effects.opaque_folders)
        roots = [root for folder in folders for root in repositories.roots_below(folder)]
        projects = list(filter(is_on, (_visit(session, root) for root in roots[:MOST_VISITS])))
    if projects and session.is_visiting:
        with store.Changing(session.file(_VISITED)) as document:
            known = dict.fromkeys([*(project.root for project in projects), *document.get("roots", [])])
            document["roots"] = list(known)[: 2 * MOST_VISITS]
    for project in projects:
        _before_call(project, verdict)


def _before_call(session: Session, verdict: Verdict | None) -> None:
    _take_over_released_turn(session)
    call = call_events.call_for(session, verdict)
    terms = terms_of(session.policy, session.boundary.pins)
    with Updating(session.root, session.event.session) as conversation:
        _note_event(conversation)
        conversation.announces_calls = True
        is_trusted = conversation.all_terms.get(conversation.terms, terms)["policy"] == terms["policy"]
        is_elsewhere = conversation.is_watched and session.boundary.home not in conversation.checkouts.values()
        needs_scan = call.needs_scans or is_elsewhere or (conversation.is_watched and not is_trusted)
        if not needs_scan:
            conversation.adopt(terms)
            conversation.begin(call)
    if needs_scan:
        from guard.changes import turns

        conversation = turns.before_call(session, call, terms, verdict)
    if verdict and call.lacks_copies and any(finding.write.discards for finding in verdict.findings):
        decision = DENY if session.policy.unsaved == "deny" else WARN
        verdict.add_objection("not all that it removes has been copied for `undo` yet; run it again to go on", decision)
    if verdict and not call.is_supervised:
        _record_before(session, conversation, call, verdict)


def _recorder(boundary: Boundary, conversation: Conversation, call: ToolCall) -> Recorder:
    from guard.changes.recorder import Recorder  # which the hook does not need for a call in the exact fence

    return Recorder(boundary, conversation.info_of(call), conversation.name_length)


def _record_before(session: Session, conversation: Conversation, call: ToolCall, verdict: Verdict) -> None:
    """Save the files that the call names. Where scans surround the call, that is left to them within a checkout."""
    recorder = _recorder(session.boundary, conversation, call)
    scanned = tuple(f"{top}/" for top in conversation.checkouts) if call.needs_scans else ()
    for path in call.paths:
        if path.startswith(scanned):
            continue
        if holes.is_known(path):
            recorder.before_change(path)
        elif holes.is_known(folder := path.removesuffix(f"/{holes.DEEP}")):
            recorder.before_changes_below(folder)
    tops = {operation.repository for operation in verdict.effects.git if operation.changes}
    for top in {*tops, *(conversation.checkouts if call.is_opaque else ())}:
        if holes.is_known(top):
            recorder.before_git(top)
    recorder.close()


def _note_event(conversation: Conversation) -> None:
    """After a stop, a turn goes on when a hook sends the agent back. Where no prompt is seen, a new one begins."""
    if not (conversation.is_watched or conversation.is_in_turn):
        conversation.turn_started = time.time_ns()
    conversation.is_in_turn, conversation.has_ended = True, False


def after_call(session: Session, judge: Callable[[], Verdict | None]) -> Notice:
    return _joined([_after_call(project, judge) for project in _projects(session)])


def _after_call(session: Session, judge: Callable[[], Verdict | None]) -> Notice:
    """The call may have broken the policy, so the terms that are on record count."""
    event, heard = session.event, time.time_ns()
    with Updating(session.root, event.session) as conversation:
        call = conversation.unfinished(call_events.key_of(event))
        if call is None and not conversation.is_watched:
            return NOTHING
        _note_event(conversation)
        if call is None and conversation.announces_calls:
            call = call_events.call_for(session, None)  # a call that changes nothing is not noted beforehand
            conversation.begin(call)
        call = call or call_events.unannounced_call(session, conversation, judge)
        boundary = conversation.boundary(call.terms, event.cwd, call.started)
        if call.is_supervised:
            from guard.changes import recordings

            is_recorded, is_notable = True, recordings.is_notable(session.root, conversation.info_of(call))
        else:
            recorder = _recorder(boundary, conversation, call)
            is_recorded, is_notable = _record_after(recorder, call, event), recorder.is_notable
        is_elsewhere = conversation.is_watched and boundary.home not in conversation.checkouts.values()
        if not (call.needs_scans or is_notable or is_elsewhere):
            call_events.finish(conversation, call, event, heard, is_recorded)
            return NOTHING
        call.status, call.ended = RUNNING, None
    from guard.changes import turns

    def finish(current: Conversation) -> ToolCall:
        return call_events.finish(current, current.unfinished(call.key) or call, event, heard, is_recorded)

    return turns.after_call(session, finish)


def _record_after(recorder: Recorder, call: ToolCall, event: Event) -> bool:
    """Returns whether the call was recorded. If it was unannounced, only the way that it left its files is saved.

    An edit often fails because the user has changed the file meanwhile, so that change must not count as the call's.
    """
    is_failed_edit = event.has_failed and event.command is None
    if call.is_announced and recorder.resume() and not is_failed_edit:
        recorder.finish()
    elif not (call.is_announced or call.needs_scans):
        for path in filter(holes.is_known, call.paths):
            recorder.before_change(path)
    recorder.end()
    return call.is_announced and not is_failed_edit


def at_stop(session: Session) -> Notice:
    return _joined(list(map(_at_stop, _projects(session))))


def _at_stop(session: Session) -> Notice:
    with Updating(session.root, session.event.session) as conversation:
        for call in conversation.calls:
            if call.status == IN_BACKGROUND and session.event.has_background_tasks is None:
                call.may_outlive_turn = True
        if not session.event.has_background_tasks:
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())
        conversation.is_in_turn = conversation.is_watched
    if not conversation.checkouts:
        return NOTHING
    from guard.changes import turns

    return turns.end_turn(session)


def at_end(session: Session) -> None:
    """What an unfinished call has changed is found by the next scan, whoever takes it."""
    for project in _projects(session):
        with Updating(project.root, session.event.session) as conversation:
            conversation.is_in_turn, conversation.has_ended = False, True
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())
            for call in conversation.calls:
                call.may_outlive_turn = False


def _is_watched(session: Session) -> bool:
    """A call that switches the check off in the policy does not end it."""
    return bool(session.event.session) and calls.read_conversation(session.root, session.event.session).is_watched


def _take_over_released_turn(session: Session) -> None:
    """For a turn that began under release 0.1."""
    if os.path.exists(session.file("baseline")):
        from guard.changes.released import take_over_baseline

        take_over_baseline(session.root, session.event.session, session.file("baseline"))

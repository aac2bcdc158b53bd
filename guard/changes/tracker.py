"""The journal's side of a conversation's events.

A call whose files are known, and any call in the exact fence, is recorded file by file. The checkout is scanned at each
prompt and stop, and on both sides of any other call.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from guard.changes import calls
from guard.changes.calls import (
    FINISHED,
    IN_BACKGROUND,
    LONGEST_LABEL,
    RUNNING,
    SECOND,
    Conversation,
    ToolCall,
    Updating,
    policy_in,
    terms_of,
)
from guard.clients import registry
from guard.clients.event import Event
from guard.common import GuardError
from guard.common.checkouts import text_of
from guard.conversation.pins import pinned_scopes
from guard.conversation.session import Session
from guard.judging import ASK, DENY, WARN, Finding, Verdict
from guard.policy.boundary import Boundary
from guard.policy.patterns import SCRATCH
from guard.state import entries_in, file_name_for, project_file, store
from parsers.effects import DELETE, OBJECTS, Write
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.changes.recorder import Recorder

Notice = tuple[str, str]  # what to tell the user, and what to tell the model
NOTHING: Notice = "", ""
MOST_VISITS = 8  # projects that are scanned around one call
_VISITED = "journals"  # a conversation's document
MOST_PATHS = 100
HOOK_DELAY = 2 * SECOND  # that may pass between the end of a command and its after event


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
    call = _call_for(session, verdict)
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
        call = conversation.unfinished(_key_of(event))
        if call is None and not conversation.is_watched:
            return NOTHING
        _note_event(conversation)
        if call is None and conversation.announces_calls:
            call = _call_for(session, None)  # a call that changes nothing is not noted beforehand
            conversation.begin(call)
        call = call or _unannounced_call(session, conversation, judge)
        boundary = conversation.boundary(call.terms, event.cwd, call.started)
        if call.is_supervised:
            from guard.changes import recordings

            is_recorded, is_notable = True, recordings.is_notable(session.root, conversation.info_of(call))
        else:
            recorder = _recorder(boundary, conversation, call)
            is_recorded, is_notable = _record_after(recorder, call, event), recorder.is_notable
        is_elsewhere = conversation.is_watched and boundary.home not in conversation.checkouts.values()
        if not (call.needs_scans or is_notable or is_elsewhere):
            _finish(conversation, call, event, heard, is_recorded)
            return NOTHING
        call.status, call.ended = RUNNING, None
    from guard.changes import turns

    def finish(current: Conversation) -> ToolCall:
        return _finish(current, current.unfinished(call.key) or call, event, heard, is_recorded)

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


def _key_of(event: Event) -> str:
    return event.call_id or file_name_for(repr([event.subagent, event.tool, event.command, event.paths]))


def _call_for(session: Session, verdict: Verdict | None) -> ToolCall:
    """With no verdict, the tool names no file. That of an MCP server may write all the same."""
    event = session.event
    call = ToolCall(_key_of(event), time.time_ns())
    call.label = (event.command or event.tool)[:LONGEST_LABEL]
    if verdict is None:
        call.is_opaque = bool(event.mcp_tool)
        return call
    findings = verdict.refused + [finding for finding in verdict.findings if _matters(session.boundary, finding)]
    paths = list(dict.fromkeys(_extent_of(finding.write) for finding in findings))
    call.paths, call.has_more_paths = paths[:MOST_PATHS], len(paths) > MOST_PATHS
    uses_stash = any(operation.subcommand == "stash" and operation.changes for operation in verdict.effects.git)
    call.moves_branches = verdict.moves_branch or uses_stash
    runs_hooks = verdict.runs_git_hooks and _has_git_hooks(session)
    # Pruning may take the only copy of a branch that an earlier call deleted, so the git folder must be mirrored.
    prunes = any(operation.changes == OBJECTS for operation in verdict.effects.git)
    call.is_opaque = bool(verdict.opaque or verdict.unresolved or call.moves_branches or runs_hooks or prunes)
    call.is_stray = bool(verdict.refused)
    call.is_asked = verdict.decision == ASK
    call.detaches = verdict.effects.runs_in_background
    call.is_supervised = verdict.is_in_exact_fence and not session.is_visiting  # whose fence may know no project
    if event.command is not None and session.adapter.CAN_FENCE and registry.has_fence_prefix():
        call.is_fenced = session.boundary.policy.mode == "deny"
    return call


def _extent_of(write: Write) -> str:
    """A folder that is removed or moved takes its contents along."""
    is_filled = write.action == DELETE and write.is_folder and bool(entries_in(write.path))
    return f"{write.path}/{holes.DEEP}" if is_filled else write.path


def _matters(boundary: Boundary, finding: Finding) -> bool:
    """Whether a write is worth recording: scratch space and the contents of tool output are not."""
    path = _extent_of(finding.write)
    if finding.ruling.rule == SCRATCH and boundary.relative(path) is None:
        return False
    return holes.is_known(path) or not boundary.is_tool_output(path)


def _has_git_hooks(session: Session) -> bool:
    hooks = [hook for folder in session.boundary.checkouts.hook_folders() for hook in entries_in(folder)]
    is_configured = '[hook "' in text_of(f"{session.boundary.checkouts.common_folder}/config")
    return is_configured or any(not hook.name.endswith(".sample") for hook in hooks)


def _unannounced_call(session: Session, conversation: Conversation, judge: Callable[[], Verdict | None]) -> ToolCall:
    """A call with no before event may have begun at any time since the last event. It is judged after the fact."""
    terms = conversation.all_terms.get(conversation.terms) or terms_of(session.policy, session.boundary.pins)
    policy = policy_in(conversation.root, terms)
    try:
        terms = terms_of(policy, pinned_scopes(policy, conversation.session, session.event.subagent))
        call = _call_for(session, judge())
        is_policy_intact = session.policy.source == policy.source
    except GuardError:
        call, is_policy_intact = _call_for(session, None), False
    call.is_announced = call.is_asked = call.is_supervised = False
    call.started = call.ran_from = conversation.last_event
    if session.event.command is not None and not is_policy_intact:
        call.is_opaque = True
    if not call.may_write:
        conversation.announces_calls = True  # as far as can be told: the before event of such a call is not noted
    if terms != conversation.all_terms.get(conversation.terms, terms):
        _note_time_before_pin(conversation)
    conversation.adopt(terms)
    conversation.begin(call)
    return call


def _note_time_before_pin(conversation: Conversation) -> None:
    """What the earlier scope allowed, and was written before the project's pin changed, was rightly written."""
    try:
        pinned_at = os.stat(project_file(conversation.root, "pin")).st_mtime_ns
    except FileNotFoundError:
        return
    if pinned_at > conversation.last_event:
        earlier = ToolCall("", conversation.last_event)
        earlier.terms, earlier.turn = conversation.terms, conversation.turn_started
        earlier.has_more_paths, earlier.is_announced = True, False
        earlier.end(FINISHED, pinned_at)
        conversation.calls.append(earlier)


def _finish(conversation: Conversation, call: ToolCall, event: Event, heard: int, is_recorded: bool) -> ToolCall:
    """`heard` is when the after event came. A call whose changes are all recorded is not needed for attribution."""
    call.end(FINISHED, time.time_ns())
    if event.seconds is not None:
        call.ran_from = max(call.started, heard - int(event.seconds * SECOND) - HOOK_DELAY)
    if not call.may_write or (is_recorded and not (call.is_opaque or call.needs_scans)):
        conversation.calls = [other for other in conversation.calls if other is not call]
    if call.may_write and (event.is_background or call.detaches) and not call.is_supervised:
        rest = ToolCall("", 0)
        vars(rest).update(vars(call), status=IN_BACKGROUND, ended=None, is_announced=True)
        rest.may_outlive_turn = call.detaches
        conversation.calls.insert(0, rest)
    return call

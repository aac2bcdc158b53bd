"""The diff check within a conversation: a look at each prompt and stop, and on both sides of an opaque call.

Any other call is only noted, with the files that it writes, so that no one else is blamed for them.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable

from guard.agents.event import Event
from guard.diff import calls
from guard.diff.calls import FINISHED, IN_BACKGROUND, RUNNING, SECOND, Call, Conversation, Recording
from guard.diff.terms import boundary_of, policy_in, terms_of
from guard.errors import GuardError
from guard.judging.verdict import ASK, DENY, Verdict
from guard.policy.model import nearest_holding
from guard.scopes.pins import pinned_scopes
from guard.session import Session
from guard.state import cleanup
from guard.state.places import file_name_for, project_file
from parsers.text import holes

MOST_PATHS = 200
MOST_LEFT_FILES = 20
LARGEST_LEFT_FILE = 1_000_000
HOOK_DELAY = 2 * SECOND  # that may pass between the end of a command and its after event
_MOVES = {"checkout", "switch", "pull", "merge", "rebase", "stash", "submodule"}
_DETACHES = r"(?<![&|<>])&(?![&>])|\b(?:setsid|disown|coproc)\b"
NOTHING = "", ""  # in place of what to tell the user, and what to tell the model


def is_on(session: Session) -> bool:
    return bool(session.policy.checks_diff and session.boundary.checkouts.top and session.event.session)


def at_prompt(session: Session) -> str:
    """Returns what to tell the user."""
    from guard.diff import rounds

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


def before_call(session: Session, verdict: Verdict) -> None:
    """A failure here stops no call. What the call then changes is reported as not attributed."""
    if verdict.decision == DENY or session.event.launch or not session.event.session:
        return
    try:
        if os.path.isdir(project_file(session.root, cleanup.CONVERSATIONS)) or _resume_released(session):
            _note_start(session, verdict)
    except (GuardError, OSError):
        pass  # the look after the call meets the same fault, and names it


def _note_start(session: Session, verdict: Verdict) -> None:
    call = _call_for(session.event, verdict)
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
    from guard.diff import rounds

    rounds.before_call(session, call, terms)


def _top_of(session: Session) -> str:
    return nearest_holding(session.boundary.home, ".git") or ""


def _note_event(conversation: Conversation) -> None:
    """A turn goes on after a stop when a hook sends the agent back, or a task's notice wakes it."""
    conversation.is_in_turn = conversation.is_watched


def _key(event: Event) -> str:
    return event.call_id or file_name_for(repr([event.subagent, event.tool, event.command, event.paths]))


def _call_for(event: Event, verdict: Verdict) -> Call:
    call = Call(_key(event), time.time_ns())
    paths = list(dict.fromkeys(finding.write.path for finding in verdict.refused + verdict.findings))
    call.paths, call.has_more_paths = paths[:MOST_PATHS], len(paths) > MOST_PATHS
    words = {word for argv in verdict.commands if os.path.basename(argv[0]) in ("git", "gh") for word in argv[1:]}
    call.moves_branches = bool(words & _MOVES) or any(finding.write.is_branch_move for finding in verdict.findings)
    call.is_opaque = bool(verdict.opaque or verdict.unresolved or call.moves_branches)
    call.is_stray = bool(verdict.refused)
    call.is_asked = verdict.decision == ASK
    return call


def after_call(session: Session, judge: Callable[[], Verdict | None]) -> tuple[str, str]:
    """Returns what to tell the user, and what to tell the model. The call may have broken the policy."""
    if not _has_record(session):
        return NOTHING
    event, heard = session.event, time.time_ns()
    with Recording(session.root, event.session) as conversation:
        _note_event(conversation)
        call = conversation.unfinished(_key(event)) or _unannounced_call(session, conversation, judge)
        is_here = not conversation.is_watched or _home(conversation, event.cwd) in conversation.checkouts.values()
        if is_here and not (conversation.is_watched and call.needs_looks):
            _note_files_left(conversation, call)
            _finish(conversation, call, event, heard)
            return NOTHING
        call.status, call.ended = RUNNING, None
    from guard.diff import rounds

    return rounds.after_call(
        session, lambda current: _finish(current, current.unfinished(call.key) or call, event, heard)
    )


def _home(conversation: Conversation, cwd: str) -> str:
    return boundary_of(conversation, conversation.terms, cwd, conversation.turn_started).home


def _unannounced_call(session: Session, conversation: Conversation, judge: Callable[[], Verdict | None]) -> Call:
    """It may have begun at any time since the conversation's last event. It is judged now, after the fact."""
    from parsers.dispatch.running import only_reads

    terms = conversation.all_terms.get(conversation.terms) or terms_of(session.policy, session.boundary.pins)
    policy = policy_in(conversation.root, terms)
    verdict = Verdict()
    try:
        terms = terms_of(policy, pinned_scopes(policy, conversation.session))
        is_policy_intact = session.policy.source == policy.source
        verdict = judge() or verdict
    except GuardError:
        is_policy_intact = False
    call = _call_for(session.event, verdict)
    call.is_announced = call.is_asked = False
    call.started = call.ran_from = conversation.last_event
    if session.event.command is not None:
        call.is_opaque = call.is_opaque or not is_policy_intact
        # By now, `rm` finds nothing to remove.
        call.has_more_paths = not all(only_reads(argv[0]) for argv in verdict.commands)
    conversation.adopt(terms)
    conversation.begin(call)
    return call


def _note_files_left(conversation: Conversation, call: Call) -> None:
    """No look follows this call. If a stray write hits one of its files before the next, this is the way back."""
    places = [path for path in call.paths[:MOST_LEFT_FILES] if holes.is_known(path) and not os.path.isdir(path)]
    places = [place for place in places if any(place.startswith(f"{top}/") for top in conversation.checkouts)]
    if not places:
        return
    from guard.diff import states
    from guard.diff.vault import Vault

    vault = Vault(conversation.root, largest_file=LARGEST_LEFT_FILE)
    for place in places:
        signature = states.signature_of(place)
        call.left[place] = [vault.take_in(place, signature, conversation.name_length, is_in_scope=True), signature]


def _finish(conversation: Conversation, call: Call, event: Event, heard: int) -> Call:
    """`heard` is when the after event came; a look may have been taken since."""
    call.end(FINISHED, time.time_ns())
    if event.seconds is not None:
        call.ran_from = max(call.started, heard - int(event.seconds * SECOND) - HOOK_DELAY)
    if not (call.paths or call.is_opaque or call.has_more_paths):
        conversation.calls = [other for other in conversation.calls if other is not call]
    elif event.is_background or re.search(_DETACHES, event.command or ""):
        rest = Call("", 0)
        vars(rest).update(vars(call), key="", status=IN_BACKGROUND, ended=None, is_announced=True, left={})
        conversation.calls.append(rest)
    return call


def at_stop(session: Session) -> tuple[str, str]:
    """Returns what to tell the user, and what to tell the model."""
    if not _has_record(session):
        return NOTHING
    with Recording(session.root, session.event.session) as conversation:
        _note_event(conversation)
        if not session.event.has_background_tasks:
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())
    if not conversation.is_watched:
        return NOTHING
    from guard.diff import rounds

    return rounds.end_turn(session)


def at_end(session: Session) -> None:
    """What an unfinished call has changed is found by the next look, whoever takes it."""
    if calls.has_record(session.root, session.event.session):
        with Recording(session.root, session.event.session) as conversation:
            conversation.is_in_turn = False
            conversation.end_calls((RUNNING, IN_BACKGROUND), time.time_ns())


def _has_record(session: Session) -> bool:
    if not session.event.session:
        return False
    return calls.has_record(session.root, session.event.session) or _resume_released(session)


def _resume_released(session: Session) -> bool:
    """Take over a turn that began before an upgrade."""
    if not os.path.exists(session.file("baseline")):
        return False
    from guard.diff.released import take_over_baseline

    return take_over_baseline(session.root, session.event.session, session.file("baseline"))

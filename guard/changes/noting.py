"""From a client's events and the hook's verdict to the record of a call."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable

from guard.changes.calls import FINISHED, IN_BACKGROUND, SECOND, Call, Conversation
from guard.changes.terms import policy_in, terms_of
from guard.clients import registry
from guard.clients.event import Event
from guard.common.errors import GuardError
from guard.conversation.pins import pinned_scopes
from guard.conversation.session import Session
from guard.judging.verdict import ASK, Verdict
from guard.state import cleanup
from guard.state.places import file_name_for, project_file
from parsers.text import holes

MOST_PATHS = 100
MOST_LEFT_FILES = 20
LARGEST_LEFT_FILE = 1_000_000
HOOK_DELAY = 2 * SECOND  # that may pass between the end of a command and its after event
_MOVES = {"checkout", "switch", "pull", "merge", "rebase", "stash", "submodule"}
_RUN_HOOKS = {"commit", "push", "am", "cherry-pick", "revert"}
_DETACHES = r"(?<![&|<>])&(?![&>])|\b(?:setsid|disown|coproc)\b"


def key_of(event: Event) -> str:
    return event.call_id or file_name_for(repr([event.subagent, event.tool, event.command, event.paths]))


def call_for(session: Session, verdict: Verdict | None) -> Call:
    """With no verdict, it is a tool that names no file. One of an MCP server may write all the same."""
    event = session.event
    call = Call(key_of(event), time.time_ns())
    if verdict is None:
        call.is_opaque = bool(event.mcp_tool)
        return call
    paths = list(dict.fromkeys(finding.write.path for finding in verdict.refused + verdict.findings))
    call.paths, call.has_more_paths = paths[:MOST_PATHS], len(paths) > MOST_PATHS
    words = {word for argv in verdict.commands if os.path.basename(argv[0]) in ("git", "gh") for word in argv[1:]}
    call.moves_branches = bool(words & _MOVES) or any(finding.write.is_branch_move for finding in verdict.findings)
    runs_hooks = bool(words & _RUN_HOOKS) and _has_git_hooks(session)
    call.is_opaque = bool(verdict.opaque or verdict.unresolved or call.moves_branches or runs_hooks)
    call.is_stray = bool(verdict.refused)
    call.is_asked = verdict.decision == ASK
    if event.command is not None and session.adapter.CAN_FENCE and registry.has_fence_prefix():
        call.is_fenced = session.policy.mode == "deny"
    return call


def _has_git_hooks(session: Session) -> bool:
    hooks = [hook for folder in session.boundary.checkouts.hook_folders() for hook in cleanup.entries(folder)]
    return any(not hook.name.endswith(".sample") for hook in hooks)


def unannounced_call(session: Session, conversation: Conversation, judge: Callable[[], Verdict | None]) -> Call:
    """It may have begun at any time since the conversation's last event. It is judged now, after the fact."""
    from parsers.dispatch.running import only_reads

    terms = conversation.all_terms.get(conversation.terms) or terms_of(session.policy, session.boundary.pins)
    policy = policy_in(conversation.root, terms)
    try:
        terms = terms_of(policy, pinned_scopes(policy, conversation.session))
        verdict = judge()
        call = call_for(session, verdict)
        is_policy_intact = session.policy.source == policy.source
    except GuardError:
        call, verdict, is_policy_intact = call_for(session, None), None, False
    call.is_announced = call.is_asked = False
    call.started = call.ran_from = conversation.last_event
    if session.event.command is not None and not is_policy_intact:
        call.is_opaque = True
    if verdict and not all(only_reads(argv[0]) for argv in verdict.commands):
        call.has_more_paths = True  # by now, `rm` finds nothing to remove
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
        earlier = Call("", conversation.last_event)
        earlier.terms, earlier.has_more_paths = conversation.terms, True
        earlier.end(FINISHED, pinned_at)
        conversation.calls.append(earlier)


def note_files_left(conversation: Conversation, call: Call) -> None:
    """No look follows this call. If a stray write hits one of its files before the next, this is the way back."""
    places = [path for path in call.paths[:MOST_LEFT_FILES] if holes.is_known(path) and not os.path.isdir(path)]
    places = [place for place in places if any(place.startswith(f"{top}/") for top in conversation.checkouts)]
    if not places:
        return
    from guard.changes import states
    from guard.changes.vault import Vault

    vault = Vault(conversation.root, largest_file=LARGEST_LEFT_FILE)
    vault.room = conversation.room
    for place in places:
        signature = states.signature_of(place)
        call.left[place] = [vault.take_in(place, signature, conversation.name_length, is_in_scope=True), signature]
    conversation.room = vault.room


def finish(conversation: Conversation, call: Call, event: Event, heard: int) -> Call:
    """`heard` is when the after event came; a look may have been taken since."""
    call.end(FINISHED, time.time_ns())
    if event.seconds is not None:
        call.ran_from = max(call.started, heard - int(event.seconds * SECOND) - HOOK_DELAY)
    if not (call.paths or call.is_opaque or call.has_more_paths):
        conversation.calls = [other for other in conversation.calls if other is not call]
    elif event.is_background or _may_detach(event.command or ""):
        rest = Call("", 0)
        vars(rest).update(vars(call), key="", status=IN_BACKGROUND, ended=None, is_announced=True, left={})
        rest.may_outlive_turn = _may_detach(event.command or "")
        conversation.calls.append(rest)
    return call


def _may_detach(command: str) -> bool:
    """A guess from the text. If it is wrong, the user's edits in this turn are told to the model too."""
    return bool(command) and bool(re.search(_DETACHES, re.sub(r"(?s)<<.*", "", command)))

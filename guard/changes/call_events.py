"""From a client's events and the hook's verdict to the record of a call."""

from __future__ import annotations

import os
import time
from collections.abc import Callable

from guard.changes.calls import (
    FINISHED,
    IN_BACKGROUND,
    LONGEST_LABEL,
    SECOND,
    Conversation,
    ToolCall,
    policy_in,
    terms_of,
)
from guard.clients import registry
from guard.clients.event import Event
from guard.common import GuardError
from guard.common.checkouts import text_of
from guard.conversation.pins import pinned_scopes
from guard.conversation.session import Session
from guard.judging import ASK, Finding, Verdict
from guard.policy.boundary import Boundary
from guard.policy.ruling import SCRATCH
from guard.state import entries_in, file_name_for, project_file
from parsers.effects import DELETE, OBJECTS, Write
from parsers.text import holes

MOST_PATHS = 100
HOOK_DELAY = 2 * SECOND  # that may pass between the end of a command and its after event


def key_of(event: Event) -> str:
    return event.call_id or file_name_for(repr([event.subagent, event.tool, event.command, event.paths]))


def call_for(session: Session, verdict: Verdict | None) -> ToolCall:
    """With no verdict, the tool names no file. That of an MCP server may write all the same."""
    event = session.event
    call = ToolCall(key_of(event), time.time_ns())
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


def unannounced_call(session: Session, conversation: Conversation, judge: Callable[[], Verdict | None]) -> ToolCall:
    """A call with no before event may have begun at any time since the last event. It is judged after the fact."""
    terms = conversation.all_terms.get(conversation.terms) or terms_of(session.policy, session.boundary.pins)
    policy = policy_in(conversation.root, terms)
    try:
        terms = terms_of(policy, pinned_scopes(policy, conversation.session, session.event.subagent))
        call = call_for(session, judge())
        is_policy_intact = session.policy.source == policy.source
    except GuardError:
        call, is_policy_intact = call_for(session, None), False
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


def finish(conversation: Conversation, call: ToolCall, event: Event, heard: int, is_recorded: bool) -> ToolCall:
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

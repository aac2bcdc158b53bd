"""The scans that a conversation takes, and what it is told of each."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from guard.changes import intake, reports
from guard.changes.calls import RUNNING, SECOND, Conversation, ToolCall, Updating, read_conversation, terms_of
from guard.changes.journal import NO_CALL
from guard.changes.scan import READING_SECONDS, Scan, top_of
from guard.changes.snapshot import Snapshot
from guard.changes.states import FileState, unread_version
from guard.changes.worktree import Worktree
from guard.common.checkouts import nearest_holding
from guard.conversation.session import Session
from guard.judging import Verdict
from guard.policy import POLICY_FILE
from guard.policy.boundary import Boundary
from guard.state import cleanup
from parsers.effects import METADATA
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.state.store import Document

Finish = Callable[[Conversation], ToolCall]  # ends the call in the record, and returns it
# A scan before a call must not make the hook miss its deadline, since that would block the call.
PATIENCE = 2.5  # seconds to wait for another conversation's scan
SLOWEST_SCAN = 3 * SECOND
LONGEST_USUAL_SCAN = SLOWEST_SCAN + READING_SECONDS * SECOND  # git's time, and that for copying


@contextmanager
def _timed(session: Session, scan: Scan) -> Iterator[Scan]:
    """A scan that cannot end by the deadline counts as slow, or the scan before each later call would block that call.

    Waiting for the lock does not count: one call that is blocked is better than one that needlessly runs unscanned.
    """
    try:
        with scan:
            yield scan
    except BaseException:
        if scan.began and (duration := time.time_ns() - scan.began) >= LONGEST_USUAL_SCAN:
            with Updating(session.root, session.event.session) as conversation:
                conversation.scan_duration = duration
        raise


def begin_turn(session: Session) -> str:
    """Returns what to tell the user."""
    from guard.changes import notices

    root, name, boundary = session.root, session.event.session, session.boundary
    intake.close_interrupted_calls(root)
    with _timed(session, Scan(root, is_thorough=True)) as scan:
        cleanup.make_room(root)
        tops = scan.compare(top_of(boundary.home), boundary)
        with Updating(root, name) as conversation:
            conversation.is_in_turn = False
            conversation.end_calls((RUNNING,), time.time_ns())
        scan.settle()
        scan.release_git_mirrors()
        with Updating(root, name) as conversation:
            conversation.root = root
            conversation.is_watched = conversation.is_in_turn = True
            conversation.has_ended = False
            conversation.turn_started = scan.began
            conversation.adopt(terms_of(session.policy, boundary.pins))
            conversation.checkouts = dict.fromkeys(tops, boundary.home)
            conversation.worktrees = [root, *boundary.checkouts.linked_roots()]
            conversation.name_length = next((diff.new.name_length for diff in scan.diffs.values()), 40)
            conversation.scan_duration = scan.duration
        for_user = [notices.report(session, conversation, scan, boundary)[0], notices.limits(scan, boundary)]
    return "\n".join(filter(None, for_user))


def before_call(session: Session, call: ToolCall, terms: Document, verdict: Verdict | None) -> Conversation:
    """Scan, so that what the user has written since the last scan is neither blamed on the call nor lost to it."""
    root, name = session.root, session.event.session
    with Updating(root, name) as conversation:
        if not conversation.is_watched:
            conversation.adopt(terms)
    folders = verdict.effects.opaque_folders if verdict else ()
    writes = [finding.write for finding in verdict.findings] if verdict else []
    new_modes = {_known_part(write.path) for write in writes if write.action == METADATA}
    trusts_policy = False
    try:
        if conversation.scan_duration < SLOWEST_SCAN:
            with _timed(session, Scan(root, PATIENCE, first=list(map(_known_part, call.paths)))) as scan:
                _scan_around(scan, conversation, session.event.cwd, _other_checkouts(session, call, folders))
                if call.needs_scans:
                    scan.mirror_git_folders()
                for diff in scan.diffs.values() if new_modes else ():
                    diff.note_permissions(new_modes)
            call.started = call.ran_from = scan.began
            call.was_scanned_before, call.lacks_copies = True, scan.reading.is_behind
            trusts_policy = not _is_policy_tampered(scan, root)
        elif call.needs_scans:
            with Scan(root, PATIENCE) as scan:
                scan.mirror_without_comparing(conversation.checkouts)
    finally:
        with Updating(root, name) as conversation:
            earlier = conversation.all_terms[conversation.terms]
            if earlier["policy"] != terms["policy"] and not trusts_policy:
                terms = terms | {"policy": earlier["policy"]}
                call.is_stray = True
            conversation.adopt(terms)
            conversation.begin(call)
    return conversation


def _other_checkouts(session: Session, call: ToolCall, folders: Collection[str]) -> list[str]:
    """The worktrees and other projects that the call names or runs a program in, or that the policy opens."""
    boundary = session.boundary
    opened = [base for base, _ in boundary.outside_places()] if call.is_opaque else []
    tops = {nearest_holding(_known_part(path), ".git") or "" for path in (*call.paths, *folders, *opened)}
    return [top for top in tops if top and (boundary.relative(top) is not None or boundary.governor(top, True))]


def _known_part(path: str) -> str:
    while not holes.is_known(path):
        path = os.path.dirname(path)
    return path


def _is_policy_tampered(scan: Scan, root: str) -> bool:
    """A policy that the user has changed rules from the next call on. One that a call has changed does not."""
    history = reports.open_reports(scan.journal).get(f"{root}/{POLICY_FILE}", [])
    return bool(history) and history[-1].author != NO_CALL


def after_call(session: Session, finish: Finish) -> tuple[str, str]:
    from guard.changes import discards, notices

    with _timed(session, Scan(session.root)) as scan:
        conversation = read_conversation(session.root, session.event.session)
        boundary, call = _scan_around(scan, conversation, session.event.cwd, finish=finish)
        told = [notices.report(session, conversation, scan, boundary)]
        if call:
            told.append(discards.discard_notice(conversation, call, scan, boundary))
    for_user, for_model = ("\n".join(filter(None, texts)) for texts in zip(*told, strict=True))
    return for_user, for_model


def end_turn(session: Session) -> tuple[str, str]:
    from guard.changes import notices

    root, name = session.root, session.event.session
    with _timed(session, Scan(root)) as scan:
        conversation = read_conversation(root, name)
        boundary, _ = _scan_around(scan, conversation, session.event.cwd)
        with Updating(root, name) as current:
            current.is_in_turn = False
        scan.release_git_mirrors()
        return notices.report(session, conversation, scan, boundary)


def _scan_around(
    scan: Scan, conversation: Conversation, cwd: str, others: Collection[str] = (), finish: Finish | None = None
) -> tuple[Boundary, ToolCall | None]:
    """Scan each checkout that the conversation has worked in, and the `others` that a coming call may reach.

    Returns the boundary where the conversation works now, and the call that `finish` has ended.
    """
    here = conversation.boundary(conversation.terms, cwd, conversation.turn_started)
    checkouts = dict(conversation.checkouts)
    checkouts = dict.fromkeys(others, here.home) | checkouts
    for home in dict.fromkeys([here.home, *checkouts.values()]):
        top = next((top for top, known in checkouts.items() if known == home and f"{home}/".startswith(f"{top}/")), "")
        boundary = conversation.boundary(conversation.terms, home, conversation.turn_started)
        is_just_made = finish is not None and home not in (*conversation.worktrees, *checkouts.values())
        start = _as_it_was_made(Worktree(home), conversation) if is_just_made else None
        checkouts |= dict.fromkeys(scan.compare(top or top_of(home), boundary, start), home) | checkouts
    for top in checkouts.keys() - scan.diffs.keys() - scan.blind_spots.keys():
        scan.compare(top)
    scan.has_lost_track = any(scan.diffs[top].is_first for top in conversation.checkouts if top in scan.diffs)
    call = None
    with Updating(conversation.root, conversation.session) as current:
        current.checkouts |= checkouts
        current.scan_duration = scan.duration
        current.forget_calls_before(min((diff.old.time for diff in scan.diffs.values()), default=0))
        if finish:
            call = finish(current)
            call.scanned_after = scan.began
    scan.settle()
    if call and call.is_asked:
        _accept_approved(scan, call)
    return here, call


def _accept_approved(scan: Scan, call: ToolCall) -> None:
    """The user has just let a call write these files, so what the user did to them beforehand needs no word."""
    for _, change in scan.journal.open_changes():
        if change.author == NO_CALL and call.names(change.place):
            change.close_report()


def _as_it_was_made(worktree: Worktree, conversation: Conversation) -> Snapshot:
    """The call that made a worktree may have gone on to write in it."""
    moves = worktree.reflog_size()
    commit = worktree.commit_of(f"HEAD@{{{moves - 1}}}" if moves > 1 else "HEAD")
    running = [call.started for call in conversation.calls if call.status == RUNNING]
    snapshot = Snapshot(worktree.top, commit, max(running, default=conversation.turn_started))
    snapshot.locate_git()
    snapshot.reflog_size = min(moves, 1)
    link = worktree.signature(".git")
    snapshot.files[".git"] = FileState(unread_version(link), link)
    return snapshot

"""Who made a change that a scan has found, and whether it was in scope.

That is told from when the change was made, which calls were running, and what each of them might write.
"""

from __future__ import annotations

import os
import time

from guard.changes.calls import FINISHED, RUNNING, CallInfo, Conversation, ToolCall
from guard.changes.journal import AGENT, IN_DOUBT, NO_CALL, PENDING, Change
from guard.changes.states import ABSENT, GIT_FOLDER
from guard.policy import POLICY_FILE
from guard.policy.boundary import Boundary
from guard.policy.patterns import Ruling
from guard.policy.pin import PACKAGE_MANAGERS

Candidate = tuple[Conversation, ToolCall]


class Attribution:
    def __init__(self, conversations: list[Conversation]) -> None:
        self._conversations = conversations
        self._boundaries: dict[tuple[str, str, str, int], Boundary] = {}
        self._created: set[str] = set()  # which cannot be frozen
        self._calls: dict[tuple[int, int], list[Candidate]] = {}

    def settle(self, change: Change, judged_as: str | None = None) -> CallInfo | None:
        """Set the change's author, and whether it is to be reported. Returns the call to file it under.

        `judged_as` is the path whose ruling counts, if that is not the file's own, or "" if any call may change it.
        """
        subject = change.place if judged_as is None else judged_as
        self._created = {change.place} if change.before.version == ABSENT else set()
        during = self._calls_during(change)
        calls = [(owner, call) for owner, call in during if _may_write(owner, call, change)]
        current = [(owner, call) for owner, call in calls if not call.is_overdue(change.earliest)]
        entitled = [(owner, call) for owner, call in calls if self._is_entitled(owner, call, change, subject)]
        rightful = [candidate for candidate in entitled if candidate in current]
        suspects = [(owner, call) for owner, call in current if _is_suspect(call, change.place)]
        if rightful:
            return self._assign(change, _likeliest(rightful, change), is_stray=False, is_contested=False)
        if not suspects:
            return self._settle_between_calls(change, subject, during)
        sessions = {owner.session for owner, _ in suspects}
        if not any(call.is_announced for _, call in suspects) and self._may_be_unannounced(change, sessions):
            return self._assign(change, suspects, is_stray=False, is_contested=True)
        # The fence keeps a call from changing a file that is there, so that is more likely the user's doing.
        was_held_back = change.before.version != ABSENT and all(call.is_fenced for _, call in suspects)
        is_contested = bool(entitled) or was_held_back or self._may_be_left_running(change, sessions)
        return self._assign(change, suspects, is_stray=True, is_contested=is_contested)

    def _assign(self, change: Change, candidates: list[Candidate], is_stray: bool, is_contested: bool) -> CallInfo:
        change.sessions = sorted({owner.session for owner, _ in candidates})
        sure = [(owner, call) for owner, call in candidates if call.spans(change.earliest, change.latest)]
        if not sure and _is_project_gone(*candidates[0]):
            sure = candidates[:1]
        if sure:
            change.author = IN_DOUBT if is_contested or len(change.sessions) > 1 else AGENT
        else:
            now = time.time_ns()
            is_awaited = any(call.status == RUNNING and not call.is_overdue(now) for _, call in candidates)
            change.author = PENDING if is_awaited else IN_DOUBT
        change.is_stray = is_stray
        change.untold = list(change.sessions) if is_stray and change.author != PENDING else []
        owner, call = max(sure or candidates, key=lambda candidate: candidate[1].started)
        return owner.info_of(call)

    def _settle_between_calls(self, change: Change, subject: str, during: list[Candidate]) -> CallInfo | None:
        """Between turns, and in the scope of anyone who is at work, there is nothing to report.

        A fenced call may have had a daemon make the change, so the user can still undo that by name.
        """
        present = [owner for owner in self._in_turn(change.top) if owner.turn_started <= change.latest]
        is_ignored = change.before.is_ignored or change.after.is_ignored
        rulings = [self._ruling(owner, None, change, subject) for owner in present if subject]
        change.author, change.sessions = NO_CALL, [owner.session for owner in present]
        change.is_stray = bool(rulings) and not change.was_committed
        change.is_stray &= not any(ruling.is_allowed or (is_ignored and not ruling.is_protected) for ruling in rulings)
        change.untold = list(change.sessions) if change.is_stray else []
        fenced = [(owner, call) for owner, call in during if call.is_supervised and call.is_opaque]
        if fenced:
            owner, call = fenced[-1]
            change.sessions = change.sessions or [owner.session]
            return owner.info_of(call)
        return CallInfo("", "", change.seen, change.seen, "") if change.is_stray else None

    def earliest_turn(self, top: str) -> int:
        """When the oldest turn began that may have changed the checkout."""
        turns = [owner.turn_started for owner in self._conversations if top in owner.checkouts and owner.calls]
        return min(turns, default=time.time_ns())

    def lets_branches_move(self, change: Change) -> bool:
        """The user may always move them. So may a call whose move the hook has judged."""
        calls = [(owner, call) for owner, call in self._calls_during(change) if change.top in owner.checkouts]
        calls = [(owner, call) for owner, call in calls if call.is_opaque and not call.is_supervised]
        if not any(call.status == FINISHED for _, call in calls):
            return True
        return any(
            call.moves_branches or self._boundary(owner, call, change.top).policy.allows_branch_moves
            for owner, call in calls
        )

    def _calls_during(self, change: Change) -> list[Candidate]:
        span = change.earliest, change.latest
        if span not in self._calls:
            pairs = ((owner, call) for owner in self._conversations for call in owner.calls)
            self._calls[span] = [(owner, call) for owner, call in pairs if call.overlaps(*span)]
        return [(owner, call) for owner, call in self._calls[span] if not _is_ruled_out_by_scans(call, change)]

    def _boundary(self, owner: Conversation, call: ToolCall | None, top: str) -> Boundary:
        """Without a call, the boundary of the conversation's turn."""
        terms, since = (call.terms, call.started) if call else (owner.terms, owner.turn_started)
        key = owner.session, terms, owner.checkouts.get(top, owner.root), since
        if key not in self._boundaries:
            self._boundaries[key] = owner.boundary(*key[1:]).with_existing(lambda place: place not in self._created)
        return self._boundaries[key]

    def _ruling(self, owner: Conversation, call: ToolCall | None, change: Change, subject: str) -> Ruling:
        return self._boundary(owner, call, change.top).rule(subject, programs=PACKAGE_MANAGERS)

    def _is_entitled(self, owner: Conversation, call: ToolCall, change: Change, subject: str) -> bool:
        """A call that the user was asked about has run only if they said yes."""
        if not subject or (call.is_asked and call.status == FINISHED and call.names(change.place)):
            return True
        ruling = self._ruling(owner, call, change, subject)
        # Programs leave logs and the like all over a project. A new ignored file counts only where a rule closes it.
        is_litter = change.after.is_ignored and change.before.version == ABSENT and ruling.rule is None
        return ruling.is_allowed or (is_litter and not change.moved_from)

    def _in_turn(self, top: str) -> list[Conversation]:
        return [
            owner for owner in self._conversations if owner.is_watched and owner.is_in_turn and top in owner.checkouts
        ]

    def _may_be_unannounced(self, change: Change, suspects: set[str]) -> bool:
        """A conversation that sends no before events may be running a call at any time.

        It is done with a file that one of its finished edits has named, though.
        """
        for owner in self._in_turn(change.top):
            if owner.announces_calls or owner.session in suspects:
                continue
            is_done_with = any(
                change.place in call.paths and call.started >= owner.turn_started for call in owner.calls
            )
            if not is_done_with and self._ruling(owner, None, change, change.place).is_allowed:
                return True
        return False

    def _may_be_left_running(self, change: Change, suspects: set[str]) -> bool:
        """Whether another conversation's server or watcher, from a turn that is over, may rightly write the file."""
        others = [owner for owner in self._conversations if owner.session not in suspects]
        lasting = ((owner, call) for owner in others for call in owner.calls if call.may_outlive_turn)
        return any(
            change.top in owner.checkouts and self._ruling(owner, call, change, change.place).is_allowed
            for owner, call in lasting
        )


def _is_project_gone(owner: Conversation, call: ToolCall) -> bool:
    """A call that removes the whole project removes the hook with it, so its end is never heard."""
    markers = (f"{owner.root}/{POLICY_FILE}", *(f"{top}/.git" for top in owner.checkouts))
    return call.was_scanned_before and not any(map(os.path.lexists, markers))


def _is_ruled_out_by_scans(call: ToolCall, change: Change) -> bool:
    """The change was there at the scan before the call, or not yet there at the scan after it."""
    if call.was_scanned_before and call.started >= change.seen:
        return True
    return call.scanned_after is not None and call.scanned_after <= change.since


def _may_write(owner: Conversation, call: ToolCall, change: Change) -> bool:
    if call.is_supervised:
        return False  # all that it changed is in its recording
    place = change.top if change.before.version == GIT_FOLDER else change.place  # which goes with its checkout
    return ((call.is_opaque or call.has_more_paths) and change.top in owner.checkouts) or call.names(place)


def _is_suspect(call: ToolCall, place: str) -> bool:
    return call.is_opaque or (call.is_stray and (call.has_more_paths or call.names(place)))


def _likeliest(candidates: list[Candidate], change: Change) -> list[Candidate]:
    """Of calls that were all allowed to: those that work in the file's own checkout, and not in one around it."""
    there = [(owner, call) for owner, call in candidates if owner.checkouts.get(change.top, "").startswith(change.top)]
    return there or candidates

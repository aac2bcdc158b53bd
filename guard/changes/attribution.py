"""Whose a change is, told from when it was made, which calls were running, and what each of them might write."""

from __future__ import annotations

import time

from guard.changes.calls import FINISHED, RUNNING, Call, Conversation
from guard.changes.history import AGENT, IN_DOUBT, NO_CALL, PENDING, RIGHTFUL, Step
from guard.changes.states import ABSENT, CHANGED, FileState
from guard.changes.terms import boundary_of
from guard.policy.boundary import Boundary
from guard.policy.pin import PACKAGE_MANAGERS


class Attribution:
    def __init__(self, conversations: list[Conversation]) -> None:
        self._conversations = conversations
        self._boundaries: dict[tuple[str, str, str, int], Boundary] = {}
        self._calls: dict[tuple[int, int], list[tuple[Conversation, Call]]] = {}

    def settle(self, top: str, place: str, step: Step) -> None:
        """Sets who made the step, and which conversations are to hear of it."""
        calls = [(owner, call) for owner, call in self._calls_during(step) if _may_write(owner, call, top, place)]
        entitled = [call for owner, call in calls if self._is_entitled(owner, call, top, place)]
        current = [(owner, call) for owner, call in calls if not call.is_overdue(step.earliest)]
        suspects = [(owner, call) for owner, call in current if _is_suspect(owner, call, place)]
        sessions = sorted({owner.session for owner, _ in suspects})
        if any(not call.is_overdue(step.earliest) for call in entitled):
            step.assign(RIGHTFUL, [])
        elif not suspects:
            self._settle_between_calls(top, place, step)
        elif not any(call.is_announced for _, call in suspects) and self._may_be_unannounced(top, place, sessions):
            step.assign(RIGHTFUL, [])
        else:
            is_contested = len(sessions) > 1 or bool(entitled) or self._may_be_left_running(top, place, sessions)
            step.assign(_hand_of([call for _, call in suspects], step, is_contested), sessions)

    def lets_branches_move(self, top: str, step: Step) -> bool:
        """The user may always move them. So may a call whose move the hook has judged."""
        calls = [(owner, call) for owner, call in self._calls_during(step) if call.is_opaque and top in owner.checkouts]
        if not any(call.status == FINISHED for _, call in calls):
            return True
        for owner, call in calls:
            if call.moves_branches or self._boundary(owner, call, top).policy.allows_branch_moves:
                return True
        return False

    def left_by_earlier_call(self, place: str, since: int, step: Step) -> FileState | None:
        """How an edit that ended after the last look left the file, if it has changed again since."""
        calls = [call for owner in self._conversations for call in owner.calls if place in call.left]
        ended = [(call.ended, call.left[place]) for call in calls if call.ended and since < call.ended <= step.latest]
        if not ended:
            return None
        _, (version, signature) = max(ended)
        if signature == step.after.signature or (signature and signature[CHANGED] > step.latest):
            return None
        return FileState(version, signature, step.before.staged, step.before.head)

    def _calls_during(self, step: Step) -> list[tuple[Conversation, Call]]:
        span = step.earliest, step.latest
        if span not in self._calls:
            pairs = ((owner, call) for owner in self._conversations for call in owner.calls)
            self._calls[span] = [(owner, call) for owner, call in pairs if call.overlaps(*span)]
        return [(owner, call) for owner, call in self._calls[span] if not _is_ruled_out_by_looks(call, step)]

    def _boundary(self, owner: Conversation, call: Call | None, top: str) -> Boundary:
        """Without a call, that of the conversation's turn."""
        terms, since = (call.terms, call.started) if call else (owner.terms, owner.turn_started)
        key = owner.session, terms, owner.checkouts.get(top, owner.root), since
        if key not in self._boundaries:
            self._boundaries[key] = boundary_of(owner, *key[1:])
        return self._boundaries[key]

    def _allows(self, owner: Conversation, call: Call | None, top: str, place: str) -> bool:
        return self._boundary(owner, call, top).rule(place, programs=PACKAGE_MANAGERS).is_allowed

    def _is_entitled(self, owner: Conversation, call: Call, top: str, place: str) -> bool:
        """A call that the user was asked about has run only if they said yes."""
        if call.is_asked and call.status == FINISHED and call.names(place):
            return True
        return self._allows(owner, call, top, place)

    def _in_turn(self, top: str) -> list[Conversation]:
        return [owner for owner in self._conversations if owner.is_in_turn and top in owner.checkouts]

    def _may_be_unannounced(self, top: str, place: str, suspects: list[str]) -> bool:
        """A conversation that sends no before events may be running a call at any time.

        A file that one of its finished edits has left is done with, though.
        """
        for owner in self._in_turn(top):
            if owner.announces_calls or owner.session in suspects:
                continue
            is_done_with = any(place in call.left and call.started >= owner.turn_started for call in owner.calls)
            if not is_done_with and self._allows(owner, None, top, place):
                return True
        return False

    def _may_be_left_running(self, top: str, place: str, suspects: list[str]) -> bool:
        """Whether another conversation's server or watcher, from a turn that is over, may rightly write the file."""
        others = [owner for owner in self._conversations if owner.session not in suspects and top in owner.checkouts]
        lasting = ((owner, call) for owner in others for call in owner.calls if call.may_outlive_turn)
        return any(self._allows(owner, call, top, place) for owner, call in lasting)

    def _settle_between_calls(self, top: str, place: str, step: Step) -> None:
        """Between turns, and in the scope of anyone who is at work, it is nothing to report."""
        present = [owner for owner in self._in_turn(top) if owner.turn_started <= step.latest]
        if not present or step.was_committed or any(self._allows(owner, None, top, place) for owner in present):
            step.assign(RIGHTFUL, [])
        else:
            step.assign(NO_CALL, [owner.session for owner in present])


def _is_ruled_out_by_looks(call: Call, step: Step) -> bool:
    """The step was there at the look before the call, or not yet there at the look after it."""
    if call.was_looked_before and call.started >= step.seen:
        return True
    return call.looked_after is not None and call.looked_after <= step.since


def _may_write(owner: Conversation, call: Call, top: str, place: str) -> bool:
    if call.names(place):
        return True
    return (call.is_opaque or call.has_more_paths) and top in owner.checkouts


def _is_suspect(owner: Conversation, call: Call, place: str) -> bool:
    if not owner.is_watched:
        return False
    return call.is_opaque or (call.is_stray and (call.has_more_paths or call.names(place)))


def _hand_of(suspects: list[Call], step: Step, is_contested: bool) -> str:
    """The fence keeps a call from changing a file that is there, so that is more likely the user's doing."""
    sure = [call for call in suspects if call.spans(step.earliest, step.latest)]
    if sure:
        was_held_back = step.before.version != ABSENT and all(call.is_fenced for call in sure)
        return IN_DOUBT if is_contested or was_held_back else AGENT
    is_awaited = any(call.status == RUNNING and not call.is_overdue(time.time_ns()) for call in suspects)
    return PENDING if is_awaited else IN_DOUBT

"""What the hook knows about a shell command and the fence does not: whose it is, and what the user approved for it.

A client gives the fence's launcher only the conversation and the command's text. So the hook leaves a ticket under
that text, and the launcher takes it.
"""

from __future__ import annotations

import os
from binascii import crc32
from collections.abc import Sequence

from guard.conversation.pins import pinned_scopes
from guard.policy.model import Policy
from guard.policy.pin import Pins
from guard.state import store
from guard.state.grants import Grant
from guard.state.places import conversation_file

_NAME = "tickets"
MOST_KEPT = 200


class Ticket:
    def __init__(self, session: str = "", subagent: str = "", approved: Sequence[Grant] = ()) -> None:
        self.session = session
        self.subagent = subagent
        self.approved = list(approved)

    def pins(self, policy: Policy) -> Pins:
        """As they stand at this moment."""
        pins = pinned_scopes(policy, self.session, self.subagent)
        pins.approved = self.approved
        return pins


def _key_of(command: str) -> int:
    return crc32(command.strip().encode(errors="backslashreplace"))


def leave_ticket(ticket: Ticket, command: str, call_id: str) -> None:
    """The main agent's plain ticket is left only beside others, so that its command does not take one of those."""
    path = conversation_file(ticket.session, _NAME)
    if not (ticket.subagent or ticket.approved or os.path.exists(path)):
        return
    approved = [[grant.pattern, grant.is_outside] for grant in ticket.approved]
    new = {"command": _key_of(command), "call": call_id, "subagent": ticket.subagent, "approved": approved}
    with store.Changing(path) as document:
        document["tickets"] = [*document.get("tickets", []), new][-MOST_KEPT:]


def take_ticket(session: str, command: str) -> Ticket:
    """The newest for this command, since an older one may be that of a call which the user declined."""
    path = conversation_file(session, _NAME)
    if not (session and os.path.exists(path)):
        return Ticket(session)
    try:
        with store.Changing(path) as document:
            entry = _newest(document, command)
            if entry:
                document["tickets"].remove(entry)
    except OSError:  # the client's own sandbox keeps the state read-only
        entry = _newest(store.read_or_forget(path), command)
    if not entry:
        return Ticket(session)
    approved = [Grant(pattern, is_outside, float("inf"), session) for pattern, is_outside in entry["approved"]]
    return Ticket(session, entry["subagent"], approved)


def _newest(document: store.Document, command: str) -> store.Document | None:
    key = _key_of(command)
    return next((entry for entry in reversed(document.get("tickets", [])) if entry["command"] == key), None)


def drop_tickets(session: str) -> None:
    """For when no call of the conversation is waiting to run."""
    path = conversation_file(session, _NAME)
    if os.path.exists(path):
        os.unlink(path)

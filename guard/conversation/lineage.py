"""A pin belongs to the task: carry it into a fork, and across a clearing of the context."""

from __future__ import annotations

import glob
import os
import time
from contextlib import suppress

from guard.clients import registry
from guard.clients.event import BEFORE_TOOL, END, Predecessor
from guard.common.checkouts import is_there
from guard.conversation import pins
from guard.conversation.session import STAYING, Session
from guard.policy.pin import listed, read_only_pin
from guard.state import conversation_file, store
from guard.state.beginnings import began_at, note_beginning
from guard.state.grants import Grant, add_grant, all_grants

_PENDING = "unknown-parent"  # marks a fork whose parent the client has not yet revealed
_HANDOVER_SECONDS = 10  # between the end of a conversation and the start of its fork in the same process


def begin(session: Session) -> None:
    """For each event until the conversation has begun. A fork may learn of its parent as late as its first call."""
    adapter, event = session.adapter, session.event
    is_pending = os.path.exists(session.file(_PENDING))
    predecessor = Predecessor(adapter.parent_of_fork(event)) if is_pending else adapter.predecessor(event)
    if predecessor is None and session.is_visiting and session.policy.is_open:
        return  # work outside any project leaves no state
    parent = ""
    if predecessor:
        parent = predecessor.session or ("" if is_pending else _served_last(session, predecessor))
    if predecessor and parent:
        _inherit(session, parent, predecessor.is_cleared)
    elif predecessor and not predecessor.is_cleared:
        if event.kind != BEFORE_TOOL:
            store.write(session.file(_PENDING), {})
            return
        _hold_orphan(session)
    is_fork = predecessor is not None and not predecessor.is_cleared
    with suppress(OSError):  # it is tried again at the next event
        note_beginning(event.session, (is_fork and began_at(parent)) or time.time())


def _hold_orphan(session: Session) -> None:
    """A fork whose parent stays unknown only reads, unless no conversation in the project has a pin to lose."""
    if is_there(session.file(pins.TYPED)) or not pins.is_any_narrowed(session.root):
        return
    pins.pin_conversation(session.event.session, read_only_pin())
    session.notices.append(
        "writeguard cannot tell which conversation this one was forked from, and that one may be pinned. "
        "This one only reads until the user writes @scope:NAME or @scope:all."
    )


def awaits_parent(session: Session) -> bool:
    """Whether a pin may still be carried into this fork."""
    has_begun = began_at(session.event.session) is not None
    return not (has_begun or is_there(session.file(pins.TYPED))) and os.path.exists(session.file(_PENDING))


def note_served(session: Session) -> None:
    """At a start, a prompt and an end, since a client does not say which conversation it has cleared."""
    event = session.event
    served = {"session": event.session, "ended": time.time() if event.kind == END else 0}
    if not session.is_visiting or os.path.exists(_process_file(session)):
        with suppress(OSError):  # no pin could be stored either
            store.write(_process_file(session), served)


def _process_file(session: Session) -> str:
    """Where a client does not name its process, the folder that it was started in stands for it."""
    process = session.adapter.process(session.event) or session.event.launch_folder or session.root
    return conversation_file(f"{session.adapter.name}-process-{process}", "served")


def _served_last(session: Session, predecessor: Predecessor) -> str:
    """A fork may be a new process with an old one's id, so its parent must have only just ended."""
    served = store.read_or_forget(_process_file(session))
    has_just_ended = time.time() - served.get("ended", 0) < _HANDOVER_SECONDS
    return str(served.get("session", "")) if predecessor.is_cleared or has_just_ended else ""


def _inherit(session: Session, parent: str, is_cleared: bool) -> None:
    child = session.event.session
    if parent == child:
        return
    has_own_pin = is_there(session.file(pins.TYPED))  # the user gave one before the parent was known
    carried = [] if has_own_pin else _carry_pins(session, parent)
    if carried and (root := store.read_or_forget(conversation_file(parent, STAYING)).get("root")):
        session.stay(root)
    is_users_fork = not (is_cleared or registry.outer_conversation(child))
    grants = [grant for grant in all_grants(session.root) if grant.conversation == parent]
    if not is_cleared:
        _copy_frozen_lists(parent, child)
    if is_users_fork:
        for grant in grants:
            add_grant(session.root, Grant(grant.pattern, grant.is_outside, grant.expires, child))
    if carried:
        source = "from before the context was cleared" if is_cleared else "from the conversation that this one forks"
        session.notices.append(f"writeguard: the scope {carried[-1]} is kept {source}. @scope:all lifts it.")
    if grants:
        names = ", ".join(grant.pattern for grant in grants)
        session.notices.append(f"writeguard: {'still' if is_users_fork else 'no longer'} granted: {names}")


def _copy_frozen_lists(parent: str, child: str) -> None:
    """A file that the parent made stays open to its fork."""
    for path in glob.glob(f"{glob.escape(conversation_file(parent, 'frozen-'))}*"):
        if document := store.read_or_forget(path):
            store.write(conversation_file(child, os.path.basename(path)), document)


def _carry_pins(session: Session, parent: str) -> list[str]:
    """Returns the names of each pin that was carried, from the outermost."""
    documents = []
    for name in (pins.TYPED, pins.PASTED, pins.CLAIM):
        source, target = conversation_file(parent, name), session.file(name)
        if not is_there(source):
            continue
        document = store.read_or_forget(source)  # a damaged one stays damaged, and so keeps blocking
        if name == pins.PASTED and "pins" in document:
            document["pins"] += store.read_or_forget(target).get("pins", [])
        if name == pins.CLAIM:
            document["replaceable"] = True  # a fork or a clearing is the user's doing, like a prompt
        store.write(target, document, durable=True)
        documents += document.get("pins", [document])
    labels = (document.get("labels") or document.get("scopes") for document in documents)
    return [listed(names) for names in labels if isinstance(names, list)]

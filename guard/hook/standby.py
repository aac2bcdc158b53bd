"""Where a client runs several of our entries, only one answers.

The project's entry ranks first, the user's next, and a standby (the plugin's, a launch's, or another client's) last.
An entry yields only to one that is still in the settings and has been seen to run in this conversation, since a
client may skip a settings file without a word.
"""

from __future__ import annotations

from guard.clients.event import PROMPT, START
from guard.common.environment import variable
from guard.conversation.session import Session
from guard.state import store

PROJECT, USER, STANDBY = "project", "user", "standby"
_RANKS = (PROJECT, USER, STANDBY)


def is_answered_by_another(session: Session, rank: str) -> bool:
    if not session.event.session:
        return False
    if rank != STANDBY and session.event.kind in (START, PROMPT):
        _note_running(session, rank)
    better = _RANKS[: _RANKS.index(rank)]
    return any(_has_run(session, other) and _covers(session, other) for other in better)


def _note_running(session: Session, rank: str) -> None:
    if session.root:  # a project without a policy leaves no state
        try:
            store.write(session.file(f"entry-{rank}"), {"process": variable(session.adapter.PROCESS_VARIABLE)})
        except OSError:
            pass  # the other entry then answers too


def _has_run(session: Session, rank: str) -> bool:
    """At the start the entries run side by side, and nothing rests on their answer."""
    if session.event.kind == START:
        return True
    seen = store.read_or_forget(session.file(f"entry-{rank}"))
    return seen.get("process") == variable(session.adapter.PROCESS_VARIABLE)


def _covers(session: Session, rank: str) -> bool:
    from guard.clients import entries

    adapter, event = session.adapter, session.event
    reaches = [entries.USER] if rank == USER else [entries.LOCAL]
    if rank == PROJECT and adapter.SHARED_FILE and event.launch_folder in ("", session.root):
        reaches.append(entries.SHARED)
    names = [name for name, kind in adapter.EVENTS.items() if kind == event.kind]
    if event.payload.get("hook_event_name") in names:
        names = [event.payload["hook_event_name"]]
    for reach in reaches:
        settings = entries.settings_at(adapter, entries.settings_path(adapter, reach, session.root))
        groups = [group for name in names for group, _ in entries.our_entries(settings, name)]
        if any(not event.tool or entries.matches(group, event.tool) for group in groups):
            return True
    return False

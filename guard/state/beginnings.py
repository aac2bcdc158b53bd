"""When each conversation began."""

from __future__ import annotations

from guard.state import BEGAN, conversation_file, store


def began_at(session: str) -> float | None:
    """Seconds since the epoch, or None if no hook has seen the conversation. A fork has its parent's time."""
    if not session:
        return None
    moment: float | None = store.read_or_forget(conversation_file(session, BEGAN)).get("time")
    return moment


def note_beginning(session: str, moment: float) -> None:
    store.write(conversation_file(session, BEGAN), {"time": moment})

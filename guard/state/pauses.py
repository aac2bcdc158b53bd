"""The user's pauses: one for the whole project, and one for each conversation."""

from __future__ import annotations

import time

from guard.state import PAUSES, project_file, store

WHOLE_PROJECT = ""  # in place of a conversation


def paused_until(root: str, conversation: str = WHOLE_PROJECT) -> float:
    """When the project's or the conversation's pause ends, whichever is later. 0 if neither is on."""
    ends = store.read_or_forget(project_file(root, PAUSES)).get("ends", {})
    end: float = max(ends.get(WHOLE_PROJECT, 0), ends.get(conversation, 0))
    return end if end > time.time() else 0


def start_pause(root: str, conversation: str, end: float) -> None:
    with store.Changing(project_file(root, PAUSES)) as document:
        document["ends"] = _running(document) | {conversation: end}


def end_pauses(root: str, conversation: str = WHOLE_PROJECT) -> bool:
    """End one conversation's pause, or all in the project. Returns whether any was on."""
    with store.Changing(project_file(root, PAUSES)) as document:
        running = _running(document)
        document["ends"] = {name: end for name, end in running.items() if conversation not in (WHOLE_PROJECT, name)}
        return len(document["ends"]) < len(running)


def _running(document: store.Document) -> dict[str, float]:
    return {name: end for name, end in document.get("ends", {}).items() if end > time.time()}


def clock_time(moment: float) -> str:
    return time.strftime("%H:%M", time.localtime(moment))

"""What the fence leaves for the hook to say: reports that had no standard error to go to, and a line for the user."""

from __future__ import annotations

import os

from guard.state import conversation_file, project_file, store

MOST_KEPT = 5
_NAME, _FOR_USER = "fence-notes", "fence-line"


def _path(root: str, session: str) -> str:
    return conversation_file(session, _NAME) if session else project_file(root, _NAME)


def leave(root: str, session: str, text: str) -> None:
    with store.Changing(_path(root, session)) as document:
        document["notes"] = [*document.get("notes", []), text][-MOST_KEPT:]


def take(root: str, session: str) -> str:
    """The notes for the conversation, and those for none in particular. Each is given once."""
    notes = []
    for path in dict.fromkeys([_path(root, ""), _path(root, session)]):
        if os.path.exists(path):
            with store.Lock(path):
                notes += store.read_or_forget(path).get("notes", [])
                if os.path.exists(path):
                    os.unlink(path)
    return "\n".join(notes)


def leave_line_for_user(session: str, line: str) -> None:
    store.write(conversation_file(session, _FOR_USER), {"line": line})


def take_line_for_user(session: str) -> str:
    path = conversation_file(session, _FOR_USER)
    line = str(store.read_or_forget(path).get("line", ""))
    if line:
        store.write(path, {})
    return line

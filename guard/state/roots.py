"""The project that a conversation belongs to."""

from __future__ import annotations

import os

from guard.policy.model import find_root
from guard.state import store
from guard.state.places import conversation_file


def remembered_root(session: str, launch_folder: str | None = None) -> str | None:
    """A conversation that is resumed from another folder starts afresh."""
    known = store.read_or_forget(conversation_file(session, "root")) if session else {}
    root: str = known.get("root", "")
    return root if os.path.isdir(root) and launch_folder in (None, known.get("launch")) else None


def root_of_conversation(session: str, launch_folder: str, cwd: str) -> str:
    """Remembered from the first event, so that neither a `cd` nor a deleted policy changes which one rules."""
    if root := remembered_root(session, launch_folder):
        return root
    root = find_root(launch_folder or cwd)
    try:
        if session:
            store.write(conversation_file(session, "root"), {"root": root, "launch": launch_folder})
    except OSError:
        pass  # it is found again next time
    return root

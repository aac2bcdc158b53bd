"""Whether a conversation's client can put a request to a person. Noted by the hook, since the fence cannot tell."""

from __future__ import annotations

import os

from guard.state import conversation_file, store

_NAME = "dialog"


def has_dialog(conversation: str) -> bool:
    return bool(conversation) and os.path.exists(conversation_file(conversation, _NAME))


def note_dialog(conversation: str, is_available: bool) -> None:
    if not conversation or is_available == has_dialog(conversation):
        return
    try:
        if is_available:
            store.write(conversation_file(conversation, _NAME), {})
        else:
            os.unlink(conversation_file(conversation, _NAME))
    except OSError:
        pass  # only advice rests on the note; a request is checked when it is made

"""How many calls were stopped. Counted as it happens, since `status` has no time to read the log."""

from __future__ import annotations

import os
import time

from guard.state import conversation_file, project_file, store

_SHELL_BLOCK = "shell-block"


def _today() -> str:
    return time.strftime("%Y-%m-%d")


def note_stop(root: str, conversation: str) -> None:
    with store.Changing(project_file(root, "stops")) as document:
        earlier = document.get("count", 0) if document.get("day") == _today() else 0
        document |= {"day": _today(), "count": earlier + 1}
    if conversation:
        with store.Changing(conversation_file(conversation, "stops")) as document:
            document["count"] = document.get("count", 0) + 1


def note_shell_block(conversation: str) -> bool:
    """Returns whether another shell call has been blocked in this turn."""
    path = conversation_file(conversation, _SHELL_BLOCK)
    if os.path.exists(path):
        return True
    try:
        store.write(path, {})
    except OSError:
        pass  # the log's own failure is reported
    return False


def forget_shell_blocks(conversation: str) -> None:
    path = conversation_file(conversation, _SHELL_BLOCK)
    if os.path.exists(path):
        os.unlink(path)


def stops_today(root: str) -> int:
    document = store.read_or_forget(project_file(root, "stops"))
    return int(document.get("count", 0)) if document.get("day") == _today() else 0


def stops_in(conversation: str) -> int:
    return int(store.read_or_forget(conversation_file(conversation, "stops")).get("count", 0))

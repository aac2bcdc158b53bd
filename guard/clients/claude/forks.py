"""Which conversation a fork comes from. No payload says so.

A fork's transcript is a copy of its parent's, which `/branch` writes at once and `--fork-session` only after the
first prompt. The copy holds the hook's replies to each start, and those name their conversation.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections import deque
from itertools import chain
from pathlib import Path

from guard.clients.claude import START_MARK
from guard.clients.claude.process import values_of

_PATIENCE = 3  # seconds; the client writes its transcript in the background
_LAST_ENTRIES = 200
_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def parent_in_transcript(path: str, own: str, waits: bool = False) -> str:
    deadline = time.monotonic() + (_PATIENCE if waits else 0)
    while not (parent := _last_other_conversation(path, own)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return parent


def _last_other_conversation(path: str, own: str) -> str:
    marked, tail, mark = [], deque[bytes](maxlen=_LAST_ENTRIES), START_MARK.encode()
    try:
        with open(path, "rb") as lines:
            for line in lines:
                tail.append(line)
                if mark in line:
                    marked.append(line)
    except OSError:
        return ""
    names = chain(map(_named_by_hook, reversed(marked)), (_named_by_client(line, own) for line in reversed(tail)))
    return next((name for name in names if isinstance(name, str) and name not in ("", own)), "")


def _named_by_hook(line: bytes) -> object:
    try:
        attachment = json.loads(line)["attachment"]
        return json.loads(attachment["stdout"])[START_MARK] if attachment["hookEvent"] == "SessionStart" else None
    except (ValueError, LookupError, TypeError):
        return None  # the mark is only mentioned there


def _named_by_client(line: bytes, own: str) -> object:
    """For a parent that the hook did not greet. `session_id` is the first conversation of the parent's process."""
    try:
        entry = json.loads(line)
        if entry.get("session_id") == own:
            return None
        return entry.get("forkedFrom", {}).get("sessionId") or entry.get("session_id") or entry.get("sessionId")
    except (ValueError, AttributeError):
        return None  # the last line may be cut off


def continued_by(arguments: list[str], transcript: str) -> str:
    """For a fork that keeps no transcript: the folder's latest conversation, if the command line continues that."""
    if not (transcript and {"-c", "--continue"} & set(arguments)):
        return ""
    others = [path for path in Path(transcript).parent.glob("*.jsonl") if str(path) != transcript]
    return max(others, key=os.path.getmtime).stem if others else ""


def resumed_by(arguments: list[str]) -> str:
    """The conversation that the command line names by its id, if it does."""
    return next((value for value in values_of(arguments, "--resume", "-r") if re.fullmatch(_ID, value)), "")

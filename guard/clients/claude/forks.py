"""Which conversation a fork comes from. No payload says so.

`/branch` writes the new transcript at once, and names the parent in it. `--fork-session` writes it only after the
first prompt; the copied entries then keep their old `session_id`.
"""

from __future__ import annotations

import json
import os
import re
import time
from pathlib import Path

from guard.clients.claude.process import values_of

_TAIL_BYTES = 8_000_000
_PATIENCE = 3  # seconds; the client writes its transcript in the background
_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def parent_in_transcript(path: str, own: str, waits: bool = False) -> str:
    deadline = time.monotonic() + (_PATIENCE if waits else 0)
    while not (parent := _last_other_conversation(path, own)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return parent


def _last_other_conversation(path: str, own: str) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(os.fstat(file.fileno()).st_size - _TAIL_BYTES, 0))
            lines = file.read().split(b"\n")
    except OSError:
        return ""
    for line in reversed(lines):
        try:
            entry = json.loads(line)
            named = [entry.get("session_id"), entry.get("sessionId")]
            if own not in named[:1]:
                named.insert(0, entry.get("forkedFrom", {}).get("sessionId"))
        except (ValueError, AttributeError):
            continue  # cut off at either end
        if other := next((name for name in named if isinstance(name, str) and name != own), ""):
            return other
    return ""


def continued_by(arguments: list[str], transcript: str) -> str:
    """For a fork that keeps no transcript: the folder's latest conversation, if the command line continues that."""
    if not (transcript and {"-c", "--continue"} & set(arguments)):
        return ""
    others = [path for path in Path(transcript).parent.glob("*.jsonl") if str(path) != transcript]
    return max(others, key=os.path.getmtime).stem if others else ""


def resumed_by(arguments: list[str]) -> str:
    """The conversation that the command line names by its id, if it does."""
    return next((value for value in values_of(arguments, "--resume", "-r") if re.fullmatch(_ID, value)), "")

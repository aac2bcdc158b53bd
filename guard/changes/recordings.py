"""The file in which a recorder notes one call's changes as they happen, for the next scan to take into the journal.

It is only appended to, so that neither an edit nor a fenced command waits for the journal's lock. The first line names
the call. Each further line is a JSON list: its kind, its time, and the fields of that kind.
"""

from __future__ import annotations

import json
import os
import time

from guard.changes.calls import CallInfo
from guard.changes.states import FileState
from guard.state import RECORDINGS, entries_in, make_private_folder, project_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BEFORE = "before"  # place, state, whether it is out of scope: the file is about to change
AFTER = "after"  # place, state: the change that the last BEFORE announced is over
REFS_BEFORE, REFS_AFTER = "refs before", "refs after"  # a checkout's top, and its refs
NOTABLE = "notable"  # something may have to be told, so the hook should scan at once
END = "end"


class Opening:
    """A file's state just before a call changed it, or was about to."""

    def __init__(self, moment: int, state: FileState, is_stray: bool) -> None:
        self.moment = moment
        self.state = state
        self.is_stray = is_stray


class Recording:
    """The fence's supervisor holds a lock on its recording while it lives. The hook's ends with an END line."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.name = os.path.basename(path)
        self.is_supervised = not self.name.endswith(".hook")
        self._descriptor: int | None = None

    def begin(self, call: CallInfo) -> None:
        self.close()  # after a failed start, this process would wait for its own lock
        make_private_folder(os.path.dirname(self.path))
        self._descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        if self.is_supervised:
            import fcntl

            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        self._write(vars(call))

    def add(self, kind: str, *fields: object) -> None:
        self._write([kind, time.time_ns(), *fields])

    def _write(self, line: object) -> None:
        if self._descriptor is None:
            self._descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND)
        os.write(self._descriptor, f"{json.dumps(line)}\n".encode())

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def read(self) -> tuple[CallInfo | None, list[list[Any]]]:
        """The call and its lines, up to any that is unfinished or damaged."""
        lines = []
        try:
            with open(self.path, "rb") as file:
                for line in file:
                    lines.append(json.loads(line))
        except (FileNotFoundError, ValueError):
            pass
        return (CallInfo(**lines[0]), lines[1:]) if lines else (None, [])

    def has_live_supervisor(self) -> bool:
        import fcntl

        with open(self.path, "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


def still_open(lines: list[list[Any]]) -> dict[str, Opening]:
    """The places that have a BEFORE line with no AFTER line."""
    places = {}
    for kind, moment, *fields in lines:
        if kind == BEFORE:
            places[fields[0]] = Opening(moment, FileState(*fields[1]), fields[2])
        elif kind == AFTER:
            places.pop(fields[0], None)
    return places


def recording_for(root: str, call: CallInfo, is_supervised: bool) -> Recording:
    recorder = os.getpid() if is_supervised else "hook"
    return Recording(project_file(root, f"{RECORDINGS}/{call.file_name}.{recorder}"))


def all_recordings(root: str) -> list[Recording]:
    paths = sorted(entry.path for entry in entries_in(project_file(root, RECORDINGS)))
    return list(map(Recording, paths))


def is_notable(root: str, call: CallInfo) -> bool:
    for recording in all_recordings(root):
        if recording.name.startswith(call.file_name) and any(line[0] == NOTABLE for line in recording.read()[1]):
            return True
    return False

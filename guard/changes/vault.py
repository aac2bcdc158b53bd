"""Copies of files that git does not have, kept under the name that it would give them."""

from __future__ import annotations

import os
import stat
import time

from guard.changes import states
from guard.changes.states import ABSENT, MODE, REPOSITORY, SIZE, Signature
from guard.state import cleanup, store
from guard.state.places import COPIES, make_private_folder, project_file

LARGEST_FILE = 20_000_000
READING_SECONDS = 3  # for all the files of one event; the hook's deadline is 10


class Vault:
    """`problem` says why a copy that was wanted could not be made. `room` is in bytes, once it is known."""

    def __init__(self, root: str, largest_file: int = LARGEST_FILE, seconds: float = READING_SECONDS) -> None:
        self._folder = project_file(root, COPIES)
        self._root = root
        self._largest_file = largest_file
        self._seconds = seconds
        self.room: int | None = None
        self._began: float | None = None
        self.problem = ""

    def has(self, version: str) -> bool:
        name = states.name_in(version)
        return bool(name) and os.path.exists(f"{self._folder}/{name}")

    def read(self, version: str) -> bytes | None:
        """None unless the copy is there, and still holds what its name says."""
        name = states.name_in(version)
        if not self.has(version):
            return None
        contents = states.contents_of(f"{self._folder}/{name}")
        return contents if states.name_in(states.version_of(contents, 0, len(name))) == name else None

    def take_in(self, place: str, signature: Signature, name_length: int, is_in_scope: bool = False) -> str:
        """The version of the file, of which a copy is kept if size, time and room allow."""
        if not signature:
            return ABSENT
        if not (stat.S_ISREG(signature[MODE]) or stat.S_ISLNK(signature[MODE])):
            return REPOSITORY if os.path.lexists(f"{place}/.git") else ABSENT
        if signature[SIZE] > self._largest_file or not self._has_time(is_in_scope):
            return states.unread_version(signature)
        try:
            contents = states.contents_of(place)
        except OSError:
            return states.unread_version(signature)
        version = states.version_of(contents, signature[MODE], name_length)
        if not self.has(version):
            self._keep(version, contents, is_in_scope)
        return version

    def _has_time(self, is_in_scope: bool) -> bool:
        self._began = self._began or time.monotonic()
        return time.monotonic() - self._began < (self._seconds / 3 if is_in_scope else self._seconds)

    def _keep(self, version: str, contents: bytes, is_in_scope: bool) -> None:
        if self.room is None:
            self.room = cleanup.room_for_copies(self._root)
        # A file in scope matters only if a pin later closes it, so it leaves room for the others.
        reserved = cleanup.MOST_BYTES // 2 if is_in_scope else 0
        size = cleanup.on_disk(len(contents))
        if size > self.room - reserved:
            if not is_in_scope:
                self.problem = f"the guard's state has reached its cap of {cleanup.MOST_BYTES // 10**6} MB"
            return
        try:
            make_private_folder(self._folder)
            store.replace_file(f"{self._folder}/{states.name_in(version)}", contents)
            self.room -= size
        except OSError as error:
            self.problem = str(store.DiskFull(f"{self._folder}/") if store.is_disk_full(error) else error)

    def keep_only(self, versions: set[str]) -> None:
        """What there is no time for goes at a later look."""
        wanted, deadline = set(map(states.name_in, versions)), time.monotonic() + cleanup.REMOVING_SECONDS
        for entry in cleanup.entries(self._folder):
            if entry.name not in wanted and time.monotonic() < deadline:
                os.unlink(entry.path)
        self.room = None

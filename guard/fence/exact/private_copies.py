"""Private copies, for formatters that open every file for writing and then change only some.

Refusing the open would fail them on files that they leave alone. So they get a copy, and only a change to it counts.
"""

from __future__ import annotations

import fcntl
import os

from guard.fence.exact.refusals import Refusals
from guard.policy.patterns import Ruling
from parsers.effects import MODIFY, Write

PROGRAMS = frozenset(
    "biome rome prek end-of-file-fixer file-contents-sorter requirements-txt-fixer fix-encoding-pragma".split()
)
LARGEST_FILE = 4_000_000


class _Copy:
    def __init__(self, path: str, program: str, ruling: Ruling) -> None:
        self.write = Write(path, MODIFY, program)
        self.ruling = ruling
        with open(path, "rb") as file:
            self._original = file.read()
        self._file = open(os.memfd_create("writeguard-copy"), "r+b", buffering=0)  # noqa: SIM115
        self._file.write(self._original)

    def opened_anew(self) -> int:
        """A locked descriptor. The lock ends when the last process closes the copy, which is how we learn of that."""
        descriptor = os.open(f"/proc/self/fd/{self._file.fileno()}", os.O_RDWR)
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        return descriptor

    def is_in_use(self) -> bool:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        return False

    def close(self) -> bool:
        """Returns whether the copy was changed."""
        with self._file:
            return os.pread(self._file.fileno(), len(self._original) + 1, 0) != self._original


class PrivateCopies:
    def __init__(self, refusals: Refusals) -> None:
        self._refusals = refusals
        self._lent: list[_Copy] = []

    def lend(self, path: str, program: str, ruling: Ruling) -> int | None:
        """A descriptor to hand over and then close, or None if the open is to be refused as any other."""
        if program not in PROGRAMS or not os.path.isfile(path) or os.path.getsize(path) > LARGEST_FILE:
            return None
        self.take_back()
        self._lent.append(_Copy(path, program, ruling))
        return self._lent[-1].opened_anew()

    def take_back(self) -> None:
        for copy in [copy for copy in self._lent if not copy.is_in_use()]:
            self._lent.remove(copy)
            if copy.close():
                self._refusals.note(copy.write, copy.ruling)

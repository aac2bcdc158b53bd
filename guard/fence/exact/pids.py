"""Process numbers as /proc shows them.

A client's sandbox may put us in a PID namespace below the one that /proc was mounted for. System calls then know a
process by one number, and /proc by another.
"""

from __future__ import annotations

import os


def own_number() -> int:
    return int(os.readlink("/proc/self"))


def _numbers_of(entry: int | str) -> list[int]:
    """A thread's number in each namespace, from that of /proc inward. Empty if the thread has ended."""
    try:
        with open(f"/proc/{entry}/status", "rb") as file:
            return list(map(int, file.read().partition(b"\nNSpid:")[2].partition(b"\n")[0].split()))
    except OSError:
        return []


class ProcNumbers:
    def __init__(self) -> None:
        self._depth = max(len(_numbers_of("self")) - 1, 0)
        self._known: dict[int, int] = {}
        self._offset = own_number() - os.getpid()

    def of(self, thread: int) -> int:
        """The number under /proc, given that in our own namespace."""
        if not self._depth:
            return thread
        if thread not in self._known:
            self._known[thread] = self._search(thread)
            self._offset = self._known[thread] - thread
        return self._known[thread]

    def local(self, number: int) -> int:
        """The number in our own namespace, given that under /proc."""
        numbers = _numbers_of(number)[self._depth :] if self._depth else [number]
        if not numbers:
            raise ProcessLookupError
        return numbers[0]

    def forget(self) -> None:
        """To be called long before a number can be given to another thread."""
        self._known.clear()

    def _search(self, thread: int) -> int:
        """Both namespaces count upward together, so the last difference is the best guess."""
        if self._is_same(thread + self._offset, thread):
            return thread + self._offset
        for process in sorted(map(int, filter(str.isdigit, os.listdir("/proc"))), reverse=True):
            for number in _threads_of(process):
                if self._is_same(number, thread):
                    return number
        raise ProcessLookupError

    def _is_same(self, number: int, thread: int) -> bool:
        """A namespace beside ours uses the same numbers, so the thread must also descend from this process."""
        return _numbers_of(number)[self._depth :][:1] == [thread] and _descends_from_us(number)


def _threads_of(process: int) -> list[int]:
    try:
        return list(map(int, os.listdir(f"/proc/{process}/task")))
    except OSError:
        return []


def parent_of(number: int) -> int:
    """0 if the process has ended."""
    try:
        with open(f"/proc/{number}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return 0


def _descends_from_us(number: int) -> bool:
    own = own_number()
    while number not in (0, own):
        number = parent_of(number)
    return number == own

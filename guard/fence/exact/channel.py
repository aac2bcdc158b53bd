"""What the supervisor tells the process that the user started, over a pipe."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import marshal
import os

from guard.fence import processes

LONGEST_TEXT = 10_000  # characters, so that a message fits in the pipe


class Ending:
    """`is_last` says that nothing is left running, so the supervisor ends too."""

    def __init__(self, status: int, text: str, is_last: bool) -> None:
        self.status = status
        self.text = text
        self.is_last = is_last


class Channel:
    """Two messages cross it: that the command has started or why it cannot, and how it ended."""

    def __init__(self) -> None:
        self.reading, self.writing = os.pipe()
        self._front = os.getpid()

    def tell_started(self, process: int) -> None:
        self._send(process)

    def tell_unavailable(self, reason: str) -> None:
        self._send(reason)

    def tell_ending(self, ending: Ending) -> None:
        self._send((ending.status, ending.text[:LONGEST_TEXT], ending.is_last))
        processes.send(self._front, signal.SIGCHLD)

    def _send(self, message: int | str | tuple[int, str, bool]) -> None:
        data = marshal.dumps(message)
        os.write(self.writing, len(data).to_bytes(4) + data)

    def await_start(self) -> int | str:
        """The command's process, or the reason why there is none."""
        message: int | str = marshal.loads(data) if (data := self._receive()) else "its supervisor could not start"
        return message

    def await_ending(self) -> Ending | None:
        """None if the supervisor has died."""
        data = self._receive()
        return Ending(*marshal.loads(data)) if data else None

    def _receive(self) -> bytes:
        size = int.from_bytes(os.read(self.reading, 4))
        data = b""
        while len(data) < size and (part := os.read(self.reading, size - len(data))):
            data += part
        return data if len(data) == size else b""

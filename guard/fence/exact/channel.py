"""What the supervisor tells the process that the user started, over a pipe."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import marshal
import os

from guard.fence import processes

LONGEST_TEXT = 10_000  # characters, so that a message fits in the pipe


class Start:
    """The command's process, or else the reason why there is none."""

    def __init__(self, process: int | None, obstacle: str = "") -> None:
        self.process = process
        self.obstacle = obstacle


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
        self._launcher = os.getpid()

    def tell_start(self, start: Start) -> None:
        self._send((start.process, start.obstacle))

    def tell_ending(self, ending: Ending) -> None:
        self._send((ending.status, ending.text[:LONGEST_TEXT], ending.is_last))
        processes.send(self._launcher, signal.SIGCHLD)

    def _send(self, fields: tuple[int | str | None, ...]) -> None:
        data = marshal.dumps(fields)
        os.write(self.writing, len(data).to_bytes(4) + data)

    def await_start(self) -> Start:
        data = self._receive()
        return Start(*marshal.loads(data)) if data else Start(None, "its supervisor could not start")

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

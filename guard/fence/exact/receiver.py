"""Take each trapped call from the kernel the moment that it arrives.

Until a call is received, a signal can fail it with EINTR; afterwards only a fatal one ends its wait. So two threads
block in the kernel for calls, and while one answers, the other receives the next.
"""

from __future__ import annotations

import _thread
from collections import deque
from collections.abc import Callable
from time import monotonic

from guard.fence.exact.seccomp import Listener, Notification


class Receiver:
    """Calls are answered one at a time. `with receiver:` holds the answers back, for other work on the same state."""

    def __init__(
        self, listener: Listener, answer: Callable[[Notification], None], fail: Callable[[BaseException], None]
    ) -> None:
        self.interrupted_at: float | None = None  # when a caller last left its call before it was received
        self._listener = listener
        self._answer = answer
        self._fail = fail
        self._waiting: deque[Notification] = deque()
        self._turn = _thread.allocate_lock()  # held by the thread that works through the waiting calls
        self._state = _thread.allocate_lock()
        self._next_in_line = _thread.allocate_lock()  # or a stream of calls could keep the main thread out for good

    def start(self) -> None:
        _thread.start_new_thread(self._receive, (True,))

    def __enter__(self) -> None:
        with self._next_in_line:
            self._state.acquire()

    def __exit__(self, *exception: object) -> None:
        self._state.release()

    def _receive(self, is_alone: bool) -> None:
        """The second thread starts at the first call, which spares most commands its cost."""
        try:
            while True:
                if notification := self._listener.receive():
                    if is_alone:
                        is_alone = False
                        _thread.start_new_thread(self._receive, (False,))
                    self._waiting.append(notification)
                    self._answer_waiting()
                elif self._listener.has_no_callers():
                    return
                else:
                    self.interrupted_at = monotonic()
        except BaseException as error:
            self._fail(error)

    def _answer_waiting(self) -> None:
        """A thread that does not get the turn leaves its call to the one that has it."""
        while self._waiting and self._turn.acquire(False):
            try:
                if self._waiting:
                    with self:
                        self._answer(self._waiting.popleft())
            finally:
                self._turn.release()

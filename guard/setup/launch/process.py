"""Run the client in our place: on our terminal, with our signals, and to its own exit status."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_PASSED_ON = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)
_KILLED = 128  # plus the signal's number, as a shell reports it


def run_client(argv: Sequence[str], variables: Mapping[str, str]) -> int:
    client: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def pass_on(number: int, frame: object) -> None:
        if client is None:
            early.append(number)
        elif number not in _FROM_KEYBOARD or not _is_in_foreground():  # or the terminal has told the client already
            client.send_signal(number)

    heeded = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    earlier = {number: signal.signal(number, pass_on) for number in heeded}
    try:
        client = subprocess.Popen(argv, env={**os.environ, **variables}, close_fds=False)
        for waiting in early:
            client.send_signal(waiting)
        status = client.wait()
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    return status if status >= 0 else _KILLED - status


def _is_in_foreground() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False

"""Standing in for a command: becoming it, and passing signals and its exit status through."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import os
import sys
from collections.abc import Callable

FAILED = 125  # the fence itself failed
IGNORED_BY_PYTHON: list[int] = [signal.SIGPIPE, signal.SIGXFSZ]
PASSED_ON: list[int] = [
    signal.SIGHUP,
    signal.SIGINT,
    signal.SIGQUIT,
    signal.SIGTERM,
    signal.SIGUSR1,
    signal.SIGUSR2,
    signal.SIGALRM,
]
_AWAITED = [*PASSED_ON, signal.SIGCHLD]
_SENT_BY_KERNEL = 0x80
_NOT_RUNNABLE, _NOT_FOUND, ENDED_BY_SIGNAL = 126, 127, 128


def become(command: list[str]) -> int:
    """Replace this process with the command. Returns a shell's status if the command cannot be started."""
    for number in IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except (OSError, ValueError) as error:
        print(f"writeguard: {command[0]}: {getattr(error, 'strerror', error)}", file=sys.stderr, flush=True)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE


def hold_signals() -> set[int]:
    """Block signals until `pass_signals_on` takes them. Returns the mask to go back to."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return set(signal.pthread_sigmask(signal.SIG_BLOCK, _AWAITED))


def release_signals(mask: set[int]) -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def pass_signals_on(process: int, has_ended: Callable[[], bool]) -> None:
    """Forward signals until `has_ended`, which is asked again after each SIGCHLD."""
    while not has_ended():
        received = signal.sigwaitinfo(_AWAITED)
        is_from_terminal = received.si_code == _SENT_BY_KERNEL  # such a signal has reached the command already
        if received.si_signo != signal.SIGCHLD and not is_from_terminal:
            send(process, received.si_signo)


def send(process: int, number: int) -> None:
    try:
        os.kill(process, number)
    except ProcessLookupError:
        pass


def shell_status(wait_status: int) -> int:
    code = os.waitstatus_to_exitcode(wait_status)
    return code if code >= 0 else ENDED_BY_SIGNAL - code


def fork(action: Callable[[], int]) -> int:
    """Run the action in a child, which exits with its result and never returns to the caller's code."""
    child = os.fork()
    if child:
        return child
    status = FAILED
    try:
        status = action()
    finally:
        os._exit(status)

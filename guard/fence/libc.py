"""The C library, for the system calls that Python does not offer."""

import ctypes
import os
import struct

PATH_ONLY = 0o10000000  # O_PATH, which a Python built against an old C library lacks
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 36, 38
_SIGNAL_SET_SIZE = 128
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
_SHORTEST_SLICE = 100_000  # nanoseconds

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int, what: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{what}: {os.strerror(number)}")
    return result


def give_up_new_privileges() -> None:
    """Landlock and seccomp both demand it. A setuid program then gains nothing."""
    checked(libc.prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0), "no_new_privs")


def adopt_orphans() -> None:
    """A descendant whose parent ends becomes this process's child."""
    checked(libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "subreaper")


def stop_adopting_orphans() -> None:
    checked(libc.prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0), "subreaper")


def signal_descriptor(number: int) -> int:
    """Readable while the signal, which must be blocked, is pending."""
    signals = (1 << (number - 1)).to_bytes(_SIGNAL_SET_SIZE, "little")
    return checked(libc.signalfd(-1, signals, os.O_CLOEXEC), "signalfd")


def ask_for_short_slices() -> None:
    """From Linux 6.12, this thread and its new ones then run sooner after waking. Older kernels ignore the request."""
    nice = os.getpriority(os.PRIO_PROCESS, 0)
    attributes = struct.pack("IIQiIQQQ", 48, os.sched_getscheduler(0), 0, nice, 0, _SHORTEST_SLICE, 0, 0)
    libc.syscall(_SCHED_SETATTR[os.uname().machine], 0, attributes, 0)

"""Trapped calls that name no path: those that cannot work inside the fence, and message queues."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Sequence

from guard.fence.exact.caller import Caller
from guard.fence.exact.refusals import Refusals
from guard.fence.exact.seccomp import Listener
from guard.fence.exact.syscalls import Kind
from guard.fence.hints import WAY_OUT
from guard.fence.libc import checked, libc

_QUEUE_ATTRIBUTES_SIZE = 64


def answer_special(
    listener: Listener, refusals: Refusals, cookie: int, caller: Caller, kind: Kind, number: int, values: Sequence[int]
) -> None:
    if kind is Kind.OPEN_QUEUE:
        listener.succeed(cookie, listener.hand_over(cookie, _open_queue(caller, number, values), os.O_CLOEXEC))
    elif kind is Kind.ASK_PRIVILEGES:
        if _lacks_its_rights(caller):
            refusals.note_problem(f"keeps `{caller.program()}` from gaining rights; {WAY_OUT}")
        listener.let_through(cookie)
    else:
        action = "mount, as containers and sandboxes must" if kind is Kind.MOUNT else "open a file by its handle"
        refusals.note_problem(f"does not let `{caller.program()}` {action}; {WAY_OUT}")
        listener.fail(cookie, errno.EPERM)


def _lacks_its_rights(caller: Caller) -> bool:
    """True for a setuid program, such as sudo, that runs as a plain user."""
    return bool(os.geteuid() and os.stat(f"/proc/{caller.thread}/exe").st_mode & stat.S_ISUID)


def _open_queue(caller: Caller, number: int, values: Sequence[int]) -> int:
    """A POSIX queue has no path for a Landlock rule, so the supervisor opens it."""
    name, flags, mode, attributes = values[:4]
    caller.adopt_umask()
    flags &= 0xFFFFFFFF
    given = caller.memory(attributes, _QUEUE_ATTRIBUTES_SIZE) if attributes and flags & os.O_CREAT else None
    return checked(libc.syscall(number, os.fsencode(caller.text(name)), flags, mode & 0o7777, given), "mq_open")

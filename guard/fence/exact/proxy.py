"""Carry out an allowed write that Landlock would refuse, in the caller's stead.

The ruleset is fixed at the start. This is how a later grant holds, and a cache or worktree that did not exist then.
"""

from __future__ import annotations

import errno
import os
import stat
import struct

from guard.fence.exact.attempts import Attempt
from guard.fence.exact.caller import Caller
from guard.fence.exact.paths import WORKING_FOLDER, failure
from guard.fence.exact.pids import ProcNumbers
from guard.fence.exact.seccomp import Listener
from guard.fence.exact.syscalls import Kind
from guard.fence.libc import PATH_ONLY, checked, libc

_PIDFD_OPEN, _PIDFD_GETFD = 434, 438
_RENAMEAT2 = {"x86_64": 316, "aarch64": 276}  # some C libraries have no function for it
_PERMISSIONS = 0o7777
_UNIX_FAMILY = struct.pack("H", 1)


class _AnchoredPath:
    """A path by way of its opened folder, so that a link which is put in its way afterwards cannot divert the write."""

    def __init__(self, path: str) -> None:
        self._folder, self._name = os.path.split(path)

    def __enter__(self) -> str:
        self._descriptor = os.open(self._folder, PATH_ONLY | os.O_DIRECTORY)
        handle = f"/proc/self/fd/{self._descriptor}"
        if os.readlink(handle) != self._folder:
            os.close(self._descriptor)
            raise failure(errno.EACCES)
        return f"{handle}/{self._name}"

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)


def carry_out(listener: Listener, cookie: int, caller: Caller, attempt: Attempt) -> int:
    """Returns the call's result, or raises its error."""
    caller.adopt_umask()
    listener.check_waiting(cookie)
    with _AnchoredPath(attempt.path) as path:
        if attempt.kind is Kind.OPEN:
            return _open(listener, cookie, attempt, path)
        if attempt.source:
            with _AnchoredPath(attempt.source) as source:
                _move_or_link(attempt, source, path)
        else:
            _change(caller, attempt, path)
    return 0


def _open(listener: Listener, cookie: int, attempt: Attempt, path: str) -> int:
    # Without O_NONBLOCK, a FIFO that has no reader would stall every process in the fence.
    descriptor = os.open(path, attempt.flags | os.O_NOFOLLOW | os.O_NONBLOCK, attempt.value & _PERMISSIONS)
    os.set_blocking(descriptor, not attempt.flags & os.O_NONBLOCK)
    return listener.hand_over(cookie, descriptor, attempt.flags)


def _move_or_link(attempt: Attempt, source: str, path: str) -> None:
    if attempt.kind is Kind.LINK:
        os.link(source, path, follow_symlinks=False)
        return
    number = _RENAMEAT2[os.uname().machine]
    old, new = os.fsencode(source), os.fsencode(path)
    checked(libc.syscall(number, WORKING_FOLDER, old, WORKING_FOLDER, new, attempt.flags), "rename")


def _change(caller: Caller, attempt: Attempt, path: str) -> None:
    match attempt.kind:
        case Kind.MAKE_FOLDER:
            os.mkdir(path, attempt.value & _PERMISSIONS)
        case Kind.MAKE_SYMLINK:
            os.symlink(caller.text(attempt.value), path)
        case Kind.MAKE_NODE if not (stat.S_ISBLK(attempt.value & 0xFFFF) or stat.S_ISCHR(attempt.value & 0xFFFF)):
            os.mknod(path, attempt.value & 0xFFFF)
        case Kind.REMOVE:
            os.unlink(path)
        case Kind.REMOVE_FOLDER:
            os.rmdir(path)
        case Kind.TRUNCATE:
            with open(os.open(path, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "wb") as file:
                file.truncate(attempt.value)
        case Kind.BIND:
            _bind(caller, attempt.value, path)
        case Kind.LINK:
            raise failure(errno.EXDEV)  # of a file that has no name; programs then copy it
        case _:
            raise failure(errno.EACCES)


def _bind(caller: Caller, number: int, path: str) -> None:
    process = checked(libc.syscall(_PIDFD_OPEN, ProcNumbers().local(int(caller.statuses("Tgid")[0])), 0), "pidfd_open")
    try:
        socket = checked(libc.syscall(_PIDFD_GETFD, process, number, 0), "pidfd_getfd")
    finally:
        os.close(process)
    try:
        address = _UNIX_FAMILY + os.fsencode(path)
        checked(libc.bind(socket, address, len(address)), "bind")
    finally:
        os.close(socket)

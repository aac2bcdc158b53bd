"""The filter that traps writing calls, and the listener through which they are answered."""

from __future__ import annotations

import ctypes
import errno
import os
import select
import struct
from fcntl import ioctl

from guard.common import GuardError
from guard.fence.exact import syscalls
from guard.fence.exact.syscalls import Architecture, Kind, Syscall
from guard.fence.libc import checked, give_up_new_privileges, libc

OLDEST_KERNEL = (5, 9)  # the first in which a supervisor can hand over a file that it has opened

# Classic BPF, over `struct seccomp_data`.
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_ALLOW, _NOTIFY, _ANSWER = 0x7FFF0000, 0x7FC00000, 0x00050000
_X32_CALLS = 0x40000000
_SET_DUMPABLE, _GET_NO_NEW_PRIVILEGES = 4, 39

_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32
_RECEIVE, _SEND, _IS_VALID, _ADD_DESCRIPTOR, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103, 0x40082104
_CONTINUE, _SYNCHRONOUS_WAKE_UP = 1, 1
_NOTIFICATION = struct.Struct("QI4xiI8x6Q")
_pack_response = struct.Struct("QqiI").pack
Notification = tuple[int, ...]  # the cookie, thread, call number, architecture and six arguments


class Unavailable(GuardError):
    """The exact fence cannot run here. Nothing has been started."""


def this_architecture() -> Architecture:
    system = os.uname()
    version = tuple(int(part) for part in system.release.replace("-", ".").split(".")[:2] if part.isdigit())
    if version < OLDEST_KERNEL:
        raise Unavailable(f"it needs Linux 5.9 or newer, and this is {system.release}")
    if system.machine not in syscalls.ARCHITECTURES or struct.calcsize("P") != 8:
        raise Unavailable(f"it needs a 64-bit Python on x86-64 or aarch64, and this is {system.machine}")
    return syscalls.ARCHITECTURES[system.machine]


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _load_argument(index: int) -> bytes:
    return _step(_LOAD, _ARGUMENTS + 8 * index)


def _for_call(number: int, steps: list[bytes]) -> list[bytes]:
    return [_step(_IF_EQUAL, number, if_false=len(steps)), *steps]


def _trap(call: Syscall) -> list[bytes]:
    notify, allow = _step(_RETURN, _NOTIFY), _step(_RETURN, _ALLOW)
    if call.kind is Kind.ASK_PRIVILEGES:
        return _trap_prctl()
    if call.kind in (Kind.OPEN, Kind.OPEN_BY_HANDLE) and call.flags is not None:
        return [_load_argument(call.flags), _step(_IF_ANY_BIT, syscalls.WRITING_FLAGS, if_false=1), notify, allow]
    if call.request is not None:
        steps = [_load_argument(call.request)]
        for request in syscalls.ATTRIBUTE_REQUESTS:
            steps += [_step(_IF_EQUAL, request, if_false=1), notify]
        return [*steps, allow]
    return [notify]


def _trap_prctl() -> list[bytes]:
    """Trap the question that sudo asks when it has gained no rights, and ignore a request to become undumpable.

    An undumpable process, as ssh-agent makes itself, could not be read.
    """
    return [
        _load_argument(0),
        _step(_IF_EQUAL, _GET_NO_NEW_PRIVILEGES, if_false=1),
        _step(_RETURN, _NOTIFY),
        _step(_IF_EQUAL, _SET_DUMPABLE, if_false=3),
        _load_argument(1),
        _step(_IF_EQUAL, 0, if_false=1),
        _step(_RETURN, _ANSWER),
        _step(_RETURN, _ALLOW),
    ]


def program(architecture: Architecture) -> bytes:
    """All calls of another instruction set go to the supervisor, which names the program and refuses them."""
    notify = _step(_RETURN, _NOTIFY)
    steps = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture.audit_number, if_true=1), notify]
    steps += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32_CALLS, if_false=1), notify]
    for number, call in syscalls.syscalls_of(architecture).items():
        steps += _for_call(number, _trap(call))
    for number in syscalls.WITHHELD.values():
        steps += _for_call(number, [_step(_RETURN, _ANSWER | errno.ENOSYS)])
    return b"".join([*steps, _step(_RETURN, _ALLOW)])


def install(architecture: Architecture) -> int:
    """Filter this process and all that it starts. Returns the listener's descriptor."""
    code = program(architecture)
    buffer = ctypes.create_string_buffer(code)
    header = struct.pack("HP", len(code) // 8, ctypes.addressof(buffer))
    give_up_new_privileges()
    listener = libc.syscall(architecture.seccomp, _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, header)
    if listener < 0 and ctypes.get_errno() == errno.EINVAL:  # before Linux 5.19
        listener = libc.syscall(architecture.seccomp, _SET_FILTER, _NEW_LISTENER, header)
    if listener < 0 and ctypes.get_errno() == errno.EBUSY:
        raise Unavailable("another seccomp listener is active, as in WSL2's mirrored networking or a sandbox")
    return checked(listener, "seccomp")


class Listener:
    """Each trapped call waits until it is answered, by its cookie."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        # From Linux 6.6, the caller and the supervisor then take turns on one processor.
        libc.ioctl(descriptor, ctypes.c_ulong(_SET_FLAGS), ctypes.c_ulong(_SYNCHRONOUS_WAKE_UP))

    def receive(self) -> Notification | None:
        """Wait for a call. None if its caller was interrupted or has ended, or if no caller is left."""
        notification = bytearray(_NOTIFICATION.size)
        try:
            ioctl(self.descriptor, _RECEIVE, notification)
        except (FileNotFoundError, InterruptedError):
            return None
        return _NOTIFICATION.unpack(notification)

    def has_no_callers(self) -> bool:
        hang_up = select.poll()
        hang_up.register(self.descriptor, 0)
        return any(events & select.POLLHUP for _, events in hang_up.poll(0))

    def let_through(self, cookie: int) -> None:
        self._send(_pack_response(cookie, 0, 0, _CONTINUE))

    def succeed(self, cookie: int, result: int = 0) -> None:
        self._send(_pack_response(cookie, result, 0, 0))

    def fail(self, cookie: int, number: int) -> None:
        self._send(_pack_response(cookie, 0, -number, 0))

    def _send(self, response: bytes) -> None:
        try:
            ioctl(self.descriptor, _SEND, response)
        except FileNotFoundError:
            pass  # the caller was interrupted, or has ended

    def check_waiting(self, cookie: int) -> None:
        """Raises unless the caller still waits, which also shows that its thread's number was not used again."""
        ioctl(self.descriptor, _IS_VALID, struct.pack("Q", cookie))

    def hand_over(self, cookie: int, descriptor: int, flags: int) -> int:
        """Move an open file to the caller. Returns its number there."""
        request = bytearray(struct.pack("QIIII", cookie, 0, descriptor, 0, flags & os.O_CLOEXEC))
        try:
            return int(ioctl(self.descriptor, _ADD_DESCRIPTOR, request))
        finally:
            os.close(descriptor)

"""Read a trapped call as an attempt to write.

A call that must fail whatever the policy says raises the kernel's own error, which `mkdir -p` and `rm -f` rely on.
"""

from __future__ import annotations

import errno
import os
import stat
import struct
from collections.abc import Callable, Sequence

from guard.fence.exact.caller import Caller
from guard.fence.exact.paths import ABSENT, WORKING_FOLDER, failure, locate
from guard.fence.exact.syscalls import WRITING_FLAGS, Kind, Syscall
from guard.fence.libc import PATH_ONLY
from parsers.effects import CREATE, DELETE, METADATA, MODIFY

UNNAMED_FILE = 0o20000000  # the bit that O_TMPFILE adds to O_DIRECTORY
EXCHANGE = 2  # RENAME_EXCHANGE
_NO_REPLACE = 1
_NO_FOLLOW, _REMOVE_FOLDER, _FOLLOW = 0x100, 0x200, 0x400
_RESOLVE_IN_ROOT = 0x10
_EXCLUSIVE = os.O_CREAT | os.O_EXCL
_CHANGING = os.O_RDWR | os.O_TRUNC | os.O_APPEND | UNNAMED_FILE
_UNIX_FAMILY = struct.pack("H", 1)
_LONGEST_ADDRESS = 110


class Attempt:
    """`value` is what else it takes to carry the call out: a mode, a length, a socket, or the address of a text."""

    __slots__ = ("action", "flags", "is_folder", "kind", "path", "source", "value")

    def __init__(self, kind: Kind, path: str, action: str, is_folder: bool, flags: int = 0, value: int = 0) -> None:
        self.kind = kind
        self.path = path
        self.action = action
        self.is_folder = is_folder
        self.flags = flags
        self.value = value
        self.source = ""  # of a rename or a hard link

    @property
    def truncates(self) -> bool:
        return self.kind is Kind.OPEN and bool(self.flags & os.O_TRUNC)

    @property
    def may_only_read(self) -> bool:
        """Whether the call opens a file for reading and writing, and keeps what is in it."""
        return self.flags & _CHANGING == os.O_RDWR and self.kind is Kind.OPEN and self.action == MODIFY


Reading = Callable[[Caller, Syscall, Sequence[int]], Attempt | None]


def _descriptor(arguments: Sequence[int], index: int | None) -> int:
    if index is None:
        return WORKING_FOLDER
    return ((arguments[index] & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000  # a C int


def _argument(arguments: Sequence[int], index: int | None) -> int:
    return 0 if index is None else arguments[index]


class AttemptReader:
    """Each reading gives None for a call that changes nothing on disk."""

    def __init__(self) -> None:
        self._roots_may_differ = False
        self.readings: dict[Kind, Reading] = {
            Kind.OPEN: self._open,
            Kind.TRUNCATE: self._change,
            Kind.METADATA: self._change,
            Kind.MAKE_FOLDER: self._make,
            Kind.MAKE_NODE: self._make,
            Kind.MAKE_SYMLINK: self._make,
            Kind.BIND: self._bind,
            Kind.REMOVE: self._remove,
            Kind.REMOVE_FOLDER: self._remove,
            Kind.RENAME: self._rename,
            Kind.LINK: self._link,
            Kind.CHANGE_ROOT: self._change_root,
        }

    def _root(self, caller: Caller) -> str:
        return caller.link("root").rstrip("/") if self._roots_may_differ else ""

    def _named(self, caller: Caller, at: int, address: int, follows: bool) -> tuple[str, int]:
        path = caller.text(address)
        if not path:
            raise failure(errno.ENOENT)
        return locate(caller, at, path, follows, self._root(caller))

    def _target(
        self, caller: Caller, call: Syscall, arguments: Sequence[int], follows: bool = False
    ) -> tuple[str, int]:
        return self._named(caller, _descriptor(arguments, call.at), _argument(arguments, call.path), follows)

    def _open(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt | None:
        resolving = 0
        if call.flags is not None:
            flags, permissions = arguments[call.flags] & 0xFFFFFFFF, _argument(arguments, call.value)
        elif call.how is not None:
            flags, permissions, resolving = struct.unpack("QQQ", caller.memory(arguments[call.how], 24))
        else:
            flags, permissions = os.O_CREAT | os.O_WRONLY | os.O_TRUNC, _argument(arguments, call.value)
        if flags & PATH_ONLY or not flags & WRITING_FLAGS:
            return None
        is_exclusive = flags & _EXCLUSIVE == _EXCLUSIVE
        follows = not (is_exclusive or flags & os.O_NOFOLLOW)
        if resolving & _RESOLVE_IN_ROOT:
            at = _descriptor(arguments, call.at)
            root = locate(caller, at, "", True)[0].rstrip("/")
            path, mode = locate(caller, at, caller.text(_argument(arguments, call.path)), follows, root)
        else:
            path, mode = self._target(caller, call, arguments, follows)
        if mode == ABSENT and flags & os.O_CREAT:
            return Attempt(Kind.OPEN, path, CREATE, False, flags, permissions)
        _check_opening(mode, flags)
        return Attempt(Kind.OPEN, path, MODIFY, False, flags, permissions) if path else None

    def _change(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt | None:
        address = _argument(arguments, call.path)
        spelled = caller.text(address) if address else ""
        if not spelled and call.at is None:
            raise failure(errno.ENOENT)
        follows = (call.follows and not _argument(arguments, call.flags) & _NO_FOLLOW) or spelled.endswith("/")
        path, mode = locate(caller, _descriptor(arguments, call.at), spelled, follows, self._root(caller))
        if mode == ABSENT:
            raise failure(errno.ENOENT)
        action = MODIFY if call.kind is Kind.TRUNCATE else METADATA
        attempt = Attempt(call.kind, path, action, stat.S_ISDIR(mode), value=_argument(arguments, call.value))
        return attempt if path else None

    def _make(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt:
        path, mode = self._target(caller, call, arguments)
        if mode != ABSENT:
            raise failure(errno.EEXIST)
        return Attempt(call.kind, path, CREATE, call.kind is Kind.MAKE_FOLDER, value=_argument(arguments, call.value))

    def _bind(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt | None:
        socket, pointer, length = arguments[:3]
        address = caller.memory(pointer, min(length & 0xFFFFFFFF, _LONGEST_ADDRESS))
        name = address[len(_UNIX_FAMILY) :].partition(b"\0")[0]
        if not address.startswith(_UNIX_FAMILY) or not name:
            return None
        path, mode = locate(caller, WORKING_FOLDER, os.fsdecode(name), False, self._root(caller))
        if mode != ABSENT:
            raise failure(errno.EADDRINUSE)
        return Attempt(Kind.BIND, path, CREATE, False, value=socket & 0xFFFFFFFF)

    def _remove(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt:
        path, mode = self._target(caller, call, arguments)
        wants_folder = call.kind is Kind.REMOVE_FOLDER or bool(_argument(arguments, call.flags) & _REMOVE_FOLDER)
        if mode == ABSENT:
            raise failure(errno.ENOENT)
        if wants_folder != stat.S_ISDIR(mode):
            raise failure(errno.ENOTDIR if wants_folder else errno.EISDIR)
        return Attempt(Kind.REMOVE_FOLDER if wants_folder else Kind.REMOVE, path, DELETE, wants_folder)

    def _rename(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt | None:
        flags = _argument(arguments, call.flags) & 0xFFFFFFFF
        source_at = _descriptor(arguments, call.source_at)
        source, source_mode = self._named(caller, source_at, _argument(arguments, call.source), False)
        path, mode = self._target(caller, call, arguments)
        if source_mode == ABSENT or (flags & EXCHANGE and mode == ABSENT):
            raise failure(errno.ENOENT)
        if flags & _NO_REPLACE and mode != ABSENT:
            raise failure(errno.EEXIST)
        if source == path:
            return None
        attempt = Attempt(Kind.RENAME, path, CREATE if mode == ABSENT else MODIFY, stat.S_ISDIR(source_mode), flags)
        attempt.source = source
        return attempt

    def _link(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> Attempt:
        follows = bool(_argument(arguments, call.flags) & _FOLLOW)
        spelled = caller.text(_argument(arguments, call.source))
        source_at = _descriptor(arguments, call.source_at)
        source, source_mode = locate(caller, source_at, spelled, follows, self._root(caller))
        if source_mode == ABSENT:
            raise failure(errno.ENOENT)
        if stat.S_ISDIR(source_mode):
            raise failure(errno.EPERM)
        attempt = self._make(caller, call, arguments)
        attempt.source = source
        return attempt

    def _change_root(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> None:
        self._roots_may_differ = True


def _check_opening(mode: int, flags: int) -> None:
    if mode == ABSENT:
        raise failure(errno.ENOENT)
    if flags & _EXCLUSIVE == _EXCLUSIVE:
        raise failure(errno.EEXIST)
    if stat.S_ISLNK(mode):
        raise failure(errno.ELOOP)
    if stat.S_ISDIR(mode) and not flags & UNNAMED_FILE:
        raise failure(errno.EISDIR)
    if flags & UNNAMED_FILE and not stat.S_ISDIR(mode):
        raise failure(errno.ENOTDIR)

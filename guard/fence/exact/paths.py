"""Where a caller's path really leads. Nothing is remembered, since links and folders change between calls."""

from __future__ import annotations

import errno
import os
import stat
import struct
from ctypes import get_errno

from guard.fence.exact.caller import Caller
from guard.fence.libc import PATH_ONLY, libc

WORKING_FOLDER = -100  # AT_FDCWD
ABSENT = 0  # the mode of what does not exist
NAMELESS = ("", stat.S_IFIFO)  # a pipe, a socket or a removed file: nothing on disk is at stake
_MOST_LINKS = 40
_OPENAT2, _NO_SYMLINKS = 437, 4
_WITHOUT_LINKS = struct.pack("QQQ", PATH_ONLY | os.O_NOFOLLOW | os.O_CLOEXEC, 0, _NO_SYMLINKS)
_OWN_PROCESS = ("/proc/self", "/proc/thread-self")

_system_call = libc.syscall


def failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def mode_of(path: str) -> int:
    try:
        return os.lstat(path).st_mode
    except FileNotFoundError:
        return ABSENT


def locate(caller: Caller, at: int, path: str, follows: bool, root: str = "") -> tuple[str, int]:
    """The real path and its mode. An empty path means the file `at` itself. `root` is the caller's own, if it has one.

    A path that is absent may lack its folder too.
    """
    if path[:1] == "/":
        start, whole = root, path
    else:
        start = _start(caller, at)
        if not path:
            return NAMELESS if _is_nameless(start) else (start, mode_of(start))
        if start[0] != "/":
            raise failure(errno.ENOTDIR)
        whole = f"{start}/{path}"
    if "/./" in whole and whole[-1] not in "/.":
        whole = whole.replace("/./", "/")
    is_plain = not (root or "//" in whole or "/./" in whole or "/.." in whole or whole[-1] in "/.")
    if is_plain:
        mode = _mode_if_no_link_leads_there(whole)
        if mode is not None and not (follows and stat.S_ISLNK(mode)):
            return whole, mode
    return _walk(caller, root, start.rstrip("/"), path, follows)


def _start(caller: Caller, at: int) -> str:
    if at == WORKING_FOLDER:
        return caller.link("cwd")
    try:
        return caller.link(f"fd/{at}")
    except FileNotFoundError:
        raise failure(errno.EBADF) from None


def _is_nameless(target: str) -> bool:
    """For what a link in a process's folder under /proc shows."""
    return target[0] != "/" or (target.endswith(" (deleted)") and not os.path.lexists(target))


def _mode_if_no_link_leads_there(path: str) -> int | None:
    """The usual case, for which one system call checks the whole way."""
    descriptor = _system_call(
        _OPENAT2, WORKING_FOLDER, path.encode("utf-8", "surrogateescape"), _WITHOUT_LINKS, len(_WITHOUT_LINKS)
    )
    if descriptor < 0:
        return ABSENT if get_errno() == errno.ENOENT else None
    mode = os.fstat(descriptor).st_mode
    os.close(descriptor)
    return mode


def _walk(caller: Caller, root: str, start: str, path: str, follows: bool) -> tuple[str, int]:
    """Resolve the path name by name. The kernel cannot do that for us, since it would take /proc/self to be ours."""
    place, mode, links = start, stat.S_IFDIR, 0
    pending = _names(path)
    while pending:
        if not stat.S_ISDIR(mode):
            raise failure(errno.ENOENT if mode == ABSENT else errno.ENOTDIR)
        place = _step(caller, root, place, pending.pop())
        mode = mode_of(place or "/")
        if not stat.S_ISLNK(mode) or not (follows or pending):
            continue
        links += 1
        if links > _MOST_LINKS:
            raise failure(errno.ELOOP)
        target = os.readlink(place)
        is_of_process = place.startswith("/proc/") and place.split("/")[2].isdigit()
        if is_of_process and _is_nameless(target):
            if pending:
                raise failure(errno.ENOENT)
            return NAMELESS
        place, mode = _start_of_link(place, target, "" if is_of_process else root), stat.S_IFDIR
        pending += _names(target)
    return place or "/", mode


def _names(path: str) -> list[str]:
    """The path's names, the last first."""
    return [name for name in reversed(path.split("/")) if name]


def _step(caller: Caller, root: str, folder: str, name: str) -> str:
    if name == "." or (name == ".." and folder == root):
        return folder
    if name == "..":
        return folder.rpartition("/")[0]
    place = f"{folder}/{name}"
    return f"/proc/{caller.thread}" if place in _OWN_PROCESS else place


def _start_of_link(link: str, target: str, root: str) -> str:
    return root if target.startswith("/") else link.rpartition("/")[0]

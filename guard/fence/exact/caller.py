"""A process inside the fence, seen from outside: its memory, its program and its ancestors."""

from __future__ import annotations

import ctypes
import errno
import os
import re
import struct
from collections.abc import Iterator

from guard.fence.exact import pids
from guard.fence.libc import libc

_PAGE = 4096
_LONGEST_PATH = 4096
_USUAL_PATH = 256
_INTERPRETERS = r"(?:node(?:js)?|bun|python[\d.]*|ruby[\d.]*|php[\d.]*)"
_SHELLS = ("sh", "dash", "bash", "busybox")
_CODE_OPTIONS = ("-", "-c", "-e", "-p", "--eval", "--print")
_OPTIONS_WITH_VALUE = ("-I", "-r", "-d", "--require", "--import", "--loader", "--conditions", "--env-file")
_SCRIPT_ENDINGS = r"(?:-cli)?(?:-[\d.]+)?\.(?:[cm]?js|py|rb|phar)$"

_buffer = bytearray(_PAGE)
_pack_span = struct.Struct("QQ").pack
_buffer_span = _pack_span(ctypes.addressof((ctypes.c_char * _PAGE).from_buffer(_buffer)), _PAGE)
_read_memory = libc.process_vm_readv


class Unreadable(Exception):
    """The kernel does not let us look into the process."""


class Caller:
    """`thread` is the number under /proc, and `local_thread` that in our own PID namespace, which memory is read by."""

    __slots__ = ("local_thread", "thread")

    def __init__(self, thread: int, local_thread: int = 0) -> None:
        self.thread = thread
        self.local_thread = local_thread

    def _fill_buffer(self, address: int, size: int) -> None:
        if _read_memory(self.local_thread, _buffer_span, 1, _pack_span(address, size), 1, 0) == size:
            return
        if ctypes.get_errno() in (errno.EPERM, errno.ENOSYS):
            raise Unreadable
        raise OSError(errno.EFAULT, "bad address")

    def memory(self, address: int, size: int) -> bytes:
        self._fill_buffer(address, size)
        return bytes(_buffer[:size])

    def text(self, address: int) -> str:
        """A C string. No read crosses into the next page, which may not be mapped."""
        start = b""
        while len(start) < _LONGEST_PATH:
            size = min(_USUAL_PATH, _PAGE - address % _PAGE)
            self._fill_buffer(address, size)
            end = _buffer.find(0, 0, size)
            if end >= 0:
                return (start + _buffer[:end]).decode("utf-8", "surrogateescape")
            start += _buffer[:size]
            address += size
        raise OSError(errno.ENAMETOOLONG, "path too long")

    def link(self, name: str) -> str:
        """Where `cwd`, `root`, `exe` or `fd/N` leads."""
        try:
            return os.readlink(f"/proc/{self.thread}/{name}")
        except PermissionError as error:
            raise Unreadable from error

    def _file(self, name: str) -> str:
        descriptor = os.open(f"/proc/{self.thread}/{name}", os.O_RDONLY)
        try:
            return os.fsdecode(os.read(descriptor, 1 << 15))
        finally:
            os.close(descriptor)

    def statuses(self, *fields: str) -> list[str]:
        text = self._file("status")
        return [text.partition(f"\n{field}:\t")[2].partition("\n")[0] for field in fields]

    def adopt_umask(self) -> None:
        """For making a file in the caller's stead. Raises if the caller is another user, who would gain rights."""
        user, mask = self.statuses("Uid", "Umask")
        if int(user.split()[-1]) != os.geteuid():
            raise PermissionError(errno.EACCES, "it has changed its user")
        os.umask(int(mask, 8))

    def command_line(self) -> str:
        """The arguments, each ended by a NUL."""
        return self._file("cmdline")

    def arguments(self) -> list[str]:
        return self.command_line().removesuffix("\0").split("\0")

    def executable(self) -> str:
        try:
            return self.link("exe").removesuffix(" (deleted)").rpartition("/")[2]
        except Unreadable:
            return self._file("comm").strip()

    def program(self) -> str:
        """The program's everyday name: for an interpreter, the script or module that it runs."""
        executable = self.executable()
        own_name, *arguments = self.arguments()
        if not re.fullmatch(_INTERPRETERS, executable):
            return os.path.basename(own_name).lstrip("-").partition(" ")[0] or executable
        title = os.path.basename(own_name.partition(" ")[0])
        if title and not re.fullmatch(_INTERPRETERS, title):
            return title  # npm writes its own name over its arguments
        return os.path.basename(_script_among(arguments, executable)) or title or executable

    def shell_script(self) -> str:
        """The name of the script, if this process is a shell that runs one."""
        if self.executable() not in _SHELLS:
            return ""
        script = next(iter(self.arguments()[1:]), "")
        return "" if script.startswith("-") else os.path.basename(script)

    def tool_names(self) -> list[str]:
        """The executable and the program, the latter without a script's ending."""
        return [self.executable(), re.sub(_SCRIPT_ENDINGS, "", self.program())]

    def lineage(self) -> Iterator[Caller]:
        """Yield the caller, and then its ancestors inside the fence."""
        current, own = self, pids.own_number()
        while current.thread not in (0, own):
            yield current
            current = Caller(pids.parent_of(current.thread))


def _script_among(arguments: list[str], interpreter: str) -> str:
    """The script or module that an interpreter's arguments name. Empty for inline code."""
    takes_value = ("-W", "-X") if interpreter.startswith("python") else _OPTIONS_WITH_VALUE
    words = iter(arguments)
    for word in words:
        if word in _CODE_OPTIONS or re.fullmatch(r"-[A-Za-z]{1,3}[ce]", word):
            break
        if word in takes_value:
            next(words, None)
        elif word and not word.startswith("-"):
            return word
    return ""

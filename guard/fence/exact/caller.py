"""A process inside the fence, seen from outside: its memory, its program and its ancestors."""

from __future__ import annotations

import ctypes
import errno
import os
import re
import struct
from collections.abc import Iterator

from guard.fence.libc import libc

_PAGE = 4096
_LONGEST_PATH = 4096
_USUAL_PATH = 256
_INTERPRETERS = r"(?:node(?:js)?|bun|python[\d.]*|ruby[\d.]*|php[\d.]*)"
_SCRIPT_ENDINGS = r"(?:-cli)?(?:-[\d.]+)?\.(?:[cm]?js|py|rb|phar)$"

_buffer = bytearray(_PAGE)
_pack_span = struct.Struct("QQ").pack
_buffer_span = _pack_span(ctypes.addressof((ctypes.c_char * _PAGE).from_buffer(_buffer)), _PAGE)
_read_memory = libc.process_vm_readv


class Unreadable(Exception):
    """The kernel does not let us look into the process."""


class Caller:
    __slots__ = ("thread",)

    def __init__(self, thread: int) -> None:
        self.thread = thread

    def _fill_buffer(self, address: int, size: int) -> None:
        if _read_memory(self.thread, _buffer_span, 1, _pack_span(address, size), 1, 0) == size:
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

    def parent(self) -> Caller:
        return Caller(int(self.statuses("PPid")[0]))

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
        """As a person would name it: for an interpreter, the script or module that it runs."""
        executable = self.executable()
        own_name, *arguments = self.arguments()
        if not re.fullmatch(_INTERPRETERS, executable):
            return os.path.basename(own_name).lstrip("-").partition(" ")[0] or executable
        title = os.path.basename(own_name.partition(" ")[0])
        if title and not re.fullmatch(_INTERPRETERS, title):
            return title  # npm writes its own name over its arguments
        for argument in arguments:
            if argument in ("-", "-c", "-e", "-p", "-r", "--eval", "--print"):
                break
            if argument and not argument.startswith("-"):
                return os.path.basename(argument)
        return title or executable

    def tool_names(self) -> list[str]:
        """The executable and the program, the latter without a script's ending."""
        return [self.executable(), re.sub(_SCRIPT_ENDINGS, "", self.program())]

    def lineage(self) -> Iterator[Caller]:
        """This process, and then its ancestors inside the fence."""
        current = self
        while current.thread not in (0, 1, os.getpid()):
            yield current
            current = current.parent()

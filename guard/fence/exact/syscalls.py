"""The system calls that can change a file by its name, and the places of their arguments."""

from __future__ import annotations

import os
from enum import Enum, auto


class Kind(Enum):
    __hash__ = object.__hash__  # an Enum hashes its name in Python, at each trapped call

    OPEN = auto()
    TRUNCATE = auto()
    MAKE_FOLDER = auto()
    MAKE_NODE = auto()
    MAKE_SYMLINK = auto()
    BIND = auto()
    REMOVE = auto()
    REMOVE_FOLDER = auto()
    RENAME = auto()
    LINK = auto()
    METADATA = auto()
    CHANGE_ROOT = auto()
    MOUNT = auto()
    OPEN_BY_HANDLE = auto()
    OPEN_QUEUE = auto()
    ASK_PRIVILEGES = auto()


class Architecture:
    """`audit_number` is seccomp's name for the architecture, and `column` its place among a call's numbers."""

    def __init__(self, audit_number: int, column: int, seccomp: int) -> None:
        self.audit_number = audit_number
        self.column = column
        self.seccomp = seccomp


ARCHITECTURES = {
    "x86_64": Architecture(0xC000003E, column=0, seccomp=317),
    "aarch64": Architecture(0xC00000B7, column=1, seccomp=277),
}
# Not offered inside the fence, since they write by a way that it does not read. Programs take them to be missing.
WITHHELD = {"io_uring_setup": 425, "io_uring_enter": 426, "io_uring_register": 427, "file_setattr": 469}
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
ATTRIBUTE_REQUESTS = (0x40086602, 0x401C5820)  # FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR, which `chattr` makes


class Syscall:
    """`signature` names the arguments in order. `at` is the folder that `path` starts from, or alone, the file."""

    def __init__(
        self, name: str, x86_64: int, aarch64: int | None, kind: Kind, signature: str, follows: bool = False
    ) -> None:
        self.name = name
        self.numbers = (x86_64, aarch64)
        self.kind = kind
        self.follows = follows  # a link at the path's end, unless a flag says otherwise
        places = {role: index for index, role in enumerate(signature.split())}
        self.at = places.get("at")
        self.path = places.get("path")
        self.source_at = places.get("source_at")
        self.source = places.get("source")
        self.flags = places.get("flags")
        self.how = places.get("how")
        self.value = places.get("value")  # a mode, a length, or the address of a link's text
        self.request = places.get("request")


SYSCALLS = (
    Syscall("openat", 257, 56, Kind.OPEN, "at path flags value"),
    Syscall("open", 2, None, Kind.OPEN, "path flags value"),
    Syscall("openat2", 437, 437, Kind.OPEN, "at path how"),
    Syscall("creat", 85, None, Kind.OPEN, "path value"),
    Syscall("truncate", 76, 45, Kind.TRUNCATE, "path value", follows=True),
    Syscall("mkdir", 83, None, Kind.MAKE_FOLDER, "path value"),
    Syscall("mkdirat", 258, 34, Kind.MAKE_FOLDER, "at path value"),
    Syscall("mknod", 133, None, Kind.MAKE_NODE, "path value"),
    Syscall("mknodat", 259, 33, Kind.MAKE_NODE, "at path value"),
    Syscall("symlink", 88, None, Kind.MAKE_SYMLINK, "value path"),
    Syscall("symlinkat", 266, 36, Kind.MAKE_SYMLINK, "value at path"),
    Syscall("bind", 49, 200, Kind.BIND, "socket address length"),
    Syscall("unlink", 87, None, Kind.REMOVE, "path"),
    Syscall("unlinkat", 263, 35, Kind.REMOVE, "at path flags"),
    Syscall("rmdir", 84, None, Kind.REMOVE_FOLDER, "path"),
    Syscall("rename", 82, None, Kind.RENAME, "source path"),
    Syscall("renameat", 264, 38, Kind.RENAME, "source_at source at path"),
    Syscall("renameat2", 316, 276, Kind.RENAME, "source_at source at path flags"),
    Syscall("link", 86, None, Kind.LINK, "source path"),
    Syscall("linkat", 265, 37, Kind.LINK, "source_at source at path flags"),
    Syscall("chmod", 90, None, Kind.METADATA, "path", follows=True),
    Syscall("fchmod", 91, 52, Kind.METADATA, "at"),
    Syscall("fchmodat", 268, 53, Kind.METADATA, "at path", follows=True),
    Syscall("fchmodat2", 452, 452, Kind.METADATA, "at path mode flags", follows=True),
    Syscall("chown", 92, None, Kind.METADATA, "path", follows=True),
    Syscall("fchown", 93, 55, Kind.METADATA, "at"),
    Syscall("lchown", 94, None, Kind.METADATA, "path"),
    Syscall("fchownat", 260, 54, Kind.METADATA, "at path user group flags", follows=True),
    Syscall("utime", 132, None, Kind.METADATA, "path", follows=True),
    Syscall("utimes", 235, None, Kind.METADATA, "path", follows=True),
    Syscall("futimesat", 261, None, Kind.METADATA, "at path", follows=True),
    Syscall("utimensat", 280, 88, Kind.METADATA, "at path times flags", follows=True),
    Syscall("setxattr", 188, 5, Kind.METADATA, "path", follows=True),
    Syscall("lsetxattr", 189, 6, Kind.METADATA, "path"),
    Syscall("fsetxattr", 190, 7, Kind.METADATA, "at"),
    Syscall("setxattrat", 463, 463, Kind.METADATA, "at path flags", follows=True),
    Syscall("removexattr", 197, 14, Kind.METADATA, "path", follows=True),
    Syscall("lremovexattr", 198, 15, Kind.METADATA, "path"),
    Syscall("fremovexattr", 199, 16, Kind.METADATA, "at"),
    Syscall("removexattrat", 466, 466, Kind.METADATA, "at path flags", follows=True),
    Syscall("ioctl", 16, 29, Kind.METADATA, "at request"),
    Syscall("chroot", 161, 51, Kind.CHANGE_ROOT, "path"),
    Syscall("mount", 165, 40, Kind.MOUNT, ""),
    Syscall("move_mount", 429, 429, Kind.MOUNT, ""),
    Syscall("pivot_root", 155, 41, Kind.MOUNT, ""),
    Syscall("open_by_handle_at", 304, 265, Kind.OPEN_BY_HANDLE, "mount handle flags"),
    Syscall("mq_open", 240, 180, Kind.OPEN_QUEUE, ""),
    Syscall("prctl", 157, 167, Kind.ASK_PRIVILEGES, ""),
)


def syscalls_of(architecture: Architecture) -> dict[int, Syscall]:
    return {number: call for call in SYSCALLS if (number := call.numbers[architecture.column]) is not None}

"""How one file stands, in few enough words to store.

A version is a file's mode and the name that git gives its contents, as in `100644 e69de29...`. A signature is what
`lstat` says of it, and changes whenever the file does.
"""

from __future__ import annotations

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Signature = list[int]
MODE, SIZE, MODIFIED, CHANGED, INODE = range(5)  # its parts; it is empty where nothing is known

ABSENT = ""
REPOSITORY = "160000"  # as git names a submodule
UNMERGED = "unmerged"
UNKNOWN = "unknown"
_UNREAD = "unread"
LINK_MODE, PROGRAM_MODE, FILE_MODE = "120000", "100755", "100644"
TICK = 10_000_000  # nanoseconds by which the times on a file may lag behind the clock


class FileState:
    """`staged` and `head` are its versions in the index and in the current commit."""

    def __init__(self, version: str, signature: Signature, staged: str, head: str, is_staged: bool = False) -> None:
        self.version = version
        self.signature = signature
        self.staged = staged
        self.head = head
        self.is_staged = is_staged  # by git's word, which allows for line-end conversion

    def stored(self) -> list[Any]:
        return [self.version, self.signature, self.staged, self.head, self.is_staged]

    @property
    def permissions(self) -> int | None:
        if self.signature and stat.S_ISREG(self.signature[MODE]):
            return stat.S_IMODE(self.signature[MODE])
        return None

    def looks_like(self, other: FileState) -> bool:
        """In the work tree."""
        if self.version != other.version:
            return False
        return None in (self.permissions, other.permissions) or self.permissions == other.permissions


def as_committed(version: str) -> FileState:
    return FileState(version, [], version, version, is_staged=True)


def signature_of(place: str) -> Signature:
    try:
        status = os.lstat(place)
    except OSError:
        return []
    return [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def is_same_file(one: Signature, other: Signature) -> bool:
    """Unchanged, though it may have been renamed."""
    return bool(one and other) and all(one[part] == other[part] for part in (SIZE, MODIFIED, INODE))


def version_in_git(mode: str, name: str) -> str:
    if mode == REPOSITORY:
        return REPOSITORY
    return f"{mode} {name}" if int(mode) else ABSENT


def version_of(contents: bytes, mode: int, name_length: int) -> str:
    import hashlib

    digest = hashlib.new("sha256" if name_length == 64 else "sha1", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(contents))
    digest.update(contents)
    if stat.S_ISLNK(mode):
        return f"{LINK_MODE} {digest.hexdigest()}"
    return f"{PROGRAM_MODE if mode & stat.S_IXUSR else FILE_MODE} {digest.hexdigest()}"


def unread_version(signature: Signature) -> str:
    """For a file that is too large to read. A rename leaves it the same."""
    return f"{_UNREAD} {signature[SIZE]} {signature[MODIFIED]}"


def name_in(version: str) -> str:
    """Empty if the contents have no name."""
    mode, _, name = version.partition(" ")
    return name if mode.isdigit() else ""


def contents_of(place: str) -> bytes:
    if os.path.islink(place):
        return os.fsencode(os.readlink(place))
    with open(os.open(place, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
        return file.read()

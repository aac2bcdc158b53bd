"""The state of one file, in a form that can be stored and compared.

A version is a file's mode and the name that git gives its contents, as in `100644 e69de29...`. A signature is what
`lstat` says of the file, and changes whenever the file does. A place is an absolute path.
"""

from __future__ import annotations

import os
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

Signature = list[int]
MODE, SIZE, MODIFIED, CHANGED, INODE = range(5)  # a signature's parts; it is empty where nothing is known

ABSENT = ""
FOLDER = "040000"
REPOSITORY = "160000"  # a folder that is a checkout of its own; git names a submodule so
GIT_FOLDER = "git folder"
UNMERGED = "unmerged"
UNKNOWN = "unknown"
_UNREAD = "unread"
LINK_MODE, PROGRAM_MODE, FILE_MODE = "120000", "100755", "100644"
TICK = 10_000_000  # nanoseconds by which the times on a file may lag behind the clock
_DATABASE_SIDE_FILES = ("-wal", "-shm", "-journal")


class FileState:
    """`staged` and `head` are the file's versions in the index and in the current commit."""

    __slots__ = ("head", "is_clean", "is_ignored", "is_staged", "kept_at", "signature", "staged", "version")

    def __init__(
        self,
        version: str,
        signature: Signature,
        staged: str = ABSENT,
        head: str = ABSENT,
        is_staged: bool = False,
        is_ignored: bool = False,
        is_clean: bool = False,
        kept_at: str = "",
    ) -> None:
        self.version = version
        self.signature = signature
        self.staged = staged
        self.head = head
        # Git's word on whether the file equals `staged` and `head`, which allows for filters and line ends.
        self.is_staged = is_staged
        self.is_clean = is_clean
        self.is_ignored = is_ignored
        self.kept_at = kept_at  # where the file or folder itself is kept, if it was taken out of the project

    def stored(self) -> list[Any]:
        flags = [self.is_staged, self.is_ignored, self.is_clean]
        return [self.version, self.signature, self.staged, self.head, *flags, self.kept_at]

    @property
    def is_folder(self) -> bool:
        return self.version in (FOLDER, REPOSITORY)

    @property
    def is_file(self) -> bool:
        """True for a link too."""
        return self.version not in (ABSENT, FOLDER, REPOSITORY, GIT_FOLDER)

    @property
    def is_committed(self) -> bool:
        return self.is_clean or self.version == self.head

    @property
    def size(self) -> int | None:
        return self.signature[SIZE] if self.signature else None

    @property
    def permissions(self) -> int | None:
        if self.signature and self.version != ABSENT and not stat.S_ISLNK(self.signature[MODE]):
            return stat.S_IMODE(self.signature[MODE])
        return None

    def looks_like(self, other: FileState) -> bool:
        """Whether both states describe the same contents and permissions in the work tree."""
        if self.signature and other.signature and self.signature[MODE] != other.signature[MODE]:
            permissions = {self.permissions, other.permissions}
            if len(permissions) > 1 and None not in permissions:
                return False
        if self.version == other.version or (self.is_folder and other.is_folder):
            return True
        if not (self.is_file and other.is_file):
            return False
        if self.signature and self.signature == other.signature:
            return True
        if not (name_in(self.version) and name_in(other.version)) and is_same_file(self.signature, other.signature):
            return True
        is_same_size = self.size == other.size or None in (self.size, other.size)
        return is_same_size and self.is_committed and other.is_committed and self.head == other.head


def as_committed(version: str) -> FileState:
    return FileState(version, [], version, version, is_staged=True)


def signature_of(place: str) -> Signature:
    try:
        status = os.lstat(place)
    except OSError:
        return []
    return [status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


class Signatures:
    """Reads signatures as git sees the disk: nothing lies below a link, and a name exists only as it is spelled.

    It remembers what it learns of folders, so it serves one moment only.
    """

    def __init__(self) -> None:
        self._real_folders = {"": True}
        self._names: dict[str, tuple[set[str], dict[str, str]]] = {}

    def of(self, place: str) -> Signature:
        if not self.is_real_folder(place.rpartition("/")[0]):
            return []
        signature = signature_of(place)
        return signature if signature and self.spelling_of(place) == place else []

    def is_real_folder(self, folder: str) -> bool:
        """False if the folder, or one above it, is a link."""
        if folder not in self._real_folders:
            is_link = os.path.islink(folder)
            self._real_folders[folder] = not is_link and self.is_real_folder(folder.rpartition("/")[0])
        return self._real_folders[folder]

    def spelling_of(self, place: str) -> str:
        """The place with its last name as the disk has it, which differs only on a disk that ignores case."""
        folder, _, name = place.rpartition("/")
        if name == name.swapcase() or not os.access(f"{folder}/{name.swapcase()}", os.F_OK, follow_symlinks=False):
            return place
        if folder not in self._names:
            names = os.listdir(folder or "/")
            self._names[folder] = set(names), {other.casefold(): other for other in names}
        exact, folded = self._names[folder]
        return place if name in exact else f"{folder}/{folded.get(name.casefold(), name)}"


def is_same_file(one: Signature, other: Signature) -> bool:
    """Whether the file is unchanged, though it may have been renamed."""
    return bool(one and other) and all(one[part] == other[part] for part in (SIZE, MODIFIED, INODE))


def version_in_git(mode: str, name: str) -> str:
    if mode == REPOSITORY:
        return REPOSITORY
    return f"{mode} {name}" if int(mode) else ABSENT


def version_named(name: str, mode: int) -> str:
    if stat.S_ISLNK(mode):
        return f"{LINK_MODE} {name}"
    return f"{PROGRAM_MODE if mode & stat.S_IXUSR else FILE_MODE} {name}"


def new_digest(size: int, name_length: int) -> Any:
    """A hash that yields git's name for a file of this size, once it is given the contents."""
    import hashlib

    return hashlib.new("sha256" if name_length == 64 else "sha1", b"blob %d\0" % size, usedforsecurity=False)


def version_of(contents: bytes, mode: int, name_length: int) -> str:
    digest = new_digest(len(contents), name_length)
    digest.update(contents)
    return version_named(digest.hexdigest(), mode)


def unread_version(signature: Signature) -> str:
    """For a file that is too large to read. A rename leaves this version the same."""
    return f"{_UNREAD} {signature[SIZE]} {signature[MODIFIED]}"


def name_in(version: str) -> str:
    """Git's name for the contents, or "" if they have none."""
    mode, _, name = version.partition(" ")
    return name if mode.isdigit() else ""


def contents_of(place: str) -> bytes:
    if os.path.islink(place):
        return os.fsencode(os.readlink(place))
    with open(os.open(place, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
        return file.read()


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def database_of(place: str) -> str:
    """The main file of the SQLite database that the place would belong to."""
    return place.rpartition("-")[0] if place.endswith(_DATABASE_SIDE_FILES) else place


def database_files(place: str) -> list[str]:
    """The files of the SQLite database that the place would belong to. They make sense only together."""
    database = database_of(place)
    return [database, *(database + ending for ending in _DATABASE_SIDE_FILES)]


def is_database(place: str) -> bool:
    try:
        with open(os.open(place, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb", buffering=0) as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False

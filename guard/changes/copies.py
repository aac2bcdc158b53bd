"""Private copies of files that git does not have, each under the name that git would give it.

`copies/` holds what the latest snapshots name, and `journal/copies/` what the journal names. A copy that both need is
one file with two links, so each folder is cleaned up without regard to the other.
"""

from __future__ import annotations

import os
import stat
import sys
import time

from guard.changes import states
from guard.changes.states import ABSENT, FOLDER, MODE, REPOSITORY, SIZE, FileState, Signature
from guard.state import COPIES, JOURNAL_COPIES, entries_in, make_private_folder, project_file, store

LARGEST_FILE = 100_000_000
MOST_LOST_FILES = 10_000  # that one call may remove, and that a scan has the time to copy
_SMALL_FILE = 1_000_000  # and under: read in one piece
_UNNAMED = ".unnamed"
_FICLONE = 0x40049409  # from <linux/fs.h>


class Copies:
    """New copies go to the journal's folder if `turn` is given, which is when the turn that needs them began.

    `problem` says why the last copy that was wanted could not be made.
    """

    def __init__(self, root: str, name_length: int = 40, turn: int | None = None) -> None:
        self.name_length = name_length
        self.problem = ""
        self._root = root
        self._turn = turn
        self._for_snapshots = project_file(root, COPIES)
        self._for_journal = f"{os.path.dirname(self._for_snapshots)}/{JOURNAL_COPIES}"
        self._folder = self._for_snapshots if turn is None else self._for_journal
        self._room = store.MOST_BYTES // 250  # so much is written on trust, since measuring the state takes time
        self._is_room_measured = False

    def path_of(self, version: str) -> str:
        """Empty if there is no copy."""
        name = states.name_in(version)
        paths = (f"{folder}/{name}" for folder in (self._for_snapshots, self._for_journal))
        return next(filter(os.path.exists, paths), "") if name else ""

    def is_sound(self, version: str) -> bool:
        """Whether the copy is there, and still holds what its name says."""
        path, name = self.path_of(version), states.name_in(version)
        return bool(path) and _name_of_file(path, len(name)) == name

    def read(self, version: str) -> bytes | None:
        return states.contents_of(self.path_of(version)) if self.is_sound(version) else None

    def version_at(self, place: str, signature: Signature) -> str:
        return version_at(place, signature, self.name_length)

    def save(self, place: str, signature: Signature) -> str:
        """Copy the file if its size and the room allow, and return its version."""
        if not signature or not (stat.S_ISREG(signature[MODE]) or stat.S_ISLNK(signature[MODE])):
            return self.version_at(place, signature)
        if signature[SIZE] > LARGEST_FILE:
            self.problem = f"it is larger than {LARGEST_FILE // 10**6} MB"
            return states.unread_version(signature)
        try:
            if signature[SIZE] <= _SMALL_FILE:
                return self._save_small(place, signature)
            return self._save_large(place, signature)
        except OSError as error:
            self.problem = str(store.DiskFull(f"{self._folder}/") if store.is_disk_full(error) else error.strerror)
            return self.version_at(place, signature)

    def save_unnamed(self, place: str, signature: Signature) -> FileState | None:
        """Copy a small file for the journal without hashing it, since loading a hash would delay each edit.

        `name` finishes the job. None if the file has to be saved in the usual way.
        """
        if not (signature and stat.S_ISREG(signature[MODE]) and signature[SIZE] <= _SMALL_FILE):
            return None
        if not self._take_room(signature[SIZE]):
            return None
        path = f"{self._for_journal}/{os.urandom(8).hex()}{_UNNAMED}"
        make_private_folder(self._for_journal)
        store.replace_file(path, states.contents_of(place))
        return FileState(states.unread_version(signature), signature, kept_at=path)

    def name(self, state: FileState) -> str:
        """Give an unnamed copy its name, and the state its version. Returns the path that can go, if any."""
        path = state.kept_at
        if not (path.endswith(_UNNAMED) and os.path.exists(path)):
            return ""
        state.version = states.version_named(_name_of_file(path, self.name_length), state.signature[MODE])
        if not self._share(state.version, self._for_journal):
            link_or_copy(path, f"{self._for_journal}/{states.name_in(state.version)}")
        state.kept_at = ""
        return path

    def _save_small(self, place: str, signature: Signature) -> str:
        contents = states.contents_of(place)
        version = states.version_of(contents, signature[MODE], self.name_length)
        if not self._share(version, self._folder) and self._take_room(len(contents)):
            make_private_folder(self._folder)
            store.replace_file(f"{self._folder}/{states.name_in(version)}", contents)
        return version

    def _save_large(self, place: str, signature: Signature) -> str:
        """The name is taken from the copy, since the file may be changing."""
        if self._turn is not None and self._share(version := self.version_at(place, signature), self._folder):
            return version
        if not self._take_room(signature[SIZE]):
            return states.unread_version(signature)
        make_private_folder(self._folder)
        draft = f"{self._folder}/{os.getpid()}.draft"
        try:
            copy_file(place, draft)
            version = states.version_named(_name_of_file(draft, self.name_length), signature[MODE])
            if not self._share(version, self._folder):
                os.replace(draft, f"{self._folder}/{states.name_in(version)}")
        finally:
            if os.path.lexists(draft):
                os.unlink(draft)
        return version

    def keep_for_journal(self, version: str) -> None:
        self._share(version, self._for_journal)

    def _share(self, version: str, folder: str) -> bool:
        """Give an existing copy a link in the folder, and a new lease of life. Returns whether there is one."""
        source = self.path_of(version)
        if not source:
            return False
        target = f"{folder}/{states.name_in(version)}"
        if not os.path.exists(target):
            make_private_folder(folder)
            link_or_copy(source, target)
        os.utime(target)
        return True

    def _take_room(self, size: int) -> bool:
        size = store.on_disk(size)
        if size > self._room and (self._turn is not None or not self._is_room_measured):
            from guard.state.cleanup import free_room  # which a small copy does not need

            self._room = free_room(self._root, size, self._turn)
            self._is_room_measured = True
        if size > self._room:
            self.problem = f"the guard's state has reached its cap of {store.MOST_BYTES // 10**6} MB"
            return False
        self._room -= size
        return True

    def keep_for_snapshots(self, versions: set[str]) -> None:
        """Drop the snapshots' other copies. What there is no time for goes at a later scan."""
        from guard.state.cleanup import REMOVING_SECONDS

        wanted, deadline = set(map(states.name_in, versions)), time.monotonic() + REMOVING_SECONDS
        for entry in entries_in(self._for_snapshots):
            if entry.name not in wanted and time.monotonic() < deadline:
                os.unlink(entry.path)


def version_at(place: str, signature: Signature, name_length: int) -> str:
    """The version of a file, without making a copy of it."""
    if not signature:
        return ABSENT
    if stat.S_ISDIR(signature[MODE]):
        return REPOSITORY if os.path.lexists(f"{place}/.git") else FOLDER
    if not (stat.S_ISREG(signature[MODE]) or stat.S_ISLNK(signature[MODE])):
        return ABSENT
    try:
        if stat.S_ISLNK(signature[MODE]):
            return states.version_of(states.contents_of(place), signature[MODE], name_length)
        if signature[SIZE] <= LARGEST_FILE:
            return states.version_named(_name_of_file(place, name_length), signature[MODE])
    except OSError:
        pass  # it is unreadable, or has just gone
    return states.unread_version(signature)


def _name_of_file(place: str, name_length: int) -> str:
    """Read without a file object, which would cost as much as hashing a small file."""
    descriptor = os.open(place, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        left = os.fstat(descriptor).st_size
        digest = states.new_digest(left, name_length)
        while left and (piece := os.read(descriptor, min(left, _SMALL_FILE // 8))):
            digest.update(piece)
            left -= len(piece)
    finally:
        os.close(descriptor)
    return str(digest.hexdigest())


def copy_file(source: str, target: str) -> None:
    """To a new, private file. Where the file system has reflinks, the copy shares the original's blocks."""
    import fcntl
    import shutil

    if sys.platform == "darwin":
        import ctypes

        if ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            os.chmod(target, 0o600)
            return
    with open(source, "rb") as old, open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as new:
        try:
            fcntl.ioctl(new, _FICLONE, old.fileno())
        except OSError:
            shutil.copyfileobj(old, new, _SMALL_FILE)


def link_or_copy(source: str, target: str) -> None:
    """For a file that is never changed in place."""
    try:
        os.link(source, target)
    except FileExistsError:
        pass  # another process was first
    except OSError:
        copy_file(source, target)
        os.chmod(target, stat.S_IMODE(os.stat(source).st_mode))

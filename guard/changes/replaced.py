"""Where a file goes when the guard takes it out of a project. Nothing is deleted there and then."""

from __future__ import annotations

import errno
import filecmp
import os
import shutil
import stat
import tempfile
import time

from guard.state import REPLACED, make_private_folder, project_file
from guard.state.store import DiskFull


class Replaced:
    """One folder under `replaced/`, made on first use. A file lies below it at its whole path, so no two collide."""

    def __init__(self, root: str) -> None:
        self._parent = project_file(root, REPLACED)
        self._made: set[str] = set()
        self.folder = ""

    def take(self, place: str, as_place: str = "") -> str:
        """Move a file, link or folder here, under its own path or `as_place`, and return its new path.

        After an OSError the file is still whole at its place, or whole here.
        """
        kept = self._free_path(as_place or place)
        move(place, kept)
        return kept

    def _free_path(self, place: str) -> str:
        if not self.folder:
            make_private_folder(self._parent)
            self.folder = tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=self._parent)
        kept = self.folder + place
        if not os.path.lexists(kept) and self._make_folder(os.path.dirname(kept)):
            return kept
        return os.path.join(tempfile.mkdtemp(dir=self.folder), os.path.basename(place))

    def _make_folder(self, folder: str) -> bool:
        """False if something that was taken earlier is in the way, such as a link, which must not be followed."""
        if folder == self.folder or folder in self._made:
            return True
        if not self._make_folder(os.path.dirname(folder)) or os.path.lexists(folder):
            return False
        os.mkdir(folder, 0o700)
        self._made.add(folder)
        return True


def move(source: str, target: str) -> None:
    """Move to a free name. Between file systems, the source goes only when its copy has been compared with it."""
    try:
        os.rename(source, target)
        return
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    try:
        _copy_whole(source, target)
    except BaseException:
        _remove(target)
        raise
    _remove(source)


def _copy_whole(source: str, target: str) -> None:
    status = os.lstat(source)
    if stat.S_ISLNK(status.st_mode):
        os.symlink(os.readlink(source), target)
    elif stat.S_ISDIR(status.st_mode):
        shutil.copytree(source, target, symlinks=True, copy_function=_copy_whole)
    elif status.st_size > shutil.disk_usage(os.path.dirname(target)).free:
        raise DiskFull(target)
    else:
        shutil.copy2(source, target)
        with open(target, "rb") as file:
            os.fsync(file.fileno())
        if not filecmp.cmp(source, target, shallow=False):
            raise OSError(errno.EIO, "it changed while it was being copied", source)


def _remove(place: str) -> None:
    if os.path.isdir(place) and not os.path.islink(place):
        shutil.rmtree(place)
    elif os.path.lexists(place):
        os.unlink(place)

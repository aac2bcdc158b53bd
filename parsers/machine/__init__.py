"""A read-only view of the machine: folders, links, small files, the environment and git."""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Mapping

FILE, FOLDER, LINK, SPECIAL, ABSENT, UNSURE = "file", "folder", "link", "special", "absent", "unsure"
SMALL_FILE = 4_000_000
_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}
_NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)
LINUX, MACOS = PLATFORMS = "linux", "macos"  # whose programs a command meets: GNU's, or those from BSD
RUNNING_PLATFORM = MACOS if sys.platform == "darwin" else LINUX


class GitFailure(Exception):
    """Git could not answer. The message says why, for the user."""


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder != "/" else f"/{name}"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(child(folder, ""))


def text_of(path: str) -> str:
    """The file's text, or nothing if no regular file is there. Any other failure to read it is an OSError."""
    try:
        # Anything else is never opened, since a FIFO would hang and a device may react.
        if not stat.S_ISREG(os.stat(path).st_mode):
            return ""
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except (FileNotFoundError, NotADirectoryError):
        return ""


def plain_text(text: str) -> str:
    """The same whichever editor saved it: with no byte order mark, and plain line ends."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


class Machine:
    def __init__(
        self,
        environment: Mapping[str, str],
        cache_folder: str | None = None,
        platform: str | None = None,
        bundled_programs: frozenset[str] = frozenset(),
    ) -> None:
        self.environment = environment
        self.cache_folder = cache_folder
        self.platform = platform or RUNNING_PLATFORM
        self.bundled_programs = bundled_programs  # which the agent's client replaces by its own, in its shell
        self._case_folding: dict[str, bool] = {}

    def running(self, platform: str | None, bundled_programs: frozenset[str]) -> Machine:
        """The same machine, with other programs."""
        other = Machine(self.environment, self.cache_folder, platform, bundled_programs)
        other._case_folding = self._case_folding
        return other

    def folds_case(self, path: str) -> bool:
        """Whether `a` and `A` are one name where the path lies. Another platform is taken to have its usual disk."""
        if self.platform != RUNNING_PLATFORM:
            return self.platform == MACOS
        if path not in self._case_folding:
            self._case_folding[path] = self._finds_other_case(path)
        return self._case_folding[path]

    def _finds_other_case(self, path: str) -> bool:
        while path.strip("/"):
            folder, _, name = path.rpartition("/")
            if name != name.swapcase() and (status := self.status(path)):
                twin = self.status(f"{folder}/{name.swapcase()}")
                return twin is not None and os.path.samestat(status, twin)
            path = folder
        return self.platform == MACOS

    def leads_to_itself(self, path: str) -> bool:
        """Whether an absolute path means just what it spells: no dot, link, device or other case lies on the way."""
        if path.startswith(("/dev/", "/proc/")):
            return False
        while path:
            folder, _, name = path.rpartition("/")
            if name in ("", ".", "..") or self.kind(path) == LINK or self.folds_case(folder):
                return False
            path = folder
        return True

    def working_folder(self) -> str:
        """This process's working folder, as the kernel spells it: without links. Empty if it is gone."""
        try:
            return os.getcwd()
        except OSError:
            return ""

    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(path)
        except (OSError, ValueError):
            return None

    def kind(self, path: str) -> str:
        """What cannot be looked at is not thereby absent: the command may have more rights, or give itself them."""
        try:
            mode = os.lstat(path).st_mode
        except OSError as error:
            return ABSENT if error.errno in _NOT_THERE else UNSURE
        except ValueError:
            return ABSENT  # no name holds a NUL
        return _KINDS.get(stat.S_IFMT(mode), SPECIAL)

    def link_target(self, path: str) -> str | None:
        try:
            return os.readlink(path)
        except OSError:
            return None

    def entries(self, folder: str) -> dict[str, str]:
        """Each name with its kind, in the order that `find` meets them."""
        try:
            with os.scandir(folder) as listing:
                return {e.name: FILE if e.is_file(follow_symlinks=False) else _other_kind(e) for e in listing}
        except (OSError, ValueError):
            return {}

    def is_unreadable(self, folder: str) -> bool:
        """Whether the folder may hold entries that cannot be listed."""
        try:
            with os.scandir(folder) as listing:
                return next(listing, None) is not None and not self.entries(folder)
        except OSError as error:
            return error.errno not in _NOT_THERE
        except ValueError:
            return False

    def read(self, path: str) -> bytes | None:
        """A small regular file. Anything else is never opened, since a FIFO would hang and a device may react."""
        status = self.status(path)
        if status is None or not stat.S_ISREG(status.st_mode) or status.st_size > SMALL_FILE:
            return None
        if path.startswith(("/proc/", "/sys/")):
            return None
        try:
            with open(path, "rb") as file:
                return file.read(SMALL_FILE)
        except OSError:
            return None

    def git(self, folder: str, *arguments: str) -> str | None:
        """The output of a read-only query, or None if git refuses it."""
        from parsers.machine.gitquery import query

        return query(folder, arguments, self.environment)


def _other_kind(entry: os.DirEntry[str]) -> str:
    if entry.is_symlink():
        return LINK
    return FOLDER if entry.is_dir() else SPECIAL

"""A read-only view of the machine: folders, links, small files, the environment and git."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Mapping
from enum import StrEnum

FILE, FOLDER, LINK, SPECIAL, ABSENT, UNSURE = "file", "folder", "link", "special", "absent", "unsure"
SMALL_FILE = 4_000_000


class Platform(StrEnum):
    """Whose programs a command meets: GNU's, or those that macOS takes from BSD."""

    LINUX = "linux"
    MACOS = "macos"


RUNNING_PLATFORM = Platform.MACOS if sys.platform == "darwin" else Platform.LINUX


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
        self.platform = Platform(platform or RUNNING_PLATFORM)
        self.bundled_programs = bundled_programs  # which the agent's client replaces by its own, in its shell

    def folds_case(self, path: str) -> bool:
        """Whether `a` and `A` are one name where the path lies. Another platform is taken to have its usual disk."""
        if self.platform is not RUNNING_PLATFORM:
            return self.platform is Platform.MACOS
        while path.strip("/"):
            folder, _, name = path.rpartition("/")
            if name != name.swapcase() and (status := self.status(path)):
                twin = self.status(f"{folder}/{name.swapcase()}")
                return twin is not None and os.path.samestat(status, twin)
            path = folder
        return self.platform is Platform.MACOS

    def status(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(path)
        except (OSError, ValueError):
            return None

    def kind(self, path: str) -> str:
        status = self.status(path)
        if status is None:
            return ABSENT
        return {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}.get(stat.S_IFMT(status.st_mode), SPECIAL)

    def link_target(self, path: str) -> str | None:
        try:
            return os.readlink(path)
        except OSError:
            return None

    def entries(self, folder: str) -> dict[str, str]:
        """Each name with its kind, in the order that `find` meets them."""
        try:
            with os.scandir(folder) as listing:
                return {
                    e.name: LINK if e.is_symlink() else FILE if e.is_file() else FOLDER if e.is_dir() else SPECIAL
                    for e in listing
                }
        except (OSError, ValueError):
            return {}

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

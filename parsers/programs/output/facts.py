"""A file's status, as reports print it. What cannot be known is a hole that holds no blank and no slash."""

from __future__ import annotations

import grp
import math
import os
import pwd
import stat
import time

from parsers.effects import METADATA
from parsers.machine import ABSENT, FILE, FOLDER, LINK
from parsers.model.files import Files
from parsers.programs.output.lines import SIZE
from parsers.text import holes

_KIND_LETTERS = {FILE: "-", FOLDER: "d", LINK: "l"}
_HALF_YEAR = 182 * 86400  # seconds
_FULL_TIME = "%Y-%m-%d %H:%M:%S.%N %z"
# For a recent file, and for an old one.
TIME_STYLES = {
    "full-iso": (_FULL_TIME, _FULL_TIME),
    "long-iso": ("%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M"),
    "iso": ("%m-%d %H:%M", "%Y-%m-%d "),
}


def is_status_stale(files: Files) -> bool:
    """The simulated disk keeps no modes, owners or times."""
    return files.disk.is_disturbed or any(write.action == METADATA for write in files.world.effects.writes)


class Facts:
    def __init__(self, files: Files, path: str, follows: bool, is_stale: bool) -> None:
        self.path = path
        self.node = files.node(path, follows)
        self.status: os.stat_result | None = None
        if not is_stale and self.node.source == files.resolve(path, follows):
            self.status = files.world.machine.status(self.node.source)
        self.has_new_times = files.disk.has_changed_entries(self.node.source)  # as a folder has with a new entry
        self._world = files.world

    def unknown_word(self) -> str:
        return self._world.fresh_name()

    def number(self, field: str) -> str:
        """Such as `st_size`."""
        if self.status is None or (self.has_new_times and field.endswith("time")):
            return holes.DIGITS
        return str(int(getattr(self.status, field)))

    def permissions(self) -> str:
        return f"{stat.S_IMODE(self.status.st_mode):o}" if self.status else holes.DIGITS

    def mode(self) -> str:
        if self.status:
            return stat.filemode(self.status.st_mode)
        return _KIND_LETTERS.get(self.node.kind, "") + self.unknown_word()

    def owner(self) -> str:
        try:
            return pwd.getpwuid(self.status.st_uid).pw_name if self.status else self.unknown_word()
        except KeyError:
            return self.number("st_uid")

    def group(self) -> str:
        try:
            return grp.getgrgid(self.status.st_gid).gr_name if self.status else self.unknown_word()
        except KeyError:
            return self.number("st_gid")

    def size(self, is_for_people: bool) -> str:
        return self.amount(self.status.st_size if self.status else None, is_for_people)

    def usage(self, is_for_people: bool, unit: int) -> str:
        return self.amount(self.status.st_blocks * 512 if self.status else None, is_for_people, unit)

    def amount(self, size: int | None, is_for_people: bool, unit: int = 1) -> str:
        if size is None:
            return SIZE if is_for_people else holes.DIGITS
        return _for_people(size) if is_for_people else str(math.ceil(size / unit))

    def date(self, style: str | None, field: str = "st_mtime") -> str:
        """As `ls -l` has it, in one of TIME_STYLES or else the usual one."""
        recent, old = TIME_STYLES.get(style or "", ("%b %e %H:%M", "%b %e  %Y"))
        is_old = self.status is not None and not 0 <= time.time() - getattr(self.status, field) < _HALF_YEAR
        return self.moment(f"{field}_ns", old if is_old else recent)

    def moment(self, field: str, template: str = _FULL_TIME) -> str:
        if not self.status:
            return " ".join(self.unknown_word() for _ in template.split())
        seconds, nanoseconds = divmod(getattr(self.status, field), 10**9)
        return time.strftime(template.replace("%N", f"{nanoseconds:09}"), time.localtime(seconds))


def facts_of(files: Files, paths: list[str], follows: bool) -> list[Facts]:
    """Of those that may be there."""
    is_stale = is_status_stale(files)
    facts = [Facts(files, path, follows, is_stale) for path in paths]
    return [entry for entry in facts if entry.node.kind != ABSENT or files.disk.is_disturbed]


def _for_people(size: int) -> str:
    """Such as 4.0K, rounded up."""
    amount = float(size)
    for unit in ("", "K", "M", "G", "T"):
        if unit and amount <= 9.9:
            return f"{math.ceil(amount * 10) / 10:.1f}{unit}"
        if amount <= 1023:
            return f"{math.ceil(amount)}{unit}"
        amount /= 1024
    return f"{math.ceil(amount)}P"

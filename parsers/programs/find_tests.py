"""The tests of find's expressions."""

from __future__ import annotations

import os
import posixpath
import re
import time
from collections.abc import Callable

from parsers import globbing, holes
from parsers.files import Files
from parsers.machine import FILE, FOLDER, LINK, SPECIAL
from parsers.shell.escapes import decode_escapes

ARITY = dict.fromkeys(
    """
    -name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type -xtype -size -perm
    -user -group -uid -gid -links -inum -samefile -fstype -used -atime -ctime -mtime -amin -cmin -mmin -anewer -cnewer
    -maxdepth -mindepth -printf -fprint -fprint0 -fls -files0-from -Btime -Bmin -flags
    """.split(),
    1,
) | {"-fprintf": 2}
_ALWAYS = set(
    "-true -maxdepth -mindepth -depth -follow -xdev -mount -regextype -noleaf -fprint -fprint0 -fprintf -fls".split()
)
_KINDS = {"f": FILE, "d": FOLDER, "l": LINK}
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "": 512, "k": 2**10, "M": 2**20, "G": 2**30}


class Entry:
    """A path that find meets. Its kind is "" if unknown."""

    __slots__ = ("depth", "files", "kind", "path", "start")

    def __init__(self, files: Files, path: str, start: str, kind: str, depth: int) -> None:
        self.files = files
        self.path = path
        self.start = start
        self.kind = kind
        self.depth = depth

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    def status(self) -> os.stat_result | None:
        source = self.files.node(self.path, follow=False).source
        return self.files.world.machine.status(source) if source else None

    def formatted(self, template: str) -> str | None:
        below = self.path[len(self.start) :].lstrip("/")
        fields = {"p": self.path, "f": self.name, "h": posixpath.dirname(self.path) or ".", "P": below, "%": "%"}
        if any(letter not in fields for letter in re.findall("%(.)", template)):
            return None
        return re.sub("%(.)", lambda match: fields[match[1]], decode_escapes(template))


Test = Callable[[Entry], bool | None]


def make_test(files: Files, word: str, values: list[str], flags: list[str]) -> Test:
    value = values[0] if values else ""
    if word in _ALWAYS or word == "-false":
        return lambda entry: word != "-false"
    if not holes.is_known(value):
        return lambda entry: None
    if word in ("-name", "-iname"):
        accepts = globbing.matcher(value, word == "-iname").fullmatch
        return lambda entry: bool(accepts(entry.name)) if holes.is_known(entry.name) else None
    if word in ("-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex"):
        regex = _regex(word, value, flags) if word.endswith("regex") else globbing.matcher(value, word[1] == "i")
        return lambda entry: bool(regex.fullmatch(entry.path)) if regex and holes.is_known(entry.path) else None
    if word == "-type":
        kinds = [_KINDS.get(letter, SPECIAL) for letter in value.split(",")]
        return lambda entry: entry.kind in kinds if entry.kind else None
    if word == "-empty":
        return _is_empty
    return _status_test(files, word, value)


def _regex(word: str, value: str, flags: list[str]) -> re.Pattern[str] | None:
    from parsers.posix_regex import compile_posix

    if "-regextype" in flags:
        return None
    # GNU find's default dialect is the basic one, except that + and ? need no backslash.
    pattern = value if "-E" in flags else re.sub(r"(?<!\\)([+?])", r"\\\1", value)
    return compile_posix(pattern, "-E" in flags, re.DOTALL | (re.IGNORECASE if word == "-iregex" else 0))


def _is_empty(entry: Entry) -> bool | None:
    if entry.kind == FOLDER:
        return not entry.files.disk.entries(entry.files.resolve(entry.path))
    status = entry.status()
    return None if status is None else entry.kind == FILE and status.st_size == 0


def _status_test(files: Files, word: str, value: str) -> Test:
    amount = re.fullmatch(r"([-+]?)([0-9]{1,15})([cwbkMG]?)", value)
    reference = Entry(files, value, "", "", 0).status() if word == "-newer" else None

    def test(entry: Entry) -> bool | None:
        status = entry.status()
        if status and reference:
            return status.st_mtime_ns > reference.st_mtime_ns
        if not status or not amount or word not in ("-size", "-mtime", "-mmin"):
            return None
        wanted = int(amount[2])
        if word == "-size":
            actual = -(-status.st_size // _SIZE_UNITS[amount[3]])
        else:
            age = (time.time() - status.st_mtime) / (86400 if word == "-mtime" else 60)
            if word == "-mmin" and abs(age - wanted) <= 1:
                return None  # it may cross the line before the command runs
            actual = int(age)
        return {"+": actual > wanted, "-": actual < wanted, "": actual == wanted}[amount[1]]

    return test

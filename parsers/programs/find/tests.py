"""The tests of find's expressions."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable

from parsers.machine import ABSENT, FILE, FOLDER, LINK, SPECIAL
from parsers.model.files import Files
from parsers.text import globbing, holes
from parsers.text.escapes import decode_escapes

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
_EXTENDED = {"posix-extended", "posix-egrep", "egrep"}
_KINDS = {"f": FILE, "d": FOLDER, "l": LINK}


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
        fields |= dict.fromkeys(("s", "d", "T@", "A@", "C@"), holes.DIGITS)
        if any(letter not in fields for letter in re.findall("%(.@?)", template)):
            return None
        return re.sub("%(.@?)", lambda match: fields[match[1]], decode_escapes(template))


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
    if word == "-xtype":
        return lambda entry: (
            _kind_behind(entry) == _KINDS.get(value, SPECIAL) if entry.kind and len(value) == 1 else None
        )
    if word == "-lname":
        return lambda entry: (
            entry.kind == LINK and globbing.matches(value, files.node(entry.path, False).target) if entry.kind else None
        )
    if word == "-empty":
        return _is_empty
    return _status_test(files, word, value)


def _regex(word: str, value: str, flags: list[str]) -> re.Pattern[str] | None:
    from parsers.text.posix_regex import compile_posix

    is_extended = "-E" in flags or not _EXTENDED.isdisjoint(flags)
    if "-regextype" in flags and not is_extended:
        return None
    # GNU find's default dialect is the basic one, except that + and ? need no backslash.
    pattern = value if is_extended else re.sub(r"(?<!\\)([+?])", r"\\\1", value)
    return compile_posix(pattern, is_extended, re.DOTALL | (re.IGNORECASE if word == "-iregex" else 0))


def _is_empty(entry: Entry) -> bool | None:
    if entry.kind == FOLDER:
        return not entry.files.disk.entries(entry.files.resolve(entry.path))
    status = entry.status()
    return None if status is None else entry.kind == FILE and status.st_size == 0


def _kind_behind(entry: Entry) -> str:
    kind = entry.files.node(entry.path).kind if entry.kind == LINK else entry.kind
    return LINK if kind == ABSENT else kind


def _status_test(files: Files, word: str, value: str) -> Test:
    from parsers.programs.find.status import status_test

    test = status_test(word, value, Entry(files, value, "", "", 0).status() if word == "-newer" else None)
    return lambda entry: test(status) if test and (status := entry.status()) else None

"""The tests of find's expressions that go by a path's name, kind or depth."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from enum import Enum

from parsers.machine import ABSENT, FILE, FOLDER, LINK, SPECIAL, UNSURE
from parsers.model.answers import Answer
from parsers.model.files import Files
from parsers.programs import without_groups
from parsers.text import globbing, holes
from parsers.text.escapes import decode_escapes

_KINDS = {"f": FILE, "d": FOLDER, "l": LINK}
_PATH_TESTS = ("-path", "-ipath", "-wholename", "-iwholename")


class Dialect(Enum):
    """The dialect of the regular expression after `-regex`."""

    EMACS = "GNU find's own"
    BASIC = "basic"
    EXTENDED = "extended"
    OTHER = "not understood"


class Entry:
    """A path that find meets."""

    __slots__ = ("depth", "files", "kind", "path", "start")

    def __init__(self, files: Files, path: str, start: str = "", kind: str = UNSURE, depth: int = 0) -> None:
        self.files = files
        self.path = path
        self.start = start
        self.kind = kind
        self.depth = depth

    @property
    def name(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    def formatted(self, template: str) -> str | None:
        below = self.path[len(self.start) :].lstrip("/")
        fields = {"p": self.path, "f": self.name, "h": posixpath.dirname(self.path) or ".", "P": below, "%": "%"}
        fields |= dict.fromkeys(("s", "k", "b", "m", "d", "T@", "A@", "C@"), holes.DIGITS)
        letters = re.findall("%(.@?)", template)
        if any(letter not in fields for letter in letters):
            return None
        return re.sub("%(.@?)", lambda match: fields[match[1]], decode_escapes(template))


Test = Callable[[Entry], Answer]


def undecided(entry: Entry) -> Answer:
    return None


def kinds_of(letters: str) -> list[str]:
    return [_KINDS.get(letter, SPECIAL) for letter in letters.split(",")]


def compare(actual: float, wanted: str) -> bool:
    """As find reads `+N`, `-N` and `N`."""
    number = int(wanted.lstrip("+-"))
    return {"+": actual > number, "-": actual < number}.get(wanted[0], actual == number)


def depth_test(wanted: str) -> Test:
    """BSD's `-depth N`."""
    return lambda entry: None if holes.DEEP in entry.path else compare(entry.depth, wanted)


def make_test(word: str, value: str, dialect: Dialect) -> Test | None:
    """None for a test of the file's status."""
    if not holes.is_known(value):
        return undecided
    if word in ("-name", "-iname"):
        return _name_test(globbing.matcher(without_groups(value), word == "-iname"))
    if word in _PATH_TESTS:
        return _path_test(globbing.matcher(without_groups(value), word.startswith("-i")))
    if word in ("-regex", "-iregex"):
        regex = _regex(value, dialect, ignores_case=word == "-iregex")
        return _path_test(regex) if regex else undecided
    if word == "-type":
        return _kind_test(kinds_of(value))
    if word == "-xtype":
        return lambda entry: None if entry.kind == UNSURE else _kind_behind(entry) in kinds_of(value)
    if word == "-lname":
        return _link_test(globbing.matcher(without_groups(value)))
    return _is_empty if word == "-empty" else None


def _name_test(regex: re.Pattern[str]) -> Test:
    def test(entry: Entry) -> Answer:
        name = entry.name
        return regex.fullmatch(name) is not None if holes.is_known(name) else None

    return test


def _path_test(regex: re.Pattern[str]) -> Test:
    return lambda entry: regex.fullmatch(entry.path) is not None if holes.is_known(entry.path) else None


def _regex(pattern: str, dialect: Dialect, ignores_case: bool) -> re.Pattern[str] | None:
    from parsers.text.posix_regex import compile_posix

    if dialect is Dialect.OTHER:
        return None
    if dialect is Dialect.EMACS:  # the basic one, except that + and ? need no backslash
        pattern = re.sub(r"(?<!\\)([+?])", r"\\\1", pattern)
    flags = re.DOTALL | re.IGNORECASE if ignores_case else re.DOTALL
    return compile_posix(pattern, dialect is Dialect.EXTENDED, flags)


def _kind_test(kinds: list[str]) -> Test:
    return lambda entry: None if entry.kind == UNSURE else entry.kind in kinds


def _link_test(regex: re.Pattern[str]) -> Test:
    def test(entry: Entry) -> Answer:
        if entry.kind != LINK:
            return None if entry.kind == UNSURE else False
        target = entry.files.node(entry.path, follow=False).target
        return regex.fullmatch(target) is not None if holes.is_known(target) else None

    return test


def _kind_behind(entry: Entry) -> str:
    kind = entry.files.node(entry.path).kind if entry.kind == LINK else entry.kind
    return LINK if kind == ABSENT else kind


def _is_empty(entry: Entry) -> Answer:
    files = entry.files
    if entry.kind == FOLDER:
        return files.is_empty(files.resolve(entry.path))
    status = files.world.machine.status(files.node(entry.path).source)
    return None if status is None else entry.kind == FILE and status.st_size == 0

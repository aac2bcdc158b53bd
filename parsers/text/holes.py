"""Partly known text.

A value is an ordinary string in which each unknown piece is one private-use character, a hole. Joining, splitting
and path functions therefore work on it unchanged. Input that really holds such a character passes through `literal`.
"""

import re
from collections.abc import Iterable

FIRST_OPEN = 0x10E000  # anything at all, "/.." included; the offset numbers its description
FIRST_FRESH = 0x10F000  # a random name that no file has yet; the offset tells such names apart
KIND_SIZE = 0xF00

MAYBE = "\U0010fff0"  # starts a line of output that may be absent
DEEP = "\U0010fff1"  # any path below the folder before it
NAME = "\U0010fff2"  # any text without a slash
DIGITS = "\U0010fff3"  # a number

_LOWEST = chr(FIRST_OPEN)
_FRESH = chr(FIRST_FRESH)
_PATTERNS = {DEEP: ".+", DIGITS: "[-.0-9]+"}
_SHOWN = {DEEP: "**", MAYBE: ""}
_SPELLED_AS_BYTES = "\udcf4[\udc8e\udc8f][\udc80-\udcbf]{2}"


def is_known(text: str) -> bool:
    return text.isascii() or max(text) < _LOWEST


def literal(text: str) -> str:
    """Real text, with each character that would be taken for a hole spelled as its bytes.

    Python spells undecodable bytes the same way, so the result still names the same file. `display` undoes it.
    """
    if is_known(text):
        return text
    return "".join(c.encode().decode("ascii", "surrogateescape") if is_hole(c) else c for c in text)


def is_hole(character: str) -> bool:
    return character >= _LOWEST


def is_fresh(character: str) -> bool:
    return _FRESH <= character < MAYBE


def is_definite(text: str) -> bool:
    """Whether the text stands for one name, even if a random one."""
    return text.isascii() or all(c < _LOWEST or is_fresh(c) for c in set(text))


def is_name(text: str) -> bool:
    """Whether the text surely holds no slash."""
    return "/" not in text and DEEP not in text and open_hole(text) is None


def open_hole(text: str) -> str | None:
    """The first piece that bounds nothing."""
    if text.isascii() or is_known(text):
        return None
    return next((c for c in text if _LOWEST <= c < _FRESH or c == MAYBE), None)


def may_be_empty(text: str) -> bool:
    """Whether the text may turn out to be empty, though it is not spelled so."""
    return bool(text) and (text.startswith(MAYBE) or all(map(open_hole, text)))


def assume_present(text: str) -> str:
    """Take a single line that may be absent as present. Several of them stay unknown."""
    return text[1:] if text.startswith(MAYBE) and "\n" not in text else text


class MaybeAbsent(str):
    """An argument that may be absent. It reads as present, so only code that cares about its place need ask."""

    __slots__ = ()


def as_argument(field: str) -> str:
    present = assume_present(field)
    return field if present is field else MaybeAbsent(present)


def as_field(argument: str) -> str:
    """The way back, for an argument that becomes text again."""
    return MAYBE + argument if isinstance(argument, MaybeAbsent) else argument


def any_may_be_absent(arguments: Iterable[str]) -> bool:
    return MaybeAbsent in map(type, arguments)


def _without_repeats(text: str) -> str:
    """A hash is one fresh character for each of its digits, so that it can be cut."""
    return re.sub(f"([{_FRESH}-{chr(ord(MAYBE) - 1)}])\\1+", r"\1", text)


def to_pattern(text: str) -> re.Pattern[str]:
    """Matches all that a path with bounded holes can stand for."""
    pieces = (_PATTERNS.get(c, "[^/]*") if is_hole(c) else re.escape(c) for c in _without_repeats(text))
    return re.compile("".join(pieces), re.DOTALL)


def display(text: str) -> str:
    """For people: stars for the holes."""
    if text.isascii():
        return text
    shown = "".join(_SHOWN.get(c, "*") if is_hole(c) else c for c in _without_repeats(text))
    return re.sub(_SPELLED_AS_BYTES, lambda found: found[0].encode("ascii", "surrogateescape").decode(), shown)

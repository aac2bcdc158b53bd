"""A parameter's value on its way through zsh's expansion, and the subscripts that pick from it."""

from __future__ import annotations

import re

from parsers import limits
from parsers.shell import variables
from parsers.shell.state import Value
from parsers.shell.syntax.tree import Word
from parsers.shell.zsh import patterns
from parsers.shell.zsh.patterns import Translation, Unmodelled
from parsers.shell.zsh.qualifiers import span_of
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

# A string, an array, or None while unset.
Words = str | list[str] | None


class Unknown(Exception):
    """The result depends on text that is known only when the command runs."""


def words_of(value: Value) -> Words:
    """An array has no gaps in zsh: an element that was never set is empty."""
    if not isinstance(value, dict):
        return value
    if not all(key.isascii() and key.isdigit() for key in value):
        return list(value.values())
    size = max((int(key) + 1 for key in value), default=0)
    limits.GLOB.check(size)
    return [value.get(str(index), "") for index in range(size)]


def listed(words: Words) -> list[str]:
    if isinstance(words, str):
        return [words]
    return words or []


def countable(items: list[str]) -> list[str]:
    """The same items, if each surely is one element."""
    if any(item.startswith(holes.MAYBE) or holes.DEEP in item or variables.is_wholly_unknown(item) for item in items):
        raise Unknown
    return items


def bounds_of(expander: Expanding, subscript: str) -> tuple[int, int | None]:
    """`first` or `first,last`, counted from 1."""
    numbers = []
    for expression in re.split(r",(?![^(\[]*[)\]])", subscript, maxsplit=1):
        number = expander.calculate(expression)
        if number is None:
            raise Unknown
        numbers.append(number + 1 if number >= 0 and "ksharrays" in expander.state.options else number)
    return numbers[0], numbers[1] if len(numbers) > 1 else None


def picked(expander: Expanding, words: Words, subscript: Word) -> Words:
    """Of a string, a subscript picks characters."""
    if subscript.text.startswith("(") and re.match(r"\([a-zA-Z]+[):]", subscript.text):
        spelled = patterns.spelled(expander.pieces(subscript))
        return None if words is None else _searched(expander, words, spelled)
    first, last = bounds_of(expander, expander.text(subscript))
    if isinstance(words, str) and not holes.is_definite(words):
        raise Unknown
    if words is None or (first, last) == (0, None):
        return None
    if isinstance(words, str):
        return "".join(span_of(list(words), first, first if last is None else last))
    if last is None:
        return next(iter(span_of(countable(words), first, first)), None)
    if first < -len(countable(words)):
        raise Unmodelled
    return span_of(words, first, last)


def _searched(expander: Expanding, words: Words, subscript: str) -> Words:
    """`[(r)pattern]` gives the first match and `[(i)pattern]` its place. `R` and `I` take the last."""
    flags, _, pattern = subscript[1:].partition(")")
    items, kind = listed(words), flags.replace("e", "")
    if isinstance(words, str) or kind not in ("r", "R", "i", "I") or "ksharrays" in expander.state.options:
        raise Unmodelled
    if not all(map(holes.is_known, [pattern, *items])):
        raise Unknown
    if "e" in flags:
        wanted = globbing.quote(globbing.unquote(pattern))
    elif "\\" in pattern:  # here a parameter's text counts as a pattern, but it has been quoted
        raise Unmodelled
    else:
        wanted = Translation(pattern, "extendedglob" in expander.state.options).whole()
    places = [place for place, item in enumerate(items, start=1) if globbing.matches(wanted, item)]
    if not places:
        return {"i": str(len(items) + 1), "I": "0"}.get(kind)
    place = places[0] if kind.islower() else places[-1]
    return items[place - 1] if kind in "rR" else str(place)


def key_of(expander: Expanding, subscript: Word) -> str:
    """In the subscript of an associative array, quotes are part of the key."""
    text, quote = expander.text(subscript), subscript.text[:1]
    if quote in ("'", '"') and subscript.text.endswith(quote):
        return quote + text + quote
    return text

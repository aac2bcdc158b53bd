"""A parameter's value on its way through zsh's expansion, and the subscripts that pick from it."""

from __future__ import annotations

import re

from parsers import limits
from parsers.shell import variables
from parsers.shell.state import Value
from parsers.shell.syntax.tree import Word
from parsers.shell.zsh.patterns import Unmodelled
from parsers.text import holes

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
    """Return the items if each surely is one element, and raise Unknown otherwise."""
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
    """Apply a subscript, which picks an array's elements or a string's characters."""
    if subscript.text.startswith("(") and re.match(r"\([a-zA-Z]+[):]", subscript.text):
        raise Unmodelled  # a search, such as `[(r)pattern]`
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


def span_of(items: list[str], first: int, last: int) -> list[str]:
    """`[first,last]`: both ends count, from 1, or from the end where negative."""
    start = first - 1 if first > 0 else max(len(items) + first, 0)
    end = last if last >= 0 else max(len(items) + last + 1, 0)
    return items[start if first else 0 : end]


def key_of(expander: Expanding, subscript: Word) -> str:
    """In the subscript of an associative array, quotes are part of the key."""
    text, quote = expander.text(subscript), subscript.text[:1]
    if quote in ("'", '"') and subscript.text.endswith(quote):
        return quote + text + quote
    return text

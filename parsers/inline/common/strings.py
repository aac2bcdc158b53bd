"""The methods of strings, under Python's names, and formatting."""

from __future__ import annotations

import re

from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Moment, Shuffled, Unknown, Unordered, Value, for_each_choice, is_plain
from parsers.programs.output.printers import date_text
from parsers.text import holes

LONGEST_LITERAL = 5000  # characters; longer data is not read, so that a script over it costs nothing
_LONGEST_RESULT = 1_000_000
_WIDEST_PADDING = 999
_KEEP_BOUNDS = {"strip", "lstrip", "rstrip", "lower", "upper", "removesuffix", "zfill"}
_METHODS = _KEEP_BOUNDS | set(
    "title capitalize casefold replace removeprefix startswith endswith split rsplit partition rpartition find rfind "
    "index count isdigit isalpha".split()
)
_SIMPLE_FORMAT = r"[^/]?[<>^]?\d{0,3}(?:\.\d{1,2})?[a-z]?"


def apply_method(library: Library, text: str, name: str, arguments: list[Value]) -> Value:
    is_line_split = name == "split" and arguments in ([], ["\n"]) and holes.MAYBE in text
    if name == "splitlines" or is_line_split:
        return library.lines(text)
    if name not in _METHODS or not all(map(is_plain, arguments)) or _is_too_long(text, name, arguments):
        return Unknown()
    if not holes.is_known(text) and not _keeps_bounds(name, arguments):
        return Unknown()
    try:
        result = getattr(text, name)(*(tuple(value) if isinstance(value, list) else value for value in arguments))
    except (TypeError, ValueError):
        return Unknown()
    return list(result) if isinstance(result, tuple) else result


def _keeps_bounds(name: str, arguments: list[Value]) -> bool:
    if name == "replace" and len(arguments) > 1:
        return not re.search(r"/|\.\.", str(arguments[1]))
    return name in _KEEP_BOUNDS


def _is_too_long(text: str, name: str, arguments: list[Value]) -> bool:
    if name == "replace" and len(arguments) > 1:
        return text.count(str(arguments[0])) * len(str(arguments[1])) > _LONGEST_RESULT
    return name == "zfill" and any(isinstance(width, int) and width > _WIDEST_PADDING for width in arguments)


def joined(library: Library, separator: str, value: Value) -> Value:
    """Words of a command line mean the same in any order, so only they may be joined when theirs is not known."""
    items = library.items_of(value)
    lacks_order = isinstance(items, Unordered) or (isinstance(items, Shuffled) and len(items) > 1)
    if lacks_order and separator != " ":
        return Unknown()
    return for_each_choice(items, lambda *chosen: separator.join(map(library.text_of, chosen)))


def from_json(text: str) -> Value:
    import json

    if not holes.is_known(text) or len(text) > LONGEST_LITERAL:
        return Unknown()
    try:
        return json.loads(text)
    except ValueError:
        return Unknown()


def formatted(value: Value, specification: Value) -> Value:
    """Python's `format`."""
    if not isinstance(specification, str):
        return Unknown()
    if isinstance(value, Moment) or re.search("%[a-zA-Z]", specification):  # only a date takes such a format
        return date_text(specification)
    if not re.fullmatch(_SIMPLE_FORMAT, specification):
        return Unknown()
    if not is_plain(value):
        return holes.DIGITS if specification.endswith(("d", "f")) else value
    try:
        return format(value, specification)
    except (TypeError, ValueError):
        return Unknown()


def interpolated(library: Library, template: str, operand: Value) -> str:
    """`sprintf`, or the `%` operator."""
    pending = operand[::-1] if isinstance(operand, list) else [operand]

    def fill(field: re.Match[str]) -> str:
        key, width, conversion = field.groups()
        if conversion == "%":
            return "%"
        if key and isinstance(operand, dict):
            return library.text_of(operand.get(key, Unknown()))
        value = pending.pop() if pending else Unknown()
        if field[0] != "%s":
            value = for_each_choice([value, width + conversion.replace("i", "d")], formatted)
        return library.text_of(value)

    return re.sub(r"%(?:\((\w+)\))?([-\d.]*)([a-z%])", fill, template)

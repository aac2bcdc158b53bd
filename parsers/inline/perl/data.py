"""Perl's values. An array is a list and a hash a dictionary, and a reference to either is that same object."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from parsers.inline.common import containers
from parsers.inline.engine import operators
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import (
    Either,
    Reference,
    Unknown,
    Unordered,
    Value,
    choices_of,
    either,
    for_each_choice,
    is_known_text,
    list_like,
)
from parsers.text import holes

TOPIC = "$_"
ENVIRONMENT = "%ENV"
LAST_ERROR = "$@"


class Several:
    """A list that a function gives, as opposed to one reference to an array."""

    def __init__(self, items: list[Value]) -> None:
        self.items = items


class Invocation(Arguments):
    def __init__(self, library: Library, name: str, positional: list[Value], wants_list: bool) -> None:
        super().__init__(library, name, positional, {})
        self.wants_list = wants_list

    def options(self, start: int) -> dict[Value, Value]:
        """The pairs from that argument on."""
        return as_hash(self._library, self.positional[start:])


FunctionModel = Callable[[Library, Invocation], Value]


def any_list(text: str = "") -> Several:
    return Several(Unordered([Unknown(text)]))


def forget_error(library: Library) -> None:
    library.interpreter.globals.names[LAST_ERROR] = Unknown(LAST_ERROR)


def as_list(library: Library, result: Value) -> list[Value]:
    if isinstance(result, Either) and any(isinstance(choice, Several) for choice in result.choices):
        return Unordered(item for choice in result.choices for item in as_list(library, choice))
    return result.items if isinstance(result, Several) else [result]


def as_scalar(library: Library, result: Value) -> Value:
    def convert(choice: Value) -> Value:
        if not isinstance(choice, Several):
            return choice
        if type(choice.items) is list and len(choice.items) < 2:
            return choice.items[0] if choice.items else None
        return either([*choice.items, holes.DIGITS])  # it depends on how the list was written

    return for_each_choice([result], convert)


def as_hash(library: Library, items: list[Value]) -> dict[Value, Value]:
    if isinstance(items, Unordered):
        return {library.text_of(Unknown()): either(items)}
    return {library.text_of(key): value for key, value in zip(items[::2], items[1::2], strict=False)}


def items_in(library: Library, container: Value) -> list[Value]:
    """An array or a hash in list context. Perl makes one where there was none, so that its items are not known."""
    if isinstance(container, Either):
        return Unordered(item for choice in container.choices for item in items_in(library, choice))
    if isinstance(container, dict):
        pairs = containers.pairs(library, container)
        return list_like(pairs, (part for pair in pairs for part in pair))
    if isinstance(container, list):
        is_as_it_seems = isinstance(container, Unordered) or library.has_sure_size(container)
        return library.items_of(container) if is_as_it_seems else Unordered(container)
    return library.items_of(container if isinstance(container, Unknown) else Unknown())


def live_items_in(library: Library, array: Value) -> list[Value]:
    """`for` over one array works on the array itself."""
    items = items_in(library, array)
    return containers.as_view(library, items, array) if isinstance(array, list) else items


def pairs_or_keys(library: Library, table: Value, wants_pairs: bool) -> Value:
    """All that `each` gives."""
    if not isinstance(table, dict):
        return Unknown()
    return Unordered(containers.pairs(library, table) if wants_pairs else table)


def size_of(library: Library, container: Value) -> Value:
    return library.length_of(container) if isinstance(container, list) else holes.DIGITS


def element(library: Library, array: Value, index: Value) -> Value:
    return containers.element(library, array, as_number(index)) if isinstance(array, list) else Unknown()


def entry(library: Library, table: Value, key: Value) -> Value:
    if isinstance(table, Reference) and table.name == ENVIRONMENT:
        return library.variable(key, None)
    return containers.entry(library, table, library.text_of(key), None) if isinstance(table, dict) else Unknown()


def remove_entry(library: Library, table: Value, key: Value) -> Value:
    return containers.remove_entry(library, table, library.text_of(key))


def member_or_new(library: Library, owner: Value, key: Value, new: Value) -> Value:
    """An element of an array or a hash. Where it may hold nothing, it gets the new container."""
    look_up, store = (element, set_element) if isinstance(owner, list) else (entry, set_entry)
    choices = choices_of(look_up(library, owner, key))
    present = [choice for choice in choices if choice is not None]
    if len(present) == len(choices):
        return either(present)
    return store(library, owner, key, either([*present, new]))


def set_entry(library: Library, table: Value, key: Value, value: Value) -> Value:
    library.interpreter.store(table, library.text_of(key), value)
    return value


def set_element(library: Library, array: Value, index: Value, value: Value) -> Value:
    place = as_number(index)
    if type(array) is list and library.has_sure_size(array) and isinstance(place, int) and 0 <= place < len(array):
        library.interpreter.store(array, place, value)
        return value
    if isinstance(array, list) and place != len(array):
        library.replace_some(array, value)
        return value
    return add_anywhere(library, array, [value])


def add_anywhere(library: Library, targets: Value, items: list[Value]) -> Value:
    """Put the items into an array or a hash, at places that are not kept track of."""

    def add(container: Value) -> None:
        if isinstance(container, list):
            library.extend(container, Unordered(items))
        elif isinstance(container, dict):
            container[library.text_of(Unknown())] = either(items)

    for_each_choice([targets], add)
    return either(items)


def write_back(library: Library, array: Value, old: Value, new: Value) -> None:
    """A loop's variable is the item itself, so a change to it changes the array."""
    if isinstance(array, list) and new is not old:
        kept = either([old, new]) if library.interpreter.is_under_condition else new
        array[:] = [kept if item is old else item for item in array]
        if isinstance(old, Either):  # the item may have been replaced while the loop ran
            array[:] = [either([item, new]) if item in old.choices else item for item in array]


def as_number(value: Value) -> Value:
    if value is None or value is False:
        return 0
    if value is True:
        return 1
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,12}", value):
        return int(value)
    return value if isinstance(value, int) else holes.DIGITS


def calculate(library: Library, symbol: ast.operator, left: Value, right: Value) -> Value:
    return operators.operate(library, symbol, as_number(left), as_number(right))


def increment(library: Library, value: Value, step: int) -> Value:
    """`++` also counts through letters."""
    if isinstance(value, str) and value != holes.DIGITS and not value.isdigit():
        return holes.NAME
    return calculate(library, ast.Add(), value, step)


def compare_numbers(library: Library, symbol: ast.cmpop, left: Value, right: Value) -> Value:
    return operators.compare(library, symbol, as_number(left), as_number(right))


def compare_texts(library: Library, symbol: ast.cmpop, left: Value, right: Value) -> Value:
    return operators.compare(library, symbol, library.text_of(left), library.text_of(right))


def repeated(library: Library, text: Value, count: Value) -> Value:
    is_short = is_known_text(text) and isinstance(count, int) and len(text) * count < 10_000
    return text * count if is_short else Unknown()


def numbers_between(library: Library, first: Value, last: Value) -> list[Value]:
    stop = calculate(library, ast.Add(), last, 1)
    numbers = containers.whole_numbers(as_number(first), stop)
    if numbers is not None:
        return numbers
    return Unordered([holes.DIGITS if isinstance(as_number(first), int) else holes.NAME])

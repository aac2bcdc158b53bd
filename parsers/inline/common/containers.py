"""Looking into and changing lists and dictionaries."""

from __future__ import annotations

from collections.abc import Callable

from parsers.inline.engine.library import Library
from parsers.inline.engine.loops import MakeItem, View, member_itself
from parsers.inline.engine.values import (
    Reference,
    Shuffled,
    Unknown,
    Unordered,
    Value,
    concatenated,
    either,
    is_plain,
    list_like,
)
from parsers.text import holes

_LONGEST_SHUFFLED = 8


def entry(library: Library, table: dict[Value, Value], key: Value, default: Value) -> Value:
    if isinstance(key, list) or not is_plain(key) or not all(map(is_plain, table)):
        return either([*table.values(), default])
    if key in table and not library.has_sure_size(table):
        return either([table[key], default])
    return table.get(key, default)


def element(library: Library, items: Value, index: Value) -> Value:
    """JavaScript's `at`, for which a place past the end holds nothing."""
    if not isinstance(items, list):
        return None if items is None else Unknown()
    if not isinstance(index, int) or not library.has_sure_size(items):
        return either([*items, None])
    return items[index] if -len(items) <= index < len(items) else None


def take_entry(library: Library, table: dict[Value, Value], key: Value, default: Value) -> Value:
    """Remove an entry and give its value. Unless both are sure, it stays, and any entry may be absent."""
    value = entry(library, table, key, default)
    if isinstance(key, list) or not is_plain(key):
        library.forget_size(table)
    elif not library.interpreter.may_be_passed_over:
        table.pop(key, None)
    elif key in table:
        library.forget_size(table)
    return value


def remove_entry(library: Library, owner: Value, key: Value) -> Value:
    """`delete`, from a table or the environment. Gives the old value."""
    if isinstance(owner, dict):
        return take_entry(library, owner, library.key_in(owner, key), None)
    if not (isinstance(owner, Reference) and owner.name == library.environment_name):
        return Unknown()
    value = library.variable(key, None)
    library.set_variable(key, None)
    return value


def pairs(library: Library, table: dict[Value, Value]) -> list[Value]:
    return list_like(library.items_of(table), ([key, value] for key, value in table.items()))


def values(library: Library, table: dict[Value, Value]) -> list[Value]:
    return list_like(library.items_of(table), table.values())


def as_view(
    library: Library, items: list[Value], source: Value, make: MakeItem = member_itself, sees_additions: bool = True
) -> list[Value]:
    """The items were made one by one from the source's members, and a loop over them sees later changes to those."""
    if isinstance(source, list | dict):
        library.views[id(items)] = (items, View(source, make, sees_additions))
    return items


def live_pairs(library: Library, table: dict[Value, Value]) -> list[Value]:
    return as_view(library, pairs(library, table), table, lambda key, value: [key, value])


def live_values(library: Library, table: dict[Value, Value]) -> list[Value]:
    return as_view(library, values(library, table), table)


def as_key(library: Library, value: Value) -> Value:
    return value if isinstance(value, int) else library.text_of(value)


def from_pairs(library: Library, listed: Value, kind: type[dict[Value, Value]] = dict) -> dict[Value, Value]:
    item, given = library.interpreter.item, library.items_of(listed)
    table = kind()
    for pair in given:
        table[library.key_in(table, as_key(library, item(pair, 0)))] = item(pair, 1)
    if isinstance(given, Unordered):
        library.forget_size(table)
    return table


def shuffle(library: Library, items: list[Value]) -> None:
    """The order is lost, so that each place may now hold any item."""
    if len(items) <= _LONGEST_SHUFFLED:
        items[:] = [either(items) for _ in items]
    else:
        library.forget_size(items)


def mix_in(library: Library, items: list[Value], more: list[Value]) -> None:
    """For a change that is not followed: any place may now hold any old item or any of these."""
    library.extend(items, more)
    library.forget_size(items)


def store_under_any_key(library: Library, table: dict[Value, Value], key: Value, value: Value) -> None:
    """A key that is not known may be any that the table has."""
    if is_plain(key):
        library.interpreter.store(table, key, value)
        return
    for name, old in table.items():
        table[name] = either([old, value])


def in_order(items: list[Value]) -> list[Value]:
    if is_plain(items) and len(set(map(type, items))) == 1:
        return sorted(items)
    return Unordered(items)


def numbered(items: list[Value], start: Value = 0) -> list[Value]:
    """A pair of each item's number and the item."""
    if isinstance(items, Unordered | Shuffled) or not isinstance(start, int):
        return Unordered([holes.DIGITS, item] for item in items)
    return [[number, item] for number, item in enumerate(items, start)]


def flattened(items: list[Value]) -> list[Value]:
    """By one level."""
    flat = concatenated([item if isinstance(item, list) else [item] for item in items])
    return Unordered(flat) if isinstance(items, Unordered) else flat


def folded(library: Library, items: Value, start: list[Value], combine: Callable[[Value, Value], Value]) -> Value:
    """`reduce`. `start` holds the first value, or is empty if that is the first item."""
    remaining = library.items_of(items)
    if type(remaining) is list and library.has_sure_size(items) and (start or remaining):
        first, *remaining = start + remaining
        results = [first]
        library.interpreter.for_each(remaining, lambda item: results.append(combine(results[-1], item)))
        return results[-1] if len(results) > len(remaining) else Unknown()
    library.interpreter.for_each(Unordered(remaining), lambda item: combine(Unknown("the result so far"), item))
    return Unknown()


def store_all(library: Library, table: Value, other: Value) -> None:
    """Copy the entries of one table, or a list of pairs, into another."""
    if other is None:
        return
    if isinstance(other, list) and all(isinstance(pair, list) for pair in other):
        other = from_pairs(library, other)
    elif not isinstance(other, dict):
        other = {library.text_of(other): Unknown()}
    for key, value in list(other.items()):
        library.interpreter.store(table, key, value)

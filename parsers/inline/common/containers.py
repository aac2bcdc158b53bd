"""Looking into and changing lists and dictionaries."""

from __future__ import annotations

from parsers.inline.engine.library import Library
from parsers.inline.engine.process import MOST_LINES
from parsers.inline.engine.values import Unknown, Unordered, Value, concatenated, either, is_plain, list_like

_LONGEST_SHUFFLED = 8


def entry(library: Library, table: dict[Value, Value], key: Value, default: Value) -> Value:
    if isinstance(key, list) or not is_plain(key) or not all(map(is_plain, table)):
        return either([*table.values(), default])
    if key in table and not library.has_sure_size(table):
        return either([table[key], default])
    return table.get(key, default)


def element(library: Library, items: Value, index: Value) -> Value:
    """As in Perl and Ruby, where a place past the end holds nothing."""
    if not isinstance(items, list):
        return None if items is None else Unknown()
    if isinstance(items, Unordered) and isinstance(index, int) and 0 <= index < items.sure_start:
        return items[index]
    if not isinstance(index, int) or not library.has_sure_size(items):
        return either([*items, None])
    return items[index] if -len(items) <= index < len(items) else None


def rest(library: Library, items: Value, start: int) -> list[Value]:
    if isinstance(items, list) and library.has_sure_size(items):
        return items[start:]
    if isinstance(items, Unordered) and start <= items.sure_start:
        return concatenated([items[start : items.sure_start], Unordered(items[items.sure_start :])])
    return Unordered(library.items_of(items))


def take(library: Library, items: list[Value], index: int) -> Value:
    """Remove an item and give it. Under an undecided condition it stays, and so the list has no sure places."""
    item = element(library, items, index)
    if not library.interpreter.is_sure_to_change(items):
        library.forget_size(items)
    elif isinstance(items, Unordered) and index == 0 and items.sure_start > 0:
        items.sure_start -= 1
        del items[0]
    elif library.has_sure_size(items) and items:
        del items[index]
    return item


def pairs(library: Library, table: dict[Value, Value]) -> list[Value]:
    return list_like(library.items_of(table), ([key, value] for key, value in table.items()))


def values(library: Library, table: dict[Value, Value]) -> list[Value]:
    return list_like(library.items_of(table), table.values())


def from_pairs(library: Library, listed: Value) -> dict[Value, Value]:
    item = library.interpreter.item
    return {library.text_of(item(pair, 0)): item(pair, 1) for pair in library.items_of(listed)}


def shuffle(library: Library, items: list[Value]) -> None:
    """The order is lost, so that each place may now hold any item."""
    if len(items) <= _LONGEST_SHUFFLED:
        items[:] = [either(items) for _ in items]
    else:
        library.forget_size(items)


def in_order(items: list[Value]) -> list[Value]:
    if is_plain(items) and len(set(map(type, items))) == 1:
        return sorted(items)
    return Unordered(items)


def whole_numbers(first: Value, stop: Value) -> list[Value] | None:
    if isinstance(first, int) and isinstance(stop, int) and stop - first < MOST_LINES:
        return list(range(first, stop))
    return None

"""The methods of Ruby's arrays, ranges and hashes."""

from __future__ import annotations

import ast

from parsers.inline.common import containers, strings
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.operators import sliced
from parsers.inline.engine.values import (
    Unknown,
    Unordered,
    Value,
    as_set,
    as_value,
    either,
    has_positions,
    is_plain,
    list_like,
)
from parsers.inline.ruby.messages import Message, MethodModel, send
from parsers.text import holes


class Range:
    def __init__(self, first: Value, last: Value, is_exclusive: bool) -> None:
        self.first = first
        self.last = last
        self.is_exclusive = is_exclusive

    def items(self) -> list[Value]:
        stop = self.last + 1 if isinstance(self.last, int) and not self.is_exclusive else self.last
        numbers = containers.whole_numbers(self.first, stop)
        if numbers is not None:
            return numbers
        return Unordered([holes.DIGITS if isinstance(self.first, int) else holes.NAME])

    def bounds(self) -> list[Value]:
        if self.is_exclusive or not isinstance(self.last, int):
            return [self.first, self.last]
        return [self.first, None if self.last == -1 else self.last + 1]


def part_of(sequence: Value, given: Message) -> Value:
    """`[range]` or `[start, length]`."""
    start, length = given.get(0), given.get(1)
    if isinstance(start, Range):
        return sliced(sequence, start.bounds())
    if isinstance(start, int) and isinstance(length, int):
        return sliced(sliced(sequence, [start, None]), [length])
    return sliced(sequence, [Unknown()])


def _results(library: Library, items: list[Value], given: Message) -> list[tuple[Value, Value]]:
    """Each item, with what the block makes of it."""
    results: list[tuple[Value, Value]] = []
    library.interpreter.for_each(items, lambda item: results.append((item, given.run_block(item))))
    return results


def each(library: Library, items: list[Value], given: Message) -> Value:
    """Without a block, the items stand for an enumerator over them."""
    if given.block is not None:
        _results(library, items, given)
    return items


def _each_with_index(library: Library, items: list[Value], given: Message) -> Value:
    numbered = containers.numbered(items, given.get(0, default=0))
    pairs = list_like(numbered, ([item, number] for number, item in numbered))
    if given.block is None:
        return pairs
    containers.as_view(library, pairs, items, lambda _, item: [item, holes.DIGITS])
    library.interpreter.for_each(pairs, lambda pair: given.run_block(*library.items_of(pair)))
    return items if given.name == "each_with_index" else Unknown()  # `with_index` may follow `map`


def _each_with_object(library: Library, items: list[Value], given: Message) -> Value:
    library.interpreter.for_each(items, lambda item: given.run_block(item, given.get(0)))
    return given.get(0)


def _map(library: Library, items: list[Value], given: Message) -> Value:
    if given.block is None:
        return items
    results = list_like(items, (result for _, result in _results(library, items, given)))
    if given.name == "flat_map":
        return containers.flattened(results)
    if given.name == "filter_map":
        return Unordered(result for result in results if library.truth(result) is not False)
    if given.name.endswith("!"):
        survivors = items if library.interpreter.is_under_condition else []
        items[:] = results + survivors
    return results


def _kept(library: Library, tested: list[tuple[Value, Value]], rejects: bool) -> list[Value]:
    """The items whose test may pass, or with `rejects` those whose test may fail."""
    return Unordered(item for item, result in tested if library.truth(result) is not rejects)


def _select(library: Library, items: list[Value], given: Message) -> Value:
    if given.block is None:
        return Unordered(items)
    kept = _kept(library, _results(library, items, given), given.name in ("reject", "reject!", "delete_if"))
    if given.name in ("select!", "reject!", "delete_if", "keep_if"):
        library.forget_size(items)
        if not library.interpreter.is_under_condition:
            items[:] = kept
    return either([*kept, None]) if given.name in ("find", "detect") else kept


def _grep(library: Library, items: list[Value], given: Message) -> Value:
    tested = [(item, send(library, given.get(0), "===", [item])) for item in items]
    return _map(library, _kept(library, tested, rejects=given.name == "grep_v"), given)


def _reorder(library: Library, items: list[Value], given: Message) -> Value:
    if given.name == "sort" and given.block is None:
        return containers.in_order(items)
    if given.name == "reverse":
        return list_like(items, reversed(items))
    if given.name.endswith("!"):
        library.forget_size(items)
    given.escape()
    return Unordered(items)


def _judge_items(library: Library, items: list[Value], given: Message) -> Value:
    each(library, items, given)
    if given.name in ("min_by", "max_by", "min", "max", "sample") and not given.positional:
        return either(items)
    return holes.DIGITS if given.name == "count" else Unknown()


def _inject(library: Library, items: list[Value], given: Message) -> Value:
    if given.block is None:
        return Unknown()
    return containers.folded(library, items, given.positional, given.run_block)


def _to_hash(library: Library, items: list[Value], given: Message) -> Value:
    return containers.from_pairs(library, _map(library, items, given))


def _to_set(library: Library, items: list[Value], given: Message) -> Value:
    results = _map(library, items, given)
    return as_set(results) if library.has_sure_size(items) else Unordered(results)


def _zip(library: Library, items: list[Value], given: Message) -> Value:
    rows = []
    for index, item in enumerate(items):
        place = Unknown() if isinstance(items, Unordered) else index
        rows.append([item, *(containers.element(library, other, place) for other in given.positional)])
    return each(library, list_like(items, rows), given)


def _item(library: Library, items: list[Value], given: Message) -> Value:
    if isinstance(given.get(0), Range) or (len(given.positional) > 1 and given.name != "fetch"):
        return part_of(items, given)
    item = containers.element(library, items, given.get(0))
    return given.get(1) if item is None else item


def _end(library: Library, items: list[Value], given: Message) -> Value:
    if given.positional and given.name == "last":
        return Unordered(items)
    if given.positional:
        return sliced(items, [given.get(0)])
    return containers.element(library, items, 0 if given.name == "first" else -1)


def _append(library: Library, items: list[Value], given: Message) -> Value:
    if given.name == "concat":
        library.extend(items, library.items_of(given.get(0)))
    elif given.name in ("<<", "push", "append", "add"):
        library.extend(items, given.positional)
    elif given.name in ("unshift", "prepend", "insert"):
        library.extend(items, Unordered(given.positional[1:] if given.name == "insert" else given.positional))
    else:
        library.extend(items, Unordered(given.positional[-1:]))
    return items


def _set_item(library: Library, items: list[Value], given: Message) -> Value:
    index, is_placed = given.get(0), has_positions(items) and library.has_sure_size(items)
    if is_placed and len(given.positional) == 2 and isinstance(index, int) and -len(items) <= index < len(items):
        library.interpreter.store(items, index, given.get(1))
        return given.get(1)
    if len(given.positional) == 2 and index != len(items):
        library.replace_some(items, given.get(1))
        return given.get(1)
    return _append(library, items, given)


def _replace(library: Library, items: list[Value], given: Message) -> Value:
    new = library.items_of(given.get(0, default=[]))
    if not library.interpreter.is_under_condition:
        items.clear()
    library.extend(items, new)
    return items


def _is_empty(library: Library, container: Value, given: Message) -> Value:
    return not container if library.has_sure_size(container) else Unknown()


def _includes(library: Library, container: Value, given: Message) -> Value:
    items = library.items_of(container)
    is_sure = is_plain(items) and is_plain(given.get(0)) and library.has_sure_size(container)
    return as_value(given.get(0) in items if is_sure else None)


def _operator(symbol: ast.operator) -> MethodModel:
    return lambda library, items, given: library.interpreter.operate(symbol, items, library.items_of(given.get(0)))


ARRAY_METHODS: dict[str, MethodModel] = by_name(
    {
        "each each_entry to_a to_ary entries lazy": each,
        "to_set": _to_set,
        "reverse_each": lambda lib, items, given: each(lib, list_like(items, reversed(items)), given),
        "each_with_index with_index": _each_with_index,
        "each_with_object": _each_with_object,
        "map collect flat_map filter_map map! collect!": _map,
        "select filter find_all reject find detect select! reject! delete_if keep_if": _select,
        "grep grep_v": _grep,
        "sort sort_by sort! sort_by! reverse reverse! shuffle uniq uniq! drop take_while drop_while": _reorder,
        "any? all? none? one? count sum group_by partition min_by max_by min max sample": _judge_items,
        "compact": lambda lib, items, given: list_like(items, (item for item in items if item is not None)),
        "flatten": lambda lib, items, given: containers.flattened(items),
        "inject reduce": _inject,
        "each_slice": lambda lib, items, given: each(lib, containers.in_groups(lib, items, given.get(0)), given),
        "to_h": _to_hash,
        "zip": _zip,
        "dup clone": lambda lib, items, given: list_like(items, items),
        "[] at slice fetch": _item,
        "first last take": _end,
        "shift": lambda lib, items, given: Unordered(items) if given.positional else containers.take(lib, items, 0),
        "pop": lambda lib, items, given: Unordered(items) if given.positional else containers.take(lib, items, -1),
        "delete delete_at": lambda lib, items, given: lib.forget_size(items) or Unknown(),
        "<< push append add concat unshift prepend insert": _append,
        "[]=": _set_item,
        "replace clear": _replace,
        "join": lambda lib, items, given: strings.joined(lib, given.text(0), items),
        "size length": lambda lib, items, given: lib.length_of(items),
        "empty?": _is_empty,
        "include? member?": _includes,
        "+ |": _operator(ast.Add()),
        "-": _operator(ast.Sub()),
        "&": _operator(ast.BitAnd()),
    }
)


def _fetch(library: Library, table: dict[Value, Value], given: Message) -> Value:
    if given.name == "fetch" and library.truth(_includes(library, table, given)) is not True:
        library.may_fail_here()
    default = given.get(1) if given.block is None else given.escape()
    return containers.entry(library, table, given.get(0), default)


def _delete(library: Library, table: dict[Value, Value], given: Message) -> Value:
    return containers.take_entry(library, table, given.get(0), given.escape() if given.block else None)


def _store(library: Library, table: dict[Value, Value], given: Message) -> Value:
    library.interpreter.store(table, given.get(0), given.get(1))
    return given.get(1)


def _merge(library: Library, table: dict[Value, Value], given: Message) -> Value:
    result = dict(table) if given.name in ("merge", "dup", "clone", "to_h") else table
    for other in given.positional:
        containers.store_all(library, result, other)
    return result if given.block is None else given.escape()


def _select_entries(library: Library, table: dict[Value, Value], given: Message) -> Value:
    return containers.from_pairs(library, _select(library, containers.pairs(library, table), given))


HASH_METHODS: dict[str, MethodModel] = by_name(
    {
        "[] fetch": _fetch,
        "delete": _delete,
        "[]= store": _store,
        "merge merge! update dup clone to_h": _merge,
        "keys each_key": lambda lib, table, given: each(lib, lib.items_of(table), given),
        "values": lambda lib, table, given: containers.values(lib, table),
        "each_value": lambda lib, table, given: each(lib, containers.live_values(lib, table), given),
        "to_a": lambda lib, table, given: containers.pairs(lib, table),
        "each each_pair": lambda lib, table, given: each(lib, containers.live_pairs(lib, table), given),
        "map flat_map filter_map": lambda lib, table, given: _map(lib, containers.pairs(lib, table), given),
        "each_with_index": lambda lib, table, given: _each_with_index(lib, containers.pairs(lib, table), given),
        "key? has_key? include? member?": _includes,
        "select filter reject": _select_entries,
        "empty?": _is_empty,
    }
)

"""The methods of Python's strings, lists, sets and dictionaries."""

from __future__ import annotations

import ast
import re

from parsers.inline.common import containers, strings
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import (
    Bytes,
    Unknown,
    Unordered,
    Value,
    as_set,
    concatenated,
    either,
    for_each_choice,
    is_plain,
    list_like,
)
from parsers.programs.output.printers import date_text

_PAST_ASCII = "[\x80-\uffff]"  # holes lie higher still


def data_method(library: Library, receiver: Value, given: Arguments) -> Value:
    if isinstance(receiver, str):
        return _text_method(library, receiver, given)
    if isinstance(receiver, list):
        return _list_method(library, receiver, given)
    return _dict_method(library, receiver, given)


def _text_method(library: Library, text: str, given: Arguments) -> Value:
    match given.name:
        case "encode" | "decode" if not _is_as_in_utf8(text, given.text(0, "encoding", "utf-8")):
            return Unknown()
        case "encode":
            return Bytes(text)
        case "decode" | "isoformat":
            return str(text)
        case "strftime":
            return date_text(given.text(0))
        case "join":
            return strings.joined(library, text, given.get(0))
        case "format":
            return _format(library, text, given)
    if given.keywords and given.name != "splitlines":
        return Unknown()
    return strings.apply_method(library, text, given.name, given.positional)


def _is_as_in_utf8(text: str, encoding: str) -> bool:
    """Paths are taken to be in UTF-8."""
    name = re.sub("[-_]", "", encoding.lower())
    return name.startswith("utf8") or not (name.startswith(("utf16", "utf32")) or re.search(_PAST_ASCII, text))


def _format(library: Library, template: str, given: Arguments) -> str:
    unnamed = iter(given.positional)

    def fill(match: re.Match[str]) -> str:
        field, specification = match.groups()
        if field is None:
            return match[0][0]
        if field.isdigit():
            value = given.get(int(field), default=Unknown(field))
        elif field:
            value = given.keyword(field, Unknown(field))
        else:
            value = next(unnamed, Unknown())
        if specification:
            value = for_each_choice([value, specification], strings.formatted)
        return library.text_of(value)

    return re.sub(r"\{\{|\}\}|\{([^{}:]{0,50})(?::([^{}]*))?\}", fill, template)


def _list_method(library: Library, items: list[Value], given: Arguments) -> Value:
    """Sets are lists too."""
    match given.name:
        case "append":
            library.extend(items, [given.get(0)])
        case "extend" | "__iadd__":
            library.extend(items, library.items_of(given.get(0)))
        case "add":
            _add_to_set(library, items, [given.get(0)])
        case "update" | "__ior__":
            _add_to_set(library, items, concatenated([library.items_of(more) for more in given.positional]))
        case "insert" | "remove" | "sort" | "reverse":
            _rearrange(library, items, given)
        case "__setitem__":
            library.interpreter.store(items, given.get(0), given.get(1))
        case "pop" | "discard" | "clear" | "__delitem__" | "difference_update" | "intersection_update":
            library.forget_size(items)
            return either(items)
        case "copy":
            return list_like(items, items)
        case "intersection" | "difference":
            symbol = ast.Sub() if given.name == "difference" else ast.BitAnd()
            return library.interpreter.operate(symbol, items, library.items_of(given.get(0)))
        case _:
            return library.interpreter.escape(given.all())
    return None


def _add_to_set(library: Library, items: list[Value], more: list[Value]) -> None:
    if not (is_plain(more) and library.has_sure_size(items)):
        library.extend(items, Unordered(more))
        return
    library.extend(items, [item for item in as_set(more) if item not in items])


def _set_default(library: Library, table: dict[Value, Value], key: Value, default: Value) -> Value:
    if key not in table:
        library.interpreter.store(table, key, default)
    elif not library.has_sure_size(table) and not isinstance(default, list | dict):  # the entry may be absent
        table[key] = either([table[key], default])
    return table[key]


def _rearrange(library: Library, items: list[Value], given: Arguments) -> None:
    first, is_sure = given.get(0), not library.world.open_conditions
    if given.name == "insert" and first == 0 and is_sure:
        items.insert(0, given.get(1))
    elif given.name == "remove" and is_plain(first) and first in items and is_sure:
        items.remove(first)
    elif given.name == "remove":
        library.forget_size(items)
    elif given.name == "sort" and not given.all() and is_plain(items) and len(set(map(type, items))) <= 1:
        items.sort()
    else:
        library.extend(items, given.positional[1:2])
        containers.shuffle(library, items)
        library.interpreter.escape(given.all())


def _dict_method(library: Library, table: dict[Value, Value], given: Arguments) -> Value:
    match given.name:
        case "items":
            return containers.live_pairs(library, table)
        case "keys":
            return library.items_of(table)
        case "values":
            return containers.live_values(library, table)
        case "get":
            return containers.entry(library, table, given.get(0), given.get(1))
        case "copy":
            return dict(table)
    return _change_dict(library, table, given)


def _change_dict(library: Library, table: dict[Value, Value], given: Arguments) -> Value:
    match given.name:
        case "__setitem__":
            library.interpreter.store(table, given.get(0), given.get(1))
        case "pop" | "__delitem__":
            return containers.take_entry(library, table, given.get(0), given.get(1))
        case "clear" | "popitem":
            library.forget_size(table)
        case "setdefault":
            return _set_default(library, table, containers.as_key(library, given.get(0)), given.get(1))
        case "update" | "__ior__":
            containers.store_all(library, table, given.get(0, default={}))
            containers.store_all(library, table, given.keywords)
    return Unknown()

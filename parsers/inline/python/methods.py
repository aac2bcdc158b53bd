"""The methods of Python's strings, containers and open things."""

from __future__ import annotations

import ast
import re

from parsers.inline.common import containers, strings
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import (
    Moment,
    PathValue,
    Reader,
    Resource,
    Unknown,
    Value,
    Writer,
    either,
    for_each_choice,
    is_plain,
    list_like,
)
from parsers.inline.python.files import extract_archive
from parsers.inline.python.resources import Archive, ArgumentParser, Child, Database, ExitStack, Future
from parsers.text import holes


def call_method(library: Library, receiver: Value, given: Arguments) -> Value:
    match receiver:
        case str():
            return _text_method(library, receiver, given)
        case list():
            return _list_method(library, receiver, given)
        case dict():
            return _dict_method(library, receiver, given)
        case PathValue():
            from parsers.inline.python.paths import path_method

            return path_method(library, receiver.text, given)
        case Resource() if given.name in ("cursor", "__enter__"):
            return receiver
        case Resource():
            return _resource_method(library, receiver, given)
    from parsers.inline.python.guesses import unknown_method

    return unknown_method(library, receiver, given)


def _text_method(library: Library, text: str, given: Arguments) -> Value:
    match given.name:
        case "encode" | "decode" | "isoformat":
            return text
        case "strftime":
            return strings.date_text(given.text(0))
        case "join":
            return strings.joined(library, text, given.get(0))
        case "format":
            return _format(library, text, given)
    if given.keywords and given.name != "splitlines":
        return Unknown()
    return strings.apply_method(library, text, given.name, given.positional)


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
        case "append" | "add":
            library.extend(items, [given.get(0)])
        case "extend" | "update":
            library.extend(items, library.items_of(given.get(0)))
        case "insert" | "remove" | "sort" | "reverse":
            _rearrange(library, items, given)
        case "pop" | "discard" | "clear":
            library.forget_size(items)
            return either(items)
        case "copy":
            return list_like(items, items)
        case "intersection" | "difference" | "isdisjoint":
            return _compare_sets(library, items, given)
        case _:
            return library.interpreter.escape(given.all())
    return None


def _rearrange(library: Library, items: list[Value], given: Arguments) -> None:
    first, is_sure = given.get(0), not library.world.open_conditions
    if given.name == "insert" and first == 0 and is_sure:
        items.insert(0, given.get(1))
    elif given.name == "remove" and is_plain(first) and first in items and is_sure:
        items.remove(first)
    elif given.name == "remove":
        library.forget_size(items)
    elif given.name == "sort" and not given.all() and is_plain(items):
        items.sort(key=str)
    else:
        library.extend(items, given.positional[1:2])
        containers.shuffle(library, items)
        library.interpreter.escape(given.all())


def _compare_sets(library: Library, items: list[Value], given: Arguments) -> Value:
    symbol = ast.Sub() if given.name == "difference" else ast.BitAnd()
    result = library.interpreter.operate(symbol, items, library.items_of(given.get(0)))
    if given.name != "isdisjoint":
        return result
    overlaps = library.truth(result)
    return Unknown() if overlaps is None else not overlaps


def _dict_method(library: Library, table: dict[Value, Value], given: Arguments) -> Value:
    match given.name:
        case "items":
            return containers.pairs(library, table)
        case "keys":
            return library.items_of(table)
        case "values":
            return containers.values(library, table)
        case "get" | "pop":
            return containers.entry(library, table, given.get(0), given.get(1))
        case "setdefault":
            return table.setdefault(library.text_of(given.get(0)), given.get(1))
        case "update":
            containers.store_all(library, table, given.get(0, default={}))
            containers.store_all(library, table, given.keywords)
        case "copy":
            return dict(table)
    return Unknown()


def _resource_method(library: Library, resource: Resource, given: Arguments) -> Value:
    match resource, given.name:
        case Reader() | Writer(), "close" | "flush":
            return None
        case Reader(), "read" | "readlines" | "readline":
            return _read(library, resource, given)
        case Writer() as writer, "write" | "writelines":
            library.write_to(writer, given.text(0))
            return holes.DIGITS
        case Archive() | Database(), _:
            return _change_through(library, resource, given)
        case Moment(), "strftime":
            return strings.date_text(given.text(0))
        case Moment(), _:
            return holes.NAME
        case Child() as child, "read":
            return child.output
        case Future() as future, "result":
            library.may_fail_here()
            return future.outcome
    return _rare_method(library, resource, given)


def _rare_method(library: Library, resource: Resource, given: Arguments) -> Value:
    """These models are loaded only when they are needed."""
    if isinstance(resource, ArgumentParser):
        from parsers.inline.python.arguments import parser_method

        return parser_method(library, resource, given)
    if isinstance(resource, ExitStack):
        from parsers.inline.python.managers import stack_method

        return stack_method(library, resource, given)
    from parsers.inline.common.regexes import Match, Regex
    from parsers.inline.python import patterns

    if isinstance(resource, Regex):
        return patterns.regex_method(library, resource, given)
    if isinstance(resource, Match):
        return patterns.match_method(library, resource, given)
    return library.interpreter.escape(given.all())


def _read(library: Library, reader: Resource, given: Arguments) -> Value:
    if given.name == "read":
        return Unknown() if given.all() else library.read(reader.path)
    lines = library.items_of(reader)
    return lines if given.name == "readlines" else either(lines)


def _change_through(library: Library, resource: Resource, given: Arguments) -> Value:
    match resource, given.name:
        case Archive(), "extractall":
            extract_archive(library, resource.path, given.text(0, "path", "."))
        case Archive(), "extract":
            extract_archive(library, resource.path, given.text(1, "path", "."))
        case Database(), "execute" | "executemany" | "executescript":
            library.start(["sqlite3", "--", resource.path, given.text(0, "sql")])
        case Database(), "backup" if isinstance(given.get(0), Resource):
            library.start(["sqlite3", "--", given.get(0).path, "vacuum"])
    return library.interpreter.escape(given.all())

"""The methods of JavaScript's strings, arrays and other values."""

from __future__ import annotations

import re
from functools import partial

from parsers.inline.common import containers, strings
from parsers.inline.common.regexes import Match, Regex, keeps_name
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.operators import sliced
from parsers.inline.engine.values import (
    Function,
    Method,
    Moment,
    Partial,
    Reference,
    Resource,
    Unknown,
    Unordered,
    Value,
    either,
    is_known_text,
    is_plain,
    list_like,
)
from parsers.inline.javascript import files
from parsers.inline.javascript.data import Entry, Map, Status
from parsers.inline.javascript.expressions import THIS
from parsers.machine import FILE, FOLDER, LINK
from parsers.text import holes

FUNCTION_METHODS = ("call", "apply", "bind")
_KIND_TESTS = {"isDirectory": FOLDER, "isFile": FILE, "isSymbolicLink": LINK}
_ITERATORS = {"forEach", "map", "flatMap", "filter", "some", "every", "find"}
_SAVERS = {"toFile", "screenshot", "pdf"}
_IN_PYTHON = {
    "trim": "strip",
    "toLowerCase": "lower",
    "toUpperCase": "upper",
    "startsWith": "startswith",
    "endsWith": "endswith",
    "indexOf": "find",
    "split": "split",
}


def call_method(library: Library, receiver: Value, given: Arguments) -> Value:
    if receiver == holes.DIGITS or (isinstance(receiver, int) and given.name in ("toString", "toFixed")):
        return str(receiver) if given.name == "toString" and not given.positional else holes.NAME
    if receiver == holes.NAME and given.name == "toFixed":
        return holes.NAME
    match receiver:
        case str():
            return _text_method(library, receiver, given)
        case list():
            return _array_method(library, receiver, given)
        case Map():
            return _map_method(library, receiver, given)
        case Resource():
            return _resource_method(library, receiver, given)
        case Function() | Partial() | Reference() | Method() if given.name in FUNCTION_METHODS:
            return _function_method(library, receiver, given)
    return _unknown_method(library, given)


def _map_method(library: Library, owner: Map, given: Arguments) -> Value:
    interpreter, table = library.interpreter, owner.table
    match given.name:
        case "get":
            return containers.entry(library, table, containers.as_key(library, given.get(0)), None)
        case "set":
            interpreter.store(table, containers.as_key(library, given.get(0)), given.get(1))
            return owner
        case "keys":
            return library.items_of(table)
        case "values":
            return containers.live_values(library, table)
        case "entries":
            return library.items_of(owner)
        case "forEach":
            interpreter.for_each(
                library.items_of(owner), lambda pair: interpreter.call(given.get(0), library.items_of(pair)[::-1])
            )
        case "delete" | "clear":
            library.forget_size(table)
    return Unknown()


def _function_method(library: Library, function: Value, given: Arguments) -> Value:
    if isinstance(function, Method) or (isinstance(function, Reference) and ".prototype." in function.name):
        function = Method(given.get(0), function.name.rpartition(".")[2])
    if isinstance(function, Partial) and THIS in function.keywords:
        function = Partial(function.function, function.arguments, {THIS: given.get(0)})
    if given.name == "bind":
        return Partial(function, given.positional[1:], {})
    arguments = given.positional[1:] if given.name == "call" else library.items_of(given.get(1, default=[]))
    return library.interpreter.call(function, arguments)


def _unknown_method(library: Library, given: Arguments) -> Value:
    name, first = given.name, given.get(0)
    if name in _SAVERS:
        path = first.get("path") if isinstance(first, dict) else first
        if isinstance(path, str):
            library.files.write(path)
    is_telling = name.endswith("Sync") or "File" in name
    if is_telling and name.removesuffix("Sync") in files.FUNCTIONS:
        return library.call(f"fs.{name}", given.positional, {})
    return library.interpreter.escape(given.positional)


def _resource_method(library: Library, resource: Resource, given: Arguments) -> Value:
    match resource, given.name:
        case Status(), name if name in _KIND_TESTS:
            if isinstance(resource, Entry) and library.exists(resource.path, LINK) is True:
                return name == "isSymbolicLink"
            return library.exists(resource.path, _KIND_TESTS[name])
        case Regex() as regex, "exec" if not regex.is_global:
            return regex.search(given.get(0))
        case Regex() as regex, "test":
            found = regex.search(given.get(0))
            return found if isinstance(found, Unknown) else found is not None
        case Match() as found, "__getitem__":
            return found.group(given.get(0))
        case Moment(), name if "Locale" not in name:
            return holes.NAME
    return library.interpreter.escape(given.positional)


def _text_method(library: Library, text: str, given: Arguments) -> Value:
    first = given.get(0)
    match given.name:
        case "toString":
            return text
        case "slice" | "substring":
            return sliced(text, [first, given.get(1)])
        case "includes" if is_known_text(text) and first is not None and is_plain(first):
            return str(first) in text
        case "match" if isinstance(first, Regex) and not first.is_global:
            return first.search(text)
        case "replace" | "replaceAll" if len(given.positional) == 2:
            return _replace(library, text, given)
        case "padStart" | "padEnd" if holes.is_name(text) and given.get(1, default="0") == "0":
            return holes.NAME
        case name if name in _IN_PYTHON:
            return strings.apply_method(library, text, _IN_PYTHON[name], given.positional)
    return library.interpreter.escape(given.positional)


def _replace(library: Library, text: str, given: Arguments) -> Value:
    sought, template = given.positional
    if isinstance(sought, Regex) and keeps_name(text, template):
        return holes.NAME
    if isinstance(sought, Regex) and is_known_text(template):
        return sought.substitute(text, lambda found: _expand(library, template, found), sought.is_global)
    if isinstance(sought, Regex) and sought.search(text) is None:
        return text
    if isinstance(template, str) and "$" not in template:
        count = [1] if given.name == "replace" else []
        return strings.apply_method(library, text, "replace", [sought, template, *count])
    return library.interpreter.escape(given.positional)


def _expand(library: Library, template: str, found: Match) -> str:
    def group(field: re.Match[str]) -> str:
        return library.text_of(found.group(0 if field[1] == "&" else int(field[1])) or "")

    return re.sub(r"\$(\d|&)", group, template)


def _array_method(library: Library, items: list[Value], given: Arguments) -> Value:
    """Sets are arrays too."""
    first = given.get(0)
    match given.name:
        case name if name in _ITERATORS:
            return _over_items(library, items, name, first)
        case "entries":
            return _numbered(library, items, sees_additions=True)
        case "slice":
            return sliced(items, [first, given.get(1)])
        case "join":
            return strings.joined(library, given.text(0, default=","), items)
        case "includes" if is_plain(items) and is_plain(first) and library.has_sure_size(items):
            return first in items
        case "concat":
            return Unordered(items + containers.flattened(given.positional))
        case "flat":
            return Unordered(containers.flattened(items))
        case "at":
            return containers.element(library, items, first)
        case "reduce":
            return containers.folded(library, items, given.positional[1:], partial(_combine, library, first))
    return _change_array(library, items, given)


def _change_array(library: Library, items: list[Value], given: Arguments) -> Value:
    match given.name:
        case "push" | "add":
            library.extend(items, given.positional)
            return holes.DIGITS
        case "pop" | "shift":
            library.forget_size(items)
            return either(items)
        case "unshift" | "splice":
            added = given.positional if given.name == "unshift" else given.positional[2:]
            library.extend(items, Unordered(added))
            return Unordered(items)
        case "fill" | "copyWithin" | "delete" | "clear":
            containers.mix_in(library, items, given.positional[:1] if given.name == "fill" else [])
            return items if given.name in ("fill", "copyWithin") else Unknown()
        case "sort" | "reverse":
            result = Unordered(items)
            library.interpreter.escape(given.positional)
            containers.shuffle(library, items)
            return result
    return library.interpreter.escape(given.positional)


def _numbered(library: Library, items: list[Value], sees_additions: bool) -> list[Value]:
    pairs = containers.numbered(items if library.has_sure_size(items) else Unordered(items))
    return containers.as_view(library, pairs, items, lambda _, item: [holes.DIGITS, item], sees_additions)


def _combine(library: Library, function: Value, result: Value, item: Value) -> Value:
    return library.interpreter.call(function, [result, item, holes.DIGITS, Unknown()])


def _over_items(library: Library, items: list[Value], name: str, function: Value) -> Value:
    results: list[Value] = []

    def one_round(numbered: Value) -> None:
        index, item = library.interpreter.item(numbered, 0), library.interpreter.item(numbered, 1)
        result = library.interpreter.call(function, [item, index, items])
        if name == "map":
            results.append(result)
        elif name == "flatMap":
            results.extend(library.items_of(result))
        elif library.truth(result) is not False:
            results.append(item)

    library.interpreter.for_each(_numbered(library, items, sees_additions=False), one_round)
    match name:
        case "map":
            return list_like(items, results)
        case "filter" | "flatMap":
            return Unordered(results)
        case "find":
            return either(results)
        case "forEach":
            return None
    return Unknown()

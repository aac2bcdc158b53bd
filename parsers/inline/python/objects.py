"""The methods of Python's values: strings, containers, open things, and objects that we know nothing of."""

from __future__ import annotations

import ast
import re

from parsers.inline.engine.values import (
    PathValue,
    Reference,
    Resource,
    Unknown,
    Unordered,
    either,
    is_plain,
    truth,
)
from parsers.inline.python.data import Arguments, map_over
from parsers.inline.python.files import extract_archive
from parsers.inline.python.paths import PATH_WRITERS, path_method
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

_PATH_DERIVERS = {"with_suffix", "with_name", "with_stem", "joinpath", "expanduser", "absolute"}
# These always take a path. The vaguer ones count only when their argument is visibly one.
_SAVERS = set(
    "to_csv to_json to_excel to_parquet to_pickle to_feather to_hdf to_html to_latex to_markdown to_xml "
    "to_stata to_netcdf "
    "savefig write_csv write_parquet write_json write_html write_image tofile save_pretrained screenshot".split()
)
_VAGUE_SAVERS = {"save", "export", "to_file", "dump", "saveas"}
_SAVER_KEYWORDS = "path path_or_buf fname filename file fp buf excel_writer"
_TEXT_METHODS = set(
    "strip lstrip rstrip lower upper title capitalize casefold replace removeprefix removesuffix startswith "
    "endswith split "
    "rsplit partition rpartition find rfind index count isdigit isalpha zfill".split()
)
_KEEPS_BOUNDS = {"strip", "lstrip", "rstrip", "lower", "upper", "removesuffix", "zfill"}


def call_method(library: Library, receiver: Value, given: Arguments) -> Value:
    if isinstance(receiver, str):
        return _text_method(library, receiver, given)
    if isinstance(receiver, list):
        return _list_method(library, receiver, given)
    if isinstance(receiver, dict):
        return _dict_method(library, receiver, given)
    if isinstance(receiver, PathValue):
        return path_method(library, receiver.text, given)
    if isinstance(receiver, Resource):
        return _resource_method(library, receiver, given)
    return _unknown_method(library, receiver, given)


def _text_method(library: Library, text: str, given: Arguments) -> Value:
    name, arguments = given.name, given.positional
    if name in ("encode", "decode", "isoformat"):
        return text
    if name == "strftime":
        return library.date_text(given.text(0))
    if name == "join":
        items = library.items_of(given.get(0))
        return Unknown() if isinstance(items, Unordered) and text != " " else text.join(map(library.text_of, items))
    if name == "format":
        return _format(library, text, given)
    if name == "splitlines" or (name == "split" and arguments in ([], ["\n"]) and holes.MAYBE in text):
        return library.lines(text)
    if name not in _TEXT_METHODS or given.keywords or not all(map(is_plain, arguments)):
        return Unknown()
    is_replacing = name == "replace" and len(arguments) > 1
    is_bounded = name in _KEEPS_BOUNDS or (is_replacing and not re.search(r"/|\.\.", str(arguments[1])))
    if (not holes.is_known(text) and not is_bounded) or (name == "zfill" and len(str(arguments)) > 5):
        return Unknown()
    if is_replacing and text.count(str(arguments[0])) * len(str(arguments[1])) > 1_000_000:
        return Unknown()
    try:
        result = getattr(text, name)(*(tuple(value) if isinstance(value, list) else value for value in arguments))
    except (TypeError, ValueError):
        return Unknown()
    return list(result) if isinstance(result, tuple) else result


def _format(library: Library, template: str, given: Arguments) -> str:
    position = -1

    def fill(match: re.Match[str]) -> str:
        nonlocal position
        if match[0] in ("{{", "}}"):
            return match[0][0]
        position += 1
        field = match[1]
        value = given.get(int(field or position) if field.isdigit() or not field else None, field, Unknown(field))
        return library.text_of(library.formatted(value, match[2]) if match[2] else value)

    return re.sub(r"\{\{|\}\}|\{([^{}:]{0,50})(?::([^{}]*))?\}", fill, template)


def _list_method(library: Library, items: list[Value], given: Arguments) -> Value:
    name = given.name
    if name in ("append", "add", "extend", "update"):
        items += library.items_of(given.get(0)) if name in ("extend", "update") else [given.get(0)]
    elif name == "pop":
        return either(items)
    elif name == "copy":
        return type(items)(items)
    elif name in ("intersection", "difference", "isdisjoint"):
        symbol = ast.Sub() if name == "difference" else ast.BitAnd()
        result = library.interpreter.operate(symbol, items, library.items_of(given.get(0)))
        return result if name != "isdisjoint" else Unknown() if truth(result) is None else not result
    elif name == "insert" and given.get(0) == 0 and not library.world.open_conditions:
        items.insert(0, given.get(1))
    elif name == "remove":
        if given.get(0) in items and is_plain(given.get(0)) and not library.world.open_conditions:
            items.remove(given.get(0))
    elif name == "sort" and not given.all() and is_plain(items):
        items.sort(key=str)
    elif name in ("insert", "sort", "reverse"):
        # The order is lost, so that each place may now hold any item.
        every = items + given.positional[1:2]
        items[:] = [either(every)] * len(every) if len(every) <= 8 else every
    return library.interpreter.escape(given.all())


def _dict_method(library: Library, table: dict[Value, Value], given: Arguments) -> Value:
    kind = type(library.items_of(table))
    if given.name in ("items", "keys", "values"):
        return kind(
            [key, value] if given.name == "items" else key if given.name == "keys" else value
            for key, value in table.items()
        )
    if given.name in ("get", "pop", "setdefault"):
        key, default = given.get(0), given.get(1)
        if given.name == "setdefault":
            table.setdefault(library.text_of(key), default)
        is_sure = kind is list and isinstance(key, str | int) and is_plain(key)
        return table.get(key, default) if is_sure else either([*table.values(), default])
    if given.name == "update":
        other = given.get(0, default={})
        table |= (other if isinstance(other, dict) else {library.text_of(other): Unknown()}) | given.keywords
    return dict(table) if given.name == "copy" else Unknown()


def _resource_method(library: Library, resource: Resource, given: Arguments) -> Value:
    kind, name = resource.kind, given.name
    if kind in ("regex", "match"):
        from parsers.inline.engine import regexes

        return regexes.call_method(library, resource, given)
    if kind == "reader" and name in ("read", "readlines", "readline"):
        lines = library.items_of(resource)
        if name == "read" and not given.all():
            return library.read(resource.path)
        if name == "readlines":
            return lines
        return either(lines) if name == "readline" else Unknown()
    if kind == "writer" and resource.stream and name in ("write", "writelines"):
        resource.stream.write(given.text(0), library.world.disk.branch)
    elif kind == "archive" and name in ("extractall", "extract"):
        extract_archive(library, resource.path, given.text(name == "extract", "path", "."))
    elif kind == "database" and name.startswith("execute"):
        library.start(["sqlite3", "--", resource.path, given.text(0, "sql")])
    elif kind == "database" and name == "backup" and isinstance(target := given.get(0), Resource):
        library.start(["sqlite3", "--", target.path, "vacuum"])
    elif kind == "argument parser":
        from parsers.inline.python.arguments import parser_method

        return parser_method(library, resource, given)
    elif kind == "time":
        return library.date_text(given.text(0)) if name == "strftime" else holes.NAME
    elif kind == "process" and name == "read":
        return resource.state[0]
    return resource if name in ("cursor", "__enter__") else library.interpreter.escape(given.all())


def _unknown_method(library: Library, receiver: Value, given: Arguments) -> Value:
    name, origin, first = given.name, getattr(receiver, "origin", ""), given.get(0, _SAVER_KEYWORDS)
    is_sink = first is None or isinstance(first, Resource | Reference)
    is_path = isinstance(first, PathValue) or (
        isinstance(first, str) and bool(re.fullmatch(r"[^\s<]*(?:/[^\s<]*|\.\w{1,8})", first))
    )
    opens_to_write = name == "open" and re.fullmatch(r"[rbt]*[wax+][bt+]*", given.text(0, "mode"))
    moves = (
        name in ("rename", "replace")
        and len(given.all()) == 1
        and is_path
        and not origin.startswith(("pandas", "polars", "datetime"))
    )
    if name in PATH_WRITERS or name in _PATH_DERIVERS or opens_to_write or moves:
        return path_method(library, library.text_of(receiver), given)
    is_tree = name == "write" and "etree" in origin
    if (name in _SAVERS and not is_sink) or (
        is_path
        and (
            is_tree
            or (
                name in _VAGUE_SAVERS
                and len(given.positional) < 3
                and not origin.startswith(("json", "yaml", "toml", "pickle"))
            )
        )
    ):
        library.files.write(library.text_of(first))
    elif name == "dump" and isinstance(given.get(1), PathValue):
        library.files.write(given.text(1))
    elif name == "extractall":
        library.files.fill(given.text(0, "path", "."))
    elif name in ("map", "imap", "imap_unordered") and len(given.positional) > 1:
        return map_over(library, given)
    elif name == "submit" and given.positional:
        library.interpreter.call(given.positional[0], given.positional[1:], given.keywords)
    elif name in ("Thread", "Process") and "target" in given.keywords:
        library.interpreter.call(given.keywords["target"], library.items_of(given.get(None, "args", [])))
    else:
        library.interpreter.escape(given.all())
        for value in given.all():
            if isinstance(value, Resource) and value.stream:
                value.stream.write(library.text_of(Unknown(f"what {name} writes")), ())
    return holes.NAME if name == "hexdigest" else Unknown(origin=f"{origin}.{name}" if origin else "")

"""The methods of Python's values: strings, containers, paths, open things, and objects that we know nothing of."""

from __future__ import annotations

import posixpath
import re

from parsers import holes, transfer
from parsers.inline.python_data import Arguments, absolute, expand_user, map_over, parent_of, walk
from parsers.inline.python_files import extract_archive, open_file
from parsers.inline.values import (
    Instance,
    Method,
    PathValue,
    Reference,
    Resource,
    Unknown,
    Unordered,
    either,
    is_plain,
    truth,
)
from parsers.machine import FILE, FOLDER, LINK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.library import Library
    from parsers.inline.values import Value

# On an object of unknown type, these names mean that it is a path.
PATH_WRITERS = set("write_text write_bytes touch mkdir rmdir unlink chmod lchmod symlink_to hardlink_to".split())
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
        return _path_method(library, receiver.text, given)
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
    elif name == "remove":
        if given.get(0) in items and is_plain(given.get(0)) and not library.world.doubt:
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


def path_attribute(path: PathValue, name: str) -> Value:
    text = path.text
    last = transfer.base_name(text)
    if name == "parent":
        return PathValue(parent_of(text) or ".")
    if name == "parents" and holes.is_definite(text):
        return [
            PathValue(text.rsplit("/", count)[0] or "/" if count <= text.count("/") else ".")
            for count in range(1, text.count("/") + 2)
        ]
    if name in ("stem", "suffix"):
        return posixpath.splitext(last)[name == "suffix"] if holes.is_definite(last) else holes.NAME
    if name == "parts":
        return [part for part in text.split("/") if part not in ("", ".")] if holes.is_known(text) else Unknown()
    return last if name == "name" else text if name == "path" else Method(path, name)


def _path_method(library: Library, path: str, given: Arguments) -> Value:
    name, files = given.name, library.files
    if name == "open":
        return open_file(library, path, given.text(0, "mode", "r"))
    if name in ("read_text", "read_bytes"):
        return library.read(path)
    if name in ("exists", "is_file", "is_dir", "is_symlink"):
        return library.exists(path, {"is_file": FILE, "is_dir": FOLDER, "is_symlink": LINK}.get(name, ""))
    if name in ("glob", "rglob", "iterdir"):
        from parsers.globbing import quote

        pattern = {"glob": "", "rglob": "**/", "iterdir": "*"}[name] + given.text(0, "pattern")
        found = library.glob(pattern if path == "." else f"{quote(path)}/{pattern}", ["globstar", "dotglob"])
        return Unordered(PathValue(library.text_of(match).rstrip("/")) for match in found)
    if name == "walk":
        return walk(library, path, PathValue)
    if name in ("rename", "replace", "move", "copy", "move_into", "copy_into"):
        target = (
            transfer.landing(files, path, given.text(0, "target"), True) if "_" in name else given.text(0, "target")
        )
        transfer.copy(files, path, target, recursive=True) if name.startswith("copy") else transfer.move(
            files, path, target
        )
        return PathValue(target)
    if name in PATH_WRITERS:
        return _write_path(library, path, given)
    derived = _derived_path(library, path, given)
    return Unknown() if derived is None else derived if name in ("as_posix", "__str__") else PathValue(derived)


def _write_path(library: Library, path: str, given: Arguments) -> None:
    name, files = given.name, library.files
    if name.startswith("write_"):
        library.write_text(path, given.get(0, "data"))
    elif name == "touch":
        files.touch(path)
    elif name == "mkdir":
        files.make_folder(path, parents=truth(given.get(1, "parents")) is not False)
    elif name in ("unlink", "rmdir"):
        files.remove(path, folders=name == "rmdir")
    elif name == "symlink_to":
        files.make_link(given.text(0, "target"), path)
    elif name == "hardlink_to":
        transfer.hard_link(files, given.text(0, "target"), path)
    else:
        files.change_metadata(path)


def _derived_path(library: Library, path: str, given: Arguments) -> str | None:
    name, argument = given.name, given.text(0)
    stem, suffix = posixpath.splitext(path)
    if name in ("with_name", "with_stem"):
        return posixpath.join(parent_of(path), transfer.base_name(argument) + suffix * (name == "with_stem"))
    if name == "joinpath":
        return posixpath.join(path, *map(library.text_of, given.positional))
    if name == "relative_to":
        return holes.open_hole(path + argument) or posixpath.relpath(
            absolute(library, path), absolute(library, argument)
        )
    if name in ("resolve", "absolute"):
        return library.files.resolve(path) if name == "resolve" else posixpath.join(library.files.cwd, path)
    return {
        "with_suffix": stem + argument,
        "expanduser": expand_user(library, path),
        "as_posix": path,
        "__str__": path,
    }.get(name)


def _resource_method(library: Library, resource: Resource, given: Arguments) -> Value:
    kind, name = resource.kind, given.name
    if kind == "reader" and name in ("read", "readlines", "readline"):
        lines = library.items_of(resource)
        return (
            library.read(resource.path)
            if name == "read" and not given.all()
            else lines
            if name == "readlines"
            else either(lines)
            if name == "readline"
            else Unknown()
        )
    if kind == "writer" and resource.stream and name in ("write", "writelines"):
        resource.stream.write(given.text(0), library.world.disk.branch)
    elif kind == "archive" and name in ("extractall", "extract"):
        extract_archive(library, resource.path, given.text(name == "extract", "path", "."))
    elif kind == "database" and name.startswith("execute"):
        library.start(["sqlite3", "--", resource.path, given.text(0, "sql")])
    elif kind == "database" and name == "backup" and isinstance(target := given.get(0), Resource):
        library.start(["sqlite3", "--", target.path, "vacuum"])
    elif kind == "argument parser":
        return _parser_method(library, resource, given)
    elif kind == "time":
        return library.date_text(given.text(0)) if name == "strftime" else holes.NAME
    elif kind == "process" and name == "read":
        return resource.state[0]
    return resource if name in ("cursor", "__enter__") else library.interpreter.escape(given.all())


def _parser_method(library: Library, parser: Resource, given: Arguments) -> Value:
    """argparse, as far as plain options and operands go. Any other attribute of the result is unknown."""
    from parsers.programs.options import Syntax

    if given.name == "add_argument":
        parser.state.append(given)
    elif given.name.startswith("add_") and "group" in given.name:
        return parser
    elif given.name != "parse_args":
        parser.state.append(None)
        return Unknown()
    if (
        given.name != "parse_args"
        or None in parser.state
        or given.get(0) is not None
        or holes.open_hole("".join(library.argv))
    ):
        return Unknown()
    spellings = [[library.text_of(name) for name in argument.positional] or ["?"] for argument in parser.state]
    switches = [argument.text(None, "action") in ("store_true", "store_false", "count") for argument in parser.state]
    syntax = " ".join(
        "|".join(names) + "=" * (not is_switch)
        for names, is_switch in zip(spellings, switches, strict=True)
        if names[0][:1] == "-"
    )
    options, values = Syntax(syntax, abbreviates=True).scan(library.argv[1:]), {}
    for argument, names, is_switch in zip(parser.state, spellings, switches, strict=True):
        count, action = argument.get(None, "nargs"), argument.text(None, "action")
        value: Value
        if is_switch:
            value = options.has(*names) != (action == "store_false")
        elif action or (count and names[0][:1] == "-"):
            value = Unknown()
        elif count in ("*", "+"):
            value, options.operands = options.operands or argument.get(None, "default", []), []
        else:
            value = (
                options.value(*names) if names[0][:1] == "-" else options.operands.pop(0) if options.operands else None
            )
            value = argument.get(None, "default") if value is None else value
        if (convert := argument.get(None, "type")) and isinstance(value, str | list):
            converted = [
                library.interpreter.call(convert, [item]) for item in ([value] if isinstance(value, str) else value)
            ]
            value = converted[0] if isinstance(value, str) else converted
        longest = next((name for name in names if name.startswith("--")), names[0])
        values[argument.text(None, "dest", longest.lstrip("-").replace("-", "_"))] = value
    return Instance(values)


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
        return _path_method(library, library.text_of(receiver), given)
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
    elif name in ("extractall",):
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

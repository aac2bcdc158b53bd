"""Opening, reading and printing."""

from __future__ import annotations

import re

from parsers.inline.common import changes, strings
from parsers.inline.engine import children
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.process import STANDARD_INPUT
from parsers.inline.engine.values import Reader, Resource, TextReader, Unknown, Unordered, Value, Writer, either
from parsers.inline.perl import builtins, files
from parsers.inline.perl.data import FunctionModel, Invocation, Several, any_list, items_in
from parsers.model.transfer import edit_in_place
from parsers.text import holes

_C_MODES = {"<": "r", ">": "w", ">>": "a", "+<": "r+", "+>": "w+", "+>>": "a+"}
_MODE = r"(\+?(?:<|>>?))?\s*(.*)"
EDITED = "<edited>"  # the files that `-i` has edited already


class Pipe(TextReader):
    pass


class Tar(Resource):
    """An object of `Archive::Tar`."""


class Listing(Resource):
    def __init__(self, names: list[Value]) -> None:
        super().__init__()
        self.names = names


def _open_by_two(library: Library, spelled: str) -> Resource:
    """The mode and the name are in one string."""
    spelled = spelled.strip()
    if spelled.startswith("|") or spelled.endswith("|"):
        return Pipe(children.start(library, spelled.strip("|")))
    match = re.fullmatch(_MODE, spelled, re.DOTALL)
    assert match
    mode, path = match.groups()
    if path == STANDARD_INPUT and mode in (None, "<"):
        return Reader(path)
    if path == "-" or path.startswith("&"):
        return Resource()
    return changes.open_with_mode(library, path, _C_MODES[mode or "<"])


def _open_by_three(library: Library, mode: str, targets: list[Value]) -> Resource:
    mode, target = mode.partition(":")[0].strip(), targets[0]
    if mode in ("|-", "-|"):
        return Pipe(builtins.start(library, targets))
    if target is None or files.is_nameless(target) or "&" in mode:
        return Resource()
    return changes.open_with_mode(library, library.text_of(target), _C_MODES.get(mode, mode))


def _open(library: Library, given: Invocation) -> Resource:
    if len(given.positional) > 1:
        return _open_by_three(library, given.text(0), given.positional[1:])
    return _open_by_two(library, given.text(0, default=library.text_of(Unknown())))


def _open_object(library: Library, given: Invocation) -> Resource:
    """`IO::File` takes the name first, and also the modes of C."""
    if not given.positional:
        return Resource()
    mode = given.get(1)
    if mode is None:
        return _open_by_two(library, given.text(0))
    if isinstance(mode, int):
        return changes.open_with_flags(library, given.text(0), mode)
    return _open_by_three(library, library.text_of(mode), given.positional[:1])


def _list_folder(library: Library, given: Invocation) -> Resource:
    return Listing(Unordered([".", "..", *library.names_in(given.text(0))]))


def _with_status(open_handle: FunctionModel) -> FunctionModel:
    def model(library: Library, given: Invocation) -> Value:
        failures = library.interpreter.possible_failures
        handle = open_handle(library, given)
        return [handle, files.status_since(library, failures)]

    return model


def _new_object(library: Library, given: Invocation) -> Value:
    handle, status = _with_status(_open_object)(library, given)
    return handle if status == 1 else either([handle, None])


def _all_input(library: Library) -> str:
    """`<>` reads the files that the arguments name, and edits them if `$^I` is set."""
    names = library.interpreter.globals.names
    paths = [library.text_of(path) for path in items_in(library, names["@ARGV"])]
    if names["$^I"] is not None:
        for path in paths:
            if path not in library.items_of(names[EDITED]):
                edit_in_place(library.files, path, library.text_of(names["$^I"]))
    names["$ARGV"] = either(paths or [STANDARD_INPUT])
    return "".join(map(library.read, paths or [STANDARD_INPUT]))


def _text_of_handle(library: Library, handle: Value) -> str:
    if isinstance(handle, Reader | TextReader):
        return library.all_text_of(handle)
    return library.text_of(Unknown("what is read"))


def _read_records(library: Library, given: Invocation) -> Value:
    text = _text_of_handle(library, given.get(0)) if given.positional else _all_input(library)
    separator = library.global_name("$/")
    if separator is None:
        return text
    if separator != "\n":
        return any_list("a record of input")
    lines = library.lines(text, keeps_ends=True)
    return Several(lines) if given.wants_list else either([*lines, None])


def _read_names(library: Library, given: Invocation) -> Value:
    listing = given.get(0)
    if not isinstance(listing, Listing):
        return Several(Unordered([holes.NAME])) if given.wants_list else holes.NAME
    return Several(listing.names) if given.wants_list else either([*listing.names, None])


def print_to(library: Library, name: str, handle: Value, values: list[Value]) -> Value:
    if isinstance(handle, Writer):
        if name == "printf":
            text = strings.interpolated(library, library.text_of(values[0]) if values else "", values[1:])
        else:
            ending = "\n" if name == "say" else library.global_name("$\\")
            text = "".join(map(library.text_of, [*values, ending]))
        library.write_to(handle, text)
    return 1


def _tar_method(library: Library, given: Invocation) -> Value:
    if given.name.startswith("extract"):
        return library.cannot_tell(f"Archive::Tar's {given.name}, which is not understood")
    if given.name in ("write", "create_archive") and given.positional:
        changes.write(library, given.text(0))
    return any_list()


def call_method(library: Library, handle: Resource, given: Invocation) -> Value:
    if isinstance(handle, Tar):
        return _tar_method(library, given)
    match given.name:
        case "read" if isinstance(handle, Listing):
            return _read_names(library, Invocation(library, given.name, [handle], given.wants_list))
        case "print" | "printf" | "say":
            return print_to(library, given.name, handle, given.positional)
        case "getline" | "getlines":
            return _read_records(library, Invocation(library, given.name, [handle], given.name == "getlines"))
        case "filename" | "dirname":
            return handle.path
    if isinstance(handle, Writer) and "write" in given.name:
        library.write_to(handle, Unknown())
    return Unknown()


FUNCTIONS: dict[str, FunctionModel] = {
    "open": _with_status(_open),
    "open_method": _with_status(_open_object),
    "sysopen": _with_status(lambda lib, given: changes.open_with_flags(lib, given.text(0), given.get(1))),
    "opendir": _with_status(_list_folder),
    "readline": _read_records,
    "readdir": _read_names,
    "close": lambda lib, given: Unknown() if isinstance(given.get(0), Pipe) else 1,
}
CLASS_METHODS: dict[str, FunctionModel] = by_name(
    {
        "IO::File->new FileHandle->new": _new_object,
        "IO::Dir->new": _list_folder,
        "Archive::Tar->new": lambda lib, given: Tar(),
        "Archive::Tar->create_archive Archive::Tar->list_archive": _tar_method,
        "IO::File->new_tmpfile IO::File->new_from_fd": lambda lib, given: Resource(),
    }
)

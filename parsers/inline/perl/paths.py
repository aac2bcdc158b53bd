"""`File::Spec`, `File::Basename`, `Cwd` and `Path::Tiny`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.inline.common import changes, paths
from parsers.inline.common.regexes import Regex
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.values import PathValue, Unknown, Unordered, Value
from parsers.inline.perl import files
from parsers.inline.perl.data import FunctionModel, Invocation, Several, any_list
from parsers.machine import FILE, FOLDER
from parsers.model import transfer
from parsers.model.transfer import base_name
from parsers.text import holes

PathMethod = Callable[[Library, str, Invocation], Value]
_READING_METHOD = r"slurp\w*|lines\w*|is_\w+|openr\w*|digest|l?stat|size\w*|subsumes|volume|has_same_bytes"


def _absolute(library: Library, given: Invocation) -> Value:
    return posixpath.join(library.files.cwd, given.text(1), given.text(0))


def _base_name(library: Library, given: Invocation) -> Value:
    name = base_name(given.text(0))
    for suffix in given.positional[1:]:
        if not isinstance(suffix, str):
            return Unknown()
        name = name.removesuffix(suffix)
    return name


def _parse(library: Library, given: Invocation) -> Value:
    has_suffixes = len(given.positional) > 1
    name, suffix = (holes.NAME, holes.NAME) if has_suffixes else (base_name(given.text(0)), "")
    return Several([name, f"{paths.folder_of(given.text(0))}/", suffix]) if given.wants_list else name


def _split_path(library: Library, given: Invocation) -> Value:
    """Into a volume, which is empty, a folder with its final slash, and a name."""
    if holes.open_hole(given.text(0)) or len(given.positional) > 1:
        return any_list()
    folder, slash, name = given.text(0).rpartition("/")
    return Several(["", folder + slash, name])


def _path(library: Library, given: Invocation) -> Value:
    return PathValue(paths.expand_user(library, paths.joined(given.texts())))


def _temporary(library: Library, given: Invocation) -> Value:
    path = files.temporary_name(library, given.positional, is_in_temporary_folder=True)
    make = changes.make_folder if given.name == "tempdir" else changes.touch
    make(library, path)
    return PathValue(path)


FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "catfile catdir": lambda lib, given: paths.joined(given.texts()),
        "splitpath": _split_path,
        "catpath": lambda lib, given: paths.joined([part for part in given.texts(1) if part]),
        "canonpath": lambda lib, given: given.text(0),
        "tmpdir": lambda lib, given: lib.temporary_folder(),
        "devnull": lambda lib, given: "/dev/null",
        "curdir": lambda lib, given: ".",
        "updir": lambda lib, given: "..",
        "rel2abs": _absolute,
        "abs2rel": lambda lib, given: paths.relative(lib, given.text(0), given.text(1, default=".")),
        "cwd getcwd": lambda lib, given: lib.files.cwd,
        "abs_path realpath": lambda lib, given: lib.files.resolve(given.text(0, default=".")),
        "dirname": lambda lib, given: paths.folder_of(given.text(0)),
        "basename": _base_name,
        "fileparse": _parse,
        "path": _path,
    }
)
CLASS_METHODS: dict[str, FunctionModel] = by_name(
    {
        "Path::Tiny->new": _path,
        "Path::Tiny->cwd": lambda lib, given: PathValue(lib.files.cwd),
        "Path::Tiny->tempfile Path::Tiny->tempdir": _temporary,
        "File::Spec->join": FUNCTIONS["catfile"],
    }
)


def _changing(change: files.Change) -> PathMethod:
    def method(library: Library, path: str, given: Invocation) -> Value:
        change(library, path)
        library.interpreter.escape(given.positional)
        return PathValue(path)

    return method


def _touch_with_folders(library: Library, path: str) -> None:
    changes.ensure_folder(library, paths.folder_of(path))
    changes.touch(library, path)


def _transfer(library: Library, path: str, given: Invocation) -> Value:
    target = transfer.landing(library.files, path, given.text(0))
    change = changes.copy_file if given.name == "copy" else changes.rename
    change(library, path, target)
    return PathValue(target)


def _children(library: Library, path: str, given: Invocation) -> Value:
    names = library.names_in(path)
    if isinstance(regex := given.get(0), Regex):
        names = [name for name in names if regex.search(name) is not None]
    return Several(Unordered(PathValue(posixpath.join(path, name)) for name in names))


# On an object of unknown type, these names mean that it is a path.
TELLING_METHODS: dict[str, PathMethod] = by_name(
    {
        "spew spew_raw spew_utf8 append_raw append_utf8 edit_raw edit_utf8 edit_lines edit_lines_raw edit_lines_utf8 "
        "openw openw_raw openw_utf8 opena opena_raw opena_utf8 openrw": _changing(changes.write),
        "mkpath mkdir": _changing(changes.ensure_folder),
        "touchpath": _changing(_touch_with_folders),
        "remove_tree": _changing(changes.remove_tree),
    }
)
_METHODS: dict[str, PathMethod] = TELLING_METHODS | by_name(
    {
        "append edit": _changing(changes.write),
        "touch": _changing(changes.touch),
        "remove": _changing(changes.remove_file),
        "chmod": _changing(changes.change_metadata),
        "copy move": _transfer,
        "child": lambda lib, path, given: PathValue(paths.joined([path, *given.texts()])),
        "sibling": lambda lib, path, given: PathValue(paths.joined([paths.folder_of(path), *given.texts()])),
        "parent": lambda lib, path, given: Unknown() if given.positional else PathValue(paths.folder_of(path)),
        "absolute": lambda lib, path, given: PathValue(posixpath.join(lib.files.cwd, given.text(0), path)),
        "realpath": lambda lib, path, given: PathValue(lib.files.resolve(path)),
        "relative": lambda lib, path, given: PathValue(paths.relative(lib, path, given.text(0, default="."))),
        "stringify canonpath": lambda lib, path, given: path,
        "basename": lambda lib, path, given: Unknown() if given.positional else base_name(path),
        "children": _children,
        "exists": lambda lib, path, given: lib.exists(path),
        "is_file": lambda lib, path, given: lib.exists(path, FILE),
        "is_dir": lambda lib, path, given: lib.exists(path, FOLDER),
    }
)


def call_method(library: Library, path: str, given: Invocation) -> Value:
    if given.name in _METHODS:
        return _METHODS[given.name](library, path, given)
    if re.fullmatch(_READING_METHOD, given.name):
        return any_list()
    return library.cannot_tell(f"Path::Tiny's {given.name}, which is not understood")

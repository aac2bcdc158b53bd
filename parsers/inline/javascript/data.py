"""JavaScript's functions that only compute or read."""

from __future__ import annotations

import posixpath
import re

from parsers.inline.common import containers, paths, strings
from parsers.inline.common.regexes import Regex
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.process import STANDARD_INPUT
from parsers.inline.engine.values import Instance, Moment, PathValue, Reference, Resource, Unknown, Unordered, Value
from parsers.model.transfer import base_name, parent_of
from parsers.text import holes

_REGEX_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
_FILE_URL = "file://"


class Status(Resource):
    """What `stat` gives."""


class Entry(Status):
    """What `lstat` or a listing gives, which follows no link."""


class MapEntries(dict[Value, Value]):
    """A number stays one as a key here, while an object makes text of it."""


class Map(Resource):
    def __init__(self, table: dict[Value, Value]) -> None:
        super().__init__()
        self.table = table


def settings_of(given: Arguments) -> dict[Value, Value]:
    return next((value for value in given.positional if isinstance(value, dict)), {})


def _regex(library: Library, given: Arguments) -> Value:
    letters = given.text(1)
    flags = re.ASCII | sum(flag for letter, flag in _REGEX_FLAGS.items() if letter in letters)
    pattern = given.text(0) if set(letters) <= set("gims") else Unknown()
    return Regex(pattern, flags, is_global="g" in letters)


def _join(library: Library, given: Arguments) -> Value:
    joined = "/".join(filter(None, given.texts()))
    return joined if holes.open_hole(joined) else posixpath.normpath(joined)


def _parse_path(library: Library, given: Arguments) -> Value:
    path = given.text(0)
    stem, suffix = paths.stem_and_suffix(path)
    return {"dir": parent_of(path), "base": base_name(path), "name": stem, "ext": suffix}


def _list_folder(library: Library, given: Arguments) -> Value:
    folder, settings = given.text(0), settings_of(given)
    names, place = library.names_in(folder), library.files.resolve(folder)
    if library.truth(settings.get("recursive")) is not False:
        below = (path[len(place) + 1 :] for path, _ in library.files.disk.walk(place))
        names = Unordered([holes.DEEP]) if holes.NAME in names else Unordered(below)
    if library.truth(settings.get("withFileTypes")):
        return Unordered(Entry(posixpath.join(folder, name)) for name in names)
    return names


def _status(library: Library, given: Arguments) -> Value:
    library.expect_present(given.text(0))
    return Entry(given.text(0)) if given.name == "fs.lstat" else Status(given.text(0))


def _url(library: Library, given: Arguments) -> Value:
    path, base = given.text(0), given.text(1)
    if path.startswith(_FILE_URL):
        return PathValue(path.removeprefix(_FILE_URL))
    if not base.startswith(_FILE_URL):
        return Unknown()
    folder = posixpath.dirname(base.removeprefix(_FILE_URL))
    return PathValue(paths.absolute(library, posixpath.join(folder, path)))


def _map(library: Library, given: Arguments) -> Value:
    return Map(containers.from_pairs(library, given.get(0, default=[]), MapEntries))


def _assign(library: Library, given: Arguments) -> Value:
    for source in given.positional[1:]:
        containers.store_all(library, given.get(0), source)
    return given.get(0)


def _set_property(library: Library, given: Arguments) -> Value:
    library.interpreter.store(given.get(0), given.get(1), given.get(2))
    return Unknown()


def _define_property(library: Library, given: Arguments) -> Value:
    owner, name, descriptor = given.get(0), given.get(1), given.get(2)
    library.interpreter.escape([descriptor])  # the property's getter and setter
    if not isinstance(descriptor, dict) or "get" in descriptor:
        library.interpreter.store(owner, name, Unknown())
    elif "value" in descriptor:
        library.interpreter.store(owner, name, descriptor["value"])
    return owner


def _error(library: Library, given: Arguments) -> Value:
    return Instance({"message": given.get(0, default="")})


def _open_folder(library: Library, given: Arguments) -> Value:
    settings = settings_of(given) | {"withFileTypes": True}
    return _list_folder(library, Arguments(library, given.name, [given.get(0), settings], {}))


def _array_from(library: Library, given: Arguments) -> Value:
    if len(given.positional) == 1:
        return library.items_of(given.get(0))
    return library.interpreter.escape(given.positional)


def _members(library: Library, given: Arguments) -> Value:
    table = given.get(0)
    if not isinstance(table, dict):
        return Unknown()
    if given.name == "Object.keys":
        return library.items_of(table)
    return containers.pairs(library, table) if given.name == "Object.entries" else containers.values(library, table)


FUNCTIONS: dict[str, Model] = by_name(
    {
        "String": lambda lib, given: given.text(0),
        "RegExp": _regex,
        "Map": _map,
        "Set": lambda lib, given: Unordered(lib.items_of(given.get(0, default=[]))),
        "Array.from": _array_from,
        "Object.entries Object.keys Object.values": _members,
        "Object.fromEntries": lambda lib, given: containers.from_pairs(lib, given.get(0)),
        "Object.assign": _assign,
        "Reflect.set": _set_property,
        "Reflect.defineProperty Object.defineProperty": _define_property,
        "Error TypeError RangeError": _error,
        "JSON.parse": lambda lib, given: strings.from_json(given.text(0)),
        "Math.random Date.now": lambda lib, given: holes.DIGITS,
        "Date": lambda lib, given: Moment(),
        "crypto.randomUUID": lambda lib, given: lib.world.fresh_name(),
        "console.log console.error console.warn console.info": lambda lib, given: None,
        "URL url.URL": _url,
        "url.fileURLToPath": lambda lib, given: given.text(0).removeprefix(_FILE_URL),
        "path.join path.normalize": _join,
        "path.resolve": lambda lib, given: paths.absolute(lib, posixpath.join("", *given.texts())),
        "path.relative": lambda lib, given: paths.relative(lib, given.text(1), given.text(0)),
        "path.parse": _parse_path,
        "path.dirname": lambda lib, given: parent_of(given.text(0)) or ".",
        "path.extname": lambda lib, given: paths.stem_and_suffix(given.text(0))[1],
        "path.basename": lambda lib, given: base_name(given.text(0)).removesuffix(given.text(1)),
        "process.cwd": lambda lib, given: lib.files.cwd,
        "os.tmpdir": lambda lib, given: lib.temporary_folder(),
        "os.homedir": lambda lib, given: lib.variable("HOME", Unknown()),
        "fs.readdir": _list_folder,
        "fs.opendir": _open_folder,
        "fs.glob": lambda lib, given: lib.glob(given.text(0), ["globstar"]),
        "fs.stat fs.lstat": _status,
        "fs.exists": lambda lib, given: lib.exists(given.text(0)),
        "fs.realpath": lambda lib, given: lib.files.resolve(given.text(0)),
        "fs.readFile": lambda lib, given: lib.read(STANDARD_INPUT if given.get(0) == 0 else given.text(0)),
        "util.promisify": lambda lib, given: given.get(0),
        "module.createRequire": lambda lib, given: Reference("require"),
    }
)

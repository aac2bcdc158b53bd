"""JavaScript's functions that only compute or read."""

from __future__ import annotations

import posixpath
import re

from parsers.inline.engine.regexes import make_regex
from parsers.inline.engine.values import PathValue, Reference, Resource, Unknown, Unordered, truth
from parsers.inline.python import data as python_data
from parsers.inline.python.data import Arguments, absolute
from parsers.model.transfer import base_name, parent_of
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value
    from parsers.inline.python.data import Model

_REGEX_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}


def _regex(library: Library, given: Arguments) -> Value:
    letters = given.text(1)
    flags = re.ASCII | sum(flag for letter, flag in _REGEX_FLAGS.items() if letter in letters)
    regex = make_regex(given.text(0) if set(letters) <= set("gims") else None, flags)
    regex.state[1] = letters
    return regex


def _join(library: Library, given: Arguments) -> Value:
    parts = [library.text_of(part) for part in given.positional]
    if given.name == "path.resolve":
        return absolute(library, posixpath.join("", *parts))
    joined = "/".join(filter(None, parts))
    return joined if holes.open_hole(joined) else posixpath.normpath(joined)


def _parts(path: str) -> dict[Value, Value]:
    last = base_name(path)
    name, extension = posixpath.splitext(last) if holes.is_definite(last) else (holes.NAME, holes.NAME)
    return {"dir": parent_of(path), "base": last, "name": name, "ext": extension}


def _list_folder(library: Library, given: Arguments) -> Value:
    folder, settings = given.text(0), given.get(1) if isinstance(given.get(1), dict) else {}
    names, place = library.names_in(folder), library.files.resolve(folder)
    if truth(settings.get("recursive")) is not False:
        below = (path[len(place) + 1 :] for path, _ in library.files.disk.walk(place))
        names = Unordered([holes.DEEP] if holes.NAME in names else below)
    if truth(settings.get("withFileTypes")):
        return Unordered(Resource("entry", posixpath.join(folder, name)) for name in names)
    return names


def _url(library: Library, given: Arguments) -> Value:
    path, base = given.text(0), given.text(1)
    if path.startswith("file://") or not base.startswith("file://"):
        return PathValue(path[7:]) if path.startswith("file://") else Unknown()
    return PathValue(absolute(library, posixpath.join(posixpath.dirname(base[7:]), path)))


def _map(library: Library, given: Arguments) -> Value:
    pairs, item = library.items_of(given.get(0, default=[])), library.interpreter.item
    return {library.text_of(item(pair, 0)): item(pair, 1) for pair in pairs} if pairs else Unknown()


def _as_in_python(name: str, order: int = 1) -> Model:
    return lambda lib, given: python_data.FUNCTIONS[name](lib, Arguments(lib, name, given.positional[::order], {}))


FUNCTIONS: dict[str, Model] = {
    "String": lambda lib, given: given.text(0),
    "RegExp": _regex,
    "Map": _map,
    "URL": _url,
    "url.URL": _url,
    "url.fileURLToPath": lambda lib, given: given.text(0).removeprefix("file://"),
    "JSON.parse": _as_in_python("json.loads"),
    "Math.random": lambda lib, given: holes.DIGITS,
    "path.join": _join,
    "path.normalize": _join,
    "path.resolve": _join,
    "path.relative": _as_in_python("os.path.relpath", order=-1),
    "path.parse": lambda lib, given: _parts(given.text(0)),
    "path.dirname": lambda lib, given: _parts(given.text(0))["dir"] or ".",
    "path.extname": lambda lib, given: _parts(given.text(0))["ext"],
    "path.basename": lambda lib, given: base_name(given.text(0)).removesuffix(given.text(1)),
    "fs.readdir": _list_folder,
    "fs.glob": lambda lib, given: lib.glob(given.text(0), ["globstar"]),
    "fs.stat": lambda lib, given: Resource("status", given.text(0)),
    "fs.lstat": lambda lib, given: Resource("entry", given.text(0)),
    "Date": lambda lib, given: Resource("time"),
    "Date.now": lambda lib, given: holes.DIGITS,
    "crypto.randomUUID": lambda lib, given: lib.world.fresh_name(),
    "process.cwd": lambda lib, given: lib.files.cwd,
    "os.tmpdir": lambda lib, given: lib.variable("TMPDIR", "/tmp"),
    "os.homedir": lambda lib, given: lib.variable("HOME", Unknown()),
    "fs.exists": lambda lib, given: lib.exists(given.text(0)),
    "fs.realpath": lambda lib, given: lib.files.resolve(given.text(0)),
    "fs.readFile": lambda lib, given: lib.read("-" if given.get(0) == 0 else given.text(0)),
    "util.promisify": lambda lib, given: given.get(0),
    "module.createRequire": lambda lib, given: Reference("require"),
    "Array.from": lambda lib, given: (
        lib.items_of(given.get(0)) if len(given.positional) == 1 else lib.interpreter.escape(given.positional)
    ),
    "Set": lambda lib, given: Unordered(lib.items_of(given.get(0, default=[]))),
}

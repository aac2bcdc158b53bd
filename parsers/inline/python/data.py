"""Python's functions that only compute or read."""

from __future__ import annotations

import ast
import itertools
import math
import posixpath
import re
from collections.abc import Callable, Iterator

from parsers import limits
from parsers.inline.engine.values import (
    Defaulting,
    Instance,
    Partial,
    PathValue,
    Reference,
    Resource,
    Stepwise,
    Unknown,
    Unordered,
    either,
    is_plain,
    truth,
)
from parsers.machine import FILE, FOLDER, LINK
from parsers.model.transfer import base_name, parent_of
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

    Model = Callable[[Library, "Arguments"], Value]


LONGEST_LITERAL = 5000  # characters


class Arguments:
    def __init__(self, library: Library, name: str, positional: list[Value], keywords: dict[str, Value]) -> None:
        self._library = library
        self.name = name
        self.positional = positional
        self.keywords = keywords

    def get(self, index: int | None, names: str = "", default: Value = None) -> Value:
        if index is not None and index < len(self.positional):
            return self.positional[index]
        return next((self.keywords[name] for name in names.split() if name in self.keywords), default)

    def text(self, index: int | None, names: str = "", default: str = "") -> str:
        value = self.get(index, names)
        return default if value is None else self._library.text_of(value)

    def all(self) -> list[Value]:
        return [*self.positional, *self.keywords.values()]


def absolute(library: Library, path: str) -> str:
    return holes.open_hole(path) or posixpath.normpath(posixpath.join(library.files.cwd, path))


def expand_user(library: Library, path: str) -> str:
    return re.sub(r"^~(?=/|$)", lambda _: library.text_of(library.variable("HOME", Unknown("~"))), path)


def walk(library: Library, top: str, spell: Callable[[str], Value] = str) -> Value:
    disk = library.files.disk

    def rounds(folder: str) -> Iterator[Value]:
        place = library.files.resolve(folder)
        if not holes.is_definite(place) or disk.node(place).is_unlisted:
            yield [spell(posixpath.join(folder, holes.DEEP)), Unordered([holes.NAME]), Unordered([holes.NAME])]
            return
        entries = disk.entries(place)
        folders = [
            name for name, kind in entries.items() if kind != FILE and library.files.is_folder(f"{place}/{name}")
        ]
        yield [spell(folder), folders, sorted(entries.keys() - folders)]
        # Read only now, because the loop's body may have pruned the list.
        for name in entries:
            if entries[name] == FOLDER and any(item == name or not is_plain(item) for item in folders):
                yield from rounds(posixpath.join(folder, name))

    def bounded() -> Iterator[Value]:
        try:
            yield from rounds(top)
        except limits.LimitExceeded as error:
            yield [Unknown(f"os.walk is {error}"), Unknown(), Unknown()]

    return Stepwise(bounded)


def _glob(library: Library, given: Arguments) -> Value:
    files = library.files
    library.files = files.inside(given.text(None, "root_dir", "."))
    paths = library.glob(given.text(0, "pathname"), ["globstar"] * bool(given.get(None, "recursive")))
    library.files = files
    return paths


def _range(library: Library, given: Arguments) -> Value:
    bounds = given.positional
    if 0 < len(bounds) < 4 and all(isinstance(bound, int) for bound in bounds) and bounds[2:] != [0]:
        numbers = range(*bounds)
        if len(numbers[: limits.LOOP.most // 10]) < limits.LOOP.most // 10:
            return list(numbers)
    return Unordered([holes.DIGITS])


def _enumerate(library: Library, given: Arguments) -> Value:
    items, start = library.items_of(given.get(0)), given.get(1, "start", 0)
    if isinstance(items, Unordered) or not isinstance(start, int):
        return Unordered([holes.DIGITS, item] for item in items)
    return [[start + index, item] for index, item in enumerate(items)]


def _zip(library: Library, given: Arguments) -> Value:
    columns = [library.items_of(value) for value in given.positional]
    if any(isinstance(column, Unordered) for column in columns):
        return Unordered([item, *map(either, columns[1:])] for item in columns[0])
    return [list(row) for row in zip(*columns, strict=False)]


def _sorted(library: Library, given: Arguments) -> Value:
    items = library.items_of(given.get(0))
    library.interpreter.escape(list(given.keywords.values()))
    return (
        sorted(items)
        if not given.keywords and is_plain(items) and len(set(map(type, items))) == 1
        else Unordered(items)
    )


def map_over(library: Library, given: Arguments) -> Value:
    results: list[Value] = []
    rows = _zip(library, Arguments(library, "zip", given.positional[1:], {}))
    library.interpreter.for_each(
        rows, lambda row: results.append(library.interpreter.call(given.get(0), library.items_of(row)))
    )
    return Unordered(results) if isinstance(rows, Unordered) else results


def _filter(library: Library, given: Arguments) -> Value:
    map_over(library, given)
    return Unordered(library.items_of(given.get(1)))


def _dict(library: Library, given: Arguments) -> Value:
    source = given.get(0, default={})
    if isinstance(source, list):
        item = library.interpreter.item
        source = {library.text_of(item(pair, 0)): item(pair, 1) for pair in source}
    return source | given.keywords if isinstance(source, dict) else Unknown()


def _length(library: Library, given: Arguments) -> Value:
    value = given.get(0)
    return len(value) if type(value) is list or (isinstance(value, str) and holes.is_known(value)) else holes.DIGITS


def _integer(library: Library, given: Arguments) -> Value:
    text = given.text(0)
    return int(text) if re.fullmatch(r"-?[0-9]{1,12}", text) and len(given.all()) == 1 else holes.DIGITS


def _literal(library: Library, given: Arguments) -> Value:
    """Only short JSON is read, so that a script over large data costs nothing."""
    source = given.get(0)
    text = library.read(source.path) if isinstance(source, Resource) and source.kind == "reader" else given.text(0)
    if not holes.is_known(text) or len(text) > LONGEST_LITERAL or ("(" in text and given.name[:4] != "json"):
        return Unknown()
    try:
        import json

        return (
            json.loads(text)
            if given.name.startswith("json")
            else library.interpreter.evaluate(ast.parse(text, mode="eval").body)
        )
    except (ValueError, SyntaxError):
        return Unknown()


def _getattr(library: Library, given: Arguments) -> Value:
    if is_plain(name := given.get(1)) and isinstance(name, str):
        return library.interpreter.attribute(given.get(0), name)
    if isinstance(given.get(0), Reference | PathValue):
        library.world.opaque("python: getattr")
    return Unknown()


def _import(library: Library, given: Arguments) -> Value:
    name = given.text(0, "name")
    return library.imported(name) or Reference(
        name.partition(".")[0] if given.name == "__import__" and len(given.all()) == 1 else name
    )


def _any_or_all(library: Library, given: Arguments) -> Value:
    items, decisive = library.items_of(given.get(0)), given.name == "any"
    answers = set(map(truth, items))
    if answers <= {not decisive}:
        return not decisive
    return decisive if decisive in answers and not isinstance(items, Unordered) else Unknown()


def _set(library: Library, given: Arguments) -> Value:
    items = library.items_of(given.get(0, default=[]))
    return list(dict.fromkeys(items)) if items and is_plain(items) else Unordered(items)


def _product(library: Library, given: Arguments) -> Value:
    columns = [library.items_of(value) for value in given.positional]
    if given.keywords or math.prod(map(len, columns)) > limits.LOOP.most:
        return Unknown()
    return Unordered(map(list, itertools.product(*columns)))


def _defaulting(library: Library, given: Arguments) -> Value:
    table = Defaulting()
    table.make = given.get(0)
    return table


def _named_tuple(library: Library, given: Arguments) -> Value:
    fields = given.get(1)
    names = fields.replace(",", " ").split() if isinstance(fields, str) else library.items_of(fields)
    return Instance({"__fields__": list(map(library.text_of, names))}, is_class=True)


def _dedent(library: Library, given: Arguments) -> Value:
    import textwrap

    return textwrap.dedent(given.text(0))


def name_matches(name: Value, pattern: Value) -> Value:
    is_known = all(isinstance(text, str) and holes.is_known(text) for text in (name, pattern))
    return globbing.matches(re.sub(r"[\\(^]", r"\\\g<0>", pattern), name) if is_known else Unknown()


def _filter_names(library: Library, given: Arguments) -> Value:
    names = library.items_of(given.get(0))
    return Unordered(name for name in names if name_matches(name, given.get(1)) is not False)


def _split_extension(path: str) -> Value:
    return list(posixpath.splitext(path)) if holes.is_definite(posixpath.basename(path)) else [path, holes.NAME]


def _on_path(change: Callable[[Library, str], Value]) -> Model:
    return lambda library, given: change(library, given.text(0, "path", "."))


def _scan(library: Library, folder: str) -> Value:
    return Unordered(PathValue(posixpath.join(folder, name)) for name in library.names_in(folder))


def _relative(library: Library, given: Arguments) -> Value:
    path, start = absolute(library, given.text(0)), absolute(library, given.text(1, "start", "."))
    return holes.open_hole(path + start) or posixpath.relpath(path, start)


def _path(library: Library, given: Arguments) -> Value:
    text = posixpath.join("", *map(library.text_of, given.positional))
    return PathValue(text.rstrip("/") or text or ".")


def _shell_words(library: Library, given: Arguments) -> Value:
    import shlex

    try:
        return shlex.split(given.text(0)) if given.name == "shlex.split" else shlex.quote(given.text(0))
    except ValueError:
        return Unknown()


_GROUPS: dict[str, Model] = {
    "str os.fspath os.fsdecode os.fsencode compile": lambda lib, given: lib.text_of(given.get(0, default="")),
    "repr": lambda lib, given: repr(given.get(0)) if is_plain(given.get(0)) else Unknown(),
    "format": lambda lib, given: lib.formatted(given.get(0), given.get(1, default="")),
    "chr": lambda lib, given: chr(n) if isinstance(n := given.get(0), int) and 0 <= n < 128 else Unknown(),
    "int": _integer,
    "len": _length,
    "time.time time.time_ns os.getpid random.randint random.randrange hash id": lambda lib, given: holes.DIGITS,
    "uuid.uuid4 uuid.uuid1 secrets.token_hex": lambda lib, given: lib.world.fresh_name(),
    "time.strftime": lambda lib, given: lib.date_text(given.text(0)),
    "datetime.datetime.now datetime.datetime.utcnow datetime.datetime.today": lambda lib, given: Resource("time"),
    "datetime.date.today": lambda lib, given: lib.date_text("%F"),
    "list tuple iter": lambda lib, given: lib.items_of(given.get(0, default=[])),
    "set frozenset": _set,
    "any all": _any_or_all,
    "bool": lambda lib, given: Unknown() if (answer := truth(given.get(0))) is None else answer,
    "itertools.product": _product,
    "collections.defaultdict": _defaulting,
    "collections.namedtuple": _named_tuple,
    "textwrap.dedent": _dedent,
    "fnmatch.fnmatch fnmatch.fnmatchcase": lambda lib, given: name_matches(given.text(0), given.get(1)),
    "fnmatch.filter": _filter_names,
    "sys.stdout.fileno sys.stderr.fileno": lambda lib, given: 1,
    "atexit.register": lambda lib, given: lib.interpreter.call(given.get(0), given.positional[1:], given.keywords),
    "reversed": lambda lib, given: Unordered(lib.items_of(given.get(0, default=[]))),
    "next min max random.choice": lambda lib, given: either([*lib.items_of(given.get(0)), *given.positional[1:]]),
    "itertools.chain": lambda lib, given: Unordered(item for part in given.positional for item in lib.items_of(part)),
    "sorted": _sorted,
    "range": _range,
    "enumerate": _enumerate,
    "zip": _zip,
    "map": map_over,
    "filter": _filter,
    "dict collections.OrderedDict": _dict,
    "types.SimpleNamespace argparse.Namespace": lambda lib, given: Instance(dict(given.keywords)),
    "functools.partial": lambda lib, given: Partial(given.get(0), given.positional[1:], given.keywords),
    "getattr": _getattr,
    "__import__ importlib.import_module": _import,
    "json.load json.loads ast.literal_eval": _literal,
    "shlex.split shlex.quote": _shell_words,
    "input": lambda lib, given: either(lib.lines(lib.read("-"))),
    "io.StringIO io.BytesIO": lambda lib, given: Resource("memory"),
    "argparse.ArgumentParser": lambda lib, given: Resource("argument parser"),
    "os.getenv os.environ.get": lambda lib, given: lib.variable(given.get(0), given.get(1, "default")),
    "os.getcwd": lambda lib, given: lib.files.cwd,
    "tempfile.gettempdir": lambda lib, given: lib.variable("TMPDIR", "/tmp"),
    "os.path.join": lambda lib, given: posixpath.join("", *map(lib.text_of, given.positional)),
    "os.path.dirname": _on_path(lambda lib, path: parent_of(path)),
    "os.path.basename": _on_path(lambda lib, path: base_name(path)),
    "os.path.split": _on_path(lambda lib, path: [parent_of(path), base_name(path)]),
    "os.path.splitext": _on_path(lambda lib, path: _split_extension(path)),
    "os.path.abspath": _on_path(absolute),
    "os.path.normpath": _on_path(lambda lib, path: holes.open_hole(path) or posixpath.normpath(path)),
    "os.path.realpath": _on_path(lambda lib, path: lib.files.resolve(path)),
    "os.path.expanduser": _on_path(expand_user),
    "os.path.expandvars": _on_path(
        lambda lib, path: re.sub(r"\$\{?(\w+)\}?", lambda m: lib.text_of(lib.variable(m[1], m[0])), path)
    ),
    "os.path.relpath": _relative,
    "os.path.exists": _on_path(lambda lib, path: lib.exists(path)),
    "os.path.isfile": _on_path(lambda lib, path: lib.exists(path, FILE)),
    "os.path.isdir": _on_path(lambda lib, path: lib.exists(path, FOLDER)),
    "os.path.islink": _on_path(lambda lib, path: lib.exists(path, LINK)),
    "os.listdir": _on_path(lambda lib, path: lib.names_in(path)),
    "os.scandir": _on_path(_scan),
    "os.walk": _on_path(walk),
    "glob.glob glob.iglob": _glob,
    "pathlib.Path pathlib.PosixPath pathlib.PurePath pathlib.PurePosixPath": _path,
    "pathlib.Path.cwd": lambda lib, given: PathValue(lib.files.cwd),
    "pathlib.Path.home": lambda lib, given: PathValue(expand_user(lib, "~")),
}
FUNCTIONS = {name: model for names, model in _GROUPS.items() for name in names.split()}

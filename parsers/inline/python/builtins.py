"""Python's functions that only compute."""

from __future__ import annotations

import itertools
import re
from functools import reduce

from parsers import limits
from parsers.inline.common import containers, paths, strings
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.process import MOST_LINES, STANDARD_INPUT
from parsers.inline.engine.values import (
    Bytes,
    Defaulting,
    Instance,
    Moment,
    Partial,
    PathValue,
    Reader,
    Reference,
    Resource,
    Shuffled,
    Unknown,
    Unordered,
    Value,
    as_set,
    as_value,
    either,
    is_known_text,
    is_plain,
    list_like,
)
from parsers.inline.python.resources import ArgumentParser, Suppressor, Wrapper
from parsers.model import answers
from parsers.programs.output.printers import date_text
from parsers.text import holes


def _range(library: Library, given: Arguments) -> Value:
    bounds = given.positional
    if 0 < len(bounds) < 4 and all(isinstance(bound, int) for bound in bounds) and bounds[2:] != [0]:
        numbers = range(*bounds)
        if len(numbers[:MOST_LINES]) < MOST_LINES:
            return list(numbers)
    return Unordered([holes.DIGITS])


def _enumerate(library: Library, given: Arguments) -> Value:
    source = given.get(0)
    pairs = containers.numbered(library.items_of(source), given.get(1, "start", 0))
    if not isinstance(source, list):
        return pairs
    return containers.as_view(library, pairs, source, lambda _, item: [holes.DIGITS, item])


def _iterate(library: Library, given: Arguments) -> Value:
    source = given.get(0)
    items = library.items_of(source)
    return containers.as_view(library, items, source) if isinstance(source, list) else items


def _rows(library: Library, iterables: list[Value]) -> list[Value]:
    columns = [library.items_of(value) for value in iterables]
    if any(isinstance(column, Unordered | Shuffled) for column in columns):
        return Unordered([item, *map(either, columns[1:])] for item in columns[0])
    return [list(row) for row in zip(*columns, strict=False)]


def _sorted(library: Library, given: Arguments) -> Value:
    items = library.items_of(given.get(0))
    library.interpreter.escape(list(given.keywords.values()))
    return Unordered(items) if given.keywords else containers.in_order(items)


def call_for_each(library: Library, function: Value, rows: list[Value]) -> Value:
    """Each row holds the arguments of one call."""
    interpreter, results = library.interpreter, list[Value]()
    interpreter.for_each(rows, lambda row: results.append(interpreter.call(function, library.items_of(row))))
    return list_like(rows, results)


def map_over(library: Library, given: Arguments) -> Value:
    return call_for_each(library, given.get(0), _rows(library, given.positional[1:]))


def _reduce(library: Library, given: Arguments) -> Value:
    def combine(result: Value, item: Value) -> Value:
        return library.interpreter.call(given.get(0), [result, item])

    return containers.folded(library, given.get(1), given.positional[2:], combine)


def _chain(library: Library, given: Arguments) -> Value:
    return Unordered(item for part in given.positional for item in library.items_of(part))


def _filter(library: Library, given: Arguments) -> Value:
    map_over(library, given)
    return Unordered(library.items_of(given.get(1)))


def _dict(library: Library, given: Arguments) -> Value:
    source = given.get(0, default={})
    if isinstance(source, list):
        source = containers.from_pairs(library, source)
    return source | given.keywords if isinstance(source, dict) else Unknown()


def _length(library: Library, given: Arguments) -> Value:
    if not isinstance(given.get(0), str | list | dict):
        library.may_fail_here()
    return library.length_of(given.get(0))


def _integer(library: Library, given: Arguments) -> Value:
    text = given.text(0)
    if re.fullmatch(r"-?[0-9]{1,12}", text) and len(given.all()) == 1:
        return int(text)
    library.may_fail_here()
    return holes.DIGITS


def _text(library: Library, given: Arguments) -> Value:
    if isinstance(given.get(0), Bytes) and len(given.all()) == 1:
        return _representation(library, given)
    return _plain_text(library, given)


def _plain_text(library: Library, given: Arguments) -> str:
    """Give the value as a plain `str`, not as `Bytes`."""
    return str(library.text_of(given.get(0, default="")))


def _representation(library: Library, given: Arguments) -> Value:
    value = given.get(0)
    if isinstance(value, Bytes):
        return f"b{value!r}" if value.isascii() else Unknown()
    return repr(value) if is_plain(value) else Unknown()


def _character(library: Library, given: Arguments) -> Value:
    code = given.get(0)
    return chr(code) if isinstance(code, int) and 0 <= code < 128 else Unknown()


def _read_json(library: Library, given: Arguments) -> Value:
    source = given.get(0)
    return strings.from_json(library.read(source.path) if isinstance(source, Reader) else given.text(0))


def _getattr(library: Library, given: Arguments) -> Value:
    owner, name = given.get(0), given.get(1)
    if is_known_text(name):
        return library.interpreter.attribute(owner, name)
    if isinstance(owner, Reference | PathValue):
        library.world.opaque("python: getattr")
    return Unknown()


def _import(library: Library, given: Arguments) -> Value:
    name = given.text(0, "name")
    gives_package = given.name == "__import__" and len(given.all()) == 1
    return library.imported(name) or Reference(name.partition(".")[0] if gives_package else name)


def _any_or_all(library: Library, given: Arguments) -> Value:
    items, is_any = library.items_of(given.get(0)), given.name == "any"
    truths = [library.truth(item) for item in items]
    if isinstance(items, Unordered) or not library.has_sure_size(given.get(0)):
        truths = [None if truth is is_any else truth for truth in truths]  # an item that would decide may be absent
    return as_value(reduce(answers.either if is_any else answers.both, [not is_any, *truths]))


def _set(library: Library, given: Arguments) -> Value:
    items = library.items_of(given.get(0, default=[]))
    is_sure = items and library.has_sure_size(given.get(0))
    return as_set(items) if is_sure else Unordered(items)


def _product(library: Library, given: Arguments) -> Value:
    import math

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
    return Instance({"__fields__": [library.text_of(name) for name in names]}, is_class=True)


def _dedent(library: Library, given: Arguments) -> Value:
    import textwrap

    return textwrap.dedent(given.text(0))


def _filter_names(library: Library, given: Arguments) -> Value:
    names = library.items_of(given.get(0))
    return Unordered(name for name in names if paths.name_matches(name, given.get(1)) is not False)


def _shell_words(library: Library, given: Arguments) -> Value:
    import shlex

    try:
        return shlex.split(given.text(0)) if given.name == "shlex.split" else shlex.quote(given.text(0))
    except ValueError:
        return Unknown()


def _at_exit(library: Library, given: Arguments) -> Value:
    library.interpreter.call_at_exit(given.get(0), given.positional[1:], given.keywords)
    return given.get(0)


def _awaited(library: Library, given: Arguments) -> Value:
    """A coroutine has run where it was called, and stands for its result."""
    library.may_fail_here()
    return given.get(0)


def _gather(library: Library, given: Arguments) -> Value:
    library.may_fail_here()
    return list_like(given.positional, given.positional)


def _update_environment(library: Library, given: Arguments) -> None:
    if isinstance(table := _dict(library, given), dict):
        for name, value in table.items():
            library.set_variable(name, value)


def _default_in_environment(library: Library, given: Arguments) -> Value:
    value = library.variable(given.get(0), given.get(1))
    library.set_variable(given.get(0), value)
    return value


def _take_from_environment(library: Library, given: Arguments) -> Value:
    value = library.variable(given.get(0), given.get(1, "default"))
    library.set_variable(given.get(0), None)
    library.may_fail_here()
    return value


FUNCTIONS: dict[str, Model] = by_name(
    {
        "os.fspath os.fsdecode os.fsencode compile": _plain_text,
        "str": _text,
        "repr": _representation,
        "format": lambda lib, given: strings.formatted(given.get(0), given.get(1, default="")),
        "chr": _character,
        "int": _integer,
        "len": _length,
        "bool": lambda lib, given: as_value(lib.truth(given.get(0))),
        "time.time time.time_ns os.getpid random.randint random.randrange hash id": lambda lib, given: holes.DIGITS,
        "uuid.uuid4 uuid.uuid1 secrets.token_hex": lambda lib, given: lib.world.fresh_name(),
        "time.strftime": lambda lib, given: date_text(given.text(0)),
        "datetime.datetime.now datetime.datetime.utcnow datetime.datetime.today": lambda lib, given: Moment(),
        "datetime.date.today": lambda lib, given: date_text("%F"),
        "iter": _iterate,
        "list tuple": lambda lib, given: lib.items_of(given.get(0, default=[])),
        "set frozenset": _set,
        "dict collections.OrderedDict": _dict,
        "collections.defaultdict": _defaulting,
        "collections.namedtuple": _named_tuple,
        "types.SimpleNamespace argparse.Namespace": lambda lib, given: Instance(dict(given.keywords)),
        "any all": _any_or_all,
        "next min max random.choice": lambda lib, given: either([*lib.items_of(given.get(0)), *given.positional[1:]]),
        "reversed": lambda lib, given: Unordered(lib.items_of(given.get(0, default=[]))),
        "sorted": _sorted,
        "range": _range,
        "enumerate": _enumerate,
        "zip": lambda lib, given: _rows(lib, given.positional),
        "map": map_over,
        "filter": _filter,
        "itertools.product": _product,
        "itertools.chain": _chain,
        "itertools.starmap": lambda lib, given: call_for_each(lib, given.get(0), lib.items_of(given.get(1))),
        "functools.reduce": _reduce,
        "textwrap.dedent": _dedent,
        "fnmatch.fnmatch fnmatch.fnmatchcase": lambda lib, given: paths.name_matches(given.text(0), given.get(1)),
        "fnmatch.filter": _filter_names,
        "json.load json.loads": _read_json,
        "shlex.split shlex.quote": _shell_words,
        "functools.partial": lambda lib, given: Partial(given.get(0), given.positional[1:], given.keywords),
        "atexit.register": _at_exit,
        "getattr": _getattr,
        "__import__ importlib.import_module": _import,
        "contextlib.suppress": lambda lib, given: Suppressor(),
        "contextlib.closing": lambda lib, given: Wrapper(given.get(0), closes=True),
        "contextlib.nullcontext": lambda lib, given: Wrapper(given.get(0), closes=False),
        "asyncio.run asyncio.create_task asyncio.ensure_future asyncio.wait_for asyncio.shield": _awaited,
        "asyncio.gather": _gather,
        "asyncio.as_completed concurrent.futures.as_completed": lambda lib, given: Unordered(
            lib.items_of(given.get(0))
        ),
        "input": lambda lib, given: either(lib.lines(lib.read(STANDARD_INPUT))),
        "sys.stdout.fileno sys.stderr.fileno": lambda lib, given: 1,
        "io.StringIO io.BytesIO": lambda lib, given: Resource(),
        "argparse.ArgumentParser": lambda lib, given: ArgumentParser(),
        "os.getenv os.environ.get": lambda lib, given: lib.variable(given.get(0), given.get(1, "default")),
        "os.environ.pop": _take_from_environment,
        "os.environ.update": _update_environment,
        "os.environ.setdefault": _default_in_environment,
    }
)

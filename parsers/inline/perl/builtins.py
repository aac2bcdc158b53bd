"""Perl's functions that compute, run programs or end the code."""

from __future__ import annotations

from parsers.inline.common import containers, strings
from parsers.inline.engine import children
from parsers.inline.engine.flow import ANY_ERROR, Jump, JumpKind
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.operators import sliced
from parsers.inline.engine.values import Unknown, Unordered, Value, either, list_like
from parsers.inline.perl import data, patterns
from parsers.inline.perl.data import FunctionModel, Invocation, Several
from parsers.text import holes


def start(library: Library, words: list[Value]) -> str:
    """One word is a line of shell."""
    return children.start(library, words[0] if len(words) == 1 else words)


def _run(library: Library, given: Invocation) -> Value:
    start(library, given.positional)
    return Unknown()


def _capture(library: Library, given: Invocation) -> Value:
    output = children.start(library, given.get(0))
    return Several(library.lines(output, keeps_ends=True)) if given.wants_list else output


def _stop(library: Library, given: Invocation) -> Value:
    if given.name.endswith("exit"):
        raise Jump(JumpKind.EXIT)
    raise Jump(JumpKind.RAISE, error=given.get(0) if isinstance(given.get(0), dict) else ANY_ERROR)


def _change_first_letter(library: Library, given: Invocation) -> Value:
    first, rest = given.text(0)[:1], given.text(0)[1:]
    return (first.upper() if given.name == "ucfirst" else first.lower()) + rest


def _first_chosen(library: Library, given: Invocation) -> Value:
    """`List::Util`'s `first`."""
    interpreter, topic = library.interpreter, library.global_name(data.TOPIC)
    chosen: list[Value] = []

    def try_item(item: Value) -> None:
        interpreter.globals.names[data.TOPIC] = item
        if library.truth(interpreter.call(given.get(0), [[]])) is not False:
            chosen.append(item)

    interpreter.for_each(Unordered(given.positional[1:]), try_item)
    interpreter.globals.names[data.TOPIC] = topic
    return either([*chosen, None])


def _is_defined(library: Library, given: Invocation) -> Value:
    value = given.get(0)
    if isinstance(value, Unknown) or (given.name == "exists" and value is None):
        return Unknown()
    return value is not None


def _push(library: Library, given: Invocation) -> Value:
    array, *items = given.positional
    if isinstance(array, list):
        library.extend(array, list_like(given.positional, items) if given.name == "push" else Unordered(items))
    return holes.DIGITS


def _take(library: Library, given: Invocation) -> Value:
    if not isinstance(given.get(0), list):
        return Unknown()
    return containers.take(library, given.get(0), 0 if given.name == "shift" else -1)


def _splice(library: Library, given: Invocation) -> Value:
    removed = Unordered(data.items_in(library, given.get(0)))
    data.add_anywhere(library, given.get(0), given.positional[3:])
    return Several(removed)


def _keys_or_values(library: Library, given: Invocation) -> Value:
    table = given.get(0)
    if not given.wants_list:
        return holes.DIGITS
    if not isinstance(table, dict):
        return data.any_list()
    return Several(Unordered(table if given.name == "keys" else table.values()))


def _substring(library: Library, given: Invocation) -> Value:
    rest, length = sliced(given.text(0), [data.as_number(given.get(1)), None]), given.get(2)
    return rest if length is None else sliced(rest, [data.as_number(length)])


def _reverse(library: Library, given: Invocation) -> Value:
    return Several(list_like(given.positional, reversed(given.positional))) if given.wants_list else Unknown()


def _split(library: Library, given: Invocation) -> Value:
    if given.get(2) is not None or not given.wants_list:
        return data.any_list()
    return patterns.split(library, given.get(0), given.text(1))


FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "system exec": _run,
        "readpipe": _capture,
        "die exit": _stop,
        "defined exists": _is_defined,
        "scalar bless": lambda lib, given: given.get(0),
        "push unshift": _push,
        "shift pop": _take,
        "splice": _splice,
        "keys values": _keys_or_values,
        "reverse": _reverse,
        "join": lambda lib, given: strings.joined(lib, given.text(0), containers.rest(lib, given.positional, 1)),
        "split": _split,
        "sprintf": lambda lib, given: strings.interpolated(lib, given.text(0), given.positional[1:]),
        "lc": lambda lib, given: strings.apply_method(lib, given.text(0), "lower", []),
        "uc": lambda lib, given: strings.apply_method(lib, given.text(0), "upper", []),
        "ucfirst lcfirst": _change_first_letter,
        "substr": _substring,
        "length": lambda lib, given: lib.length_of(given.text(0)),
        "int": lambda lib, given: data.as_number(given.get(0)),
        "time rand": lambda lib, given: holes.DIGITS,
        "__FILE__": lambda lib, given: lib.interpreter.scope.module or lib.global_name("$0"),
    }
)
MODULE_FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "croak confess _exit": _stop,
        "strftime": lambda lib, given: strings.date_text(given.text(0)),
        "decode_json": lambda lib, given: strings.from_json(given.text(0)),
        "first": _first_chosen,
        "uniq shuffle": lambda lib, given: Several(Unordered(given.positional)),
    }
)

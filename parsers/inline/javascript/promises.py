"""Promises and timers. A promise stands for its value, and a callback runs where it is handed over.

An error or an exit in a callback or an `async` function ends nothing that follows, since that has run before it.
"""

from __future__ import annotations

from functools import partial

from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import Function, Instance, Native, Unknown, Value, either

METHODS = ("then", "catch", "finally")


def run_asynchronously(library: Library, body: Function) -> Value:
    return library.interpreter.value_outliving_jumps(partial(library.interpreter.call, body, []))


def method_of(library: Library, promise: Value, name: str) -> Value:
    is_own = isinstance(promise, Instance) and not isinstance(promise.find(name), Unknown)
    if is_own or (isinstance(promise, dict) and name in promise):
        return library.interpreter.attribute(promise, name)
    return Native(partial(_continue, library, promise, name))


def _continue(library: Library, promise: Value, name: str, arguments: list[Value]) -> Value:
    interpreter, given = library.interpreter, Arguments(library, name, arguments, {})
    if name == "finally":
        interpreter.call_later(given.get(0), [])
        return promise
    on_value, on_error = (given.get(0), given.get(1)) if name == "then" else (None, given.get(0))
    results = [promise if on_value is None else interpreter.call_later(on_value, [promise])]
    if on_error is not None:
        interpreter.maybe(lambda: results.append(interpreter.call_later(on_error, [Unknown("an error")])))
    # A handler that gives nothing only reports the error, and the steps after it do not count on its result.
    return either(results[:1] + [result for result in results[1:] if result is not None])


def _construct(library: Library, given: Arguments) -> Value:
    values: list[Value] = []
    resolve = Native(lambda arguments: values.extend(arguments[:1]))
    library.interpreter.call_later(given.get(0), [resolve, Native(lambda arguments: None)])
    return either(values)


def _resolve(library: Library, given: Arguments) -> Value:
    value = given.get(0)
    if isinstance(value, dict) and "then" in value:  # it is asked for its own value
        return library.interpreter.escape([value["then"]])
    return value


def _schedule(library: Library, function: Value, arguments: list[Value]) -> Value:
    library.interpreter.call_later(function, arguments)
    return Unknown()


def _repeat(library: Library, given: Arguments) -> Value:
    library.interpreter.repeat(partial(library.interpreter.call_later, given.get(0), given.positional[2:]))
    return Unknown()


FUNCTIONS: dict[str, Model] = by_name(
    {
        "Promise": _construct,
        "Promise.resolve": _resolve,
        "Promise.all": lambda lib, given: lib.items_of(given.get(0)),
        "Promise.race Promise.any": lambda lib, given: either(lib.items_of(given.get(0))),
        "setTimeout": lambda lib, given: _schedule(lib, given.get(0), given.positional[2:]),
        "setImmediate queueMicrotask process.nextTick": (
            lambda lib, given: _schedule(lib, given.get(0), given.positional[1:])
        ),
        "setInterval": _repeat,
    }
)

"""Promises and timers. A promise stands for its value, or for a `Failure` if it is sure to be rejected.

A callback runs where it is handed over. An error or an exit in it, or in an `async` function, ends nothing that
follows, since that has run before it.
"""

from __future__ import annotations

from functools import partial

from parsers.inline.engine.flow import ANY_ERROR, Jump, JumpKind
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import (
    Failure,
    Function,
    Instance,
    Native,
    Unknown,
    Value,
    choices_of,
    either,
    list_like,
)

METHODS = ("then", "catch", "finally")


def run_asynchronously(library: Library, body: Function) -> Value:
    return library.interpreter.run_later(partial(library.interpreter.call, body, []))


def start_waiting(library: Library) -> None:
    library.interpreter.start_waiting()


def awaited(library: Library, _started: None, promise: Value) -> Value:
    library.interpreter.end_waiting()
    if isinstance(promise, Failure):
        raise Jump(JumpKind.RAISE, error=promise.error)
    return _fulfilled(library, promise)


def _fulfilled(library: Library, promise: Value) -> Value:
    """The promise's value, if it is not rejected."""
    choices = choices_of(promise)
    values = [choice for choice in choices if not isinstance(choice, Failure)]
    if len(values) == len(choices):
        return promise
    library.may_fail_here()
    return either(values)


def method_of(library: Library, promise: Value, name: str) -> Value:
    is_own = isinstance(promise, Instance) and not isinstance(promise.find(name), Unknown)
    if is_own or (isinstance(promise, dict) and name in promise):
        return library.interpreter.attribute(promise, name)
    return Native(partial(_continue, library, promise, name))


def _continue(library: Library, promise: Value, name: str, arguments: list[Value]) -> Value:
    given = Arguments(library, name, arguments, {})
    if name == "then":
        return _then(library, promise, given.get(0), given.get(1))
    if name == "catch":
        return _then(library, promise, None, given.get(0))
    library.interpreter.call_later(given.get(0), [])
    return promise


def _then(library: Library, promise: Value, on_value: Value, on_error: Value) -> Value:
    interpreter = library.interpreter
    if isinstance(promise, Failure):
        return promise if on_error is None else interpreter.call_later(on_error, [promise.error])
    may_be_rejected = interpreter.possible_failures > 0
    result = _fulfilled(library, promise)
    if on_value is not None:
        result = interpreter.call_later(on_value, [result])
    if isinstance(result, Failure) and may_be_rejected:
        result = Failure(ANY_ERROR)  # the promise's own error may come in place of the callback's
    recoveries: list[Value] = []
    if on_error is not None:
        interpreter.maybe(lambda: recoveries.append(interpreter.call_later(on_error, [ANY_ERROR])))
    # A handler that gives nothing only reports the error, and the steps after it do not count on its result.
    return either([result, *(recovery for recovery in recoveries if recovery is not None)])


def _construct(library: Library, given: Arguments) -> Value:
    interpreter = library.interpreter
    values: list[Value] = []
    errors: list[Value] = []
    serial = library.world.serial()

    def resolve(arguments: list[Value]) -> None:
        interpreter.resolved_promises.append(serial)
        values.append(arguments[0] if arguments else None)

    reject = Native(lambda arguments: errors.extend(arguments[:1]))
    failures = interpreter.possible_failures
    interpreter.outcome_of(partial(interpreter.call, given.get(0), [Native(resolve), reject]))
    if errors and not values and interpreter.possible_failures == failures:
        return Failure(either(errors))
    if errors:
        library.may_fail_here()
    return either(values)


def _resolve(library: Library, given: Arguments) -> Value:
    value = given.get(0)
    if isinstance(value, dict) and "then" in value:  # a thenable is asked for its own value
        return library.interpreter.escape([value["then"]])
    return value


def _all(library: Library, given: Arguments) -> Value:
    promises = library.items_of(given.get(0))
    return list_like(promises, (_fulfilled(library, promise) for promise in promises))


def _all_settled(library: Library, given: Arguments) -> Value:
    def report(promise: Value) -> Value:
        if isinstance(promise, Failure):
            return {"status": "rejected", "reason": promise.error}
        return {"status": either(["fulfilled", "rejected"]), "value": _fulfilled(library, promise), "reason": ANY_ERROR}

    promises = library.items_of(given.get(0))
    return list_like(promises, map(report, promises))


def _schedule(library: Library, function: Value, arguments: list[Value]) -> Value:
    library.interpreter.call_unawaited(function, arguments)
    return Unknown()


def _repeat(library: Library, given: Arguments) -> Value:
    library.interpreter.repeat(partial(library.interpreter.call_unawaited, given.get(0), given.positional[2:]))
    return Unknown()


FUNCTIONS: dict[str, Model] = by_name(
    {
        "Promise": _construct,
        "Promise.resolve": _resolve,
        "Promise.reject": lambda lib, given: Failure(given.get(0)),
        "Promise.all": _all,
        "Promise.allSettled": _all_settled,
        "Promise.race Promise.any": lambda lib, given: _fulfilled(lib, either(lib.items_of(given.get(0)))),
        "setTimeout": lambda lib, given: _schedule(lib, given.get(0), given.positional[2:]),
        "setImmediate queueMicrotask process.nextTick": (
            lambda lib, given: _schedule(lib, given.get(0), given.positional[1:])
        ),
        "setInterval": _repeat,
    }
)

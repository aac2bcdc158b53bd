"""Functions that are handed to code that we cannot see, or that really run later than the interpreter runs them."""

from __future__ import annotations

import _ast as ast
from collections.abc import Callable, Sequence
from functools import partial

from parsers.inline.engine import tree
from parsers.inline.engine.calls import Calls
from parsers.inline.engine.language import Language
from parsers.inline.engine.values import (
    Function,
    Method,
    Native,
    Partial,
    PendingManager,
    Reference,
    Unknown,
    Value,
    choices_of,
)


class Callbacks(Calls):
    def __init__(self, library: Language, source: str) -> None:
        super().__init__(library, source)
        self._callbacks: dict[ast.AST, Value] = {}
        self._exit_handlers: list[Callable[[], object]] = []
        self._settlements: list[Callable[[], object]] = []  # each makes sure a change by the latest deferred code
        self.resolved_promises: list[int] = []  # of the code's own making, each by the serial number of its start

    def escape(self, values: Sequence[Value]) -> Value:
        """Code that we cannot see gets these values, and may call the functions among them with anything."""
        for value in values:
            for choice in choices_of(value):
                self._escape_one(choice)
        return Unknown()

    def _escape_one(self, value: Value) -> None:
        if isinstance(value, dict):  # such as options that hold callbacks
            self.escape([member for member in value.values() if isinstance(member, Function)])
        elif isinstance(value, PendingManager):
            self.enter(value, lambda entered: None)
        elif isinstance(value, Function | Partial | Native) or self._is_writer(value):
            arguments = [Unknown("an argument of a callback") for _ in range(3)]
            self.repeat(partial(self.call, value, arguments))
            self._remember(value, arguments)

    def _is_writer(self, value: Value) -> bool:
        return isinstance(value, Reference | Method) and self.library.writes(value)

    def call_later(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        """Call a function that really runs at some time from now on, such as a timer's or a thread's."""
        self._make_later_changes_unsure()  # the function may see other values than now, or never run
        self._open_deferrals += 1
        try:
            result = self.run_later(partial(self.call, function, arguments, keywords))
        finally:
            self._open_deferrals -= 1
        self._remember(function, arguments, keywords)
        if isinstance(function, Function):
            self._callbacks[function.node].folder = self.library.files.cwd
        return result

    def call_unawaited(self, function: Value, arguments: list[Value]) -> None:
        """`call_later` that gives no promise."""
        self._without_waiting(partial(self.call_later, function, arguments))

    def _evaluate_Discarded(self, node: tree.Discarded) -> None:
        self._without_waiting(partial(self.evaluate, node.value))

    def _without_waiting(self, action: Callable[[], Value]) -> None:
        """The code can wait for what the action defers only if that resolves an earlier promise."""
        settlements, start, count = self._settlements, self.world.serial(), len(self.resolved_promises)
        action()
        if all(promise > start for promise in self.resolved_promises[count:]):
            self._settlements = settlements

    def run_later(self, compute: Callable[[], Value]) -> Value:
        """Gives the outcome. What follows may come first, so it may still see the old variables and working folder."""
        from parsers.inline.engine.deferred import LateChange

        before = self._capture()
        outcome = self.outcome_of(compute)
        self._settlements = []
        for scope, name in self._changes_since(before):
            old = before.names[scope][name]
            if old is not None:  # one without a value is of no use until it is assigned
                self._settlements.append(LateChange(scope, name, old).settle)
        if self.library.files.cwd != before.folder:
            self._settlements.append(partial(self._move_to, self.library.files.cwd))
            self._move_to(self.world.unknown("the working folder"))
        return outcome

    def start_waiting(self) -> None:
        self._settlements = []

    def end_waiting(self) -> None:
        """The code has waited for what it deferred last, if it deferred anything since it started to wait."""
        while self._settlements:
            self._settlements.pop()()

    def _remember(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> None:
        if isinstance(function, Function):
            from parsers.inline.engine.deferred import Callback

            self._callbacks[function.node] = Callback(function, partial(self.call, function, arguments, keywords))

    def call_at_exit(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> None:
        handler = partial(self.call, function, arguments, keywords)
        self._exit_handlers.append(partial(self.maybe, handler) if self.is_under_condition else handler)

    def finish(self) -> None:
        """Run what waits for the end of the code, and once more each callback that would now see other values."""
        for callback in list(self._callbacks.values()):
            if callback.is_outdated() or callback.folder not in (None, self.library.files.cwd):
                self.maybe(callback.run_again)
        while self._exit_handlers:
            self.outliving_jumps(self._exit_handlers.pop())

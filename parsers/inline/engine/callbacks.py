"""Functions that are handed to code that we cannot see, or that really run later than the interpreter runs them."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial

from parsers.inline.engine.calls import Calls
from parsers.inline.engine.language import Language
from parsers.inline.engine.values import (
    Function,
    Method,
    Native,
    Partial,
    PendingManager,
    Reference,
    Scope,
    Unknown,
    Value,
    choices_of,
    either,
    is_same,
)


class _Callback:
    """A function that has run where it was handed over, though it may really run later."""

    def __init__(self, function: Function, run_again: Callable[[], Value]) -> None:
        self.function = function
        self.run_again = run_again
        self.folder: str | None = None  # the working folder that it ran in, if it is known to run later
        self._seen = self._visible()

    def _visible(self) -> dict[str, tuple[Value, int]]:
        """Each variable that it can see, with its size, since containers change in place."""
        visible: dict[str, tuple[Value, int]] = {}
        scope: Scope | None = self.function.scope
        while scope:
            for name, value in scope.names.items():
                visible.setdefault(name, (value, len(value) if isinstance(value, list | dict) else 0))
            scope = scope.parent
        return visible

    def is_outdated(self) -> bool:
        """Whether a variable that it reads, itself or through other functions, has changed since."""
        now = self._visible()
        changed = {name for name, (value, size) in now.items() if self._has_changed(name, value, size)}
        return bool(changed) and not changed.isdisjoint(self._names_read(now))

    def _names_read(self, visible: dict[str, tuple[Value, int]]) -> set[str]:
        names: set[str] = set()
        pending = [self.function.node]
        while pending:
            found = {node.id for node in ast.walk(pending.pop()) if isinstance(node, ast.Name)}
            for name in found - names:
                value, _ = visible.get(name, (None, 0))
                if isinstance(value, Function):
                    pending.append(value.node)
            names |= found
        return names

    def _has_changed(self, name: str, value: Value, size: int) -> bool:
        return name not in self._seen or not is_same(self._seen[name][0], value) or self._seen[name][1] != size


class _LateChange:
    """A variable that deferred code has assigned. The code that follows may see it before or after."""

    def __init__(self, scope: Scope, name: str, before: Value) -> None:
        self._scope = scope
        self._name = name
        self._after = scope.names[name]
        self._unsure = scope.names[name] = either([before, self._after])

    def settle(self) -> None:
        if self._scope.names[self._name] is self._unsure:
            self._scope.names[self._name] = self._after


class Callbacks(Calls):
    def __init__(self, library: Language, source: str) -> None:
        super().__init__(library, source)
        self._callbacks: dict[ast.AST, _Callback] = {}
        self._exit_handlers: list[Callable[[], object]] = []
        self._settlements: list[Callable[[], object]] = []  # each makes sure a change by the latest deferred code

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
        self._make_later_changes_unsure()  # it may see other values than now, or never run
        result = self.run_later(partial(self.call, function, arguments, keywords))
        self._remember(function, arguments, keywords)
        if isinstance(function, Function):
            self._callbacks[function.node].folder = self.library.files.cwd
        return result

    def run_later(self, compute: Callable[[], Value]) -> Value:
        """Gives the outcome. What follows may come first, so it may still see the old variables and working folder."""
        before = self._capture()
        outcome = self.outcome_of(compute)
        self._settlements = []
        for scope, name in self._changes_since(before):
            old = before.names[scope][name]
            if old is not None:  # one without a value is of no use until it is assigned
                self._settlements.append(_LateChange(scope, name, old).settle)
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

    def deferred(self, function: Value) -> Native:
        return Native(partial(self.call_later, function))

    def _remember(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> None:
        if isinstance(function, Function):
            self._callbacks[function.node] = _Callback(function, partial(self.call, function, arguments, keywords))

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

"""What changes between the time at which the interpreter runs a function and that at which it really runs."""

from __future__ import annotations

import ast
from collections.abc import Callable

from parsers.inline.engine.values import Function, Scope, Value, either, is_same


class Callback:
    """A function that has run where it was handed over, though it may really run later."""

    def __init__(self, function: Function, run_again: Callable[[], Value]) -> None:
        self.function = function
        self.run_again = run_again
        self.folder: str | None = None  # the working folder that it ran in, if it is known to run later
        self._seen = self._visible()

    def _visible(self) -> dict[str, tuple[Value, int]]:
        """Each variable that the function can see, with its size, since containers change in place."""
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


class LateChange:
    """A variable that deferred code has assigned. The code that follows may see it before or after."""

    def __init__(self, scope: Scope, name: str, before: Value) -> None:
        self._scope = scope
        self._name = name
        self._after = scope.names[name]
        self._unsure = scope.names[name] = either([before, self._after])

    def settle(self) -> None:
        if self._scope.names[self._name] is self._unsure:
            self._scope.names[self._name] = self._after

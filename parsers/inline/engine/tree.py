"""What other languages need beyond Python's syntax tree, and short ways to build that tree."""

from __future__ import annotations

import _ast as ast
import re
from collections.abc import Callable, Sequence

from parsers.inline.engine.values import Unknown, Value
from parsers.text import holes

# Holes cannot stand in source code, so they travel through the parser as identifiers.
HOLE_PREFIX = "_hole"
_DISGUISED_HOLE = HOLE_PREFIX + "([0-9a-f]{6})_"


def disguised(character: str) -> str:
    return f"{HOLE_PREFIX}{ord(character):06x}_"


def disguise_holes(code: str) -> str:
    if holes.is_known(code):
        return code
    return "".join(disguised(c) if holes.is_hole(c) else c for c in code)


def reveal_holes(text: str) -> str:
    if HOLE_PREFIX not in text:
        return text
    return re.sub(_DISGUISED_HOLE, lambda match: chr(min(int(match[1], 16), 0x10FFFF)), text)


class Known(ast.expr):
    """A value that the translator has made already."""

    _fields = ()

    def __init__(self, value: Value) -> None:
        self.value = value


class Apply(ast.expr):
    """Calls `function(library, *operands)`. An operand with several choices is passed as it is."""

    _fields = ("operands",)

    def __init__(self, function: Callable[..., Value], *operands: ast.expr) -> None:
        self.function = function
        self.operands = list(operands)


class ApplyToEach(Apply):
    """An `Apply` that is called once for each combination of the operands' choices."""


class Discarded(ast.expr):
    """Nothing takes its value, so nothing waits for the promise that it may give."""

    _fields = ("value",)

    def __init__(self, value: ast.expr) -> None:
        self.value = value


class Series(ast.expr):
    """Statements where a value is needed."""

    _fields = ("statements", "result")

    def __init__(self, statements: Sequence[ast.stmt], result: ast.expr) -> None:
        self.statements = list(statements)
        self.result = result


class Labelled(ast.stmt):
    """Statements that a `Leave` with their label ends early."""

    _fields = ("body",)

    def __init__(self, label: str, body: list[ast.stmt]) -> None:
        self.label = label
        self.body = body


class Leave(ast.stmt):
    _fields = ()

    def __init__(self, label: str) -> None:
        self.label = label


class Loop(ast.stmt):
    """A `while` whose step follows each round, even one that is cut short."""

    _fields = ("test", "body", "step")

    def __init__(self, test: ast.expr, body: list[ast.stmt], step: Sequence[ast.stmt] = ()) -> None:
        self.test = test
        self.body = body
        self.step = list(step)


def nothing() -> ast.expr:
    return ast.Constant(None)


def load(name: str) -> ast.Name:
    """As the target of an assignment, this means the variable of the nearest scope that has one."""
    return ast.Name(name, ast.Load())


def local(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def assigned(target: ast.expr, value: ast.expr) -> ast.expr:
    """An assignment that has a value. Unlike Python's, it takes any target."""
    return ast.NamedExpr(target, value)  # type: ignore[arg-type]


def list_of(items: Sequence[ast.expr]) -> ast.expr:
    return ast.List(list(items), ast.Load())


def negated(test: ast.expr) -> ast.expr:
    return ast.UnaryOp(ast.Not(), test)


def unknown(*parts: ast.expr) -> ast.expr:
    """Something that is not modelled. Its parts are evaluated, and the functions among them may be called."""
    return Apply(lambda library, *values: library.interpreter.escape(values), *parts)


def caught_error() -> ast.expr:
    """At the start of a handler of errors."""
    return Apply(lambda library: library.interpreter.caught_error())


def item_at(items: ast.expr, index: int) -> ast.expr:
    return ast.Subscript(items, ast.Constant(index), ast.Load())


def with_default(value: ast.expr, default: ast.expr) -> ast.expr:
    """The default counts only where the value is None. Any other is put in a list, to make it true."""
    return item_at(ast.BoolOp(ast.Or(), [ApplyToEach(_boxed, value), list_of([default])]), 0)


def _boxed(library: Value, value: Value) -> Value:
    return value if value is None or isinstance(value, Unknown) else [value]


def function_of(parameters: Sequence[str], body: list[ast.stmt], rest: str | None = None) -> ast.expr:
    """A parameter that is given no argument is None."""
    signature = ast.arguments(
        posonlyargs=[],
        args=[ast.arg(name) for name in parameters],
        vararg=ast.arg(rest) if rest else None,
        kwonlyargs=[],
        kw_defaults=[],
        kwarg=None,
        defaults=[nothing() for _ in parameters],
    )
    return ast.Lambda(signature, body)  # type: ignore[arg-type]


def guarded(body: list[ast.stmt], handlers: Sequence[list[ast.stmt]], final: Sequence[ast.stmt] = ()) -> ast.Try:
    return ast.Try(body, [ast.ExceptHandler(None, None, handler) for handler in handlers], [], list(final))

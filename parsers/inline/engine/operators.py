"""Arithmetic, comparison and slicing, on values that are no `Either`."""

from __future__ import annotations

import _ast as ast
import operator
import os
import re
from collections.abc import Callable, Sequence

from parsers.inline.engine.language import Language
from parsers.inline.engine.values import (
    Bytes,
    Function,
    Instance,
    PathValue,
    Resource,
    Shuffled,
    Unknown,
    Unordered,
    Value,
    as_set,
    concatenated,
    has_positions,
    is_plain,
    list_like,
)
from parsers.text import holes

_LARGEST_OPERAND = 2**40
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.FloorDiv: operator.floordiv,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
}
_COMPARISONS: dict[type, Callable[[Value, Value], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) or value == holes.DIGITS


def operate(library: Language, symbol: ast.operator, left: Value, right: Value) -> Value:
    if is_number(left) and is_number(right):
        return _calculate(library, symbol, left, right)
    if isinstance(symbol, ast.Div) and (isinstance(left, PathValue) or isinstance(right, PathValue | str)):
        return PathValue(os.path.join(library.text_of(left), library.text_of(right)))
    if isinstance(symbol, ast.Mod) and isinstance(left, str):
        return library.interpolated(left, right)
    if type(left) is not type(right):
        library.may_fail_here()
    if isinstance(symbol, ast.Add | ast.BitOr) and (isinstance(left, list) or isinstance(right, list)):
        both = concatenated([library.items_of(left), library.items_of(right)])
        return as_set(both) if isinstance(symbol, ast.BitOr) else both
    if isinstance(symbol, ast.BitAnd | ast.Sub) and isinstance(left, list) and isinstance(right, list):
        return _select(left, right, keeps_common=isinstance(symbol, ast.BitAnd))
    if isinstance(symbol, ast.Add) and (isinstance(left, str) or isinstance(right, str)):
        return library.text_of(left) + library.text_of(right)
    return Unknown()


def _calculate(library: Language, symbol: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(symbol, ast.Div | ast.FloorDiv | ast.Mod) and right in (0, holes.DIGITS):
        library.may_fail_here()
        return holes.DIGITS
    is_small = isinstance(left, int) and isinstance(right, int) and abs(left) + abs(right) < _LARGEST_OPERAND
    if is_small and type(symbol) in _ARITHMETIC:
        return _ARITHMETIC[type(symbol)](left, right)
    return holes.DIGITS


def _select(left: list[Value], right: list[Value], keeps_common: bool) -> Value:
    mine, theirs = _comparable(left), _comparable(right)
    if not (is_plain(mine) and is_plain(theirs)):
        return Unordered(left)
    return list_like(left, (item for item, key in zip(left, mine, strict=True) if (key in theirs) == keeps_common))


def compare(library: Language, symbol: ast.cmpop, left: Value, right: Value) -> Value:
    if right is None and isinstance(left, Instance | list | dict | Function | Resource):
        left = ""  # like any other value that is not None
    if not (library.has_sure_size(left) and library.has_sure_size(right)):
        return Unknown()
    if {type(left), type(right)} == {bool, int}:
        return Unknown()  # whether true equals 1 depends on the language and the operator
    if Shuffled in (type(left), type(right)) and right is not None and not isinstance(symbol, ast.In | ast.NotIn):
        return Unknown()  # either side may be a set, or a list that was made from one
    left, right = _comparable(left), _comparable(right)
    if not (is_plain(left) and is_plain(right)) or _may_differ_as_bytes(left, right):
        return Unknown()
    try:
        return _COMPARISONS[type(symbol)](left, right)
    except TypeError:
        return Unknown()


def _may_differ_as_bytes(left: Value, right: Value) -> bool:
    """Whether the same text is bytes on one side, and need not be on the other."""
    texts = [item for side in (left, right) for item in (side if isinstance(side, list) else [side])]
    as_bytes = {text for text in texts if isinstance(text, Bytes)}
    return bool(as_bytes) and any(type(text) is str and text in as_bytes for text in texts)


def _comparable(value: Value) -> Value:
    """A path equals only the same path."""
    if isinstance(value, PathValue):
        return "\0" + re.sub(r"^\./|/\.?(?=/|$)", "", value.text)
    if type(value) in (list, Shuffled) or isinstance(value, dict):
        return [_comparable(item) if isinstance(item, PathValue) else item for item in value]
    return value


def sliced(value: Value, bounds: Sequence[Value]) -> Value:
    is_exact = all(bound is None or isinstance(bound, int) for bound in bounds) and list(bounds[2:]) != [0]
    if is_exact and has_positions(value):
        return value[slice(*bounds)]
    if isinstance(value, str) and len(value) == 1 and holes.is_fresh(value):
        return value  # part of a random name is random
    if isinstance(value, str) and holes.is_name(value):
        return holes.NAME
    return Unordered(value) if isinstance(value, list) else Unknown()

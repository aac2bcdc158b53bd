"""The expressions of the abstract interpreter."""

from __future__ import annotations

import ast
import operator
import os
import re
from collections.abc import Callable, Sequence

from parsers.inline.engine.values import (
    Defaulting,
    Either,
    Function,
    Instance,
    Method,
    Partial,
    PathValue,
    Reference,
    Resource,
    Scope,
    Unknown,
    Unordered,
    either,
    for_each_choice,
    is_plain,
    truth,
)  # fmt: skip
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

LONGEST_TEXT = 2_000_000
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod}
_ARITHMETIC |= {ast.FloorDiv: operator.floordiv, ast.BitOr: operator.or_, ast.BitAnd: operator.and_}
_COMPARISONS: dict[type, Callable[[Value, Value], bool]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt,
    ast.GtE: operator.ge, ast.Is: operator.eq, ast.IsNot: operator.ne,
    ast.In: lambda item, group: item in group, ast.NotIn: lambda item, group: item not in group,
}  # fmt: skip
# Holes cannot stand in source code, so they travel through the parser as identifiers.
_DISGUISED_HOLE = r"_hole([0-9a-f]{6})_"


def disguise_holes(code: str) -> str:
    return code if holes.is_known(code) else "".join(f"_hole{ord(c):06x}_" if holes.is_hole(c) else c for c in code)


def reveal_holes(text: str) -> str:
    return re.sub(_DISGUISED_HOLE, lambda m: chr(min(int(m[1], 16), 0x10FFFF)), text) if "_hole" in text else text


class Expressions:
    def __init__(self, library: Library, source: str) -> None:
        self.library = library
        self.world = library.world
        self.scope = self._module = Scope(None)
        self._lines = source.split("\n")

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        raise NotImplementedError

    def alternatives(self, actions: Sequence[Callable[[], object]]) -> None:
        raise NotImplementedError

    def for_each(self, iterable: Value, one_round: Callable[[Value], object]) -> None:
        raise NotImplementedError

    def evaluate(self, node: ast.AST) -> Value:
        handler = getattr(self, f"_{type(node).__name__}", self.evaluate_children)
        value = handler(node)
        if isinstance(value, Unknown) and not value.text:
            return Unknown(self._spelling(node), value.origin)
        return Unknown() if isinstance(value, str | list) and len(value) > LONGEST_TEXT else value

    def _spelling(self, node: Any) -> str:
        if not 0 < getattr(node, "lineno", 0) <= len(self._lines):
            return ""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return reveal_holes(self._lines[node.lineno - 1][node.col_offset : end][:100])

    def evaluate_children(self, node: ast.AST) -> Value:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)
        return Unknown()

    def make_function(self, node: Any) -> Function:
        parameters = node.args
        positional = parameters.posonlyargs + parameters.args
        pairs = [
            *zip(positional[::-1], parameters.defaults[::-1], strict=False),
            *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
        ]
        return Function(
            node, self.scope, {parameter.arg: self.evaluate(default) for parameter, default in pairs if default}
        )

    _Lambda = make_function

    def assign(self, target: ast.AST, value: Value) -> None:
        if isinstance(target, ast.Name):
            is_outer = target.id in self.scope.outer_names or isinstance(target.ctx, ast.Load)
            ((self.scope.holder(target.id) or self._module) if is_outer else self.scope).names[target.id] = value
        elif isinstance(target, ast.Tuple | ast.List):
            has_star = any(isinstance(element, ast.Starred) for element in target.elts)
            for index, element in enumerate(target.elts):
                if has_star:
                    items = Unordered(self.library.items_of(value))
                    self.assign(
                        getattr(element, "value", element) if isinstance(element, ast.Starred) else element,
                        items if isinstance(element, ast.Starred) else either(items),
                    )
                else:
                    self.assign(element, self.item(value, index))
        elif isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            if isinstance(items := self.evaluate(target.value), list):
                is_whole = not (target.slice.lower or target.slice.upper or self.world.open_conditions)
                items[:] = self.library.items_of(value) + ([] if is_whole else items)
        elif isinstance(target, ast.Attribute | ast.Subscript):
            key = target.attr if isinstance(target, ast.Attribute) else self.evaluate(target.slice)
            for_each_choice([self.evaluate(target.value)], lambda owner: self._store(owner, key, value))

    def _store(self, owner: Value, key: Value, value: Value) -> None:
        table = owner.attributes if isinstance(owner, Instance) else owner
        if isinstance(table, dict):
            key = key if isinstance(key, str | int | PathValue) else self.library.text_of(key)
            table[key] = either([table[key], value]) if self.world.open_conditions and key in table else value
        elif isinstance(table, list):
            table[:] = [either([item, value]) for item in table] or [value]
        elif isinstance(owner, Reference):
            self.library.store(owner.name, key, value)

    def _Constant(self, node: ast.Constant) -> Value:
        value = os.fsdecode(node.value) if isinstance(node.value, bytes) else node.value
        return reveal_holes(value) if isinstance(value, str) else value if is_plain(value) else Unknown()

    def _Name(self, node: ast.Name) -> Value:
        if scope := self.scope.holder(node.id):
            return scope.names[node.id]
        return reveal_holes(node.id) if "_hole" in node.id else self.library.global_name(node.id)

    def _NamedExpr(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.assign(node.target, value)
        return value

    def _Await(self, node: ast.Await) -> Value:
        return self.evaluate(node.value)

    def _Yield(self, node: ast.Yield | ast.YieldFrom) -> Value:
        value = self.evaluate(node.value) if node.value else None
        items = self.library.items_of(value) if isinstance(node, ast.YieldFrom) else [value]
        self.scope.names["<yielded>"] = Unordered(
            [*self.library.items_of(self.scope.names.get("<yielded>", [])), *items]
        )
        return Unknown()

    _YieldFrom = _Yield

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        text: Value = ""
        for part in node.values:
            text = for_each_choice(
                [text, self.evaluate(part)], lambda a, b: self.library.text_of(a) + self.library.text_of(b)
            )
        return text

    def _FormattedValue(self, node: ast.FormattedValue) -> Value:
        value = self.evaluate(node.value)
        if node.conversion == ord("r"):
            value = self.library.call("repr", [value], {})
        return self.library.formatted(value, self.evaluate(node.format_spec)) if node.format_spec else value

    def _elements(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                items = self.library.items_of(self.evaluate(node.value))
                values = Unordered(values + items) if isinstance(items, Unordered) else type(values)(values + items)
            else:
                values.append(self.evaluate(node))
        return values

    def _List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        return self._elements(node.elts)

    _Tuple = _Set = _List

    def _Dict(self, node: ast.Dict) -> Value:
        table: dict[Value, Value] = {}
        for key, value_node in zip(node.keys, node.values, strict=True):
            value = self.evaluate(value_node)
            if key:
                self._store(table, self.evaluate(key), value)
            else:
                table |= value if isinstance(value, dict) else {self.library.text_of(value): Unknown()}
        return table

    def _comprehend(self, generators: Sequence[ast.comprehension], produce: Callable[[], Value]) -> Value:
        results: list[Value] = []
        is_exact = True
        conditions = self.world.open_conditions

        def descend(level: int) -> None:
            nonlocal is_exact
            if level == len(generators):
                is_exact &= self.world.open_conditions == conditions
                return results.append(produce())

            def one_round(item: Value) -> None:
                self.world.step()
                self.assign(generators[level].target, item)
                answers = [truth(self.evaluate(test)) for test in generators[level].ifs]
                if False not in answers:
                    self.world.under_condition(None in answers, lambda: descend(level + 1))

            iterable = self.evaluate(generators[level].iter)
            is_exact &= not isinstance(iterable, Unordered)
            return self.for_each(iterable, one_round)

        outer, self.scope = self.scope, Scope(self.scope)
        try:
            descend(0)
        finally:
            self.scope = outer
        return results if is_exact else Unordered(results)

    def _ListComp(self, node: ast.ListComp) -> Value:
        return self._comprehend(node.generators, lambda: self.evaluate(node.elt))

    _SetComp = _GeneratorExp = _ListComp

    def _DictComp(self, node: ast.DictComp) -> Value:
        table: dict[Value, Value] = {}
        self._comprehend(
            node.generators, lambda: self._store(table, self.evaluate(node.key), self.evaluate(node.value))
        )
        return table

    def _IfExp(self, node: ast.IfExp) -> Value:
        answer = truth(self.evaluate(node.test))
        if answer is not None:
            return self.evaluate(node.body if answer else node.orelse)
        results: list[Value] = []
        self.alternatives(
            [lambda: results.append(self.evaluate(node.body)), lambda: results.append(self.evaluate(node.orelse))]
        )
        return either(results)

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        value, stops_on = self.evaluate(node.values[0]), isinstance(node.op, ast.Or)
        answer = truth(value)
        if answer == stops_on or len(node.values) == 1:
            return value
        rest = ast.BoolOp(node.op, node.values[1:])
        if answer is not None:
            return self.evaluate(rest)
        results = [c for c in (value.choices if isinstance(value, Either) else [value]) if truth(c) in (None, stops_on)]
        self.alternatives([lambda: results.append(self.evaluate(rest)), lambda: None])
        return either(results)

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        value = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not):
            return Unknown() if (answer := truth(value)) is None else not answer
        return -value if isinstance(node.op, ast.USub) and isinstance(value, int) else Unknown()

    def _Compare(self, node: ast.Compare) -> Value:
        def compare(left: Value, right: Value) -> Value:
            left, right = (_comparable(side) for side in (left, right))
            if right is None and isinstance(left, Instance | list | Function | Resource):
                left = ""
            try:
                return _COMPARISONS[type(node.ops[0])](left, right) if is_plain(left) and is_plain(right) else Unknown()
            except TypeError:
                return Unknown()

        values = [self.evaluate(operand) for operand in (node.left, *node.comparators)]
        return for_each_choice(values, compare) if len(values) == 2 else Unknown()

    def _BinOp(self, node: ast.BinOp) -> Value:
        return self.operate(node.op, self.evaluate(node.left), self.evaluate(node.right))

    def operate(self, symbol: ast.operator, one: Value, other: Value) -> Value:
        text_of = self.library.text_of

        def apply(left: Value, right: Value) -> Value:
            if isinstance(left, int) and isinstance(right, int) and type(symbol) in _ARITHMETIC:
                is_safe = abs(left) + abs(right) < 2**40 and (right or not isinstance(symbol, ast.Mod | ast.FloorDiv))
                return _ARITHMETIC[type(symbol)](left, right) if is_safe else holes.DIGITS
            if isinstance(symbol, ast.Div) and (isinstance(left, PathValue) or isinstance(right, PathValue | str)):
                return PathValue(os.path.join(text_of(left), text_of(right)))
            if isinstance(symbol, ast.Mod) and isinstance(left, str):
                return self.library.interpolated(left, right)
            if all(isinstance(side, int | float) or side == holes.DIGITS for side in (left, right)):
                return holes.DIGITS
            if isinstance(symbol, ast.Add | ast.BitOr) and (isinstance(left, list) or isinstance(right, list)):
                parts = [self.library.items_of(side) for side in (left, right)]
                return (Unordered if any(isinstance(part, Unordered) for part in parts) else list)(parts[0] + parts[1])
            if isinstance(symbol, ast.BitAnd | ast.Sub) and isinstance(left, list) and isinstance(right, list):
                return _set_operation(symbol, left, right)
            if isinstance(symbol, ast.Add) and (isinstance(left, str) or isinstance(right, str)):
                return text_of(left) + text_of(right)
            return Unknown()

        return for_each_choice([one, other], apply)

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), node.attr)

    def attribute(self, value: Value, name: str) -> Value:
        def find(owner: Value) -> Value:
            if isinstance(owner, Reference):
                return self.library.reference(f"{owner.name}.{name}")
            if isinstance(owner, Instance) and not isinstance(found := owner.find(name), Unknown):
                is_method = isinstance(found, Function) and name not in owner.attributes
                binding = found.binding if isinstance(found, Function) else ""
                if binding == "property" and is_method:
                    return self.call(found, [owner])
                if binding == "classmethod":
                    return Partial(found, [owner if owner.is_class else owner.parents[0]], {})
                return Partial(found, [owner], {}) if is_method and not owner.is_class else found
            return self.library.attribute(Unknown() if isinstance(owner, Method) else owner, name)

        return for_each_choice([value], find)

    def _Subscript(self, node: ast.Subscript) -> Value:
        owner = self.evaluate(node.value)
        if not isinstance(node.slice, ast.Slice):
            return self.item(owner, self.evaluate(node.slice))
        bounds = [self.evaluate(b) if b else None for b in (node.slice.lower, node.slice.upper, node.slice.step)]
        return for_each_choice([owner], lambda value: sliced(value, bounds))

    def item(self, container: Value, index: Value) -> Value:
        def find(owner: Value, key: Value) -> Value:
            if isinstance(owner, Reference):
                return self.library.item(owner.name, key)
            if isinstance(owner, Resource) and owner.kind == "match":
                return self.library.call_method(owner, "group", [key], {})
            if isinstance(owner, Defaulting) and isinstance(key, str | int | PathValue) and key not in owner:
                owner[key] = self.call(owner.make, [])
            if isinstance(owner, dict):
                is_sure = is_plain(key) and not isinstance(key, list) and all(map(is_plain, owner))
                return owner.get(key, Unknown()) if is_sure else either(list(owner.values()))
            if type(owner) is list or (isinstance(owner, str) and holes.is_known(owner)):
                if isinstance(key, int):
                    return owner[key] if -len(owner) <= key < len(owner) else Unknown()
                if isinstance(key, str) and key.isidentifier():
                    return self.attribute(owner, key)
                return either(owner) if isinstance(owner, list) else Unknown()
            return either(owner) if isinstance(owner, Unordered) else Unknown()

        return for_each_choice([container, index], find)

    def _Call(self, node: ast.Call) -> Value:
        function, arguments = self.evaluate(node.func), self._elements(node.args)
        keywords: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                keywords[keyword.arg] = value
            elif isinstance(value, dict):
                keywords |= {str(name): item for name, item in value.items()}
        return self.call(function, list(arguments), keywords)


def _comparable(value: Value) -> Value:
    """A path equals only the same path."""
    if type(value) is list or isinstance(value, dict):
        return [_comparable(item) if isinstance(item, PathValue) else item for item in value]
    return "\0" + re.sub(r"^\./|/\.?(?=/|$)", "", value.text) if isinstance(value, PathValue) else value


def _set_operation(symbol: ast.operator, left: list[Value], right: list[Value]) -> Value:
    mine, theirs = _comparable(left), _comparable(right)
    if not (is_plain(mine) and is_plain(theirs)):
        return Unordered(left)
    return [item for item, key in zip(left, mine, strict=True) if (key in theirs) == isinstance(symbol, ast.BitAnd)]


def sliced(value: Value, bounds: Sequence[Value]) -> Value:
    is_exact = all(bound is None or isinstance(bound, int) for bound in bounds) and list(bounds[2:]) != [0]
    if is_exact and (type(value) is list or (isinstance(value, str) and holes.is_known(value))):
        return value[slice(*bounds)]
    if isinstance(value, str) and holes.is_name(value):
        return value if len(value) == 1 and holes.is_fresh(value) else holes.NAME  # part of a random name is random
    return Unordered(value) if isinstance(value, list) else Unknown()

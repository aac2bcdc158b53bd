"""Expressions. A method `_evaluate_X` gives the value of a node of the class `X`."""

from __future__ import annotations

import _ast as ast
import os
from collections.abc import Callable, Sequence
from functools import partial

from parsers import limits
from parsers.inline.engine import operators, tree
from parsers.inline.engine.access import Access
from parsers.inline.engine.flow import Action, JumpKind
from parsers.inline.engine.language import Language
from parsers.inline.engine.values import (
    ANY_KEYWORD,
    Bytes,
    Either,
    Function,
    Method,
    Reference,
    Scope,
    Shuffled,
    Unknown,
    Unordered,
    Value,
    as_set,
    choices_of,
    concatenated,
    either,
    for_each_choice,
    is_known_text,
    is_plain,
)
from parsers.text import holes

LONGEST_TEXT = 2_000_000
LONGEST_SPELLING = 100
_LEVELS_PER_LOOK = 12
_SEQUENCES = (str, list)


class Expressions(Access):
    def __init__(self, library: Language, source: str) -> None:
        super().__init__(library)
        self._depth = 0
        self._handlers: dict[type, Callable[[ast.AST], Value]] = {}
        self._leaf_handlers: dict[type, Callable[[Value], Value]] = {
            ast.Name: self._evaluate_Name,
            ast.Constant: self._evaluate_Constant,
        }
        self._lines = source.split("\n")

    def run(self, statements: Sequence[ast.stmt]) -> None:
        raise NotImplementedError

    def evaluate(self, node: ast.AST) -> Value:
        if evaluate_leaf := self._leaf_handlers.get(type(node)):
            value = evaluate_leaf(node)
        else:
            value = self.descend("_evaluate_", node)
        if isinstance(value, Unknown):
            self.may_fail_here()  # what we cannot work out, we cannot vouch for
            return value if value.text else Unknown(self._spelling(node), value.origin)
        if isinstance(value, _SEQUENCES) and len(value) > LONGEST_TEXT:
            return Unknown()
        return value

    def descend(self, prefix: str, node: ast.AST) -> Value:
        """Call the node's method. Looking at the stack takes time, so it is done only every few levels."""
        handle = self._handlers.get(type(node))
        if handle is None:
            handle = self._handlers[type(node)] = getattr(self, prefix + type(node).__name__, self.evaluate_children)
        self._depth += 1
        try:
            if self._depth % _LEVELS_PER_LOOK == 0:
                return limits.with_stack_room(partial(handle, node))
            return handle(node)
        finally:
            self._depth -= 1

    def _spelling(self, node: Value) -> str:
        if not 0 < getattr(node, "lineno", 0) <= len(self._lines):
            return ""
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return tree.reveal_holes(self._lines[node.lineno - 1][node.col_offset : end][:LONGEST_SPELLING])

    def evaluate_children(self, node: ast.AST) -> Value:
        from ast import iter_child_nodes

        for child in iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)
        return Unknown()

    def for_each(self, iterable: Value, one_round: Callable[[Value], object], otherwise: Action | None = None) -> None:
        from parsers.inline.engine.loops import run_loop

        self.catching(JumpKind.BREAK, partial(run_loop, self, iterable, one_round, otherwise))

    def decide(self, test: ast.expr) -> bool | None:
        return self.library.truth(self.evaluate(test))

    def make_function(self, node: ast.Lambda | ast.FunctionDef) -> Function:
        parameters = node.args
        positional = parameters.posonlyargs + parameters.args
        pairs = [
            *zip(reversed(positional), reversed(parameters.defaults), strict=False),  # the last ones have defaults
            *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
        ]
        defaults = {parameter.arg: self.evaluate(default) for parameter, default in pairs if default}
        return Function(node, self.scope, defaults)

    _evaluate_Lambda = make_function

    def _evaluate_Constant(self, node: ast.Constant) -> Value:
        value = node.value
        if isinstance(value, bytes):
            return Bytes(tree.reveal_holes(holes.literal(os.fsdecode(value))))
        if isinstance(value, str):
            self.library.world.note_spelled(value)
            return tree.reveal_holes(holes.literal(value))
        return value if is_plain(value) else Unknown()

    def _evaluate_Known(self, node: tree.Known) -> Value:
        return node.value

    def _evaluate_Name(self, node: ast.Name) -> Value:
        if scope := self.scope.holder(node.id):
            return scope.names[node.id]
        if tree.HOLE_PREFIX in node.id:
            return tree.reveal_holes(node.id)
        return self.library.global_name(node.id)

    def _evaluate_NamedExpr(self, node: ast.NamedExpr) -> Value:
        value = self.evaluate(node.value)
        self.assign(node.target, value)
        return value

    def _evaluate_Await(self, node: ast.Await) -> Value:
        return self.evaluate(node.value)

    def _evaluate_Apply(self, node: tree.Apply) -> Value:
        return node.function(self.library, *map(self.evaluate, node.operands))

    def _evaluate_ApplyToEach(self, node: tree.ApplyToEach) -> Value:
        operands = [self.evaluate(operand) for operand in node.operands]
        return self.with_each_choice(operands, partial(node.function, self.library))

    def _evaluate_Series(self, node: tree.Series) -> Value:
        self.run(node.statements)
        return self.evaluate(node.result)

    def _evaluate_JoinedStr(self, node: ast.JoinedStr) -> Value:
        def join(start: Value, end: Value) -> str:
            return self.library.text_of(start) + self.library.text_of(end)

        text: Value = ""
        for part in node.values:
            text = for_each_choice([text, self.evaluate(part)], join)
        return text

    def _evaluate_FormattedValue(self, node: ast.FormattedValue) -> Value:
        value = self.evaluate(node.value)
        if node.conversion == ord("r") or isinstance(value, Bytes):
            value = self.library.call("repr", [value], {})
        if node.format_spec:
            return for_each_choice([value, self.evaluate(node.format_spec)], self.library.formatted)
        return value

    def elements(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values = concatenated([values, self.library.items_of(self.evaluate(node.value))])
            else:
                values.append(self.evaluate(node))
        return values

    def _evaluate_List(self, node: ast.List | ast.Tuple) -> Value:
        return self.elements(node.elts)

    _evaluate_Tuple = _evaluate_List

    def _evaluate_Set(self, node: ast.Set) -> Value:
        return as_set(self.elements(node.elts))

    def _evaluate_Dict(self, node: ast.Dict) -> Value:
        table: dict[Value, Value] = {}
        for key, value_node in zip(node.keys, node.values, strict=True):
            value = self.evaluate(value_node)
            if key:
                self.store(table, self.evaluate(key), value)
            elif isinstance(value, dict):
                table |= value
            else:
                table[self.library.text_of(value)] = Unknown()
        return table

    def _comprehend(self, generators: Sequence[ast.comprehension], produce: Callable[[], Value]) -> Value:
        results: list[Value] = []
        is_exact = True
        iterables: list[Value] = []
        conditions = self.world.open_conditions

        def run_level(level: int) -> None:
            nonlocal is_exact
            if level == len(generators):
                is_exact = is_exact and self.world.open_conditions == conditions
                results.append(produce())
                return
            iterable = self.evaluate(generators[level].iter)
            is_exact = is_exact and self.library.has_sure_size(iterable)
            iterables.append(iterable)
            self.for_each(iterable, partial(run_round, level))

        def run_round(level: int, item: Value) -> None:
            self.world.step()
            self.assign(generators[level].target, item)
            answers = [self.decide(test) for test in generators[level].ifs]
            if False not in answers:
                self.world.under_condition(None in answers, lambda: run_level(level + 1))

        self.in_scope(Scope(self.scope), lambda: run_level(0))
        if not is_exact:
            return Unordered(results)
        return Shuffled(results) if Shuffled in map(type, iterables) else results

    def _evaluate_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp) -> Value:
        return self._comprehend(node.generators, lambda: self.evaluate(node.elt))

    def _evaluate_SetComp(self, node: ast.SetComp) -> Value:
        return as_set(self._evaluate_ListComp(node))

    _evaluate_GeneratorExp = _evaluate_ListComp

    def _evaluate_DictComp(self, node: ast.DictComp) -> Value:
        table: dict[Value, Value] = {}
        self._comprehend(node.generators, lambda: self.store(table, self.evaluate(node.key), self.evaluate(node.value)))
        return table

    def _evaluate_IfExp(self, node: ast.IfExp) -> Value:
        answer = self.decide(node.test)
        if answer is not None:
            return self.evaluate(node.body if answer else node.orelse)
        results: list[Value] = []
        self.alternatives([partial(self._collect, results, side) for side in (node.body, node.orelse)])
        return either(results)

    def _collect(self, results: list[Value], node: ast.expr) -> None:
        results.append(self.evaluate(node))

    def _evaluate_BoolOp(self, node: ast.BoolOp) -> Value:
        value = self.evaluate(node.values[0])
        answer, decisive = self.library.truth(value), isinstance(node.op, ast.Or)
        if answer == decisive or len(node.values) == 1:
            return value
        rest = ast.BoolOp(node.op, node.values[1:])
        if answer is not None:
            return self.evaluate(rest)
        results = [choice for choice in choices_of(value) if self.library.truth(choice) in (None, decisive)]
        self.maybe(partial(self._collect, results, rest))
        return either(results)

    def _evaluate_UnaryOp(self, node: ast.UnaryOp) -> Value:
        value = self.evaluate(node.operand)
        if isinstance(node.op, ast.Not) and (answer := self.library.truth(value)) is not None:
            return not answer
        if isinstance(node.op, ast.USub) and isinstance(value, int):
            return -value
        return Unknown()

    def _evaluate_Compare(self, node: ast.Compare) -> Value:
        operands = [self.evaluate(operand) for operand in (node.left, *node.comparators)]
        if len(operands) != 2:
            return Unknown()
        return for_each_choice(operands, partial(operators.compare, self.library, node.ops[0]))

    def _evaluate_BinOp(self, node: ast.BinOp) -> Value:
        return self.operate(node.op, self.evaluate(node.left), self.evaluate(node.right))

    def operate(self, symbol: ast.operator, left: Value, right: Value) -> Value:
        return for_each_choice([left, right], partial(operators.operate, self.library, symbol))

    def _evaluate_Attribute(self, node: ast.Attribute) -> Value:
        return self.attribute(self.evaluate(node.value), node.attr)

    def _evaluate_Subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.evaluate(node.value), node.slice
        if not isinstance(index, ast.Slice):
            return self.item(owner, self.evaluate(index))
        bounds = [self.evaluate(bound) if bound else None for bound in (index.lower, index.upper, index.step)]
        return for_each_choice([owner], lambda value: operators.sliced(value, bounds))

    def _evaluate_Call(self, node: ast.Call) -> Value:
        function, arguments = self.evaluate(node.func), self.elements(node.args)
        if isinstance(arguments, Unordered) and arguments and not is_known_text(arguments[-1]):
            arguments.append(arguments[-1])  # it may stand for a further argument, such as a mode
        tables = [{key.arg: self.evaluate(key.value)} if key.arg else self.evaluate(key.value) for key in node.keywords]
        if not isinstance(function, Reference | Method):  # the program's own code runs once, whatever it is given
            self.escape([table for table in tables if isinstance(table, Either)])
            return self.call(function, list(arguments), _keywords(tables))
        return self.with_each_choice(tables, lambda *chosen: self.call(function, list(arguments), _keywords(chosen)))


def _keywords(tables: Sequence[Value]) -> dict[str, Value]:
    keywords: dict[str, Value] = {}
    for table in tables:
        if isinstance(table, dict):
            keywords |= {str(name) if is_known_text(name) else ANY_KEYWORD: item for name, item in table.items()}
        else:
            keywords[ANY_KEYWORD] = Unknown()
    return keywords

"""`goto` and `redo`, as a run of statements that is started again from one of its sections."""

from __future__ import annotations

import ast

from parsers.inline.common.grammars import Names
from parsers.inline.engine import tree


class Sections:
    def __init__(self, names: Names) -> None:
        self._label = names.fresh("<sections>")
        self._start = names.fresh("<start>")  # the variable that holds the number of the section to start from
        self._is_pending = names.fresh("<pending>")

    def jump_to(self, number: int) -> ast.expr:
        steps = [_assign(self._start, number), _assign(self._is_pending, True)]
        return tree.Series(steps, tree.Leave(self._label, tree.nothing()))

    def running(self, sections: list[list[ast.stmt]]) -> ast.expr:
        steps: list[ast.stmt] = []
        for number, statements in enumerate(sections):
            is_reached = ast.Compare(tree.load(self._start), [ast.LtE()], [ast.Constant(number)])
            steps.append(ast.If(is_reached, statements, []))
        one_pass = ast.Expr(tree.Labelled(self._label, tree.as_expression(*steps)))
        passes = tree.Again(tree.load(self._is_pending), [_assign(self._is_pending, False), one_pass])
        return tree.Series([_assign(self._start, 0), _assign(self._is_pending, True), passes], tree.unknown())


def _assign(name: str, value: int) -> ast.stmt:
    return ast.Assign([tree.local(name)], ast.Constant(value))

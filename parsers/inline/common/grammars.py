"""Parsing with tree-sitter, and what each translator from its trees needs."""

from __future__ import annotations

import ast
from collections.abc import Callable

import tree_sitter
from tree_sitter import Node


def parse(grammar: object, code: str) -> Node:
    return tree_sitter.Parser(tree_sitter.Language(grammar)).parse(code.encode(errors="replace")).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def operator_of(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without those that may stand anywhere, such as comments."""
    if node is None:
        return []
    return [child for child in node.named_children if child.is_error or not child.is_extra]


def located(expression: ast.expr, node: Node) -> ast.expr:
    """So that a block can quote the code whose value is unknown."""
    (first_row, first_column), (last_row, last_column) = node.start_point, node.end_point
    expression.lineno, expression.col_offset = first_row + 1, first_column
    expression.end_lineno, expression.end_col_offset = last_row + 1, last_column
    return expression


class Names:
    """Gives each declared variable a name of its own, which is how block scopes survive a translation."""

    def __init__(self, serial: Callable[[], int]) -> None:
        self._serial = serial
        self._scopes: list[dict[str, str]] = [{}]

    def enter(self) -> None:
        self._scopes.append({})

    def leave(self) -> None:
        self._scopes.pop()

    def fresh(self, name: str) -> str:
        return f"{name}#{self._serial()}"

    def declare(self, name: str) -> str:
        return self._scopes[-1].setdefault(name, self.fresh(name))

    def find(self, name: str) -> str | None:
        for scope in reversed(self._scopes):
            if name in scope:
                return scope[name]
        return None

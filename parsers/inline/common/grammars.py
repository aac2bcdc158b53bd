"""Parsing with tree-sitter, and what each translator from its trees needs."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Collection, Iterator

import tree_sitter
from tree_sitter import Node

from parsers import limits

MOST_REPAIRS = 50
LOGICAL_OPERATORS: dict[str, type[ast.boolop]] = {"&&": ast.And, "and": ast.And, "||": ast.Or, "or": ast.Or}


class Repair:
    """Text to put in place of a piece of source that the grammar misreads, which means the same and is read right."""

    def __init__(self, node: Node, text: str) -> None:
        self.start = node.start_byte
        self.end = node.end_byte
        self.text = text


def parse(grammar: object, code: str) -> Node:
    return tree_sitter.Parser(tree_sitter.Language(grammar)).parse(code.encode(errors="replace")).root_node


def parse_whole(grammar: object, code: str, first_repair: Callable[[Node], Repair | None]) -> Node | None:
    """None unless all of the code parses. One misreading may cause others, so they are repaired one by one."""
    for _ in range(MOST_REPAIRS):
        root = parse(grammar, code)
        limits.TOKENS.check(root.descendant_count // 2)
        repair = first_repair(root)
        if repair is None:
            return None if root.has_error else root
        source = code.encode(errors="replace")
        code = (source[: repair.start] + repair.text.encode() + source[repair.end :]).decode()
    return None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def text_between(node: Node, start: int, end: int) -> str:
    """Part of the node's text, by offsets in the whole source."""
    return (node.text or b"")[start - node.start_byte : end - node.start_byte].decode(errors="replace")


def operator_of(node: Node) -> str:
    return text_of(node.child_by_field_name("operator"))


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def integer_in(text: str) -> int | None:
    """A literal of Perl or Ruby, in which a leading zero means octal."""
    try:
        return int(text, 8) if re.fullmatch("0[0-7]+", text) else int(text, 0)
    except ValueError:
        return None


def here_documents(root: Node, opening_types: Collection[str], body_type: str) -> dict[int, Node]:
    """Each body, by the offset of its opening. The grammars leave a body where it stands, apart from that."""
    if b"<<" not in (root.text or b""):
        return {}
    openings, bodies = [], []
    for node in descendants(root):
        if node.type in opening_types:
            openings.append(node.start_byte)
        elif node.type == body_type:
            bodies.append(node)
    return dict(zip(openings, bodies, strict=False))


def string_constant(text: str) -> ast.expr:
    """Escapes give bytes one by one, and several of them may spell one character."""
    return ast.Constant(os.fsdecode(os.fsencode(text)))


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without those that may stand anywhere, such as comments."""
    if node is None:
        return []
    return [child for child in node.named_children if child.is_error or not child.is_extra]


def descendants(root: Node) -> Iterator[Node]:
    """In the order of the source."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def located(expression: ast.expr, node: Node) -> ast.expr:
    """So that a block can quote the code whose value is unknown."""
    (first_row, first_column), (last_row, last_column) = node.start_point, node.end_point
    expression.lineno, expression.col_offset = first_row + 1, first_column
    expression.end_lineno, expression.end_col_offset = last_row + 1, last_column
    return expression


class Names:
    """Gives each declared variable a name of its own, which is how block scopes survive a translation."""

    def __init__(self, serial: Callable[[], int], visible: dict[str, str] | None = None) -> None:
        self._serial = serial
        self._scopes = [dict(visible or {})]

    def apart(self) -> Names:
        """For a function that sees none of the variables around it."""
        return Names(self._serial)

    def enter(self) -> None:
        self._scopes.append({})

    def leave(self) -> list[str]:
        """Gives the variables that end here."""
        return list(self._scopes.pop().values())

    def fresh(self, name: str) -> str:
        return f"{name}#{self._serial()}"

    def declare(self, name: str) -> str:
        return self._scopes[-1].setdefault(name, self.fresh(name))

    def redeclare(self, name: str, unique: str) -> None:
        self._scopes[-1][name] = unique

    def find(self, name: str) -> str | None:
        for scope in reversed(self._scopes):
            if name in scope:
                return scope[name]
        return None

    def visible(self) -> dict[str, str]:
        return {name: unique for scope in self._scopes for name, unique in scope.items()}

"""What the grammar misreads because it does not know which names are variables."""

from __future__ import annotations

import re

from tree_sitter import Node

from parsers.inline.common.grammars import (
    Repair,
    descendants,
    text_between,
    text_of,
)

_BINDERS = set(
    "left_assignment_list destructured_left_assignment rest_assignment block_parameters method_parameters "
    "lambda_parameters destructured_parameter exception_variable".split()
)
_BINDING_FIELDS = {"assignment": "left", "operator_assignment": "left", "for": "pattern"}
_BINDING_FIELDS |= dict.fromkeys(("optional_parameter", "keyword_parameter", "splat_parameter"), "name")


def _is_bound(identifier: Node) -> bool:
    parent = identifier.parent
    if parent is None:
        return False
    if parent.type in _BINDERS:
        return True
    return parent.type in _BINDING_FIELDS and parent.child_by_field_name(_BINDING_FIELDS[parent.type]) == identifier


def first_repair(root: Node) -> Repair | None:
    """After a variable, `/2` divides and `[0]` indexes. The grammar, which knows no variables, sees arguments."""
    scopes: list[tuple[int, set[str]]] = [(root.end_byte + 1, set())]  # where each ends, and its variables
    for node in descendants(root):
        while node.start_byte >= scopes[-1][0]:
            scopes.pop()
        if node.type in ("method", "singleton_method", "class", "module") and node.is_named:
            scopes.append((node.end_byte, set()))
        elif node.type in ("block", "do_block", "lambda"):
            scopes.append((node.end_byte, set(scopes[-1][1])))
        elif node.type == "identifier" and _is_bound(node):
            scopes[-1][1].add(text_of(node))
        elif node.type == "identifier" and text_of(node) in scopes[-1][1] and _is_taken_for_call(node, root):
            return Repair(node, f"(({text_of(node)}))")
    return None


def _is_taken_for_call(identifier: Node, root: Node) -> bool:
    """Where the code does not parse, what it was taken for cannot be told."""
    following = text_between(root, identifier.end_byte, identifier.end_byte + 20)
    if identifier.parent is None or not re.match(r"[ \t]+(?:[-+*&/%?\[]|<<)[^\s=]", following):
        return False
    if text_of(identifier.prev_sibling) in (".", "&.", "::", "def"):
        return False
    return root.has_error or identifier.parent.child_by_field_name("method") == identifier

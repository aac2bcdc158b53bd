"""The patterns of `case ... in`, `=>` and `in`, as those that the interpreter matches."""

from __future__ import annotations

import ast

from tree_sitter import Node

from parsers.inline.common.grammars import first_part, parts_of, text_of
from parsers.inline.engine import matching, tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Value
from parsers.inline.ruby.expressions import ExpressionTranslator
from parsers.inline.ruby.messages import send


def _has_value(library: Library, expected: Value, subject: Value) -> Value:
    return send(library, expected, "===", [subject])


def _unsure(pattern: ast.pattern) -> ast.pattern:
    """It matches only if something else holds too, which is not worked out."""
    return ast.MatchClass(tree.load("list"), [pattern], [], [])


class PatternTranslator(ExpressionTranslator):
    def pattern_test(self, node: Node, subject: ast.expr) -> ast.expr:
        pattern, guard = self._pattern(node.child_by_field_name("pattern")), node.child_by_field_name("guard")
        condition = self.part(guard, "condition") if guard else None
        if condition and guard and guard.type == "unless_guard":
            condition = tree.negated(condition)
        return matching.pattern_test(subject, pattern, condition, _has_value, tree.load)

    def _translate_test_pattern(self, node: Node) -> ast.expr:
        return self.pattern_test(node, self.part(node, "value"))

    def _translate_match_pattern(self, node: Node) -> ast.expr:
        return tree.as_expression(ast.Assert(self._translate_test_pattern(node), None))

    def _pattern(self, node: Node | None) -> ast.pattern:
        if node is None:
            return ast.MatchAs(None, None)
        match node.type:
            case "identifier":
                return ast.MatchAs(None, self._captured(node))
            case "as_pattern":
                inner = self._pattern(node.child_by_field_name("value"))
                return ast.MatchAs(inner, self._captured(node.child_by_field_name("name")))
            case "splat_parameter":
                return ast.MatchStar(self._captured(first_part(node)))
            case "alternative_pattern":
                return ast.MatchOr([self._pattern(part) for part in parts_of(node)])
            case "parenthesized_pattern":
                return self._pattern(first_part(node))
            case "array_pattern" | "find_pattern" | "hash_pattern":
                return self._container(node)
            case "variable_reference_pattern" | "expression_reference_pattern":
                return ast.MatchValue(self.expression(first_part(node)))
        return ast.MatchValue(self.expression(node))

    def _captured(self, name: Node | None) -> str | None:
        return self.variable(text_of(name)) if name else None

    def _container(self, node: Node) -> ast.pattern:
        kind = node.child_by_field_name("class")
        parts = [part for part in parts_of(node) if part != kind]
        if node.type == "hash_pattern":
            pattern = self._hash(parts)
        else:
            items = [self._pattern(part) for part in parts]
            if text_of(node).rstrip("]) \n").endswith(","):
                items.append(ast.MatchStar(None))
            pattern = ast.MatchSequence(items)
        return _unsure(pattern) if kind else pattern

    def _hash(self, parts: list[Node]) -> ast.pattern:
        pattern = ast.MatchMapping([], [], None)
        for part in parts:
            key, value = part.child_by_field_name("key"), part.child_by_field_name("value")
            if key is None:
                pattern.rest = self._captured(first_part(part))
                continue
            pattern.keys.append(self.expression(key))
            pattern.patterns.append(self._pattern(value) if value else ast.MatchAs(None, self._captured(key)))
        # Symbols and strings are not told apart, and `{}` and `**nil` allow no other keys.
        return _unsure(pattern)

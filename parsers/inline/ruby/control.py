"""Ruby's conditions, loops and handlers of errors, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from parsers.inline.common.grammars import (
    Names,
    descendants,
    first_part,
    parts_of,
    text_of,
)
from parsers.inline.engine import tree
from parsers.inline.ruby import objects
from parsers.inline.ruby.expressions import sending
from parsers.inline.ruby.messages import SELF
from parsers.inline.ruby.patterns import PatternTranslator


class ControlTranslator(PatternTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        self._labels = dict.fromkeys(("return", "break", "next"), "<program>")  # what each keyword leaves

    def _leaving(self, labels: dict[str, str], body: Node | None) -> ast.expr:
        outer, self._labels = self._labels, self._labels | labels
        translated = self.expression(body)
        self._labels = outer
        return translated

    def _translate_return(self, node: Node) -> ast.expr:
        values = self.arguments(self.listed(node))
        if not values:
            value = tree.nothing()
        elif len(values) == 1 and not isinstance(values[0], ast.Starred):
            value = values[0]
        else:
            value = tree.list_of(values)
        return tree.Leave(self._labels[node.type], value)

    _translate_break = _translate_next = _translate_return

    def _translate_then(self, node: Node) -> ast.expr:
        return self.series(parts_of(node))

    _translate_else = _translate_do = _translate_ensure = _translate_block_body = _translate_then
    _translate_parenthesized_statements = _translate_begin_block = _translate_in = _translate_then

    def _translate_empty_statement(self, node: Node) -> ast.expr:
        return tree.nothing()

    def _test(self, node: Node) -> ast.expr:
        test = self.part(node, "condition")
        return tree.negated(test) if node.type.startswith(("unless", "until")) else test

    def _translate_if(self, node: Node) -> ast.expr:
        return ast.IfExp(self._test(node), self.part(node, "consequence"), self.part(node, "alternative"))

    _translate_unless = _translate_elsif = _translate_conditional = _translate_if

    def _translate_if_modifier(self, node: Node) -> ast.expr:
        body = self.part(node, "body")
        return ast.IfExp(self._test(node), body, tree.nothing())

    _translate_unless_modifier = _translate_if_modifier

    def _translate_case(self, node: Node) -> ast.expr:
        subject, name = node.child_by_field_name("value"), self.names.fresh("<subject>")
        start = ast.Assign([tree.local(name)], self.expression(subject))
        branches = []
        result = tree.nothing()
        for clause in parts_of(node):
            if clause.type in ("when", "in_clause"):
                branches.append((self._case_test(clause, name if subject else None), self.part(clause, "body")))
            elif clause.type == "else":
                result = self.expression(clause)
        for test, body in reversed(branches):
            result = ast.IfExp(test, body, result)
        return tree.Series([start], result)

    _translate_case_match = _translate_case

    def _case_test(self, clause: Node, subject: str | None) -> ast.expr:
        if clause.type == "in_clause":
            return self.pattern_test(clause, tree.load(subject or ""))
        tests = [self.series(parts_of(pattern)) for pattern in clause.children_by_field_name("pattern")]
        if subject:
            tests = [sending(test, "===", [tree.load(subject)]) for test in tests]
        return ast.BoolOp(ast.Or(), tests)

    def _loop_body(self, loop: Node, label: str) -> list[ast.stmt]:
        round_label = self.names.fresh("<round>")
        body = self._leaving({"break": label, "next": round_label}, loop.child_by_field_name("body"))
        return [ast.Expr(tree.Labelled(round_label, body))]

    def _translate_while(self, node: Node) -> ast.expr:
        label, body = self.names.fresh("<loop>"), node.child_by_field_name("body")
        loop: ast.stmt
        if node.type == "while" and (reading := self._line_reading(node.child_by_field_name("condition"))):
            loop = self._for(node, *reading, label)
        elif node.type.endswith("modifier") and body and body.type == "begin":  # it runs before the first test
            steps = self._loop_body(node, label)
            loop = tree.Loop(ast.Constant(True), steps, [ast.If(self._test(node), [], [ast.Break()])])
        elif node.type.endswith("modifier"):
            steps = self._loop_body(node, label)
            loop = tree.Loop(self._test(node), steps)
        else:
            loop = tree.Loop(self._test(node), self._loop_body(node, label))
        return tree.Labelled(label, tree.as_expression(loop))

    _translate_until = _translate_while_modifier = _translate_until_modifier = _translate_while

    def _line_reading(self, test: Node | None) -> tuple[Node | None, ast.expr] | None:
        """Of `line = file.gets`, the variable and all the lines."""
        while test and test.type == "parenthesized_statements" and len(parts_of(test)) == 1:
            test = parts_of(test)[0]
        call = test.child_by_field_name("right") if test and test.type == "assignment" else None
        if test is None or call is None or not re.fullmatch(r"(?:[$\w]+\.)?gets", text_of(call)):
            return None
        source = self.part(call, "receiver") if call.type == "call" else tree.load("ARGF")
        return test.child_by_field_name("left"), sending(source, "readlines", [])

    def _translate_for(self, node: Node) -> ast.expr:
        label = self.names.fresh("<loop>")
        loop = self._for(node, node.child_by_field_name("pattern"), self.part(node, "value"), label)
        return tree.Labelled(label, tree.as_expression(loop))

    def _for(self, loop: Node, target: Node | None, items: ast.expr, label: str) -> ast.stmt:
        item = self.names.fresh("<item>")
        binding = ast.Expr(self.assignment(target, tree.load(item)))
        return ast.For(tree.local(item), sending(items, "to_a", []), [binding, *self._loop_body(loop, label)], [])

    def _translate_begin(self, node: Node) -> ast.expr:
        parts = parts_of(node)
        body = self.series([part for part in parts if part.type not in ("rescue", "else", "ensure")])
        handlers = [self._rescue(part) for part in parts if part.type == "rescue"]
        otherwise = [self.expression(part) for part in parts if part.type == "else"]
        final = [ast.Expr(self.expression(part)) for part in parts if part.type == "ensure"]
        if not handlers and not final:
            return body
        guarded = tree.guarded_value(self.names.fresh("<result>"), body, handlers, final, otherwise)
        if any(part.type == "retry" for part in descendants(node)):
            again = tree.Loop(tree.unknown(), [ast.Expr(guarded)])
            return tree.Series([ast.Expr(guarded), again], tree.unknown())
        return guarded

    _translate_body_statement = _translate_begin

    def _rescue(self, node: Node) -> ast.expr:
        variable = first_part(node.child_by_field_name("variable"))
        return tree.Series(
            [ast.Expr(self.assignment(variable, tree.ApplyToEach(objects.as_error, tree.caught_error())))],
            self.part(node, "body"),
        )

    def _translate_rescue_modifier(self, node: Node) -> ast.expr:
        return tree.guarded_value(self.names.fresh("<result>"), self.part(node, "body"), [self.part(node, "handler")])

    def _translate_end_block(self, node: Node) -> ast.expr:
        handler = tree.function_of([], [ast.Return(self.series(parts_of(node)))])
        return sending(tree.load(SELF), "at_exit", [], handler)

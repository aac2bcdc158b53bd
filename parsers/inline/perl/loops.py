"""Perl's loops and the jumps within them, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from parsers.inline.common import containers
from parsers.inline.common.grammars import Names, first_part, located, parts_of, text_of
from parsers.inline.engine import tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Unordered, Value
from parsers.inline.perl import data
from parsers.inline.perl.expressions import ExpressionTranslator
from parsers.inline.perl.jumps import Sections
from parsers.inline.perl.literals import Unsure
from parsers.inline.perl.variables import Translate, is_list_target

_READS_AN_ITEM = r"<.*>|(?:readline|readdir|glob|each)\b.*"


def _keyword(node: Node) -> str:
    """The word that makes a statement a condition or a loop."""
    words = ("if", "unless", "elsif", "while", "until")
    return next(child.type for child in node.children if not child.is_named and child.type in words)


def label_of(statement: Node | None) -> str:
    """Empty if it has none."""
    if statement is None or statement.type != "statement_label":
        return ""
    return text_of(statement.child_by_field_name("label"))


def _only_array(listed: list[Node]) -> Node | None:
    if len(listed) != 1:
        return None
    if listed[0].type == "parenthesized_expression":
        return _only_array(parts_of(listed[0]))
    return listed[0] if listed[0].type in ("array", "array_deref_expression") else None


def _in_order(library: Library, items: list[Value], comparison: Value) -> Value:
    library.interpreter.escape([comparison])
    is_textual = comparison is None and all(isinstance(item, str) for item in items)
    return containers.in_order(items) if is_textual else Unordered(items)


class LoopTranslator(ExpressionTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        self._jumps: dict[str, ast.expr] = {}  # what `goto LABEL`, `redo` and `redo LABEL` do from here

    def _step(self, node: Node, last: Translate) -> ast.expr:
        raise NotImplementedError

    def _jump(self, node: Node) -> ast.expr:
        spelled = " ".join(text_of(node).split())
        if spelled not in self._jumps:  # it is computed, or leads out of a subroutine or into a block
            raise Unsure
        return self._jumps[spelled]

    def _test(self, node: Node) -> ast.expr:
        test = self.one(node.child_by_field_name("condition"))
        return tree.negated(test) if _keyword(node) in ("unless", "until") else test

    def _own_variable(self, variable: Node | None) -> str:
        name = text_of(variable) or "<unnamed>"
        self.names.redeclare(name, unique := self.names.fresh(name))
        return unique

    def _one_statement_label(self, node: Node) -> ast.expr:
        statement = node.child_by_field_name("statement")
        body = self._step(statement, self.one) if statement else tree.nothing()
        return tree.Labelled(f"last {label_of(node)}", body)

    def _one_loopex_expression(self, node: Node) -> ast.expr:
        keyword = text_of(node.child_by_field_name("loopex"))
        if keyword == "redo":
            return self._jump(node)
        if parts_of(node):
            return tree.Leave(f"{keyword} {text_of(parts_of(node)[0])}", tree.nothing())
        return tree.as_expression(ast.Break() if keyword == "last" else ast.Continue())

    def _round(self, loop: Node) -> list[ast.stmt]:
        """One round of a loop's body, which `next` ends, and then its `continue` block."""
        may_redo = not loop.type.startswith("postfix") and re.search(r"\bredo\b", text_of(loop))
        body = self._redoable_body(loop) if may_redo else self._loop_body(loop)
        if label := label_of(loop.parent):
            body = tree.Labelled(f"next {label}", body)
        if after := loop.child_by_field_name("continue"):
            return [tree.guarded([ast.Expr(body)], [], [ast.Expr(self.one(after))])]
        return [ast.Expr(body)]

    def _loop_body(self, loop: Node) -> ast.expr:
        if loop.type == "block_statement":
            return self.block(loop, self.one)
        return self._step(loop.child_by_field_name("block") or parts_of(loop)[0], self.one)

    def _redoable_body(self, loop: Node) -> ast.expr:
        sections, outer = Sections(self.names), self._jumps
        self._jumps = outer | dict.fromkeys(("redo", f"redo {label_of(loop.parent)}"), sections.jump_to(0))
        body = self._loop_body(loop)
        self._jumps = outer
        return sections.running([[ast.Expr(body)]])

    def _one_block_statement(self, node: Node) -> ast.expr:
        """It is a loop of one round."""
        return tree.as_expression(tree.Loop(ast.Constant(True), self._round(node), [ast.Break()]))

    def _one_loop_statement(self, node: Node) -> ast.expr:
        self.names.enter()
        reading = self._reading(node.child_by_field_name("condition")) if _keyword(node) == "while" else None
        if reading:
            item = self.names.fresh("<item>")
            target, source = reading
            items = self._all_read(target, source)
            binding = self.assignment(target, tree.load(item)) if target else self.store_in(None, tree.load(item))
            loop: ast.stmt = ast.For(tree.local(item), items, [ast.Expr(binding), *self._round(node)], [])
        elif parts_of(node)[0].type == "do_expression":  # it runs before the first test
            loop = tree.Loop(ast.Constant(True), self._round(node), [ast.If(self._test(node), [], [ast.Break()])])
        else:
            loop = tree.Loop(self._test(node), self._round(node))
        self.names.leave()
        return tree.as_expression(loop)

    _one_postfix_loop_expression = _one_loop_statement

    def _all_read(self, target: Node | None, source: Node) -> ast.expr:
        """What each round assigns."""
        takes_list = target is not None and is_list_target(target)
        if text_of(source).startswith("each"):
            return tree.Apply(data.pairs_or_keys, self.container(parts_of(source)[0]), ast.Constant(takes_list))
        return tree.list_of([self.many(source)]) if takes_list else self.many(source)

    def _reading(self, test: Node | None) -> tuple[Node | None, Node] | None:
        """Of `while (my $line = <$file>)` and its like, the variable and what is read."""
        while test and (test.type == "parenthesized_expression" or re.match(r"defined\b", text_of(test))):
            if not test.type.startswith(("parenthesized", "func1op")):
                return None
            test = first_part(test)
        target = test.child_by_field_name("left") if test and test.type == "assignment_expression" else None
        source = test.child_by_field_name("right") if test and target else test
        if source is None or source.child_by_field_name("left") or not re.fullmatch(_READS_AN_ITEM, text_of(source)):
            return None
        return target, source

    def _one_cstyle_for_statement(self, node: Node) -> ast.expr:
        self.names.enter()
        start, test, step = (self._clause(node, name) for name in ("initialiser", "condition", "iterator"))
        loop = tree.Loop(test, self._round(node), [ast.Expr(step)])
        self.names.leave()
        return tree.Series([ast.Expr(start), loop], tree.nothing())

    def _clause(self, loop: Node, name: str) -> ast.expr:
        clause = loop.child_by_field_name(name)
        return self._step(clause, self.one) if clause and clause.is_named else ast.Constant(True)

    def _one_for_statement(self, node: Node) -> ast.expr:
        listed = [part for part in node.children_by_field_name("list") if part.is_named]
        items, variable = self.all_of(listed), node.child_by_field_name("variable")
        if variables := [part for part in node.children_by_field_name("variables") if part.is_named]:
            return self._each_group(node, variables, items)
        if array := _only_array(listed):
            items = tree.Apply(data.live_items_in, located(self.container(array), array))
        self.names.enter()
        if any(child.type in ("my", "state") for child in node.children):
            target = tree.local(self._own_variable(variable))
        else:
            name = self.variable_name(variable) if variable else None
            target = tree.load(name or data.TOPIC)
        loop = self._each(target, listed, items, self._round(node))
        self.names.leave()
        return loop

    _one_postfix_for_expression = _one_for_statement

    def _each_group(self, loop: Node, variables: list[Node], items: ast.expr) -> ast.expr:
        """`for my ($key, $value) (...)`."""
        self.names.enter()
        targets = ast.Tuple([tree.local(self._own_variable(variable)) for variable in variables], ast.Store())
        groups = tree.ApplyToEach(containers.in_groups, items, ast.Constant(len(variables)))
        statement = ast.For(targets, groups, self._round(loop), [])
        self.names.leave()
        return tree.as_expression(statement)

    def _each(self, target: ast.Name, listed: list[Node], items: ast.expr, body: list[ast.stmt]) -> ast.expr:
        """The variable is each item itself, and gets its old value back afterwards."""
        item, saved = self.names.fresh("<item>"), self.names.fresh("<saved>")
        current = tree.load(target.id)
        for source in listed:
            if source.type in ("array", "array_deref_expression"):
                body.append(ast.Expr(tree.Apply(data.write_back, self.container(source), tree.load(item), current)))
            elif source.type == "scalar" and len(listed) == 1:
                body.append(ast.Expr(self.store_in(source, current)))
        loop = ast.For(tree.local(item), items, [ast.Assign([target], tree.load(item)), *body], [])
        if isinstance(target.ctx, ast.Store):
            return tree.as_expression(loop)
        steps = [ast.Assign([tree.local(saved)], current), loop, ast.Assign([target], tree.load(saved))]
        return tree.Series(steps, tree.nothing())

    def _many_map_grep_expression(self, node: Node) -> ast.expr:
        callback, *listed = parts_of(node)
        items, results = self.all_of(listed), self.names.fresh("<results>")
        is_map = text_of(node).startswith("map")
        translate = self.returned if is_map else self.one
        value = self.block(callback, translate) if callback.type == "block" else translate(callback)
        if is_map:
            step: ast.stmt = ast.AugAssign(tree.local(results), ast.Add(), tree.Apply(data.as_list, value))
        else:
            keep = ast.AugAssign(tree.local(results), ast.Add(), tree.list_of([tree.load(data.TOPIC)]))
            step = ast.If(value, [keep], [])
        loop = self._each(tree.load(data.TOPIC), listed, items, [step])
        steps = [ast.Assign([tree.local(results)], tree.list_of([])), ast.Expr(loop)]
        return tree.Series(steps, tree.Apply(data.items_in, tree.load(results)))

    def _one_map_grep_expression(self, node: Node) -> ast.expr:
        return tree.ApplyToEach(data.size_of, self.many(node))

    def _many_sort_expression(self, node: Node) -> ast.expr:
        callback = node.child_by_field_name("callback")
        items = self.all_of([part for part in parts_of(node) if part != callback])
        comparison = self.function(callback) if callback and callback.type == "block" else self.one(callback)
        return tree.Apply(_in_order, items, comparison)

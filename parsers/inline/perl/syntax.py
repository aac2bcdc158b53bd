"""Perl, parsed by tree-sitter: its statements and subroutines, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import ctypes
import re

import tree_sitter_perl
from tree_sitter import Node

from parsers.inline.common import containers
from parsers.inline.common.grammars import Names, Repair, descendants, first_part, parse_whole, parts_of, text_of
from parsers.inline.engine import tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import TextReader, Unordered, Value
from parsers.inline.perl import calling, data
from parsers.inline.perl.expressions import ExpressionTranslator, call_named
from parsers.inline.perl.jumps import Sections
from parsers.inline.perl.literals import Unsure
from parsers.inline.perl.variables import Translate, is_list_target

_NOT_CODE = {"eof_marker", "data_section", "pod", "heredoc_content", "use_version_statement", "format_statement"}
_CAPSULE_NAME = b"tree_sitter.Language"  # a capsule keeps no copy of it
_READS_AN_ITEM = r"<.*>|(?:readline|readdir|glob|each)\b.*"


def translate(code: str, names: Names) -> tuple[ast.expr, set[str]] | None:
    """The program, and the global variables that start out empty. None unless all of it can be followed."""
    root = parse_whole(_grammar(), code + "\n", _first_repair)
    if root is None:
        return None
    translator = _Translator(root, names)
    try:
        body = translator.block(root, translator.one)
    except Unsure:
        return None
    steps = translator.definitions + translator.preamble
    if translator.has_undeclared_variable and _is_strict(code):
        steps.insert(0, ast.Expr(tree.unknown()))  # it may not compile
    for part in parts_of(root):
        if part.type == "data_section":
            text = text_of(part).partition("\n")[2].removesuffix("\n")  # the line end that was added above
            steps.append(ast.Assign([tree.load("*DATA")], tree.Known(TextReader(text))))
    return tree.Series(steps, body), translator.own_globals


def _grammar() -> object:
    """The wheel gives a bare address, where tree-sitter wants a capsule and warns about anything else."""
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    grammar = tree_sitter_perl.language()
    if isinstance(grammar, int):
        return prototype(("PyCapsule_New", ctypes.pythonapi))(grammar, _CAPSULE_NAME, None)
    return grammar


def _first_repair(root: Node) -> Repair | None:
    for node in descendants(root):
        text = text_of(node) if node.type in ("number", "function") else ""
        following = text_of(node.next_sibling) if text else ""
        if text.endswith(".") and following.startswith("."):  # the grammar reads `1..3` as `1.` `.` `3`
            return Repair(node, f"{text[:-1]} .")
        if re.fullmatch(r"[A-Z][A-Z0-9_]*", text) and re.match(r"/|<[^<]", following) and not _is_printed_to(node):
            return Repair(node, f"{text}()")  # a constant that is divided or compared
    return None


def _is_printed_to(name: Node) -> bool:
    before = name.parent.prev_sibling if name.parent else None
    return text_of(before) in ("print", "printf", "say")


def _keyword(node: Node) -> str:
    """The word that makes a statement a condition or a loop."""
    words = ("if", "unless", "elsif", "while", "until")
    return next(child.type for child in node.children if not child.is_named and child.type in words)


def _label_of(statement: Node | None) -> str:
    """Empty if it has none."""
    if statement is None or statement.type != "statement_label":
        return ""
    return text_of(statement.child_by_field_name("label"))


def _is_strict(code: str) -> bool:
    return bool(re.search(r"\buse\s+(?:strict|v?5\.)", code))


def _in_order(library: Library, items: list[Value], comparison: Value) -> Value:
    library.interpreter.escape([comparison])
    is_textual = comparison is None and all(isinstance(item, str) for item in items)
    return containers.in_order(items) if is_textual else Unordered(items)


class _Translator(ExpressionTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        # What Perl does while it compiles, wherever it stands.
        self.definitions: list[ast.stmt] = []
        self.preamble: list[ast.stmt] = []
        self._jumps: dict[str, ast.expr] = {}  # what `goto LABEL`, `redo` and `redo LABEL` do from here

    def block(self, node: Node | None, last: Translate) -> ast.expr:
        statements = [part for part in parts_of(node) if part.type not in _NOT_CODE]
        if node and node.child_by_field_name("continue"):
            raise Unsure
        outer, self.restorations = self.restorations, list[ast.stmt]()
        self.names.enter()
        if any(map(_label_of, statements)) and re.search(r"\bgoto\b", text_of(node)):
            body = self._with_gotos(statements)
        else:
            steps = [ast.Expr(self._step(statement, self.one)) for statement in statements[:-1]]
            body = tree.Series(steps, self._step(statements[-1], last) if statements else tree.nothing())
        self.names.leave()
        restorations, self.restorations = self.restorations, outer
        return self._guarded(body, [], restorations) if restorations else body

    def _with_gotos(self, statements: list[Node]) -> ast.expr:
        sections, outer = Sections(self.names), self._jumps
        labels = filter(None, map(_label_of, statements))
        self._jumps = outer | {f"goto {label}": sections.jump_to(number) for number, label in enumerate(labels, 1)}
        translated: list[list[ast.stmt]] = [[]]
        for statement in statements:
            if _label_of(statement):
                translated.append([])
            translated[-1].append(ast.Expr(self._step(statement, self.one)))
        self._jumps = outer
        return sections.running(translated)

    def _jump(self, node: Node) -> ast.expr:
        spelled = " ".join(text_of(node).split())
        if spelled not in self._jumps:  # it is computed, or leads out of a subroutine or into a block
            raise Unsure
        return self._jumps[spelled]

    def _step(self, node: Node, last: Translate) -> ast.expr:
        if node.type == "expression_statement":
            return self._step(parts_of(node)[0], last)
        if node.type in ("conditional_statement", "elsif"):
            return self._conditional(node, last)
        if node.type == "postfix_conditional_expression":
            return ast.IfExp(self._test(node), last(parts_of(node)[0]), tree.nothing())
        return last(node)

    def _test(self, node: Node) -> ast.expr:
        test = self.one(node.child_by_field_name("condition"))
        return tree.negated(test) if _keyword(node) in ("unless", "until") else test

    def _conditional(self, node: Node, last: Translate) -> ast.expr:
        self.names.enter()
        test, body = self._test(node), self.block(node.child_by_field_name("block"), last)
        other, otherwise = parts_of(node)[-1], tree.nothing()
        if other.type == "elsif":
            otherwise = self._conditional(other, last)
        elif other.type == "else":
            otherwise = self.block(other.child_by_field_name("block"), last)
        self.names.leave()
        return ast.IfExp(test, body, otherwise)

    def _guarded(self, body: ast.expr, handlers: list[ast.expr], final: list[ast.stmt]) -> ast.expr:
        return tree.guarded_value(self.names.fresh("<result>"), body, handlers, final)

    def _evaluated(self, body: ast.expr) -> ast.expr:
        """`eval` keeps the error in `$@`, and then has no value."""
        handler = tree.as_expression(ast.Assign([tree.load(data.LAST_ERROR)], tree.caught_error()))
        forget = ast.Expr(tree.Apply(data.forget_error))
        return tree.Series([forget], self._guarded(body, [handler], []))

    def _result_eval_expression(self, node: Node, wants_list: bool) -> ast.expr:
        operand = first_part(node)
        if operand and operand.type == "block":
            return self._evaluated(self.block(operand, self.returned if wants_list else self.one))
        if operand and operand.type == "filename":
            return call_named("require", self.all_of(parts_of(operand)))
        code = tree.evaluating(self.one(operand) if operand else tree.load(data.TOPIC), self.names.visible())
        return self._evaluated(code)

    def _result_do_expression(self, node: Node, wants_list: bool) -> ast.expr:
        return self.block(parts_of(node)[0], self.returned if wants_list else self.one)

    def _one_try_statement(self, node: Node) -> ast.expr:
        field = node.child_by_field_name
        body, handler = self.one(field("try_block")), tree.nothing()
        if field("catch_block"):
            self.names.enter()
            error = ast.Assign([tree.local(self._own_variable(field("catch_expr")))], tree.caught_error())
            handler = tree.Series([error], self.one(field("catch_block")))
            self.names.leave()
        return self._guarded(body, [handler], [ast.Expr(self.one(field("finally_block")))])

    def _own_variable(self, variable: Node | None) -> str:
        name = text_of(variable) or "<unnamed>"
        self.names.redeclare(name, unique := self.names.fresh(name))
        return unique

    def _one_defer_statement(self, node: Node) -> ast.expr:
        self.restorations.insert(0, ast.Expr(self.one(node.child_by_field_name("block"))))
        return tree.nothing()

    def _one_goto_expression(self, node: Node) -> ast.expr:
        target = parts_of(node)[0]
        if not text_of(target).startswith("&"):
            return self._jump(node)
        return tree.as_expression(ast.Return(self.returned(target)))  # it calls the function in place of this one

    def _one_class_statement(self, node: Node) -> ast.expr:
        raise Unsure

    _one_role_statement = _one_class_statement

    def _one_statement_label(self, node: Node) -> ast.expr:
        statement = node.child_by_field_name("statement")
        body = self._step(statement, self.one) if statement else tree.nothing()
        return tree.Labelled(f"last {_label_of(node)}", body)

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
        if label := _label_of(loop.parent):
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
        self._jumps = outer | dict.fromkeys(("redo", f"redo {_label_of(loop.parent)}"), sections.jump_to(0))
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
            target, items = reading[0], self._all_read(*reading)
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
        self.names.enter()
        if any(child.type in ("my", "state") for child in node.children):
            target = tree.local(self._own_variable(variable))
        else:
            target = tree.load((variable and self.variable_name(variable)) or data.TOPIC)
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

    def function(self, body: Node | None, signature: Node | None = None) -> ast.expr:
        self.names.enter()
        steps = [self._parameter(parameter, index) for index, parameter in enumerate(parts_of(signature))]
        outer, self._jumps = self._jumps, {}
        result = self.block(body, self.returned)
        self._jumps = outer
        self.names.leave()
        return tree.function_of(["@_"], [*steps, ast.Return(result)])

    def _parameter(self, parameter: Node, index: int) -> ast.stmt:
        take = containers.rest if parameter.type == "slurpy_parameter" else containers.element
        value: ast.expr = tree.ApplyToEach(take, tree.load("@_"), ast.Constant(index))
        if default := parameter.child_by_field_name("default"):
            value = tree.with_default(value, self.one(default))
        name = self._own_variable(first_part(parameter))
        return ast.Assign([tree.local(name)], tree.Apply(data.as_hash, value) if name.startswith("%") else value)

    def _one_anonymous_subroutine_expression(self, node: Node) -> ast.expr:
        signature = next((part for part in parts_of(node) if part.type == "signature"), None)
        return self.function(node.child_by_field_name("body"), signature)

    def _one_subroutine_declaration_statement(self, node: Node) -> ast.expr:
        if node.child_by_field_name("body"):
            name = ast.Constant(text_of(node.child_by_field_name("name")))
            definition = tree.Apply(calling.define, name, self._one_anonymous_subroutine_expression(node))
            self.definitions.append(ast.Expr(definition))
        return tree.nothing()

    def _one_return_expression(self, node: Node) -> ast.expr:
        return tree.as_expression(ast.Return(self.several(self.all_of(parts_of(node)))))

    def _one_phaser_statement(self, node: Node) -> ast.expr:
        body = parts_of(node)[-1]
        if text_of(node.child_by_field_name("phase")) == "END":
            self.preamble.append(ast.Expr(tree.Apply(calling.at_end, self.function(body))))
        else:
            self.preamble.append(ast.Expr(self.one(body)))
        return tree.nothing()

    def _one_use_statement(self, node: Node) -> ast.expr:
        module, *imports = (part for part in parts_of(node) if part.type != "version")
        if text_of(node).startswith("use"):
            arguments = tree.list_of([ast.Constant(text_of(module)), tree.spread(self.all_of(imports))])
            self.preamble.append(ast.Expr(call_named("use", arguments)))
        return tree.nothing()

    def _one_package_statement(self, node: Node) -> ast.expr:
        return self.one(next((part for part in parts_of(node) if part.type == "block"), None))

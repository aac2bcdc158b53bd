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
from parsers.inline.engine.values import TextReader
from parsers.inline.perl import calling, data
from parsers.inline.perl.expressions import call_named
from parsers.inline.perl.jumps import Sections
from parsers.inline.perl.literals import Unsure
from parsers.inline.perl.loops import LoopTranslator, label_of
from parsers.inline.perl.variables import Translate

_NOT_CODE = {"eof_marker", "data_section", "pod", "heredoc_content", "use_version_statement", "format_statement"}
_CAPSULE_NAME = b"tree_sitter.Language"  # a capsule keeps no copy of it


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


def _is_strict(code: str) -> bool:
    return bool(re.search(r"\buse\s+(?:strict|v?5\.)", code))


class _Translator(LoopTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        # What Perl does while it compiles, wherever it stands.
        self.definitions: list[ast.stmt] = []
        self.preamble: list[ast.stmt] = []

    def block(self, node: Node | None, last: Translate) -> ast.expr:
        statements = [part for part in parts_of(node) if part.type not in _NOT_CODE]
        if node and node.child_by_field_name("continue"):
            raise Unsure
        outer, self.restorations = self.restorations, list[ast.stmt]()
        self.names.enter()
        if any(map(label_of, statements)) and re.search(r"\bgoto\b", text_of(node)):
            body = self._with_gotos(statements)
        else:
            steps = [ast.Expr(self._step(statement, self.one)) for statement in statements[:-1]]
            body = tree.Series(steps, self._step(statements[-1], last) if statements else tree.nothing())
        self.names.leave()
        restorations, self.restorations = self.restorations, outer
        return self._guarded(body, [], restorations) if restorations else body

    def _with_gotos(self, statements: list[Node]) -> ast.expr:
        sections, outer = Sections(self.names), self._jumps
        labels = filter(None, map(label_of, statements))
        self._jumps = outer | {f"goto {label}": sections.jump_to(number) for number, label in enumerate(labels, 1)}
        translated: list[list[ast.stmt]] = [[]]
        for statement in statements:
            if label_of(statement):
                translated.append([])
            translated[-1].append(ast.Expr(self._step(statement, self.one)))
        self._jumps = outer
        return sections.running(translated)

    def _step(self, node: Node, last: Translate) -> ast.expr:
        if node.type == "expression_statement":
            return self._step(parts_of(node)[0], last)
        if node.type in ("conditional_statement", "elsif"):
            return self._conditional(node, last)
        if node.type == "postfix_conditional_expression":
            return ast.IfExp(self._test(node), last(parts_of(node)[0]), tree.nothing())
        return last(node)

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

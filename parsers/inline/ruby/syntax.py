"""Ruby, parsed by tree-sitter: its blocks, methods and classes, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re

import tree_sitter_ruby
from tree_sitter import Node

from parsers.inline.common.grammars import (
    Names,
    descendants,
    parse_whole,
    parts_of,
    text_of,
)
from parsers.inline.engine import tree
from parsers.inline.engine.values import TextReader
from parsers.inline.ruby import objects
from parsers.inline.ruby.control import ControlTranslator
from parsers.inline.ruby.expressions import sending
from parsers.inline.ruby.messages import BLOCK, SELF
from parsers.inline.ruby.repairs import first_repair

_ARGUMENTS = "<arguments>"
_CLASS = "<class>"
_NAMED_PARAMETERS = ("keyword_parameter", "hash_splat_parameter", "block_parameter", "forward_parameter")
_NUMBERED_PARAMETERS = ("_1", "_2", "it")


def translate(code: str, names: Names) -> tuple[ast.expr, set[str]] | None:
    """The program, and the global variables that it assigns. None if it does not parse."""
    root = parse_whole(tree_sitter_ruby.language(), code + "\n", first_repair)
    if root is None:
        return None
    translator = _Translator(root, names)
    names.enter()
    body = translator.series([node for node in parts_of(root) if node.type != "uninterpreted"])
    program = translator.closing_scope(body)
    if data := next((node for node in parts_of(root) if node.type == "uninterpreted"), None):
        text = text_of(data).partition("\n")[2].removesuffix("\n")  # the line end that was added above
        program = tree.Series([ast.Assign([tree.load("DATA")], tree.Known(TextReader(text)))], program)
    return program, translator.assigned_globals


class _Translator(ControlTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        self._method = ""  # the name of the one that is being translated

    def closing_scope(self, body: ast.expr) -> ast.expr:
        """A variable is nil from the start of its scope, even if its assignment is never reached."""
        return tree.Series([ast.Assign([tree.local(name)], tree.nothing()) for name in self.names.leave()], body)

    def block(self, node: Node, is_lambda: bool, label: str) -> ast.expr:
        self.names.enter()
        own = self.names.fresh("<block>")
        labels = {"next": own, "break": label}
        if is_lambda:
            labels |= {"break": own, "return": own}
        declared = node.child_by_field_name("parameters")
        if declared is None and node.parent and node.parent.type == "lambda":
            declared = node.parent.child_by_field_name("parameters")
        steps = self._parameters(declared, spreads=not is_lambda) if declared else self._numbered_parameters(node)
        body = tree.Series(steps, tree.Labelled(own, self._leaving(labels, node.child_by_field_name("body"))))
        return tree.function_of([_ARGUMENTS], [ast.Return(self.closing_scope(body))])

    def _translate_lambda(self, node: Node) -> ast.expr:
        return self.block(node.child_by_field_name("body") or node, is_lambda=True, label="")

    def _numbered_parameters(self, block: Node) -> list[ast.stmt]:
        used = set(re.findall(r"\b(?:_1|_2|it)\b", text_of(block)))
        items: ast.expr = tree.load(_ARGUMENTS)
        if "_2" in used:
            items = tree.Apply(objects.spread_single, items)
        steps: list[ast.stmt] = []
        for name in _NUMBERED_PARAMETERS:
            if name in used and (name != "it" or not self.names.find(name)):
                value = tree.item_at(items, 1 if name == "_2" else 0)
                steps.append(ast.Assign([tree.local(self.names.declare(name))], value))
        return steps

    def _parameters(self, node: Node | None, spreads: bool = False) -> list[ast.stmt]:
        parameters = parts_of(node)
        for parameter in parameters:
            for part in descendants(parameter.child_by_field_name("name") or parameter):
                if part.type == "identifier":
                    self.names.declare(text_of(part))
        block_locals = node.children_by_field_name("locals") if node else []
        positional = [item for item in parameters if item.type not in _NAMED_PARAMETERS and item not in block_locals]
        items: ast.expr = tree.load(_ARGUMENTS)
        if spreads and len(positional) > 1:
            items = tree.Apply(objects.spread_single, items)
        steps = self.distribute(positional, items)
        steps += [self._named_parameter(item) for item in parameters if item.type in _NAMED_PARAMETERS]
        return [ast.Expr(step) for step in steps]

    def _named_parameter(self, parameter: Node) -> ast.expr:
        name = parameter.child_by_field_name("name")
        value: ast.expr = tree.ApplyToEach(objects.keywords_in, tree.load(_ARGUMENTS))
        if parameter.type == "block_parameter":
            value = tree.load(BLOCK)
        elif parameter.type == "keyword_parameter":
            value = tree.ApplyToEach(objects.keyword, value, ast.Constant(text_of(name)), self.part(parameter, "value"))
        return self.assignment(name, value)

    def _translate_method(self, node: Node) -> ast.expr:
        name, label = text_of(node.child_by_field_name("name")), self.names.fresh("<method>")
        outer = self.names, self._method
        self.names, self._method = self.names.apart(), name
        steps = self._parameters(node.child_by_field_name("parameters"))
        body = tree.Labelled(label, self._leaving({"return": label}, node.child_by_field_name("body")))
        function = tree.function_of(
            [_ARGUMENTS, BLOCK, SELF], [ast.Return(self.closing_scope(tree.Series(steps, body)))]
        )
        self.names, self._method = outer
        if owner := node.child_by_field_name("object"):
            return tree.Apply(objects.define, self.expression(owner), ast.Constant(objects.OF_CLASS + name), function)
        return tree.Apply(objects.define, tree.load(SELF), ast.Constant(name), function)

    _translate_singleton_method = _translate_method

    def inherited_call(self, arguments: ast.expr | None, block: ast.expr | None) -> ast.expr:
        method = tree.load(SELF), tree.load(_CLASS), ast.Constant(self._method)
        return tree.Apply(
            objects.call_inherited, *method, arguments or tree.load(_ARGUMENTS), block or tree.load(BLOCK)
        )

    def _translate_super(self, node: Node) -> ast.expr:
        return self.inherited_call(None, None)

    def _translate_class(self, node: Node) -> ast.expr:
        name = text_of(node.child_by_field_name("name")).rpartition("::")[2]
        parent = self.series(parts_of(node.child_by_field_name("superclass")))
        kind = tree.Apply(objects.open_class, ast.Constant(name), parent) if name else self.part(node, "value")
        outer, self.names = self.names, self.names.apart()
        body = self.closing_scope(self.part(node, "body"))
        self.names = outer
        start = ast.Assign([tree.local(_CLASS)], tree.load(SELF))
        return ast.Call(tree.function_of([SELF], [start, ast.Return(body)]), [kind], [])

    _translate_module = _translate_singleton_class = _translate_class

    def _translate_alias(self, node: Node) -> ast.expr:
        names = [ast.Constant(text_of(part).removeprefix(":")) for part in parts_of(node)]
        return sending(tree.load(SELF), "alias_method", list(names))

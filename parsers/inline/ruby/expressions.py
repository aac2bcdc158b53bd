"""Ruby's variables, calls, operators and assignments, as the tree that the interpreter runs."""

from __future__ import annotations

import ast

from tree_sitter import Node

from parsers import limits
from parsers.inline.common import containers
from parsers.inline.common.grammars import LOGICAL_OPERATORS, Names, first_part, located, operator_of, parts_of, text_of
from parsers.inline.engine import tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Instance, Reference, Unknown, Value
from parsers.inline.ruby import mutation, objects
from parsers.inline.ruby.literals import LiteralTranslator
from parsers.inline.ruby.messages import BLOCK, SELF, run_block, send
from parsers.inline.ruby.sequences import Range

_KEYWORD_ARGUMENTS = ("pair", "hash_splat_argument")
_TARGET_LISTS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")
_VARIABLES = ("identifier", "instance_variable", "global_variable", "class_variable", "constant")


def sending(receiver: ast.expr, name: str, arguments: list[ast.expr], block: ast.expr | None = None) -> ast.expr:
    return tree.Apply(send, receiver, ast.Constant(name), tree.list_of(arguments), block or tree.nothing())


def _member(library: Library, owner: Value, name: str) -> Value:
    """`Owner::Name`. The code's own constants are told apart by their last names alone."""
    if isinstance(owner, Reference):
        return library.reference(f"{owner.name}::{name}")
    return library.global_name(name) if isinstance(owner, Instance) or owner is None else Unknown()


def _splat(library: Library, value: Value) -> Value:
    if isinstance(value, Range):
        return library.items_of(value)
    return [] if value is None else objects.as_list(library, value)


class ExpressionTranslator(LiteralTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root)
        self.names = names
        self.assigned_globals: set[str] = set()

    def block(self, node: Node, is_lambda: bool, label: str) -> ast.expr:
        """`label` is that of the call, which `break` leaves."""
        raise NotImplementedError

    def expression(self, node: Node | None) -> ast.expr:
        if node is None:
            return tree.nothing()
        translate = getattr(self, f"_translate_{node.type}", self._untranslated)
        return located(limits.with_stack_room(lambda: translate(node)), node)

    def part(self, node: Node, field: str) -> ast.expr:
        return self.expression(node.child_by_field_name(field))

    def series(self, nodes: list[Node]) -> ast.expr:
        if not nodes:
            return tree.nothing()
        *earlier, last = map(self.expression, nodes)
        return tree.Series([ast.Expr(step) for step in earlier], last)

    def _untranslated(self, node: Node) -> ast.expr:
        return tree.unknown(*map(self.expression, parts_of(node)))

    def _translate_identifier(self, node: Node) -> ast.expr:
        name = text_of(node)
        if variable := self.names.find(name):
            return tree.load(variable)
        if tree.HOLE_PREFIX in name:
            return tree.load(name)
        if name == "block_given?":
            return ast.IfExp(tree.load(BLOCK), ast.Constant(True), ast.Constant(False))
        return sending(tree.load(SELF), name, [])

    def _translate_constant(self, node: Node) -> ast.expr:
        return tree.load(text_of(node))

    _translate_global_variable = _translate_class_variable = _translate_self = _translate_constant

    def _translate_instance_variable(self, node: Node) -> ast.expr:
        return tree.ApplyToEach(objects.instance_variable, tree.load(SELF), ast.Constant(text_of(node)))

    def _translate_scope_resolution(self, node: Node) -> ast.expr:
        name = text_of(node.child_by_field_name("name"))
        return tree.ApplyToEach(_member, self.part(node, "scope"), ast.Constant(name))

    def _translate_array(self, node: Node) -> ast.expr:
        return tree.list_of(self.arguments(parts_of(node)))

    _translate_string_array = _translate_symbol_array = _translate_right_assignment_list = _translate_array

    def _translate_hash(self, node: Node) -> ast.expr:
        return self._table(parts_of(node))

    def _table(self, members: list[Node]) -> ast.expr:
        table = ast.Dict([], [])
        for member in members:
            key, value = member.child_by_field_name("key"), member.child_by_field_name("value")
            if key is None:  # `**other`
                table.keys.append(None)
                table.values.append(self.series(parts_of(member)))
            else:  # `name:` alone takes the variable of that name
                table.keys.append(self.expression(key))
                table.values.append(self.expression(value) if value else self._translate_identifier(key))
        return table

    def _translate_range(self, node: Node) -> ast.expr:
        is_exclusive = operator_of(node) == "..."
        bounds = self.part(node, "begin"), self.part(node, "end")
        return tree.ApplyToEach(lambda library, first, last: Range(first, last, is_exclusive), *bounds)

    def _translate_splat_argument(self, node: Node) -> ast.expr:
        items = self.series(parts_of(node)) if parts_of(node) else tree.unknown()
        return tree.ApplyToEach(_splat, items)

    def arguments(self, nodes: list[Node]) -> list[ast.expr]:
        """Keywords come last, as one hash."""
        arguments = []
        for node in nodes:
            if node.type in ("splat_argument", "forward_argument"):
                arguments.append(tree.spread(self.expression(node)))
            elif node.type not in (*_KEYWORD_ARGUMENTS, "block_argument"):
                arguments.append(self.expression(node))
        keywords = [node for node in nodes if node.type in _KEYWORD_ARGUMENTS]
        return [*arguments, self._table(keywords)] if keywords else arguments

    def listed(self, node: Node) -> list[Node]:
        """The arguments of a call, or of a keyword that takes some."""
        return [part for child in node.named_children if child.type == "argument_list" for part in parts_of(child)]

    def passed_block(self, call: Node, label: str) -> ast.expr | None:
        if written := call.child_by_field_name("block"):
            return self.block(written, text_of(call.child_by_field_name("method")) == "lambda", label)
        for argument in self.listed(call):
            if argument.type == "block_argument":
                return self.series(parts_of(argument)) if parts_of(argument) else tree.load(BLOCK)
        return None

    def inherited_call(self, arguments: ast.expr | None, block: ast.expr | None) -> ast.expr:
        raise NotImplementedError

    def _translate_call(self, node: Node) -> ast.expr:
        receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
        name, label = text_of(method) or "call", self.names.fresh("<call>")
        owner = self.expression(receiver) if receiver else tree.load(SELF)
        arguments, block = self.arguments(self.listed(node)), self.passed_block(node, label)
        if method and method.type == "super":
            has_own = node.child_by_field_name("arguments") is not None
            call = self.inherited_call(tree.list_of(arguments) if has_own else None, block)
        elif name in ("eval", "instance_eval", "class_eval") and arguments:
            call = tree.evaluating(arguments[0], self.names.visible())
        else:
            call = self._keeping_change(receiver, name, sending(owner, name, arguments, block))
        return tree.Labelled(label, located(call, node)) if node.child_by_field_name("block") else call

    def _keeping_change(self, receiver: Node | None, name: str, call: ast.expr) -> ast.expr:
        if not mutation.changes_a_string(name):
            return call
        while receiver and receiver.type == "binary" and operator_of(receiver) == "<<":
            receiver = receiver.child_by_field_name("left")
        is_call = receiver and receiver.type == "identifier" and not self.names.find(text_of(receiver))
        if receiver is None or receiver.type not in _VARIABLES or is_call:
            return call
        result = self.names.fresh("<result>")
        changed = tree.ApplyToEach(
            mutation.after_change, self.expression(receiver), ast.Constant(name), tree.load(result)
        )
        steps = [ast.Assign([tree.local(result)], call), ast.Expr(self.assignment(receiver, changed))]
        # Such a method gives nil where it changes nothing.
        return tree.Series(steps, tree.unknown() if name.endswith("!") else tree.load(result))

    def _translate_yield(self, node: Node) -> ast.expr:
        return tree.Apply(run_block, tree.load(BLOCK), tree.list_of(self.arguments(self.listed(node))))

    def _indexes(self, node: Node) -> list[ast.expr]:
        return self.arguments(parts_of(node)[1:])

    def _translate_element_reference(self, node: Node) -> ast.expr:
        return sending(self.part(node, "object"), "[]", self._indexes(node))

    def _operation(self, symbol: str, left: Node | None, right: ast.expr) -> ast.expr:
        if symbol in LOGICAL_OPERATORS:
            return ast.BoolOp(LOGICAL_OPERATORS[symbol](), [self.expression(left), right])
        if symbol in ("!=", "!~"):
            return tree.negated(sending(self.expression(left), f"={symbol[1]}", [right]))
        return self._keeping_change(left, symbol, sending(self.expression(left), symbol, [right]))

    def _translate_binary(self, node: Node) -> ast.expr:
        symbol = operator_of(node)
        return self._operation(symbol, node.child_by_field_name("left"), self.part(node, "right"))

    def _translate_unary(self, node: Node) -> ast.expr:
        symbol = operator_of(node)
        if symbol == "defined?":
            return tree.unknown()
        operand = self.part(node, "operand")
        return tree.negated(operand) if symbol in ("!", "not") else sending(operand, f"{symbol}@", [])

    def _translate_assignment(self, node: Node) -> ast.expr:
        target = node.child_by_field_name("left")
        if target and target.type == "identifier":
            self.variable(text_of(target))  # it is a variable from here on, even on the right
        return self.assignment(target, self.part(node, "right"))

    def _translate_operator_assignment(self, node: Node) -> ast.expr:
        target, symbol = node.child_by_field_name("left"), operator_of(node)[:-1]
        if target and target.type == "identifier":
            self.variable(text_of(target))
        return self.assignment(target, self._operation(symbol, target, self.part(node, "right")))

    def variable(self, name: str) -> str:
        return self.names.find(name) or self.names.declare(name)

    def assignment(self, target: Node | None, value: ast.expr) -> ast.expr:
        if target is None:
            return value
        if target.type in _TARGET_LISTS:
            return self._destructure(parts_of(target), value)
        match target.type:
            case "identifier":
                return tree.assigned(tree.load(self.variable(text_of(target))), value)
            case "instance_variable":
                return tree.assigned(ast.Attribute(tree.load(SELF), text_of(target), ast.Store()), value)
            case "element_reference":
                owner = target.child_by_field_name("object")
                call = sending(self.expression(owner), "[]=", [*self._indexes(target), value])
                return self._keeping_change(owner, "[]=", call)
            case "call":
                setter = text_of(target.child_by_field_name("method")) + "="
                return sending(self.part(target, "receiver"), setter, [value])
        name = text_of(target.child_by_field_name("name") or target)
        if name == "$-i":
            return sending(tree.load("ARGF"), "inplace_mode=", [value])
        self.assigned_globals.add(name)
        return tree.assigned(tree.load(name), value)

    def _destructure(self, targets: list[Node], value: ast.expr) -> ast.expr:
        whole = self.names.fresh("<whole>")
        steps: list[ast.stmt] = [ast.Assign([tree.local(whole)], tree.Apply(objects.as_list, value))]
        steps += [ast.Expr(step) for step in self.distribute(targets, tree.load(whole))]
        return tree.Series(steps, tree.load(whole))

    def distribute(self, targets: list[Node], items: ast.expr) -> list[ast.expr]:
        """Assign the items to variables or to positional parameters."""
        steps = []
        index = 0
        for position, target in enumerate(targets):
            if target.type in ("rest_assignment", "splat_parameter"):
                value: ast.expr = tree.ApplyToEach(containers.rest, items, ast.Constant(position))
                steps.append(self.assignment(first_part(target), value))
                index = position + 1 - len(targets)  # the others count from the end
                continue
            value = tree.ApplyToEach(containers.element, items, ast.Constant(index))
            if target.type == "optional_parameter":
                value = tree.with_default(value, self.part(target, "value"))
            steps.append(self.assignment(target.child_by_field_name("name") or target, value))
            index += 1
        return steps

"""JavaScript's expressions, functions and patterns, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re
from functools import partial

from tree_sitter import Node

from parsers import limits
from parsers.inline.common import containers
from parsers.inline.common.grammars import Names, first_part, located, operator_of, parts_of, text_of
from parsers.inline.engine import operators, tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Unknown, Value, either, is_known_text
from parsers.inline.javascript import promises
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_OPERATORS: dict[str, type[ast.operator]] = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "|": ast.BitOr}
_COMPARISONS: dict[str, type[ast.cmpop]] = {
    "===": ast.Eq,
    "!==": ast.NotEq,
    "<": ast.Lt,
    "<=": ast.LtE,
    ">": ast.Gt,
    ">=": ast.GtE,
}
THIS = "this"
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_FUNCTIONS = {"arrow_function", "function_expression", "function", "generator_function", "method_definition"}
_NAMES = {"identifier", "shorthand_property_identifier", "this", "meta_property"}
# Nodes that have the value of their first part.
_WRAPPERS = {
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
    "parenthesized_expression",
    "template_substitution",
    "computed_property_name",
    "expression_statement",
}


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(tree.load(name), list(arguments), [])


def required(module: ast.expr) -> ast.expr:
    return _call("require", module)


def _loosely_equal(library: Library, left: Value, right: Value) -> Value:
    return left == right if is_known_text(left) and is_known_text(right) else Unknown()


def _calculate(library: Library, symbol: str, left: Value, right: Value) -> Value:
    """Where the result may be `NaN` or `Infinity`, all that is known is that it holds no slash."""
    if not (operators.is_number(left) and operators.is_number(right)):
        library.may_fail_here()
        return holes.NAME
    if symbol in _OPERATORS:
        return operators.operate(library, _OPERATORS[symbol](), left, right)
    if symbol == "**":
        return holes.DIGITS if isinstance(right, int) else holes.NAME
    if right in (0, holes.DIGITS):
        return holes.NAME
    if symbol == "/" and isinstance(left, int) and isinstance(right, int) and left % right == 0:
        return left // right
    return holes.DIGITS


def _add(library: Library, left: Value, right: Value) -> Value:
    """A name may stand for a number, as above, so another number need not be joined to it."""
    if holes.NAME in (left, right) and (operators.is_number(left) or operators.is_number(right)):
        return holes.NAME
    return operators.operate(library, ast.Add(), left, right)


def _delete(library: Library, owner: Value, key: Value) -> Value:
    name = library.text_of(key)
    containers.remove_entry(library, owner, name)
    if isinstance(owner, dict) and name in owner:  # the entry may have stayed
        owner[name] = either([owner[name], None])
    return Unknown()


def _binary(symbol: str, left: ast.expr, right: ast.expr) -> ast.expr:
    if symbol == "??":
        return tree.with_default(left, right)
    if symbol in ("&&", "||"):
        return ast.BoolOp(ast.And() if symbol == "&&" else ast.Or(), [left, right])
    if symbol in ("==", "!="):
        is_equal = tree.ApplyToEach(_loosely_equal, left, right)
        return is_equal if symbol == "==" else tree.negated(is_equal)
    if symbol in _COMPARISONS:
        return ast.Compare(left, [_COMPARISONS[symbol]()], [right])
    if symbol == "+":
        return tree.ApplyToEach(_add, left, right)
    if symbol in ("-", "*", "/", "%", "**"):
        return tree.ApplyToEach(_calculate, tree.Known(symbol), left, right)
    if symbol in _OPERATORS:
        return ast.BinOp(left, _OPERATORS[symbol](), right)
    return tree.unknown(left, right)


class ExpressionTranslator:
    """A method `_translate_X` translates the grammar's node `X`."""

    def __init__(self, names: Names) -> None:
        self.names = names

    def block(self, node: Node | None) -> list[ast.stmt]:
        raise NotImplementedError

    def part(self, node: Node, field: str) -> ast.expr:
        return self.expression(node.child_by_field_name(field))

    def only_part(self, node: Node) -> ast.expr:
        return self.expression(first_part(node))

    def _all_parts(self, node: Node | None) -> list[ast.expr]:
        return [self.expression(part) for part in parts_of(node)]

    def expression(self, node: Node | None) -> ast.expr:
        if node is None:
            return tree.nothing()
        if node.type in _CONSTANTS:
            return ast.Constant(_CONSTANTS[node.type])
        if node.type in _FUNCTIONS:
            return self.function(node)
        if node.type in _WRAPPERS:
            return located(self.only_part(node), node)
        if node.type in _NAMES:
            return located(self._variable(text_of(node)), node)
        translate = getattr(self, f"_translate_{node.type}", self._untranslated)
        return located(limits.with_stack_room(partial(translate, node)), node)

    def _variable(self, name: str) -> ast.Name:
        return tree.load(self.names.find(name) or name)

    def _untranslated(self, node: Node) -> ast.expr:
        return tree.unknown(*self._all_parts(node))

    def _translate_number(self, node: Node) -> ast.expr:
        text = text_of(node)
        return ast.Constant(int(text)) if re.fullmatch(r"[0-9]{1,12}", text) else tree.Known(Unknown(text))

    def _translate_string_fragment(self, node: Node) -> ast.expr:
        return ast.Constant(text_of(node))

    _translate_property_identifier = _translate_string_fragment

    def _translate_escape_sequence(self, node: Node) -> ast.expr:
        escape = text_of(node)
        if code := re.fullmatch(r"\\[xu]\{?([0-9a-fA-F]{1,6})\}?", escape):
            return ast.Constant(decode_escapes(rf"\U{code[1]}"))
        if escape[1] in "bfnrtv01234567":
            return ast.Constant(decode_escapes(escape))
        return ast.Constant(escape[1:].strip("\r\n"))

    def _translate_string(self, node: Node) -> ast.expr:
        parts = parts_of(node)
        if len(parts) == 1 and parts[0].type == "string_fragment":
            return ast.Constant(text_of(parts[0]))
        return ast.JoinedStr(self._all_parts(node))

    _translate_template_string = _translate_string

    def _translate_regex(self, node: Node) -> ast.expr:
        return _call("RegExp", *(ast.Constant(text_of(part)) for part in parts_of(node)))

    def _translate_array(self, node: Node) -> ast.expr:
        return tree.list_of(self._all_parts(node))

    def _translate_spread_element(self, node: Node) -> ast.expr:
        return ast.Starred(self.only_part(node), ast.Load())

    def _translate_object(self, node: Node) -> ast.expr:
        table = ast.Dict([], [])
        for member in parts_of(node):
            if member.type == "spread_element":
                table.keys.append(None)
                table.values.append(self.only_part(member))
                continue
            key = member.child_by_field_name("key") or member.child_by_field_name("name")
            table.keys.append(self.expression(key) if key else ast.Constant(text_of(member)))
            value = self.expression(member.child_by_field_name("value") or member)
            if member.type == "method_definition" and isinstance(value, ast.Lambda) and "this" in text_of(member):
                self._take_this_by_name(value)
            table.values.append(value)
        return table

    def _take_this_by_name(self, function: ast.Lambda) -> None:
        """Looking the method up on an object then passes that object."""
        function.args.kwonlyargs.append(ast.arg(THIS))
        function.args.kw_defaults.append(None)

    def _translate_super(self, node: Node) -> ast.expr:
        return ast.Attribute(_call("super"), "__init__", ast.Load())

    def _translate_import(self, node: Node) -> ast.expr:
        return tree.load("require")

    def _translate_member_expression(self, node: Node) -> ast.expr:
        owner, name = self.part(node, "object"), text_of(parts_of(node)[-1])
        if name in promises.METHODS:
            return tree.Apply(partial(promises.method_of, name=name), owner)
        return ast.Attribute(owner, name, ast.Load())

    def _translate_subscript_expression(self, node: Node) -> ast.expr:
        return ast.Subscript(self.part(node, "object"), self.part(node, "index"), ast.Load())

    def _translate_call_expression(self, node: Node) -> ast.expr:
        function = self.expression(node.child_by_field_name("function") or node.child_by_field_name("constructor"))
        listed = node.child_by_field_name("arguments")
        if listed and listed.type == "template_string":
            return ast.Call(function, [self.expression(listed)], [])
        return ast.Call(function, self._all_parts(listed), [])

    _translate_new_expression = _translate_call_expression

    def _translate_sequence_expression(self, node: Node) -> ast.expr:
        *earlier, last = self._all_parts(node)
        return tree.Series([ast.Expr(part) for part in earlier], last)

    def _translate_await_expression(self, node: Node) -> ast.expr:
        return tree.Apply(promises.awaited, tree.Apply(promises.start_waiting), self.only_part(node))

    def _translate_yield_expression(self, node: Node) -> ast.expr:
        delegates = any(child.type == "*" for child in node.children)
        return ast.YieldFrom(self.only_part(node)) if delegates else ast.Yield(self.only_part(node))

    def _translate_ternary_expression(self, node: Node) -> ast.expr:
        return ast.IfExp(self.part(node, "condition"), self.part(node, "consequence"), self.part(node, "alternative"))

    def _translate_assignment_expression(self, node: Node) -> ast.expr:
        left, value = node.child_by_field_name("left"), self.part(node, "right")
        if left and left.type.endswith("_pattern"):
            return tree.Series(self.bind(left, value, declares=False), tree.nothing())
        return tree.assigned(self.expression(left), value)

    def _translate_augmented_assignment_expression(self, node: Node) -> ast.expr:
        target = self.part(node, "left")
        return tree.assigned(target, _binary(operator_of(node).removesuffix("="), target, self.part(node, "right")))

    def _translate_update_expression(self, node: Node) -> ast.expr:
        target = self.part(node, "argument")
        update = tree.assigned(target, _binary(operator_of(node)[0], target, ast.Constant(1)))
        if node.children[0].is_named:  # `i++` gives the value from before
            return tree.item_at(tree.list_of([target, update]), 0)
        return update

    def _translate_binary_expression(self, node: Node) -> ast.expr:
        return _binary(operator_of(node), self.part(node, "left"), self.part(node, "right"))

    def _translate_unary_expression(self, node: Node) -> ast.expr:
        if operator_of(node) == "!":
            return tree.negated(self.part(node, "argument"))
        if operator_of(node) == "-":
            return ast.UnaryOp(ast.USub(), self.part(node, "argument"))
        if operator_of(node) == "delete":
            return self._deletion(self.part(node, "argument"))
        return self._untranslated(node)

    def _deletion(self, member: ast.expr) -> ast.expr:
        if isinstance(member, ast.Attribute):
            return tree.ApplyToEach(_delete, member.value, ast.Constant(member.attr))
        if isinstance(member, ast.Subscript):
            return tree.ApplyToEach(_delete, member.value, member.slice)
        return tree.unknown(member)

    def bind(self, pattern: Node | None, value: ast.expr, declares: bool) -> list[ast.stmt]:
        if pattern is None:
            return []
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            name = text_of(pattern)
            return [ast.Assign([tree.local(self.names.declare(name)) if declares else self._variable(name)], value)]
        if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
            with_default = _binary("??", value, self.part(pattern, "right"))
            return self.bind(pattern.child_by_field_name("left"), with_default, declares)
        if pattern.type in ("object_pattern", "array_pattern"):
            return self._destructure(pattern, value, declares)
        return [ast.Assign([self.expression(pattern)], value)]

    def _destructure(self, pattern: Node, value: ast.expr, declares: bool) -> list[ast.stmt]:
        name = self.names.fresh("<whole>")
        whole, position = tree.load(name), 0
        statements: list[ast.stmt] = [ast.Assign([tree.local(name)], value)]
        for element in pattern.children:
            target = element.child_by_field_name("value") or element
            if element.type == ",":
                position += 1
            elif element.type == "rest_pattern":
                rest = ast.Subscript(whole, ast.Slice(ast.Constant(position)), ast.Load())
                statements += self.bind(parts_of(element)[0], rest, declares)
            elif not element.is_named or element.is_extra:
                continue
            elif pattern.type == "array_pattern":
                statements += self.bind(target, tree.item_at(whole, position), declares)
            else:
                key = element.child_by_field_name("key") or element.child_by_field_name("left") or element
                statements += self.bind(target, ast.Attribute(whole, text_of(key), ast.Load()), declares)
        return statements

    def function(self, node: Node, has_this: bool = False) -> ast.expr:
        self.names.enter()
        single = node.child_by_field_name("parameter")
        parameters = [single] if single else parts_of(node.child_by_field_name("parameters"))
        positional = [THIS] if has_this else []
        rest = None
        statements = []
        for parameter in parameters:
            name = self.names.fresh("<argument>")
            pattern = parameter.child_by_field_name("pattern") or parameter  # TypeScript wraps it
            value: ast.expr = tree.load(name)
            if pattern.type == "rest_pattern":
                rest, pattern = name, parts_of(pattern)[0]
            else:
                positional.append(name)
            if default := parameter.child_by_field_name("value"):
                value = _binary("??", value, self.expression(default))
            statements += self.bind(pattern, value, declares=True)
        statements += self._function_body(node)
        self.names.leave()
        return tree.function_of(positional, statements, rest)

    def _function_body(self, function: Node) -> list[ast.stmt]:
        body = function.child_by_field_name("body")
        if body and body.type == "statement_block":
            statements = self.block(body)
        else:
            statements = [ast.Return(self.expression(body))]
        if any(child.type == "async" for child in function.children):
            return [ast.Return(tree.Apply(promises.run_asynchronously, tree.function_of([], statements)))]
        return statements

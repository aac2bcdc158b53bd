"""Perl's operators and calls, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re

from tree_sitter import Node

from parsers.inline.common import strings
from parsers.inline.common.grammars import LOGICAL_OPERATORS, operator_of, parts_of, text_of
from parsers.inline.engine import tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Value, for_each_choice
from parsers.inline.perl import calling, data, handles, patterns
from parsers.inline.perl.literals import modifiers_of, quoted
from parsers.inline.perl.variables import VariableTranslator, is_list_target

_ARITHMETIC = {"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult(), "/": ast.Div(), "%": ast.Mod(), "|": ast.BitOr()}
_ORDERS = [ast.Eq(), ast.NotEq(), ast.Lt(), ast.LtE(), ast.Gt(), ast.GtE()]
_NUMBER_COMPARISONS = dict(zip(("==", "!=", "<", "<=", ">", ">="), _ORDERS, strict=True))
_TEXT_COMPARISONS = dict(zip(("eq", "ne", "lt", "le", "gt", "ge"), _ORDERS, strict=True))
# How these functions take their arguments.
_DEFAULT_TO_TOPIC = set("unlink mkdir rmdir glob lc uc ucfirst lcfirst length defined readlink int".split())
_TAKE_A_CONTAINER = set("push unshift shift pop splice keys values each".split())
_TAKE_SCALARS = set(
    "scalar defined exists lc uc ucfirst lcfirst length ref int substr rename symlink link mkdir rmdir chdir".split()
)
_OPEN_A_HANDLE = {"open", "sysopen", "opendir"}
_FILL_SECOND_ARGUMENT = {"read", "sysread", "recv"}
_PRINT = {"print", "printf", "say"}


def _binary(symbol: str, left: ast.expr, right: ast.expr) -> ast.expr:
    if symbol in LOGICAL_OPERATORS:
        return ast.BoolOp(LOGICAL_OPERATORS[symbol](), [left, right])
    if symbol in _ARITHMETIC:
        return tree.ApplyToEach(data.calculate, tree.Known(_ARITHMETIC[symbol]), left, right)
    if symbol in _NUMBER_COMPARISONS:
        return tree.ApplyToEach(data.compare_numbers, tree.Known(_NUMBER_COMPARISONS[symbol]), left, right)
    if symbol in _TEXT_COMPARISONS:
        return tree.ApplyToEach(data.compare_texts, tree.Known(_TEXT_COMPARISONS[symbol]), left, right)
    match symbol:
        case "//":
            return tree.with_default(left, right)
        case ".":
            return ast.JoinedStr([left, right])
        case "x":
            return tree.ApplyToEach(data.repeated, left, right)
    return tree.unknown(left, right)


def _transliteration(operation: Node, subject: ast.expr) -> ast.expr:
    plain = re.fullmatch(r"(?:tr|y)/([^/]+)/([^/]+)/r?", text_of(operation))
    if plain is None:
        return tree.unknown(subject)
    sought, replacements = plain.groups()
    return tree.ApplyToEach(lambda lib, text: strings.transliterated(lib.text_of(text), sought, replacements), subject)


def _chomped(library: Library, value: Value) -> Value:
    if isinstance(value, list):
        value[:] = [for_each_choice([item], lambda line: _chomped(library, line)) for item in value]
    return value.removesuffix("\n") if isinstance(value, str) else value


def _flattened(nodes: list[Node]) -> list[Node]:
    if len(nodes) == 1 and nodes[0].type in ("list_expression", "parenthesized_expression", "stub_expression"):
        return _flattened(parts_of(nodes[0]))
    return nodes


def _arguments_of(call: Node) -> list[Node]:
    return _flattened([part for part in parts_of(call) if part.type not in ("function", "indirect_object")])


def call_named(name: str, arguments: ast.expr, wants_list: bool = False) -> ast.expr:
    return tree.Apply(calling.call_function, ast.Constant(name), arguments, ast.Constant(wants_list))


class ExpressionTranslator(VariableTranslator):
    def function(self, body: Node | None, signature: Node | None = None) -> ast.expr:
        raise NotImplementedError

    def _sides(self, node: Node) -> tuple[Node | None, Node | None]:
        return node.child_by_field_name("left"), node.child_by_field_name("right")

    def _result_binary_expression(self, node: Node, wants_list: bool) -> ast.expr:
        (left, right), symbol = self._sides(node), operator_of(node)
        if symbol in ("=~", "!~") and right:
            result = self._bound(left, right, wants_list and symbol == "=~")
            return tree.negated(tree.Apply(data.as_scalar, result)) if symbol == "!~" else result
        if symbol in ("..", "...") and wants_list:
            return self.several(tree.ApplyToEach(data.numbers_between, self.one(left), self.one(right)))
        if symbol == "x" and left and left.type in ("parenthesized_expression", "quoted_word_list"):
            return self.several(tree.unknown(self.many(left), self.one(right)))
        keeps_list = wants_list and symbol in (*LOGICAL_OPERATORS, "//")
        return _binary(symbol, self.one(left), self.returned(right) if keeps_list else self.one(right))

    _result_equality_expression = _result_relational_expression = _result_binary_expression
    _result_lowprec_logical_expression = _result_binary_expression

    def _bound(self, subject: Node | None, operation: Node, wants_list: bool) -> ast.expr:
        """A match, substitution or transliteration on the subject, which is `$_` by default."""
        value = self.one(subject) if subject else tree.load(data.TOPIC)
        if operation.type == "substitution_regexp":
            regex, replacement = self._one_quoted_regexp(operation), self.replacement(operation)
            new: ast.expr = tree.ApplyToEach(patterns.substitute, value, regex, replacement)
        elif operation.type == "transliteration_expression":
            new = _transliteration(operation, value)
        else:
            pattern = self._one_quoted_regexp(operation) if operation.type == "match_regexp" else self.one(operation)
            return tree.ApplyToEach(patterns.search, value, pattern, ast.Constant(wants_list))
        if "r" in modifiers_of(operation):
            return new
        return tree.unknown(self.store_in(subject, new))  # how many there were

    def _result_match_regexp(self, node: Node, wants_list: bool) -> ast.expr:
        return self._bound(None, node, wants_list)

    _result_substitution_regexp = _result_transliteration_expression = _result_match_regexp

    def _one_unary_expression(self, node: Node) -> ast.expr:
        operand, symbol = self.one(node.child_by_field_name("operand")), operator_of(node)
        if symbol in ("!", "not"):
            return tree.negated(operand)
        if symbol == "-":
            return ast.UnaryOp(ast.USub(), operand)
        return operand if symbol == "+" else tree.unknown(operand)

    _one_logical_not_expression = _one_unary_expression

    def _many_unary_expression(self, node: Node) -> ast.expr:
        if operator_of(node) == "+":
            return self.many(node.child_by_field_name("operand"))
        return tree.list_of([self.one(node)])

    def _one_preinc_expression(self, node: Node) -> ast.expr:
        target = node.child_by_field_name("operand")
        step = 1 if operator_of(node) == "++" else -1
        update = self.store_in(target, tree.ApplyToEach(data.increment, self.one(target), ast.Constant(step)))
        if node.type == "preinc_expression":
            return update
        before = _binary("||", self.one(target), ast.Constant(0))
        return tree.item_at(tree.list_of([before, update]), 0)

    _one_postinc_expression = _one_preinc_expression

    def _result_conditional_expression(self, node: Node, wants_list: bool) -> ast.expr:
        field = node.child_by_field_name
        side = self.returned if wants_list else self.one
        return ast.IfExp(self.one(field("condition")), side(field("consequent")), side(field("alternative")))

    def _result_assignment_expression(self, node: Node, wants_list: bool) -> ast.expr:
        (target, source), symbol = self._sides(node), operator_of(node)
        assert target
        if symbol != "=":
            return self.store_in(target, _binary(symbol.removesuffix("="), self.one(target), self.one(source)))
        if not is_list_target(target):
            return self.assignment(target, self.one(source))
        items = self.assignment(target, self.many(source))
        return self.several(items) if wants_list else tree.ApplyToEach(data.size_of, items)

    def _result_command_string(self, node: Node, wants_list: bool) -> ast.expr:
        return call_named("readpipe", tree.list_of([self.command_text(node)]), wants_list)

    _result_command_heredoc_token = _result_command_string

    def _result_fileglob_expression(self, node: Node, wants_list: bool) -> ast.expr:
        return call_named("glob", tree.list_of([self.interpolated(quoted(node))]), wants_list)

    def _result_readline_expression(self, node: Node, wants_list: bool) -> ast.expr:
        return call_named("readline", tree.list_of([self._handle(part) for part in parts_of(node)]), wants_list)

    def _handle(self, node: Node) -> ast.expr:
        if re.fullmatch(r"[\w:]+", text_of(node)):
            return tree.load(f"*{text_of(node)}")
        if node.type == "indirect_object":
            return self._handle(parts_of(node)[0])
        return self._one_scalar(node) if node.type == "filehandle" else self.one(node)

    def _one_function(self, node: Node) -> ast.expr:
        """`&name` is the function itself, and a name alone is a call."""
        if not text_of(node).startswith("&"):
            return tree.Apply(data.as_scalar, self._call(text_of(node), node, wants_list=False))
        if name := self.variable_name(node, "&"):
            return tree.Apply(calling.function_named, ast.Constant(name[1:]))
        return self.container(node)

    def _result_bareword(self, node: Node, wants_list: bool) -> ast.expr:
        if tree.HOLE_PREFIX in text_of(node):
            return tree.load(text_of(node))
        return tree.Apply(calling.bareword, ast.Constant(text_of(node)), ast.Constant(wants_list))

    def _result_function_call_expression(self, node: Node, wants_list: bool) -> ast.expr:
        function = node.child_by_field_name("function")
        if function and text_of(function).startswith("&"):
            has_own = text_of(node).endswith(")")  # without brackets, it passes on those of the caller
            arguments = self.all_of(_arguments_of(node)) if has_own else tree.load("@_")
            return tree.Apply(calling.call_code, self.one(function), arguments)
        return self._call(re.sub("^CORE::(?:GLOBAL::)?", "", text_of(function)), node, wants_list)

    _result_ambiguous_function_call_expression = _result_function_call_expression
    _result_func0op_call_expression = _result_func1op_call_expression = _result_function_call_expression

    def _result_coderef_call_expression(self, node: Node, wants_list: bool) -> ast.expr:
        function, *arguments = parts_of(node)
        return tree.Apply(calling.call_code, self.one(function), self.all_of(arguments))

    def _result_method_call_expression(self, node: Node, wants_list: bool) -> ast.expr:
        invocant, method, *arguments = parts_of(node)
        name = self.one(parts_of(method)[0]) if parts_of(method) else ast.Constant(text_of(method))
        if invocant.type == "scalar" and text_of(method) == "open":  # the handle is opened anew
            return self._open("open_method", [invocant, *arguments])
        return self._method_call(invocant, name, arguments, wants_list)

    def _method_call(self, invocant: Node, name: ast.expr, arguments: list[Node], wants_list: bool) -> ast.expr:
        is_class = invocant.type in ("bareword", "function")
        owner = ast.Constant(text_of(invocant)) if is_class else self.one(invocant)
        return tree.Apply(calling.call_method, owner, name, self.all_of(arguments), ast.Constant(wants_list))

    def _call(self, name: str, node: Node, wants_list: bool) -> ast.expr:
        arguments = _arguments_of(node)
        leading = next((part for part in parts_of(node) if part.type == "indirect_object"), None)
        if name in _PRINT:
            return self._print(name, leading, arguments)
        if name in _OPEN_A_HANDLE and arguments:
            return self._open(name, arguments)
        if name == "new" and arguments and (kind := arguments[0].child_by_field_name("function")):  # `new Class(...)`
            return self._method_call(kind, ast.Constant(name), _arguments_of(arguments[0]), wants_list)
        if name == "new" and arguments and arguments[0].type == "bareword":
            return self._method_call(arguments[0], ast.Constant(name), [], wants_list)
        if change := self._changing_call(name, arguments):
            return change
        return call_named(name, self._argument_list(name, leading, arguments), wants_list)

    def _argument_list(self, name: str, leading: Node | None, arguments: list[Node]) -> ast.expr:
        if name in _TAKE_A_CONTAINER:
            first = self._array_argument(name, arguments[0]) if arguments else tree.Apply(calling.own_arguments)
            return tree.list_of([first, tree.spread(self.all_of(arguments[1:]))])
        if not arguments and (name in _DEFAULT_TO_TOPIC or name.startswith("-")):
            return tree.list_of([tree.load(data.TOPIC)])
        if name in _TAKE_SCALARS:
            return tree.list_of([self.one(argument) for argument in arguments])
        if name == "split":
            return tree.list_of(self._split_arguments(arguments))
        if leading and name in ("system", "exec"):  # it stands for the program, whose name comes next
            return tree.list_of([self.one(parts_of(leading)[0]), tree.spread(self.all_of(arguments[1:]))])
        if leading:  # a block, as in `first { ... } @list`
            return tree.list_of([self.function(parts_of(leading)[0]), tree.spread(self.all_of(arguments))])
        return self.all_of(arguments)

    def _array_argument(self, function: str, node: Node) -> ast.expr:
        if not is_list_target(node) or node.type == "variable_declaration":
            return self.one(node)
        return self.container_to_change(node) if function in ("push", "unshift", "splice") else self.container(node)

    def _split_arguments(self, arguments: list[Node]) -> list[ast.expr]:
        values = [
            self._one_quoted_regexp(part) if part.type == "match_regexp" else self.one(part) for part in arguments
        ]
        defaults = [ast.Constant(" "), tree.load(data.TOPIC)]
        return values + defaults[len(values) :]

    def _changing_call(self, name: str, arguments: list[Node]) -> ast.expr | None:
        """The functions that change a variable which they are given."""
        first = arguments[0] if arguments else None
        if name == "chomp":
            return self._chomp(first)
        if name == "delete" and first and first.type == "hash_element_expression":
            return tree.ApplyToEach(data.remove_entry, *self._indexed(first))
        if name in _FILL_SECOND_ARGUMENT and len(arguments) > 1:
            return self.assignment(arguments[1], tree.unknown())
        if name == "chop" or (name == "substr" and len(arguments) == 4):
            return self.store_in(first, tree.unknown(*map(self.one, arguments)))
        return None

    def _chomp(self, argument: Node | None) -> ast.expr:
        if argument is None:
            return self.store_in(None, tree.ApplyToEach(_chomped, tree.load(data.TOPIC)))
        variables = argument.child_by_field_name("left") or argument  # it may be an assignment
        if is_list_target(variables):
            return self._chomp_all(argument, variables)
        return self.store_in(argument, tree.ApplyToEach(_chomped, self.one(argument)))

    def _chomp_all(self, argument: Node, variables: Node) -> ast.expr:
        steps = [self.many(argument)]
        for target in self.targets(variables):
            if is_list_target(target):
                steps.append(tree.ApplyToEach(_chomped, self.container(target)))
            else:
                steps.append(self.store_in(target, tree.ApplyToEach(_chomped, self.one(target))))
        return tree.Series([ast.Expr(step) for step in steps], tree.nothing())

    def _print(self, name: str, leading: Node | None, arguments: list[Node]) -> ast.expr:
        first = arguments[0] if arguments else None
        # The grammar takes most bare handles for functions.
        function = first.child_by_field_name("function") if first else None
        if first and not leading and re.match(r"[A-Z][A-Z0-9_]*\s", text_of(first)) and function:
            leading, arguments = function, _arguments_of(first) + arguments[1:]
        handle = self._handle(leading) if leading else tree.nothing()
        values = self.all_of(arguments) if arguments else tree.list_of([tree.load(data.TOPIC)])
        return tree.ApplyToEach(handles.print_to, ast.Constant(name), handle, values)

    def _open(self, name: str, arguments: list[Node]) -> ast.expr:
        """The model gives the new handle and whether it opened."""
        held = self.names.fresh("<opened>")
        result = ast.Assign([tree.local(held)], call_named(name, self.all_of(arguments[1:])))
        handle, status = tree.item_at(tree.load(held), 0), tree.item_at(tree.load(held), 1)
        return tree.Series([result, ast.Expr(self.assignment(arguments[0], handle))], status)

    def _one_require_expression(self, node: Node) -> ast.expr:
        wanted = parts_of(node)[0]
        if wanted.type == "bareword":
            return call_named("use", tree.list_of([ast.Constant(text_of(wanted))]))
        return call_named("require", tree.list_of([self.one(wanted)]))

"""Ruby, parsed by tree-sitter: its control flow and definitions, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re

import tree_sitter_ruby
from tree_sitter import Node

from parsers.inline.common.grammars import (
    Names,
    Repair,
    descendants,
    first_part,
    parse_whole,
    parts_of,
    text_between,
    text_of,
)
from parsers.inline.engine import tree
from parsers.inline.engine.values import TextReader
from parsers.inline.ruby import objects
from parsers.inline.ruby.expressions import sending
from parsers.inline.ruby.messages import BLOCK, SELF
from parsers.inline.ruby.patterns import PatternTranslator

_ARGUMENTS = "<arguments>"
_CLASS = "<class>"
_BINDERS = set(
    "left_assignment_list destructured_left_assignment rest_assignment block_parameters method_parameters "
    "lambda_parameters destructured_parameter exception_variable".split()
)
_BINDING_FIELDS = {"assignment": "left", "operator_assignment": "left", "for": "pattern"}
_BINDING_FIELDS |= dict.fromkeys(("optional_parameter", "keyword_parameter", "splat_parameter"), "name")
_NAMED_PARAMETERS = ("keyword_parameter", "hash_splat_parameter", "block_parameter", "forward_parameter")
_NUMBERED_PARAMETERS = ("_1", "_2", "it")


def translate(code: str, names: Names) -> tuple[ast.expr, set[str]] | None:
    """The program, and the global variables that it assigns. None if it does not parse."""
    root = parse_whole(tree_sitter_ruby.language(), code + "\n", _first_repair)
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


def _is_bound(identifier: Node) -> bool:
    parent = identifier.parent
    if parent is None:
        return False
    if parent.type in _BINDERS:
        return True
    return parent.type in _BINDING_FIELDS and parent.child_by_field_name(_BINDING_FIELDS[parent.type]) == identifier


def _first_repair(root: Node) -> Repair | None:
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


class _Translator(PatternTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        self._labels = dict.fromkeys(("return", "break", "next"), "<program>")  # what each keyword leaves
        self._method = ""

    def closing_scope(self, body: ast.expr) -> ast.expr:
        """A variable is nil from the start of its scope, even if its assignment is never reached."""
        return tree.Series([ast.Assign([tree.local(name)], tree.nothing()) for name in self.names.leave()], body)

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

    def block(self, node: Node, is_lambda: bool, label: str) -> ast.expr:
        self.names.enter()
        own = self.names.fresh("<block>")
        labels = {"next": own, "break": own, "return": own} if is_lambda else {"next": own, "break": label}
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

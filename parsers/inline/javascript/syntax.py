"""JavaScript and TypeScript, parsed by tree-sitter: their statements, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

import tree_sitter_javascript
from tree_sitter import Node

from parsers import limits
from parsers.inline.common.grammars import Names, first_part, parse, parts_of, text_of
from parsers.inline.engine import tree
from parsers.inline.javascript.expressions import ExpressionTranslator, required

_FUNCTION_DECLARATIONS = {"function_declaration", "generator_function_declaration"}
_DECLARATIONS = {*_FUNCTION_DECLARATIONS, "class_declaration", "lexical_declaration"}
_LOOPS = ("for_statement", "for_in_statement", "while_statement", "do_statement")
_SWITCH = "<switch>"
_BLOCKS = {"program", "statement_block", "else_clause", "ERROR"}
_NAMING_FIELDS = dict.fromkeys((*_FUNCTION_DECLARATIONS, "class_declaration", "variable_declarator"), "name")
_NAMING_FIELDS |= {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}


def translate(code: str, names: Names) -> tuple[list[ast.stmt], bool]:
    """The statements, and whether all of the code parsed."""
    root = parse(tree_sitter_javascript.language(), code)
    if root.has_error:
        import tree_sitter_typescript

        typed = parse(tree_sitter_typescript.language_typescript(), code)
        if not typed.has_error:
            root = typed
    return _Translator(names).block(root), not root.has_error


def _declared_by(node: Node) -> Iterator[str]:
    if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield text_of(node)
    elif node.type in ("lexical_declaration", "object_pattern", "array_pattern", "rest_pattern"):
        for child in parts_of(node):
            yield from _declared_by(child)
    elif (field := _NAMING_FIELDS.get(node.type)) and (name := node.child_by_field_name(field)):
        yield from _declared_by(name)


def _hoisting_order(node: Node) -> tuple[bool, bool]:
    return node.type != "import_statement", node.type not in _FUNCTION_DECLARATIONS


def _leaves_switch(statement: Node) -> bool:
    around = statement.parent
    while around and around.type not in (*_LOOPS, "switch_statement"):
        around = around.parent
    return around is not None and around.type == "switch_statement"


class _Translator(ExpressionTranslator):
    """A method `_X_statement` or `_X_declaration` translates the grammar's node of that name."""

    def block(self, node: Node | None) -> list[ast.stmt]:
        if node is None:
            return []
        children = parts_of(node) if node.type in _BLOCKS else [node]
        children = [child.child_by_field_name("declaration") or child for child in children]  # without `export`
        self.names.enter()
        for child in children:  # functions may use what is declared after them
            if child.type in _DECLARATIONS:
                for name in _declared_by(child):
                    self.names.declare(name)
        statements = self._sequence(sorted(children, key=_hoisting_order))
        self.names.leave()
        return statements

    def _sequence(self, nodes: list[Node]) -> list[ast.stmt]:
        return [statement for node in nodes for statement in limits.with_stack_room(partial(self._statement, node))]

    def _field_block(self, node: Node | None, field: str = "body") -> list[ast.stmt]:
        return self.block(node.child_by_field_name(field)) if node else []

    def _statement(self, node: Node) -> list[ast.stmt]:
        if node.type in _BLOCKS:
            return self.block(node)
        if node.type.endswith(("_statement", "_declaration")) and hasattr(self, f"_{node.type}"):
            statements: list[ast.stmt] = getattr(self, f"_{node.type}")(node)
            return statements
        return [ast.Expr(self.expression(node))]

    def _expression_statement(self, node: Node) -> list[ast.stmt]:
        statements = self._sequence(parts_of(node))
        return [ast.Expr(tree.Discarded(step.value)) if isinstance(step, ast.Expr) else step for step in statements]

    def _export_statement(self, node: Node) -> list[ast.stmt]:
        return self._sequence(parts_of(node))

    def _lexical_declaration(self, node: Node) -> list[ast.stmt]:
        statements = []
        for declarator in parts_of(node):
            pattern, value = declarator.child_by_field_name("name"), self.part(declarator, "value")
            statements += self.bind(pattern, value, declares=node.type == "lexical_declaration")
        return statements

    _variable_declaration = _lexical_declaration

    def _function_declaration(self, node: Node) -> list[ast.stmt]:
        return self.bind(node.child_by_field_name("name"), self.function(node), declares=True)

    _generator_function_declaration = _function_declaration

    def _class_declaration(self, node: Node) -> list[ast.stmt]:
        name = self.names.declare(text_of(node.child_by_field_name("name") or node))
        members = [self._member(member) for member in parts_of(node.child_by_field_name("body"))]
        heritage = [part for child in parts_of(node) if child.type == "class_heritage" for part in parts_of(child)]
        parents = [self.expression(part.child_by_field_name("value") or part) for part in heritage]
        definition = ast.parse("class _: pass").body[0]  # the node's fields differ between versions of Python
        vars(definition).update(name=name, bases=parents, body=members)
        return [definition]

    def _member(self, member: Node) -> ast.stmt:
        if member.type == "class_static_block":
            return ast.If(ast.Constant(True), self._field_block(member), [])
        if member.type == "method_definition":
            value = self.function(member, has_this=all(child.type != "static" for child in member.children))
        else:
            value = self.part(member, "value")
        name = text_of(member.child_by_field_name("name") or member.child_by_field_name("property") or member)
        return ast.Assign([tree.local(name.replace("constructor", "__init__"))], value)

    def _import_statement(self, node: Node) -> list[ast.stmt]:
        module = required(self.part(node, "source"))
        statements: list[ast.stmt] = [ast.Expr(module)]
        for clause in parts_of(node):
            if clause.type == "import_clause":
                for binding in parts_of(clause):
                    statements += self._import(binding, module)
        return statements

    def _import(self, binding: Node, module: ast.expr) -> list[ast.stmt]:
        if binding.type != "named_imports":  # `name` or `* as name`
            return self.bind(first_part(binding) or binding, module, declares=True)
        statements = []
        for specifier in parts_of(binding):
            names = parts_of(specifier)  # the member's, and then any other that it gets here
            member = ast.Attribute(module, text_of(names[0]), ast.Load())
            statements += self.bind(names[-1], member, declares=True)
        return statements

    def _if_statement(self, node: Node) -> list[ast.stmt]:
        test = self.part(node, "condition")
        return [ast.If(test, self._field_block(node, "consequence"), self._field_block(node, "alternative"))]

    def _switch_statement(self, node: Node) -> list[ast.stmt]:
        """A case runs if it or an earlier one has matched."""
        subject, has_matched = self.names.fresh("<subject>"), self.names.fresh("<matched>")
        value, cases = self.part(node, "value"), parts_of(node.child_by_field_name("body"))
        tests = {
            case: ast.Compare(tree.load(subject), [ast.Eq()], [self.part(case, "value")])
            for case in cases
            if case.type == "switch_case"
        }
        is_default = tree.negated(ast.BoolOp(ast.Or(), [ast.Constant(False), *tests.values()]))
        steps: list[ast.stmt] = [ast.Assign([tree.local(has_matched)], ast.Constant(False))]
        for case in cases:
            test = ast.BoolOp(ast.Or(), [tree.load(has_matched), tests.get(case, is_default)])
            body = self._sequence(case.children_by_field_name("body"))
            steps.append(ast.If(test, [ast.Assign([tree.local(has_matched)], ast.Constant(True)), *body], []))
        return [ast.Assign([tree.local(subject)], value), tree.Labelled(_SWITCH, steps)]

    def _try_statement(self, node: Node) -> list[ast.stmt]:
        body, handler = self._field_block(node), node.child_by_field_name("handler")
        handlers = []
        if handler:
            self.names.enter()
            error = self.bind(handler.child_by_field_name("parameter"), tree.caught_error(), declares=True)
            handlers.append(error + self._field_block(handler))
            self.names.leave()
        return [tree.guarded(body, handlers, self._field_block(node.child_by_field_name("finalizer")))]

    def _for_in_statement(self, node: Node) -> list[ast.stmt]:
        items, item = self.part(node, "right"), self.names.fresh("<item>")
        self.names.enter()
        declares = node.child_by_field_name("kind") is not None
        body = self.bind(node.child_by_field_name("left"), tree.load(item), declares) + self._loop_body(node)
        self.names.leave()
        return [ast.For(tree.local(item), items, body, [])]

    def _for_statement(self, node: Node) -> list[ast.stmt]:
        self.names.enter()
        initializer, condition = node.child_by_field_name("initializer"), node.child_by_field_name("condition")
        start = self._statement(initializer) if initializer else []
        test = self.expression(condition) if condition and condition.type != "empty_statement" else ast.Constant(True)
        loop = tree.Loop(test, self._loop_body(node), [ast.Expr(self.part(node, "increment"))])
        self.names.leave()
        return [*start, loop]

    _while_statement = _for_statement

    def _do_statement(self, node: Node) -> list[ast.stmt]:
        leave = ast.If(self.part(node, "condition"), [], [ast.Break()])
        return [tree.Loop(ast.Constant(True), self._loop_body(node), [leave])]

    def _loop_body(self, loop: Node) -> list[ast.stmt]:
        body = self._field_block(loop)
        if loop.parent and loop.parent.type == "labeled_statement":
            return [tree.Labelled(f"continue {text_of(loop.parent.child_by_field_name('label'))}", body)]
        return body

    def _labeled_statement(self, node: Node) -> list[ast.stmt]:
        return [tree.Labelled(f"break {text_of(node.child_by_field_name('label'))}", self._field_block(node))]

    def _break_statement(self, node: Node) -> list[ast.stmt]:
        keyword = node.type.removesuffix("_statement")
        if label := node.child_by_field_name("label"):
            return [tree.Leave(f"{keyword} {text_of(label)}")]
        if keyword == "continue":
            return [ast.Continue()]
        return [tree.Leave(_SWITCH) if _leaves_switch(node) else ast.Break()]

    _continue_statement = _break_statement

    def _return_statement(self, node: Node) -> list[ast.stmt]:
        return [ast.Return(self.only_part(node))]

    def _throw_statement(self, node: Node) -> list[ast.stmt]:
        return [ast.Raise(self.only_part(node), None)]

"""JavaScript and TypeScript, parsed by tree-sitter and translated to the tree that the interpreter runs.

Each declared variable gets a name of its own, which is how block scopes survive the translation. An assignment's
target has the Load context, which tells the interpreter to look for it in outer scopes.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_javascript
from tree_sitter import Node

from parsers.text.escapes import decode_escapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FUNCTIONS = {"arrow_function", "function_expression", "function", "generator_function", "method_definition"}
_FUNCTION_DECLARATIONS = {"function_declaration", "generator_function_declaration"}
_DECLARATIONS = {*_FUNCTION_DECLARATIONS, "class_declaration", "lexical_declaration"}
_NAMING_FIELDS = dict.fromkeys((*_FUNCTION_DECLARATIONS, "class_declaration", "variable_declarator"), "name")
_NAMING_FIELDS |= {"pair_pattern": "value", "assignment_pattern": "left", "object_assignment_pattern": "left"}
_OPERATORS: dict[str, type[ast.operator]] = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "|": ast.BitOr}
_COMPARISONS: dict[str, type[ast.cmpop]] = {
    "===": ast.Eq,
    "!==": ast.NotEq,
    "<": ast.Lt,
    "<=": ast.LtE,
    ">": ast.Gt,
    ">=": ast.GtE,
}
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}


def translate(code: str) -> tuple[list[ast.stmt], bool]:
    """The statements, and whether all of the code parsed."""
    root = _parse(tree_sitter_javascript.language(), code)
    if root.has_error:
        import tree_sitter_typescript

        typed = _parse(tree_sitter_typescript.language_typescript(), code)
        root = root if typed.has_error else typed
    return _Translator().block(root), not root.has_error


def _parse(language: object, code: str) -> Node:
    return tree_sitter.Parser(tree_sitter.Language(language)).parse(code.encode(errors="replace")).root_node


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _declared_by(node: Node) -> Iterator[str]:
    if node.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        yield _text(node)
    elif node.type in ("lexical_declaration", "object_pattern", "array_pattern", "rest_pattern"):
        for child in _children(node):
            yield from _declared_by(child)
    elif (field := _NAMING_FIELDS.get(node.type)) and (name := node.child_by_field_name(field)):
        yield from _declared_by(name)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _unknown(*parts: ast.expr) -> ast.expr:
    return _call("<unknown>", *parts)


class _Translator:
    def __init__(self) -> None:
        self._scopes: list[dict[str, str]] = [{}]
        self._count = 0

    def _declare(self, name: str) -> ast.Name:
        self._count += 1
        return ast.Name(self._scopes[-1].setdefault(name, f"{name}#{self._count}"), ast.Store())

    def _name(self, name: str) -> ast.Name:
        return ast.Name(next((scope[name] for scope in reversed(self._scopes) if name in scope), name), ast.Load())

    def block(self, node: Node | None) -> list[ast.stmt]:
        if node is None:
            return []
        children = _children(node) if node.type in ("program", "statement_block", "else_clause", "ERROR") else [node]
        self._scopes.append({})
        children = [child.child_by_field_name("declaration") or child for child in children]  # without `export`
        for child in children:  # functions may use what is declared after them
            for declared in _declared_by(child) if child.type in _DECLARATIONS else ():
                self._declare(declared)
        children.sort(key=lambda child: (child.type != "import_statement", child.type not in _FUNCTION_DECLARATIONS))
        statements = [statement for child in children for statement in self._statements(child)]
        self._scopes.pop()
        return statements

    def _statements(self, node: Node) -> Iterator[ast.stmt]:
        kind, field = node.type, node.child_by_field_name
        if kind in ("lexical_declaration", "variable_declaration"):
            for declarator in _children(node):
                value = declarator.child_by_field_name("value")
                yield from self._bind(
                    declarator.child_by_field_name("name"), self.expression(value), kind == "lexical_declaration"
                )
        elif kind in _FUNCTION_DECLARATIONS:
            yield from self._bind(field("name"), self._function(node), True)
        elif kind == "class_declaration":
            yield self._class(node)
        elif kind == "import_statement":
            yield from self._import(node)
        elif kind == "if_statement":
            yield ast.If(
                self.expression(field("condition")), self.block(field("consequence")), self.block(field("alternative"))
            )
        elif kind in ("for_in_statement", "for_statement", "while_statement", "do_statement"):
            self._scopes.append({})
            yield from self._loop(node)
            self._scopes.pop()
        elif kind == "try_statement":
            handler, finalizer = field("handler"), field("finalizer")
            handlers = (
                [ast.ExceptHandler(None, None, self.block(handler.child_by_field_name("body")))] if handler else []
            )
            yield ast.Try(
                self.block(field("body")), handlers, [], self.block(finalizer and finalizer.child_by_field_name("body"))
            )
        elif kind == "switch_statement":
            cases: list[ast.stmt] = [
                ast.If(_unknown(), [s for c in _children(case) for s in self._statements(c)], [])
                for case in _children(field("body"))
            ]
            yield ast.For(self._declare("<case>"), ast.List([self.expression(field("value"))], ast.Load()), cases, [])
        elif kind == "return_statement":
            yield ast.Return(self.expression(next(iter(_children(node)), None)))
        elif kind == "throw_statement":
            yield ast.Raise(self.expression(next(iter(_children(node)), None)))
        elif kind in ("break_statement", "continue_statement"):
            yield ast.Break() if kind == "break_statement" else ast.Continue()
        elif kind in ("statement_block", "ERROR"):
            yield from self.block(node)
        elif kind in ("expression_statement", "export_statement", "labeled_statement"):
            for child in _children(node):
                yield from self._statements(child)
        else:
            yield ast.Expr(self.expression(node))

    def _class(self, node: Node) -> ast.stmt:
        name = self._declare(_text(node.child_by_field_name("name") or node))
        members: list[ast.stmt] = []
        for member in _children(node.child_by_field_name("body")):
            key = member.child_by_field_name("name") or member.child_by_field_name("property")
            is_method = member.type == "method_definition"
            has_this = not any(child.type == "static" for child in member.children)
            value = (
                self._function(member, has_this) if is_method else self.expression(member.child_by_field_name("value"))
            )
            label = _text(key or member).replace("constructor", "__init__")
            members.append(ast.Assign([ast.Name(label, ast.Store())], value))
        heritage = [part for child in _children(node) if child.type == "class_heritage" for part in _children(child)]
        parents = [self.expression(part.child_by_field_name("value") or part) for part in heritage]
        definition = ast.parse("class _: pass").body[0]  # its fields differ between versions of Python
        vars(definition).update(name=name.id, bases=parents, body=members)
        return definition

    def _loop(self, node: Node) -> Iterator[ast.stmt]:
        field = node.child_by_field_name
        if node.type == "for_in_statement":
            items = self.expression(field("right"))
            item = self._declare("<item>")
            binding = list(self._bind(field("left"), ast.Name(item.id, ast.Load()), field("kind") is not None))
            yield ast.For(item, items, binding + self.block(field("body")), [])
            return
        if initializer := field("initializer"):
            yield from self._statements(initializer)
        condition = field("condition")
        test = self.expression(condition) if condition and condition.type != "empty_statement" else ast.Constant(True)
        body = self.block(field("body"))
        yield from (
            body
            if node.type == "do_statement" and not any(isinstance(s, ast.Break) for b in body for s in ast.walk(b))
            else ()
        )
        yield ast.While(test, [ast.Try(body, [], [], [ast.Expr(self.expression(field("increment")))])], [])

    def _import(self, node: Node) -> Iterator[ast.stmt]:
        module = _call("require", self.expression(node.child_by_field_name("source")))
        yield ast.Expr(module)
        for binding in (
            child for clause in _children(node) if clause.type == "import_clause" for child in _children(clause)
        ):
            if binding.type != "named_imports":
                yield from self._bind([binding, *_children(binding)][-1], module, True)
            for specifier in _children(binding) if binding.type == "named_imports" else ():
                names = _children(specifier)
                yield from self._bind(names[-1], ast.Attribute(module, _text(names[0]), ast.Load()), True)

    def _bind(self, pattern: Node | None, value: ast.expr, declares: bool) -> Iterator[ast.stmt]:
        if pattern is None:
            return
        kind, field = pattern.type, pattern.child_by_field_name
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            yield ast.Assign([self._declare(_text(pattern)) if declares else self._name(_text(pattern))], value)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            yield from self._bind(
                field("left"), ast.BoolOp(ast.Or(), [value, self.expression(field("right"))]), declares
            )
        elif kind in ("object_pattern", "array_pattern"):
            whole = self._declare(f"<whole {self._count}>")
            yield ast.Assign([whole], value)
            source, position = ast.Name(whole.id, ast.Load()), 0
            for element in pattern.children:
                position += element.type == ","
                key = element.child_by_field_name("key") or element.child_by_field_name("left") or element
                if element.type == "rest_pattern":
                    yield from self._bind(
                        _children(element)[0],
                        ast.Subscript(source, ast.Slice(ast.Constant(position)), ast.Load()),
                        declares,
                    )
                elif element.is_named and element.type != "comment":
                    part = (
                        ast.Subscript(source, ast.Constant(position), ast.Load())
                        if kind == "array_pattern"
                        else ast.Attribute(source, _text(key), ast.Load())
                    )
                    yield from self._bind(element.child_by_field_name("value") or element, part, declares)
        else:
            yield ast.Assign([self.expression(pattern)], value)

    def _function(self, node: Node, has_this: bool = False) -> ast.expr:
        self._scopes.append({})
        single = node.child_by_field_name("parameter")
        parameters = [single] if single else _children(node.child_by_field_name("parameters"))
        defaults = [parameter.child_by_field_name("value") for parameter in parameters]  # TypeScript's
        parameters = [parameter.child_by_field_name("pattern") or parameter for parameter in parameters]
        names = ["this"] * has_this + [f"<argument {index}>" for index in range(len(parameters))]
        rest = ast.arg(names.pop()) if parameters and parameters[-1].type == "rest_pattern" else None
        statements: list[ast.stmt] = []
        for index, parameter in enumerate(parameters):
            pattern = _children(parameter)[0] if parameter.type == "rest_pattern" else parameter
            value: ast.expr = ast.Name(f"<argument {index}>", ast.Load())
            value = _binary("||", value, self.expression(defaults[index])) if defaults[index] else value
            statements += self._bind(pattern, value, True)
        body = node.child_by_field_name("body")
        statements += (
            self.block(body) if body and body.type == "statement_block" else [ast.Return(self.expression(body))]
        )
        self._scopes.pop()
        signature = ast.arguments([], list(map(ast.arg, names)), rest, [], [], None, [ast.Constant(None)] * len(names))
        return ast.Lambda(signature, statements)  # type: ignore[arg-type]

    def expression(self, node: Node | None) -> ast.expr:
        if node is None:
            return ast.Constant(None)
        translated = self._function(node) if node.type in _FUNCTIONS else self._expression(node)
        translated.lineno, translated.col_offset = node.start_point[0] + 1, node.start_point[1]
        translated.end_lineno, translated.end_col_offset = node.end_point[0] + 1, node.end_point[1]
        return translated

    def _expression(self, node: Node) -> ast.expr:
        kind, children = node.type, _children(node)

        def part(name: str) -> Any:
            return self.expression(node.child_by_field_name(name))

        if kind in ("identifier", "shorthand_property_identifier", "this", "meta_property"):
            return self._name(_text(node))
        if kind in ("as_expression", "satisfies_expression", "non_null_expression"):
            return self.expression(children[0])
        if kind in _CONSTANTS or (kind == "number" and re.fullmatch(r"[0-9]{1,12}", _text(node))):
            return ast.Constant(_CONSTANTS[kind] if kind in _CONSTANTS else int(_text(node)))
        if kind in ("string_fragment", "escape_sequence", "property_identifier"):
            text = decode_escapes(_text(node)) if kind == "escape_sequence" else _text(node)
            return ast.Constant(text[1:] if kind == "escape_sequence" and len(text) == 2 else text)
        if kind in ("string", "template_string"):
            return ast.JoinedStr([self.expression(child) for child in children])
        if kind == "regex":
            return _call("RegExp", *(ast.Constant(_text(child)) for child in children))
        if (
            kind
            in (
                "parenthesized_expression",
                "await_expression",
                "template_substitution",
                "computed_property_name",
                "expression_statement",
            )
            and len(children) == 1
        ):
            return self.expression(children[0])
        if kind == "super":
            return ast.Attribute(_call("super"), "__init__", ast.Load())
        if kind == "member_expression":
            return ast.Attribute(part("object"), _text(children[-1]), ast.Load())
        if kind == "subscript_expression":
            return ast.Subscript(part("object"), part("index"), ast.Load())
        if kind in ("call_expression", "new_expression"):
            listed = node.child_by_field_name("arguments")
            arguments = [listed] if listed and listed.type == "template_string" else _children(listed)
            return ast.Call(
                part("function" if kind == "call_expression" else "constructor"),
                list(map(self.expression, arguments)),
                [],
            )
        if kind == "import":
            return ast.Name("require", ast.Load())
        if kind == "spread_element":
            return ast.Starred(self.expression(children[0]), ast.Load())
        if kind == "array":
            return ast.List(list(map(self.expression, children)), ast.Load())
        if kind == "object":
            pairs = list(map(self._property, children))
            return ast.Dict([key for key, _ in pairs], [value for _, value in pairs])
        if kind == "ternary_expression":
            return ast.IfExp(part("condition"), part("consequence"), part("alternative"))
        if kind == "assignment_expression":
            return ast.NamedExpr(part("left"), part("right"))
        symbol = _text(operator) if (operator := node.child_by_field_name("operator")) else ""
        if kind == "update_expression":
            return ast.NamedExpr(part("argument"), _binary(symbol[0], part("argument"), ast.Constant(1)))
        if kind == "augmented_assignment_expression":
            return ast.NamedExpr(part("left"), _binary(symbol[:-1], part("left"), part("right")))
        if kind == "binary_expression":
            return _binary(symbol, part("left"), part("right"))
        if kind == "unary_expression" and symbol in ("!", "-"):
            return ast.UnaryOp(ast.Not() if symbol == "!" else ast.USub(), part("argument"))
        return _unknown(*map(self.expression, children))

    def _property(self, node: Node) -> tuple[ast.expr | None, ast.expr]:
        if node.type == "spread_element":
            return None, self.expression(_children(node)[0])
        key = node.child_by_field_name("key") or node.child_by_field_name("name")
        return self.expression(key) if key else ast.Constant(_text(node)), self.expression(
            node.child_by_field_name("value") or node
        )


def _binary(symbol: str, left: ast.expr, right: ast.expr) -> ast.expr:
    if symbol in ("&&", "||", "??"):
        return ast.BoolOp(ast.And() if symbol == "&&" else ast.Or(), [left, right])
    if symbol in ("==", "!=") and any(isinstance(side, ast.JoinedStr) for side in (left, right)):
        return _call("<equal>" if symbol == "==" else "<unequal>", left, right)
    if symbol in _COMPARISONS:
        return ast.Compare(left, [_COMPARISONS[symbol]()], [right])
    return ast.BinOp(left, _OPERATORS[symbol](), right) if symbol in _OPERATORS else _unknown(left, right)

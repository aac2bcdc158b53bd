"""Perl's two contexts, and its variables and assignments, as the tree that the interpreter runs."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from parsers import limits
from parsers.inline.common import containers
from parsers.inline.common.grammars import Names, located, parts_of, text_of
from parsers.inline.engine import tree
from parsers.inline.engine.values import Resource
from parsers.inline.perl import data
from parsers.inline.perl.literals import LiteralTranslator, Unsure

Translate = Callable[[Node | None], ast.expr]
_SIGILS = {"scalar": "$", "array": "@", "hash": "%", "glob": "*", "filehandle": "$", "arraylen": "@"}
_CONTAINERS = ("array", "hash", "array_deref_expression", "hash_deref_expression")
_GROUPS = ("parenthesized_expression", "list_expression", "variable_group")
_DECLARATIONS = ("variable_declaration", "localization_expression")


def empty(sigil: str) -> ast.expr:
    if sigil == "@":
        return tree.list_of([])
    return ast.Dict([], []) if sigil == "%" else tree.nothing()


def global_name(sigil: str, name: str) -> str:
    return sigil + re.sub(r"^(?:main)?::", "", name.strip())


def is_list_target(target: Node) -> bool:
    if target.type in _DECLARATIONS:
        return any(child.type == "(" or is_list_target(child) for child in target.children)
    return target.type in (*_CONTAINERS, *_GROUPS, "slice_expression", "stub_expression")


class VariableTranslator(LiteralTranslator):
    def __init__(self, root: Node, names: Names) -> None:
        super().__init__(root, names)
        self.own_globals: set[str] = set()  # those that start out empty
        self.has_undeclared_variable = False
        self.restorations: list[ast.stmt] = []  # what `local` has put off to the end of the block

    def block(self, node: Node | None, last: Translate) -> ast.expr:
        """`last` translates the expression that gives the block its value."""
        raise NotImplementedError

    def one(self, node: Node | None) -> ast.expr:
        if node is None:
            return tree.nothing()
        return located(limits.with_stack_room(lambda: self._one(node)), node)

    def _one(self, node: Node) -> ast.expr:
        translate: Translate | None = getattr(self, f"_one_{node.type}", None)
        if translate:
            return translate(node)
        if hasattr(self, f"_result_{node.type}"):
            return tree.Apply(data.as_scalar, self._result(node, wants_list=False))
        if hasattr(self, f"_many_{node.type}"):
            return tree.Apply(data.as_scalar, self.several(self.many(node)))
        if node.type in _CONTAINERS:
            return tree.ApplyToEach(data.size_of, self.container(node))
        return tree.unknown(*map(self.one, parts_of(node)))

    def many(self, node: Node | None) -> ast.expr:
        if node is None:
            return tree.list_of([])
        translate: Translate | None = getattr(self, f"_many_{node.type}", None)
        if translate:
            return limits.with_stack_room(lambda: translate(node))
        if hasattr(self, f"_result_{node.type}"):
            return tree.Apply(data.as_list, self._result(node, wants_list=True))
        if node.type in _CONTAINERS:
            return tree.Apply(data.items_in, located(self.container(node), node))
        return tree.list_of([self.one(node)])

    def _result(self, node: Node, wants_list: bool) -> ast.expr:
        """A method `_result_X` serves both contexts, with a value that may be `Several`."""
        return located(limits.with_stack_room(lambda: getattr(self, f"_result_{node.type}")(node, wants_list)), node)

    def several(self, items: ast.expr) -> ast.expr:
        return tree.ApplyToEach(lambda library, listed: data.Several(library.items_of(listed)), items)

    def returned(self, node: Node | None) -> ast.expr:
        """The value of a function, whose context is not known."""
        return self.several(self.many(node))

    def all_of(self, nodes: list[Node]) -> ast.expr:
        return tree.list_of([tree.spread(self.many(node)) for node in nodes])

    def _many_list_expression(self, node: Node) -> ast.expr:
        return self.all_of(parts_of(node))

    _many_parenthesized_expression = _many_stub_expression = _many_list_expression

    def _one_list_expression(self, node: Node) -> ast.expr:
        *earlier, last = [self.one(part) for part in parts_of(node)] or [tree.nothing()]
        return tree.Series([ast.Expr(step) for step in earlier], last)

    _one_parenthesized_expression = _one_list_expression

    def _one_anonymous_array_expression(self, node: Node) -> ast.expr:
        return self.all_of(parts_of(node))

    def _one_anonymous_hash_expression(self, node: Node) -> ast.expr:
        return tree.Apply(data.as_hash, self.all_of(parts_of(node)))

    def variable_name(self, node: Node, sigil: str | None = None) -> str | None:
        """None if it is reached through a reference."""
        parts = parts_of(node)
        if not parts or parts[0].type != "varname" or parts_of(parts[0]):
            return None
        name = global_name(sigil or _SIGILS[node.type], text_of(parts[0]))
        if found := self.names.find(name):
            return found
        if re.fullmatch(r"[$@%][a-z]\w*", name) and name not in ("$a", "$b"):
            self.has_undeclared_variable = True
        if re.fullmatch(r"[@%][a-z]\w*", name):
            self.own_globals.add(name)
        return name

    def container(self, node: Node, sigil: str | None = None, reach: Translate | None = None) -> ast.expr:
        """The array or hash that a variable names, or that a reference leads to. `reach` translates the reference."""
        reach = reach or self.one
        if node.type.endswith("deref_expression"):
            return reach(parts_of(node)[0])
        if name := self.variable_name(node, sigil):
            return tree.load(name)
        inner = parts_of(node)[0]
        return reach(parts_of(inner)[0] if inner.type == "varname" else inner)

    def container_to_change(self, node: Node) -> ast.expr:
        sigil = "%" if node.type.startswith("hash") else "@"
        return self.container(node, reach=partial(self._made_if_missing, sigil))

    def _made_if_missing(self, sigil: str, reference: Node | None) -> ast.expr:
        """Perl puts a new array or hash in an element that is used as one and holds nothing."""
        inner = reference
        while inner and inner.type in ("block", "expression_statement") and len(parts_of(inner)) == 1:
            inner = parts_of(inner)[0]
        if inner is None or inner.type not in ("hash_element_expression", "array_element_expression"):
            return self.one(reference)
        return tree.ApplyToEach(data.member_or_new, *self._indexed(inner, to_change=True), empty(sigil))

    def _one_block(self, node: Node) -> ast.expr:
        return self.block(node, self.one)

    def _one_scalar(self, node: Node) -> ast.expr:
        name = self.variable_name(node)
        return tree.load(name) if name else tree.unknown(self.container(node))

    _one_glob = _one_scalar

    def _one_arraylen(self, node: Node) -> ast.expr:
        return ast.BinOp(tree.ApplyToEach(data.size_of, self.container(node)), ast.Sub(), ast.Constant(1))

    def _indexed(self, node: Node, to_change: bool = False) -> tuple[ast.expr, ast.expr]:
        """The container and the subscript of an element."""
        owner, *_, subscript = parts_of(node)
        sigil = "@" if node.type.startswith("array") else "%"
        reach: Translate = partial(self._made_if_missing, sigil) if to_change else self.one
        container = self.container(owner, sigil, reach) if owner.type == "container_variable" else reach(owner)
        return container, self.one(subscript)

    def _one_array_element_expression(self, node: Node) -> ast.expr:
        return tree.ApplyToEach(data.element, *self._indexed(node))

    def _one_hash_element_expression(self, node: Node) -> ast.expr:
        return tree.ApplyToEach(data.entry, *self._indexed(node))

    def _sliced(self, node: Node) -> ast.expr:
        owner = parts_of(node)[0]
        if owner.type != "slice_container_variable":
            return self.many(owner) if node.type == "anonymous_slice_expression" else self.one(owner)
        return self.container(owner, "%" if node.child_by_field_name("hash") else "@")

    def _many_slice_expression(self, node: Node) -> ast.expr:
        look_up = data.entry if text_of(node).endswith("}") else data.element
        key = self.names.fresh("<key>")
        keys = ast.comprehension(tree.local(key), self.all_of(parts_of(node)[1:]), [], 0)
        return ast.ListComp(tree.ApplyToEach(look_up, self._sliced(node), tree.load(key)), [keys])

    _many_anonymous_slice_expression = _many_slice_expression

    def _one_refgen_expression(self, node: Node) -> ast.expr:
        target = parts_of(node)[0]
        if target.type == "variable_declaration":
            return tree.Series([ast.Expr(self.one(target))], self._reference_to(parts_of(target)[0]))
        return self._reference_to(target)

    def _reference_to(self, target: Node) -> ast.expr:
        if target.type in _CONTAINERS:
            return self.container(target)
        if target.type in ("scalar", "hash_element_expression", "array_element_expression"):
            # Whoever holds the reference may change the variable.
            return tree.Series([ast.Expr(self.assignment(target, tree.unknown()))], tree.Known(Resource()))
        return self.one(target)

    def _one_variable_declaration(self, node: Node) -> ast.expr:
        steps = []
        for variable in self._declared(node):
            name = self._declare(node, variable)
            if text_of(node).startswith("state"):  # it keeps its value from an earlier call
                steps.append(ast.Assign([tree.local(name)], tree.unknown()))
            elif not text_of(node).startswith("our"):
                steps.append(ast.Assign([tree.local(name)], empty(name[0])))
        return tree.Series(steps, tree.nothing())

    def _declared(self, declaration: Node) -> list[Node]:
        return [part for part in self.targets(declaration) if part.type in _SIGILS]

    def _declare(self, declaration: Node, variable: Node) -> str:
        name = global_name(_SIGILS[variable.type], text_of(parts_of(variable)[0]))
        unique = name if text_of(declaration).startswith("our") else self.names.fresh(name)
        if unique == name and name not in ("@ARGV", data.ENVIRONMENT):
            self.own_globals.add(name)
        self.names.redeclare(name, unique)
        return unique

    def _one_localization_expression(self, node: Node) -> ast.expr:
        steps: list[ast.stmt] = []
        for name in filter(None, map(self.variable_name, self._declared(node))):
            saved = self.names.fresh("<saved>")
            steps += [ast.Assign([tree.local(saved)], tree.load(name)), ast.Assign([tree.load(name)], empty(name[0]))]
            self.restorations.append(ast.Assign([tree.load(name)], tree.load(saved)))
        for element in self.targets(node):
            if element.type in ("hash_element_expression", "array_element_expression"):
                saved = self.names.fresh("<saved>")
                steps.append(ast.Assign([tree.local(saved)], self.one(element)))
                self.restorations.append(ast.Expr(self._store(element, tree.load(saved))))
        return tree.Series(steps, tree.nothing())

    def targets(self, node: Node) -> list[Node]:
        if node.type not in (*_GROUPS, *_DECLARATIONS):
            return [node]
        return [target for part in parts_of(node) if part.type != "attrlist" for target in self.targets(part)]

    def assignment(self, target: Node, value: ast.expr) -> ast.expr:
        """The value is a list if `is_list_target` says so. It was translated before the target is declared."""
        held = self.names.fresh("<value>")
        steps: list[ast.stmt] = [ast.Assign([tree.local(held)], value)]
        if target.type in _DECLARATIONS or any(part.type in _DECLARATIONS for part in parts_of(target)):
            steps.append(ast.Expr(self.one(target)))
        if text_of(target).startswith("state"):
            return tree.Series(steps, tree.unknown())
        for index, part in enumerate(self.targets(target)):
            item: ast.expr = tree.load(held)
            if is_list_target(target):
                take = containers.rest if is_list_target(part) else containers.element
                item = tree.ApplyToEach(take, item, ast.Constant(index))
            steps.append(ast.Expr(self._store(part, item)))
        return tree.Series(steps, tree.load(held))

    def _store(self, target: Node, value: ast.expr) -> ast.expr:
        if target.type == "glob":
            return self._alias(target, value)
        if target.type in _SIGILS and target.type != "arraylen" and (name := self.variable_name(target)):
            if re.fullmatch(r"\$[A-Za-z]\w*", name):
                self.own_globals.add(name)
            return tree.assigned(tree.load(name), tree.ApplyToEach(data.as_hash, value) if name[0] == "%" else value)
        if target.type in ("bareword", "autoquoted_bareword"):  # a handle
            return tree.assigned(tree.load(f"*{text_of(target)}"), value)
        if target.type == "hash_element_expression":
            return tree.Apply(data.set_entry, *self._indexed(target, to_change=True), value)
        if target.type == "array_element_expression":
            return tree.Apply(data.set_element, *self._indexed(target, to_change=True), value)
        if target.type in (*_CONTAINERS, "slice_expression"):
            container = self._sliced(target) if target.type == "slice_expression" else self.container_to_change(target)
            return tree.Apply(data.add_anywhere, container, tree.list_of([tree.spread(value)]))
        return self._store_elsewhere(target, value)

    def _alias(self, target: Node, value: ast.expr) -> ast.expr:
        name = self.variable_name(target)
        if name is None:
            return tree.unknown(value)
        return tree.assigned(tree.load(name), tree.assigned(tree.load(f"&{name[1:].rpartition('::')[2]}"), value))

    def _store_elsewhere(self, target: Node, value: ast.expr) -> ast.expr:
        if target.type == "assignment_expression":  # as in `(my $new = $old) =~ s/a/b/`
            return self._store(self.targets(target.child_by_field_name("left") or target)[0], value)
        changed = [part for part in parts_of(target) if part.type != "function"]
        if changed and target.type.endswith("call_expression"):  # as in `substr($text, 0, 1) = ...`
            return self._store(self.targets(changed[0])[0], tree.unknown(value))
        if target.type == "conditional_expression":
            raise Unsure
        return tree.unknown(value)

    def store_in(self, target: Node | None, value: ast.expr) -> ast.expr:
        """Give a scalar that exists already, by default `$_`, a new value."""
        if target is None:
            return tree.assigned(tree.load(data.TOPIC), value)
        return self._store(self.targets(target)[0], value)

    def _one_undef_expression(self, node: Node) -> ast.expr:
        steps = [ast.Expr(self._store(part, tree.nothing())) for part in parts_of(node) if part.type == "scalar"]
        return tree.Series(steps, tree.nothing())

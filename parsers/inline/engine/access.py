"""Reading and assigning variables, attributes and items."""

from __future__ import annotations

import _ast as ast
from collections.abc import Sequence

from parsers.inline.engine.flow import Flow
from parsers.inline.engine.values import (
    Binding,
    Bytes,
    Defaulting,
    Either,
    Function,
    Instance,
    Method,
    Partial,
    PathValue,
    Reference,
    Resource,
    Unknown,
    Unordered,
    Value,
    either,
    for_each_choice,
    has_positions,
    is_plain,
)
from parsers.text import holes


class Access(Flow):
    def evaluate(self, node: ast.AST) -> Value:
        raise NotImplementedError

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        raise NotImplementedError

    def escape(self, values: Sequence[Value]) -> Value:
        raise NotImplementedError

    def attribute(self, value: Value, name: str) -> Value:
        if isinstance(value, Either):
            return either([self._attribute_of(owner, name) for owner in value.choices])
        return self._attribute_of(value, name)

    def _attribute_of(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Reference):
            return self.library.reference(f"{owner.name}.{name}")
        if isinstance(owner, Instance) and not isinstance(found := owner.find(name), Unknown):
            return self._bound(owner, name, found) if isinstance(found, Function) else found
        if owner is None or isinstance(owner, Instance):
            self.may_fail_here()
        if isinstance(owner, Method) and name not in self.library.methods_of_methods:
            owner = Unknown()  # the method was really a property that is not modelled
        return self.library.attribute(owner, name)

    def _bound(self, owner: Instance, name: str, function: Function) -> Value:
        if function.binding is Binding.CLASS_METHOD:
            return Partial(function, [owner if owner.is_class else owner.parents[0]], {})
        if name in owner.attributes:
            return function
        if function.binding is Binding.PROPERTY:
            return self.call(function, [owner])
        return function if owner.is_class else Partial(function, [owner], {})

    def item(self, container: Value, index: Value) -> Value:
        return for_each_choice([container, index], self._item_of)

    def _item_of(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, Reference):
            return self.library.item(owner.name, key)
        if isinstance(owner, Resource):
            return self.library.call_method(owner, "__getitem__", [key], {})
        if isinstance(owner, dict):
            return self._entry_of(owner, self.library.key_in(owner, key))
        if isinstance(owner, Bytes):
            return holes.DIGITS
        if has_positions(owner) and isinstance(key, str) and key.isidentifier():
            return self.attribute(owner, key)
        if has_positions(owner) and isinstance(key, int) and self.library.has_sure_size(owner):
            return owner[key] if -len(owner) <= key < len(owner) else Unknown()
        return either(owner) if isinstance(owner, list) else Unknown()

    def _entry_of(self, table: dict[Value, Value], key: Value) -> Value:
        if isinstance(table, Defaulting) and isinstance(key, str | int | PathValue) and key not in table:
            table[key] = self.call(table.make, [])
        if is_plain(key) and not isinstance(key, list) and all(map(is_plain, table)):
            return table.get(key, Unknown())
        return either(table.values())

    def assign(self, target: ast.AST, value: Value) -> None:
        if isinstance(target, ast.Name):
            self._assign_name(target, value)
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target.elts, value)
        elif isinstance(target, ast.Subscript) and isinstance(target.slice, ast.Slice):
            self._assign_slice(self.evaluate(target.value), target.slice, value)
        elif isinstance(target, ast.Subscript):
            key = self.evaluate(target.slice)
            self.store(self.evaluate(target.value), key, value)
        elif isinstance(target, ast.Attribute):
            self.store(self.evaluate(target.value), target.attr, value)

    def _assign_name(self, target: ast.Name, value: Value) -> None:
        scope = self.scope
        if target.id in scope.outer_names or isinstance(target.ctx, ast.Load):
            scope = scope.holder(target.id) or self.globals
        scope.names[target.id] = value

    def _unpack(self, targets: list[ast.expr], value: Value) -> None:
        if any(isinstance(target, ast.Starred) for target in targets):
            self._unpack_with_rest(targets, value)
            return
        if self.library.length_of(value) != len(targets):
            self.may_fail_here()
        for index, target in enumerate(targets):
            self.assign(target, self.item(value, index))

    def _unpack_with_rest(self, targets: list[ast.expr], value: Value) -> None:
        rest_at = next(index for index, target in enumerate(targets) if isinstance(target, ast.Starred))
        for target, part in zip(targets, self._split_around(value, rest_at, len(targets)), strict=True):
            self.assign(target.value if isinstance(target, ast.Starred) else target, part)

    def _split_around(self, value: Value, rest_at: int, count: int) -> list[Value]:
        """So many parts of a sequence. All are single items but one, which is the list of the rest."""
        items = self.library.items_of(value)
        rest_end = len(items) - (count - rest_at - 1)
        if type(items) is list and self.library.has_sure_size(value) and rest_at <= rest_end:
            return [*items[:rest_at], items[rest_at:rest_end], *items[rest_end:]]
        self.may_fail_here()
        parts = [either(items) for _ in range(count)]
        parts[rest_at] = Unordered(items)
        return parts

    def _assign_slice(self, items: Value, bounds: ast.Slice, value: Value) -> None:
        if not isinstance(items, list):
            return
        new = self.library.items_of(value)
        if bounds.lower or bounds.upper or self.world.open_conditions:
            items[:0] = new
            self.library.forget_size(items)
        else:
            items.clear()
            self.library.extend(items, new)

    def store(self, owners: Value, key: Value, value: Value) -> None:
        for_each_choice([owners], lambda owner: self._store_in(owner, key, value))

    def _store_in(self, owner: Value, key: Value, value: Value) -> None:
        table = owner.attributes if isinstance(owner, Instance) else owner
        if isinstance(table, dict):
            key = self.library.key_in(
                table, key if isinstance(key, str | int | PathValue) else self.library.text_of(key)
            )
            if key not in table:
                self.library.note_resizing(table)
            elif self.may_be_passed_over:
                value = either([table[key], value])
            table[key] = value
        elif isinstance(table, list):
            self._store_in_list(table, key, value)
        else:
            self.escape([value])  # such as a handler of signals
            if isinstance(owner, Reference):
                self.library.store(owner.name, key, value)

    def _store_in_list(self, items: list[Value], index: Value, value: Value) -> None:
        if not self.library.has_sure_size(items):
            self.library.replace_some(items, value)
        elif not (has_positions(items) and isinstance(index, int) and -len(items) <= index < len(items)):
            items[:] = [either([item, value]) for item in items] or [value]
            if index == "length":  # in JavaScript, which cuts the array
                self.library.forget_size(items)
        elif self.may_be_passed_over:
            items[index] = either([items[index], value])
        else:
            items[index] = value

"""An abstract interpreter of Python's syntax tree, to which JavaScript is translated.

It follows what is known and runs both sides of what is not. All that touches the outside is left to a `Language`.
It is built up in steps: `Flow`, `Access`, `Expressions`, `Calls`, `Callbacks`, and here the statements. A method
`_run_X` runs a node of the class `X`.
"""

from __future__ import annotations

import _ast as ast
from collections.abc import Sequence
from functools import partial

from parsers.inline.engine import tree
from parsers.inline.engine.callbacks import Callbacks
from parsers.inline.engine.flow import ANY_ERROR, Jump, JumpKind
from parsers.inline.engine.values import (
    Binding,
    Function,
    Instance,
    Partial,
    Reference,
    Scope,
    Unknown,
    Value,
    either,
)

MOST_WHILE_ROUNDS = 200
MOST_ENDLESS_ROUNDS = 2


class Interpreter(Callbacks):
    def run_program(self, program: ast.expr) -> None:
        """All of a process's code, from its start to its exit."""
        disk = self.world.disk
        branch = disk.branch
        try:
            self.outliving_jumps(partial(self.evaluate, program))
            self.finish()
        finally:
            disk.branch = branch

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.world.step()
            self.descend("_run_", statement)

    def _run_FunctionDef(self, node: ast.FunctionDef) -> None:
        function = self.make_function(node)
        function.may_hide_errors = isinstance(node, ast.AsyncFunctionDef)
        self.scope.names[node.name] = function
        for decorator in map(self.evaluate, node.decorator_list):
            if isinstance(decorator, Function):
                result = self.call(decorator, [function])
                self.scope.names[node.name] = either([function, result])
            elif isinstance(decorator, Reference):
                self._decorate(node.name, function, decorator.name)
            else:
                function.may_hide_errors = True
                self.escape([decorator, function])

    _run_AsyncFunctionDef = _run_FunctionDef

    def _decorate(self, name: str, function: Function, decorator: str) -> None:
        if decorator == "staticmethod":
            self.scope.names[name] = Partial(function, [], {})
        elif decorator.endswith("property"):
            function.binding = Binding.PROPERTY
        elif decorator.endswith("classmethod"):
            function.binding = Binding.CLASS_METHOD
        elif decorator.endswith("contextmanager"):
            function.is_manager = True
        elif not decorator.startswith("functools"):
            function.may_hide_errors = True
            self.escape([function])

    def _run_ClassDef(self, node: ast.ClassDef) -> None:
        parents = [self.evaluate(base) for base in node.bases]
        inner = Scope(self.scope)
        self.in_scope(inner, partial(self.run, node.body))
        declared = [statement.target for statement in node.body if isinstance(statement, ast.AnnAssign)]
        fields = [target.id for target in declared if isinstance(target, ast.Name)]
        self.scope.names[node.name] = Instance(inner.names | {"__fields__": fields}, parents, is_class=True)

    def _run_Expr(self, node: ast.Expr) -> None:
        self.evaluate(node.value)

    def _run_Break(self, node: ast.Break) -> None:
        raise Jump(JumpKind.BREAK)

    def _run_Continue(self, node: ast.Continue) -> None:
        raise Jump(JumpKind.CONTINUE)

    def _run_Labelled(self, node: tree.Labelled) -> None:
        self.catching(JumpKind.LEAVE, partial(self.run, node.body), node.label)

    def _run_Leave(self, node: tree.Leave) -> None:
        raise Jump(JumpKind.LEAVE, node.label)

    def _run_Raise(self, node: ast.Raise) -> None:
        error = self.evaluate(node.exc) if node.exc else ANY_ERROR
        if node.cause:
            self.evaluate(node.cause)
        raise Jump(JumpKind.RAISE, error=error)

    def _run_Assert(self, node: ast.Assert) -> None:
        if not self.decide(node.test):  # `python -O` skips even one that is false
            self.evaluate(node.msg or tree.nothing())
            self.may_fail_here()

    def _run_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                self._delete_item(self.evaluate(target.value), target.slice)
        self.may_fail_here()

    def _delete_item(self, owner: Value, key: ast.expr) -> None:
        if isinstance(owner, Reference) and owner.name == self.library.environment_name:
            self.library.set_variable(self.evaluate(key), None)
        else:
            self.library.forget_size(owner)

    def _run_Global(self, node: ast.Global) -> None:
        self.scope.outer_names.update(node.names)

    _run_Nonlocal = _run_Global

    def _run_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            own, top = self.library.imported(alias.name), alias.name.partition(".")[0]
            if alias.asname or top == alias.name:
                self.scope.names[alias.asname or top] = own or Reference(alias.name)
            else:
                self.scope.names[top] = Reference(top)

    def _run_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = "." * node.level + (node.module or "")
        own = self.library.imported(module)
        for alias in node.names:
            if own and alias.name == "*":
                self.scope.names |= {name: value for name, value in own.attributes.items() if name[0] != "_"}
            elif own:
                self.scope.names[alias.asname or alias.name] = own.find(alias.name)
            elif alias.name == "*":
                self.library.star_imports.append(module)
            else:
                self.scope.names[alias.asname or alias.name] = self.library.reference(f"{module}.{alias.name}")

    def _run_Assign(self, node: ast.Assign) -> None:
        value = self.evaluate(node.value)
        for target in node.targets:
            self.assign(target, value)

    def _run_AnnAssign(self, node: ast.AnnAssign) -> None:
        if node.value:
            self.assign(node.target, self.evaluate(node.value))

    def _run_AugAssign(self, node: ast.AugAssign) -> None:
        current, operand = self.evaluate(node.target), self.evaluate(node.value)
        if isinstance(current, list) and isinstance(node.op, ast.Add):
            self.library.extend(current, self.library.items_of(operand))
        elif isinstance(current, dict) and isinstance(operand, dict) and isinstance(node.op, ast.BitOr):
            for key, value in list(operand.items()):
                self.store(current, key, value)
        else:
            self.assign(node.target, self.operate(node.op, current, operand))

    def _run_If(self, node: ast.If) -> None:
        answer = self.decide(node.test)
        if answer is None:
            self.alternatives([partial(self.run, node.body), partial(self.run, node.orelse)])
        else:
            self.run(node.body if answer else node.orelse)

    def _run_For(self, node: ast.For) -> None:
        def one_round(item: Value) -> None:
            self.assign(node.target, item)
            self.run(node.body)

        otherwise = partial(self.run, node.orelse) if node.orelse else None
        self.for_each(self.evaluate(node.iter), one_round, otherwise)

    _run_AsyncFor = _run_For

    def _run_While(self, node: ast.While) -> None:
        self.catching(JumpKind.BREAK, partial(self._loop, tree.Loop(node.test, node.body), node.orelse))

    def _run_Loop(self, node: tree.Loop) -> None:
        self.catching(JumpKind.BREAK, partial(self._loop, node, []))

    def _loop(self, loop: tree.Loop, otherwise: list[ast.stmt]) -> None:
        def one_round() -> None:
            self.catching(JumpKind.CONTINUE, partial(self.run, loop.body))
            self.run(loop.step)

        def undecided_round() -> None:
            self.evaluate(loop.test)
            one_round()

        most_rounds = MOST_ENDLESS_ROUNDS if isinstance(loop.test, ast.Constant) else MOST_WHILE_ROUNDS
        for _ in range(most_rounds):
            answer = self.decide(loop.test)
            if answer is False:
                self.run(otherwise)
                return
            if answer is None or not self.world.can_unroll:
                break
            one_round()
        self.repeat(undecided_round)
        self.maybe(partial(self.run, otherwise))

    def _run_With(self, node: ast.With) -> None:
        self._run_managed(node.items, node.body)

    _run_AsyncWith = _run_With

    def _run_managed(self, items: list[ast.withitem], body: list[ast.stmt]) -> None:
        if not items:
            self.run(body)
            return
        first, *rest = items

        def inside(value: Value) -> None:
            if first.optional_vars:
                self.assign(first.optional_vars, value)
            self._run_managed(rest, body)

        self.library.manage(self.evaluate(first.context_expr), inside)

    def _run_Try(self, node: ast.Try) -> None:
        body = partial(self.run, node.body)
        if node.handlers:
            handlers = [partial(self._run_handler, handler) for handler in node.handlers]
            body = partial(self.attempt, body, handlers, partial(self.run, node.orelse))
        if node.finalbody:
            self.finishing(body, partial(self.run, node.finalbody))
        else:
            body()

    _run_TryStar = _run_Try

    def _run_handler(self, handler: ast.ExceptHandler) -> None:
        if handler.name:
            self.scope.names[handler.name] = self.caught_error()
        self.run(handler.body)

    def _run_Match(self, node: ast.Match) -> None:
        """Run as a chain of `if` and `else`. What a pattern captures is unknown."""
        subject = tree.Known(self.evaluate(node.subject))
        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            test = ast.BoolOp(ast.And(), [_pattern_test(subject, case.pattern), case.guard or ast.Constant(True)])
            chain = [*_captures(case.pattern), ast.If(test, case.body, chain)]
        self.run(chain)


def _pattern_test(subject: ast.expr, pattern: ast.pattern) -> ast.expr:
    """Only a plain value and a wildcard are decided."""
    if isinstance(pattern, ast.MatchValue):
        return ast.Compare(subject, [ast.Eq()], [pattern.value])
    return tree.Known(True if isinstance(pattern, ast.MatchAs) and not pattern.pattern else Unknown())


def _captures(pattern: ast.pattern) -> list[ast.stmt]:
    from ast import walk

    names = [getattr(part, "name", None) or getattr(part, "rest", None) for part in walk(pattern)]
    return [ast.Assign([tree.local(name)], tree.Known(Unknown(name))) for name in names if name]

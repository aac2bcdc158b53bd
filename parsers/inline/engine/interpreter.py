"""An abstract interpreter of Python's syntax tree. JavaScript is translated to the same tree.

It follows what is known and runs both sides of what is not. All that touches the outside is left to a `Library`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from parsers import limits
from parsers.inline.engine.expressions import Expressions
from parsers.inline.engine.values import (
    Function,
    Instance,
    Method,
    Partial,
    PathValue,
    Reference,
    Scope,
    Stepwise,
    Unknown,
    Unordered,
    either,
    for_each_choice,
    is_plain,
    is_same,
    truth,
)
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

CONTINUE, BREAK, RETURN, EXIT = range(4)  # from the mildest
MOST_RECURSION = 2
DEEPEST_WALK = 12


class Jump(Exception):
    def __init__(self, kind: int) -> None:
        self.kind = kind


class Interpreter(Expressions):
    def __init__(self, library: Library, source: str) -> None:
        super().__init__(library, source)
        self._results: list[list[Value]] = [[]]  # what each running function returns or yields
        self._running: list[Value] = []

    def run_module(self, body: Sequence[ast.stmt]) -> None:
        try:
            self.run(body)
        except Jump:
            pass

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self.world.step()
            if handler := getattr(self, f"_run_{type(statement).__name__.removeprefix('Async')}", None):
                handler(statement)
            else:
                self.evaluate_children(statement)

    def alternatives(self, actions: Sequence[Callable[[], object]]) -> None:
        """Run each from the same start. Afterwards a variable holds whatever any of them left in it."""
        scopes, scope = [], self.scope
        while scope:
            scopes.append(scope)
            scope = scope.parent  # type: ignore[assignment]
        before, outcomes, jumps = [scope.names for scope in scopes], [], []
        files, folders = self.library.files, set()
        for action in actions:
            self.library.files = files
            for scope, names in zip(scopes, before, strict=True):
                scope.names = dict(names)
            try:
                self.world.may_be_skipped(action)
            except Jump as jump:
                jumps.append(jump.kind)
                if jump.kind == EXIT:
                    continue
            outcomes.append([scope.names for scope in scopes])
            folders.add(self.library.files.cwd)
        if folders - {files.cwd}:
            self.library.files = files.inside(
                folders.pop() if len(folders) == 1 else self.world.unknown("the working folder")
            )
        for level, scope in enumerate(scopes):
            scope.names = dict(before[level])
            for name in {
                n for outcome in outcomes for n, v in outcome[level].items() if v is not scope.names.get(n, self)
            }:
                scope.names[name] = either([outcome[level][name] for outcome in outcomes if name in outcome[level]])
        if len(jumps) == len(actions):
            raise Jump(min(jumps))

    def for_each(self, iterable: Value, one_round: Callable[[Value], object]) -> None:
        items = iterable.items() if isinstance(iterable, Stepwise) else self.library.items_of(iterable)
        for count, item in enumerate(items):
            if count >= limits.LOOP.most or not self.world.can_unroll:
                self._repeat(lambda: one_round(Unknown(f"a loop {limits.LOOP}")))
                return
            if isinstance(items, Unordered) and isinstance(item, Unknown):
                self._repeat(lambda: one_round(item))  # noqa: B023
            elif not self._round(lambda: one_round(item)) and not isinstance(items, Unordered):  # noqa: B023
                return

    def _round(self, action: Callable[[], object]) -> bool:
        """Whether the loop goes on."""
        try:
            action()
        except Jump as jump:
            if jump.kind > BREAK:
                raise
            return jump.kind == CONTINUE
        return True

    def _repeat(self, action: Callable[[], object]) -> None:
        """Any number of rounds. What still changes in the second one becomes unknown for a third."""
        for count in range(3):
            before = dict(self.scope.names)
            self.alternatives([lambda: self._round(action), lambda: None])
            changed = [
                name for name, value in self.scope.names.items() if name in before and not is_same(before[name], value)
            ]
            if not changed:
                return
            for name in changed if count == 1 else ():
                choices = getattr(self.scope.names[name], "choices", [self.scope.names[name]])
                is_number = all(isinstance(choice, int) or choice == holes.DIGITS for choice in choices)
                self.scope.names[name] = holes.DIGITS if is_number else Unknown(name)

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        named = keywords or {}
        if isinstance(function, Function):
            return self._call_own(function, arguments, named)
        count = len(arguments)

        def call_one(callee: Value, *values: Value) -> Value:
            given, by_name = list(values[:count]), dict(zip(named, values[count:], strict=True))
            if isinstance(callee, Function):
                return self._call_own(callee, given, by_name)
            if isinstance(callee, Partial):
                return self.call(callee.function, callee.arguments + given, callee.keywords | by_name)
            if isinstance(callee, Instance) and callee.is_class:
                return self._instantiate(callee, given, by_name)
            if isinstance(callee, Reference) and callee.name == "super":
                return self._parent_view()
            if isinstance(callee, Reference):
                return self.library.call(callee.name, given, by_name)
            if isinstance(callee, Method):
                return self.library.call_method(callee.receiver, callee.name, given, by_name)
            return self.escape(list(values))

        return for_each_choice([function, *arguments, *named.values()], call_one)

    def _parent_view(self) -> Value:
        """`super()`: the methods that the running one's class inherits, bound to its object."""
        parameters = self._running[-1].args.args if self._running else []
        instance = self.scope.names.get(parameters[0].arg) if parameters else None
        kinds = list(instance.parents) if isinstance(instance, Instance) else []
        while kinds and isinstance(kind := kinds.pop(0), Instance):
            if any(isinstance(m, Function) and m.node is self._running[-1] for m in kind.attributes.values()):
                inherited = Instance({}, kind.parents)
                names = {name for parent in kind.parents if isinstance(parent, Instance) for name in parent.attributes}
                return Instance({name: Partial(inherited.find(name), [instance], {}) for name in names})
            kinds += kind.parents
        return Unknown()

    def escape(self, values: Sequence[Value]) -> Value:
        """Code that we cannot see gets these values, and may call the functions among them with anything."""
        for value in values:
            if isinstance(value, Function | Partial) or (
                isinstance(value, Reference | Method) and self.library.writes(value)
            ):
                self.alternatives([lambda: self.call(value, [Unknown("an argument of a callback")] * 3), lambda: None])  # noqa: B023
        return Unknown()

    def _instantiate(self, kind: Instance, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        instance = Instance({}, [kind])
        if isinstance(initialiser := kind.find("__init__"), Function):
            self.call(initialiser, [instance, *arguments], keywords)
        else:
            instance.attributes |= dict(zip(kind.attributes.get("__fields__", ()), arguments, strict=False)) | keywords
        if any(not isinstance(parent, Instance) for parent in kind.parents):
            for method in kind.attributes.values():  # a base class from elsewhere may call any of them
                self.escape([Partial(method, [instance], {})] if isinstance(method, Function) else [])
        return instance

    def _call_own(self, function: Function, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        node, depth = function.node, self._running.count(function.node)
        if 0 < depth < DEEPEST_WALK and self._is_walking(arguments):
            depth = 0
        if depth > MOST_RECURSION:
            return Unknown()
        if depth == MOST_RECURSION:
            arguments = [Unknown("an argument of a recursive function")] * len(arguments)
        outer, self.scope = self.scope, Scope(function.scope)
        self._bind(function, arguments, keywords)
        self._running.append(node)
        self._results.append([])
        try:
            self.world.nested(lambda: self._run_body(function))
            self._results[-1].append(None)
        except Jump as jump:
            if jump.kind == EXIT:
                raise
        finally:
            self._running.pop()
            results, scope, self.scope = self._results.pop(), self.scope, outer
        return scope.names["<yielded>"] if "<yielded>" in scope.names else either(results)

    def _is_walking(self, arguments: list[Value]) -> bool:
        """A function that calls itself for a folder that exists comes to an end with the tree."""
        is_path = arguments and isinstance(arguments[0], str | PathValue) and self.world.can_unroll
        return bool(is_path and self.library.files.is_folder(self.library.text_of(arguments[0])))

    def _run_body(self, function: Function) -> None:
        body, module = function.node.body, function.scope.module
        statements = body if isinstance(body, list) else [ast.Return(body)]
        if module and not self.library.files.node(module).content:
            self.world.reading_script(module, lambda: self.run(statements), None)
        else:
            self.run(statements)

    def _bind(self, function: Function, arguments: list[Value], keywords: dict[str, Value]) -> None:
        parameters, names = function.node.args, self.scope.names
        positional = [parameter.arg for parameter in parameters.posonlyargs + parameters.args]
        given = function.defaults | dict(zip(positional, arguments, strict=False)) | keywords
        for name in positional + [parameter.arg for parameter in parameters.kwonlyargs]:
            names[name] = given.pop(name, Unknown(name))
        if parameters.vararg:
            names[parameters.vararg.arg] = arguments[len(positional) :]
        if parameters.kwarg:
            names[parameters.kwarg.arg] = given

    def _run_FunctionDef(self, node: ast.FunctionDef) -> None:
        function = self.make_function(node)
        self.scope.names[node.name] = function
        for decorator in map(self.evaluate, node.decorator_list):
            if isinstance(decorator, Reference) and decorator.name == "staticmethod":
                self.scope.names[node.name] = Partial(function, [], {})
            elif isinstance(decorator, Reference) and decorator.name.endswith(("property", "classmethod")):
                function.binding = "property" if decorator.name.endswith("property") else "classmethod"
            elif isinstance(decorator, Function):
                self.scope.names[node.name] = either([function, self.call(decorator, [function])])
            elif not isinstance(decorator, Reference) or not decorator.name.startswith(("functools", "contextlib")):
                self.escape([function])

    def _run_ClassDef(self, node: ast.ClassDef) -> None:
        parents = [self.evaluate(base) for base in node.bases]
        outer, self.scope = self.scope, Scope(self.scope)
        try:
            self.run(node.body)
        finally:
            inner, self.scope = self.scope, outer
        fields = [s.target.id for s in node.body if isinstance(s, ast.AnnAssign) and isinstance(s.target, ast.Name)]
        self.scope.names[node.name] = Instance(inner.names | {"__fields__": fields}, parents, is_class=True)

    def _run_Return(self, node: ast.Return) -> None:
        self._results[-1].append(self.evaluate(node.value) if node.value else None)
        raise Jump(RETURN)

    def _run_Break(self, node: ast.Break) -> None:
        raise Jump(BREAK)

    def _run_Continue(self, node: ast.Continue) -> None:
        raise Jump(CONTINUE)

    def _run_Raise(self, node: ast.Raise) -> None:
        self.evaluate_children(node)
        raise Jump(EXIT)

    def _run_Global(self, node: ast.Global) -> None:
        self.scope.outer_names.update(node.names)

    _run_Nonlocal = _run_Global

    def _run_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            own, top = self.library.imported(alias.name), alias.name.partition(".")[0]
            is_whole = alias.asname or top == alias.name
            self.scope.names[alias.asname or top] = (is_whole and own) or Reference(alias.name if is_whole else top)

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
            self.library.call_method(current, "extend", [operand], {})
        else:
            self.assign(node.target, self.operate(node.op, current, operand))

    def _run_If(self, node: ast.If) -> None:
        answer = truth(self.evaluate(node.test))
        if answer is None:
            self.alternatives([lambda: self.run(node.body), lambda: self.run(node.orelse)])
        else:
            self.run(node.body if answer else node.orelse)

    def _run_For(self, node: ast.For) -> None:
        def one_round(item: Value) -> None:
            self.assign(node.target, item)
            self.run(node.body)

        self.for_each(self.evaluate(node.iter), one_round)
        if node.orelse:
            self.alternatives([lambda: self.run(node.orelse), lambda: None])

    def _run_While(self, node: ast.While) -> None:
        def one_round() -> None:
            self.evaluate(node.test)
            self.run(node.body)

        is_endless = isinstance(node.test, ast.Constant)
        for _ in range(2 if is_endless else 200):
            answer = truth(self.evaluate(node.test))
            if answer is False:
                return self.run(node.orelse)
            if answer is None or not self.world.can_unroll:
                break
            if not self._round(lambda: self.run(node.body)):
                return None
        self._repeat(one_round)
        return self.alternatives([lambda: self.run(node.orelse), lambda: None])

    def _run_With(self, node: ast.With) -> None:
        files, changes_folder = self.library.files, False
        own_managers = []
        for item in node.items:
            value = self.evaluate(item.context_expr)
            if isinstance(value, Instance):
                own_managers.append(value)
                value = self.call(self.attribute(value, "__enter__"), [])
            changes_folder |= self.library.files is not files
            if item.optional_vars:
                self.assign(item.optional_vars, self.library.entered(value))
        try:
            self.run(node.body)
        finally:
            for manager in reversed(own_managers):
                self.call(self.attribute(manager, "__exit__"), [Unknown()] * 3)
            if changes_folder:
                self.library.files = files

    def _run_Try(self, node: ast.Try) -> None:
        before, ending = dict(self.scope.names), None
        try:
            self.run(node.body + node.orelse)
        except Jump as jump:
            ending = jump

        def unharmed() -> None:
            if ending:
                raise ending

        def handling(handler: ast.ExceptHandler) -> Callable[[], None]:
            def run() -> None:
                # The error may have come before or after any assignment.
                names = self.scope.names
                names |= {
                    name: either([value, names[name]])
                    for name, value in before.items()
                    if names.get(name, value) is not value
                }
                self.run(handler.body)

            return run

        try:
            if node.handlers:
                self.alternatives([unharmed, *map(handling, node.handlers)])
            else:
                unharmed()
        finally:
            self.run(node.finalbody)

    _run_TryStar = _run_Try

    def _run_Match(self, node: ast.Match) -> None:
        subject = self.evaluate(node.subject)
        for case in node.cases if isinstance(subject, str | int) and is_plain(subject) else ():
            if case.guard or not isinstance(getattr(case.pattern, "value", None), ast.Constant):
                break
            if self.evaluate(case.pattern.value) == subject:  # type: ignore[attr-defined]
                return self.run(case.body)

        def running(case: ast.match_case) -> Callable[[], None]:
            captured = [name for pattern in ast.walk(case.pattern) if (name := getattr(pattern, "name", None))]
            self.scope.names |= {name: Unknown(name) for name in captured}
            return lambda: self.run([ast.If(case.guard or ast.Constant(True), case.body, [])])

        return self.alternatives([*map(running, node.cases), lambda: None])

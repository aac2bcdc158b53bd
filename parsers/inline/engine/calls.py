"""Calling functions and classes."""

from __future__ import annotations

import _ast as ast
from collections.abc import Callable
from functools import partial

from parsers.inline.engine.expressions import Expressions
from parsers.inline.engine.flow import Jump, JumpKind
from parsers.inline.engine.language import Language
from parsers.inline.engine.values import (
    ANY_KEYWORD,
    Either,
    Function,
    Instance,
    Method,
    Native,
    Partial,
    PathValue,
    PendingManager,
    Reference,
    Scope,
    Unknown,
    Unordered,
    Value,
    either,
)

MOST_RECURSION = 2
DEEPEST_WALK = 12
# Methods that the language calls at points which are not followed. A base class from elsewhere may call any method.
_CALLED_UNSEEN = {"__del__", "__post_init__", "__iter__", "__next__", "__setitem__", "__setattr__", "__getattr__"}


class _Frame:
    """One running call of a function of the code's own."""

    def __init__(self, node: Value) -> None:
        self.node = node
        self.on_yield: Callable[[Value], None] | None = None
        self.returned: list[Value] = []
        self.yielded: list[Value] | None = None


class Calls(Expressions):
    def __init__(self, library: Language, source: str) -> None:
        super().__init__(library, source)
        self._frames = [_Frame(None)]
        self._outer_conditions = self.world.open_conditions  # the conditions that guard the whole program

    def call(self, function: Value, arguments: list[Value], keywords: dict[str, Value] | None = None) -> Value:
        named = keywords or {}
        everything = [function, *arguments, *named.values()]
        if isinstance(function, Function) or Either not in map(type, everything):
            return self._call_one(function, arguments, named)

        def call_chosen(callee: Value, *values: Value) -> Value:
            by_name = dict(zip(named, values[len(arguments) :], strict=True))
            return self._call_one(callee, list(values[: len(arguments)]), by_name)

        def call_one_of_several(*values: Value) -> Value:
            return self.value_outliving_jumps(partial(call_chosen, *values))

        action = call_one_of_several if isinstance(function, Either) else call_chosen
        return self.with_each_choice(everything, action)

    def _call_one(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        match callee:
            case Function(is_manager=True):
                return PendingManager(callee, arguments, keywords)
            case Function():
                return self._call_own(callee, arguments, keywords)
            case Partial():
                return self.call(callee.function, callee.arguments + arguments, callee.keywords | keywords)
            case Native():
                return callee.run(arguments)
            case Instance(is_class=True):
                return self._instantiate(callee, arguments, keywords)
            case Instance():
                return self._call_one(self.attribute(callee, "__call__"), arguments, keywords)
            case Reference(name="super"):
                return self._parent_view()
            case Reference():
                return self.library.call(callee.name, arguments, keywords)
            case Method():
                return self.library.call_method(callee.receiver, callee.name, arguments, keywords)
        return self.escape([*arguments, *keywords.values()])

    def enter(self, manager: PendingManager, on_yield: Callable[[Value], None]) -> None:
        self._call_own(manager.function, manager.arguments, manager.keywords, on_yield)

    def _call_own(
        self,
        function: Function,
        arguments: list[Value],
        keywords: dict[str, Value],
        on_yield: Callable[[Value], None] | None = None,
    ) -> Value:
        depth = self._recursion_depth(function, arguments)
        if depth > MOST_RECURSION:
            return Unknown()
        if depth == MOST_RECURSION:
            arguments = [Unknown("an argument of a recursive function") for _ in arguments]
        scope, frame = Scope(function.scope), _Frame(function.node)
        frame.on_yield = on_yield
        scope.names = _parameters(function, arguments, keywords)
        may_lack_argument = any(isinstance(value, Unknown) for value in scope.names.values())
        if may_lack_argument or (
            self.library.refuses_surplus_arguments and _has_surplus(function, arguments, keywords)
        ):
            self.may_fail_here()
        run_body = partial(self.catching, JumpKind.RETURN, partial(self._run_body, function, frame))
        self._frames.append(frame)
        try:
            self.world.nested(partial(self.in_scope, scope, run_body))
        except Jump as jump:
            if jump.kind is not JumpKind.RAISE or on_yield or not _may_hide_errors(function):
                raise
            self.outliving_jumps(jump.take)
        finally:
            self._frames.pop()
        return either(frame.returned) if frame.yielded is None else Unordered(frame.yielded)

    def _recursion_depth(self, function: Function, arguments: list[Value]) -> int:
        depth = [frame.node for frame in self._frames].count(function.node)
        if 0 < depth < DEEPEST_WALK and self._is_walking(arguments):
            return 0
        return depth

    def _is_walking(self, arguments: list[Value]) -> bool:
        """A function that calls itself for a folder that exists comes to an end with the tree."""
        first = arguments[0] if arguments else None
        is_path = isinstance(first, str | PathValue) and self.world.can_unroll
        return is_path and self.library.files.is_folder(self.library.text_of(first))

    def _run_body(self, function: Function, frame: _Frame) -> None:
        body, module = function.node.body, function.scope.module
        statements = body if isinstance(body, list) else [ast.Return(body)]
        if module and not self.library.files.node(module).content:
            self.world.reading_script(module, lambda: self.run(statements), None)
        else:
            self.run(statements)
        frame.returned.append(None)

    def _run_Return(self, node: ast.Return) -> None:
        value = self.evaluate(node.value) if node.value else None
        self._frames[-1].returned.append(value)
        raise Jump(JumpKind.RETURN)

    def _evaluate_Yield(self, node: ast.Yield) -> Value:
        value = self.evaluate(node.value) if node.value else None
        frame = self._frames[-1]
        if not frame.on_yield:
            return self._give([value])
        self._frames.pop()  # the body of the `with` belongs to the caller
        try:
            frame.on_yield(value)
        finally:
            self._frames.append(frame)
        return None

    def _evaluate_YieldFrom(self, node: ast.YieldFrom) -> Value:
        return self._give(self.library.items_of(self.evaluate(node.value)))

    def _give(self, items: list[Value]) -> Value:
        frame = self._frames[-1]
        if frame.yielded is None:
            frame.yielded = []
        frame.yielded += items
        return Unknown()

    def _instantiate(self, kind: Instance, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        instance = Instance({}, [kind])
        if isinstance(initialiser := kind.find("__init__"), Function):
            self.call(initialiser, [instance, *arguments], keywords)
        else:
            instance.attributes |= dict(zip(kind.attributes.get("__fields__", ()), arguments, strict=False)) | keywords
        has_foreign_base = any(not isinstance(parent, Instance) for parent in kind.parents)
        for name, method in kind.attributes.items():
            may_be_called = name in _CALLED_UNSEEN or (has_foreign_base and name != "__init__")
            if isinstance(method, Function) and may_be_called:
                self.escape([Partial(method, [instance], {})])
        return instance

    def _parent_view(self) -> Value:
        """`super()`: the methods that the running one's class inherits, bound to its object."""
        running = self._frames[-1].node
        parameters = running.args.args if running else []
        instance = self.scope.names.get(parameters[0].arg) if parameters else None
        kinds = list(instance.parents) if isinstance(instance, Instance) else []
        while kinds and isinstance(kind := kinds.pop(0), Instance):
            if any(isinstance(method, Function) and method.node is running for method in kind.attributes.values()):
                return self._inherited_methods(kind, instance)
            kinds += kind.parents
        return Unknown()

    def _inherited_methods(self, kind: Instance, instance: Value) -> Instance:
        inherited = Instance({}, kind.parents)
        methods: dict[str, Value] = {"__init__": Method(Unknown(), "__init__")}
        for parent in kind.parents:
            if isinstance(parent, Instance):
                methods |= {name: Partial(inherited.find(name), [instance], {}) for name in parent.attributes}
        if isinstance(initialiser := inherited.find("__init__"), Function):
            methods["__init__"] = Partial(initialiser, [instance], {})
        return Instance(methods)

    @property
    def is_under_condition(self) -> bool:
        return self.world.open_conditions > self._outer_conditions


def _may_hide_errors(function: Function) -> bool:
    """A generator's error comes only if the caller asks for enough items."""
    from ast import walk

    return function.may_hide_errors or any(isinstance(node, ast.Yield) for node in walk(function.node))


def _has_surplus(function: Function, arguments: list[Value], keywords: dict[str, Value]) -> bool:
    signature = function.node.args
    if not signature.vararg and len(arguments) > len(signature.posonlyargs + signature.args):
        return True
    names = {parameter.arg for parameter in signature.args + signature.kwonlyargs}
    return not signature.kwarg and not names.issuperset(keywords)


def _parameters(function: Function, arguments: list[Value], keywords: dict[str, Value]) -> dict[str, Value]:
    signature = function.node.args
    positional = [parameter.arg for parameter in signature.posonlyargs + signature.args]
    defaults = function.defaults
    if ANY_KEYWORD in keywords:
        defaults = {name: either([value, Unknown(name)]) for name, value in defaults.items()}
    given = defaults | dict(zip(positional, arguments, strict=False)) | keywords
    names = {}
    for name in positional + [parameter.arg for parameter in signature.kwonlyargs]:
        names[name] = given.pop(name, Unknown(name))
    if signature.vararg:
        names[signature.vararg.arg] = arguments[len(positional) :]
    if signature.kwarg:
        names[signature.kwarg.arg] = Unknown() if list(given) == [ANY_KEYWORD] else given
    return names

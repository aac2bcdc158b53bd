"""The `with` statement, whose manager may change the folder, run code of its own, or swallow an error."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from parsers.inline.engine.flow import Jump, JumpKind, do_nothing
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import Function, Instance, Native, PendingManager, Resource, Unknown, Value, either
from parsers.inline.python.resources import ExitStack, FolderChange, Suppressor, TemporaryFolder, Wrapper

Body = Callable[[Value], None]


def manage(library: Library, manager: Value, body: Body) -> None:
    match manager:
        case Suppressor():
            library.interpreter.attempt(partial(body, None), [do_nothing])
        case FolderChange():
            way_back = library.files.cwd
            library.change_folder(manager.path)
            library.then_go_back(way_back, partial(body, None))
        case Wrapper():
            _through_wrapper(library, manager, body)
        case ExitStack():
            _through_stack(library, manager, body)
        case TemporaryFolder():
            body(manager.path)
        case Resource():
            body(manager)
        case PendingManager():
            _through_generator(library, manager, body)
        case Instance():
            _through_methods(library, manager, body)
        case _:  # such as `pytest.raises`
            library.interpreter.outliving_jumps(partial(body, manager), only=JumpKind.RAISE)


def _through_wrapper(library: Library, wrapper: Wrapper, body: Body) -> None:
    try:
        body(wrapper.held)
    finally:
        if wrapper.closes:
            library.interpreter.call(library.interpreter.attribute(wrapper.held, "close"), [])


def _through_stack(library: Library, stack: ExitStack, body: Body) -> None:
    """A manager on the stack may swallow an error."""
    try:
        library.interpreter.outliving_jumps(partial(body, stack), only=JumpKind.RAISE)
    finally:
        _unwind(library, stack)


def _unwind(library: Library, stack: ExitStack) -> None:
    while stack.exits:
        library.interpreter.outliving_jumps(stack.exits.pop())


def stack_method(library: Library, stack: ExitStack, given: Arguments) -> Value:
    match given.name:
        case "enter_context" | "enter_async_context":
            return _enter_on_stack(library, stack, given.get(0))
        case "callback" | "push_async_callback":
            _push(library, stack, partial(library.interpreter.call, given.get(0), given.positional[1:], given.keywords))
            return given.get(0)
        case "close" | "aclose":
            _unwind(library, stack)
            return None
    return library.interpreter.escape(given.all())


def _push(library: Library, stack: ExitStack, step: Callable[[], object]) -> None:
    """The stack may also be closed by code that we cannot see, so a step that is still on it may run at the end."""
    interpreter = library.interpreter
    if not stack.exits:
        interpreter.call_at_exit(Native(lambda arguments: interpreter.maybe(partial(_unwind, library, stack))), [])
    stack.exits.append(partial(interpreter.maybe, step) if interpreter.is_under_condition else step)


def _enter_on_stack(library: Library, stack: ExitStack, manager: Value) -> Value:
    """The manager is entered and left at once. Only its change of folder lasts until the stack is unwound."""
    values: list[Value] = []
    folders: list[str] = []

    def body(value: Value) -> None:
        values.append(value)
        folders.append(library.files.cwd)

    manage(library, manager, body)
    if folders and folders[-1] != library.files.cwd:
        _push(library, stack, partial(library.change_folder, library.files.cwd))
        library.change_folder(folders[-1])
    return either(values)


def _through_methods(library: Library, manager: Instance, body: Body) -> None:
    interpreter = library.interpreter
    is_asynchronous = isinstance(manager.find("__aexit__"), Function)
    enter, leave = ("__aenter__", "__aexit__") if is_asynchronous else ("__enter__", "__exit__")
    entered = interpreter.call(interpreter.attribute(manager, enter), [])

    def call_exit() -> Value:
        return interpreter.call(interpreter.attribute(manager, leave), [Unknown(), Unknown(), Unknown()])

    def on_error() -> None:
        if library.truth(call_exit()) is False:
            raise Jump(JumpKind.RAISE)

    try:
        interpreter.attempt(partial(body, entered), [on_error])
    finally:
        call_exit()


def _through_generator(library: Library, manager: PendingManager, body: Body) -> None:
    """The body runs at the `yield`. The generator sees its errors, and any other jump waits for the generator's end."""
    interpreter, scope = library.interpreter, library.interpreter.scope
    waiting: list[Jump] = []

    def on_yield(value: Value) -> None:
        try:
            interpreter.in_scope(scope, partial(body, value))
        except Jump as jump:
            if jump.kind in (JumpKind.RAISE, JumpKind.EXIT):
                raise
            waiting.append(jump)

    interpreter.enter(manager, on_yield)
    for jump in waiting:
        interpreter.outliving_jumps(jump.take)

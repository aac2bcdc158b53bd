"""The `with` statement, whose manager may change the folder, run code of its own, or swallow an error."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from parsers.inline.engine.flow import Jump, JumpKind, do_nothing
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Function, Instance, PendingManager, Resource, Unknown, Value, either
from parsers.inline.python.resources import FolderChange, Suppressor, TemporaryFolder, Wrapper

Body = Callable[[Value], None]


def manage(library: Library, manager: Value, body: Body) -> None:
    match manager:
        case Suppressor():
            library.interpreter.attempt(partial(body, None), [do_nothing])
        case FolderChange():
            way_back = library.files.cwd
            library.change_folder(manager.path)
            try:
                body(None)
            finally:
                library.files = library.files.inside(way_back)
        case Wrapper():
            _through_wrapper(library, manager, body)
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


def enter_context(library: Library, manager: Value) -> Value:
    """`ExitStack.enter_context`. When the manager is left is not followed, so a change of folder makes that unknown."""
    entered: list[Value] = []
    folders = {library.files.cwd}

    def body(value: Value) -> None:
        entered.append(value)
        folders.add(library.files.cwd)

    manage(library, manager, body)
    if len(folders) > 1:
        library.files = library.files.inside(library.world.unknown("the working folder"))
    return either(entered)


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

"""The builtins that change the working folder."""

from __future__ import annotations

import posixpath
import re

from parsers.machine import ABSENT, FOLDER, UNSURE
from parsers.model.files import Files
from parsers.model.world import FAILED, OK, UNDECIDED, Status, World
from parsers.shell import variables
from parsers.shell.state import State, split
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.evaluator import Evaluator


def cd(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    world, arguments, is_physical = evaluator.world, argv[1:], "physical" in state.options
    while arguments and arguments[0].startswith("-") and arguments[0] != "-":
        flag, arguments = arguments[0], arguments[1:]
        if flag == "--":
            break
        is_physical = "P" in flag
    if len(arguments) > 1 and all(map(holes.is_known, arguments)):
        return state.with_status(FAILED)
    target = arguments[0] if arguments else variables.text_of(world, state, "HOME")
    if target == "-":
        target = variables.text_of(world, state, "OLDPWD")
    return _enter(world, state, _searched(world, state, target), is_physical)


def _searched(world: World, state: State, target: str) -> str:
    if not target.startswith(("/", "./", "../")) and target not in (".", ".."):
        for base in (variables.text_of(world, state, "CDPATH") or "").split(":"):
            if base and holes.is_known(base) and Files(world, state.cwd, "").is_folder(f"{base}/{target}"):
                return f"{base}/{target}"
    return target


def _enter(world: World, state: State, target: str, is_physical: bool = False) -> list[State]:
    files = Files(world, state.cwd, "")
    spelled = posixpath.join(state.cwd, target)
    status: Status
    if holes.open_hole(spelled):
        folder, status = spelled, OK
    else:
        folder = "/" + posixpath.normpath(spelled).lstrip("/")
        if is_physical or not files.is_folder(folder):
            folder = files.resolve(spelled)
        node = files.node(folder)
        left = re.match(r"(.*[^./]\.*)/+\.\.(?:/|$)", target)  # a folder that it only passes through
        if left and files.node(left[1]).kind == ABSENT:
            status = UNDECIDED
        elif node.kind == UNSURE or (node.kind == FOLDER and node.is_certain):
            status = OK
        elif node.kind == FOLDER or (node.kind == ABSENT and world.disk.is_disturbed):
            status = UNDECIDED
        else:
            status = FAILED
    entered, stayed, _ = split(world, state.with_status(status))
    for state in entered:
        state.variables["OLDPWD"], state.cwd = state.cwd, folder
        state.variables.pop("PWD", None)
    return entered + stayed


def pushd(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    world, here, stack = evaluator.world, state.cwd, state.folder_stack
    arguments = [argument for argument in argv[1:] if argument not in ("--", "-q")]
    if arguments and arguments[0][:1] in ("+", "-"):
        return _lose_track(world, state)
    if not arguments and not stack:
        return state.with_status(FAILED)
    states = _enter(world, state, _searched(world, state, arguments[0]) if arguments else stack[0])
    for state in states:
        if state.status == OK:
            state.folder_stack = (here, *(stack if arguments else stack[1:]))
    return states


def popd(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    if not state.folder_stack:
        return state.with_status(FAILED)
    if argv[1:]:
        return _lose_track(evaluator.world, state)
    target, state.folder_stack = state.folder_stack[0], state.folder_stack[1:]
    return _enter(evaluator.world, state, target)


def _lose_track(world: World, state: State) -> list[State]:
    state.cwd = world.unknown("the folder stack")
    state.folder_stack = (state.cwd,) * (len(state.folder_stack) + 1)
    return state.with_status(UNDECIDED)


def pwd(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    if 1 in state.descriptors:
        is_physical = "-P" in argv and state.cwd.startswith("/")
        state.descriptors[1].write(
            (evaluator.world.disk.resolve(state.cwd) if is_physical else state.cwd) + "\n", state.branch
        )
    return state.with_status(OK)

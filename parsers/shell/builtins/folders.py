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
    from parsers.shell.protocols import Evaluating


def cd(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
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
    if target.startswith(("/", "./", "../")) or target in (".", ".."):
        return target
    for base in variables.text_of(world, state, "CDPATH").split(":"):
        if base and holes.is_known(base) and Files(world, state.cwd, "").is_folder(f"{base}/{target}"):
            return f"{base}/{target}"
    return target


def _enter(world: World, state: State, target: str, is_physical: bool = False) -> list[State]:
    files = Files(world, state.cwd, "")
    folder = posixpath.join(state.cwd, target)
    status: Status = OK
    if not holes.open_hole(folder):
        logical = "/" + posixpath.normpath(folder).lstrip("/")
        folder = logical if not is_physical and files.is_folder(logical) else files.resolve(folder)
        status = _status_of_entering(files, target, folder)
    entered, stayed, _ = split(world, state.with_status(status))
    for moved in entered:
        variables.store(world, moved, "OLDPWD", moved.cwd)
        moved.variables.pop("PWD", None)
        moved.cwd = folder
    return entered + stayed


def _status_of_entering(files: Files, target: str, folder: str) -> Status:
    passed_through = re.match(r"(.*[^./]\.*)/+\.\.(?:/|$)", target) if ".." in target else None
    if passed_through and files.node(passed_through[1]).kind == ABSENT:
        return UNDECIDED
    node = files.node(folder)
    if node.kind == UNSURE or (node.kind == FOLDER and node.is_certain):
        return OK
    if node.kind == FOLDER or (node.kind == ABSENT and files.disk.is_disturbed):
        return UNDECIDED
    return FAILED


def pushd(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    world, here, stack = evaluator.world, state.cwd, state.folder_stack
    arguments = [argument for argument in argv[1:] if argument not in ("--", "-q")]
    if arguments and arguments[0].startswith(("+", "-")):
        return lose_track(world, state)
    if arguments:
        target = _searched(world, state, arguments[0])
    elif stack:
        target, stack = stack[0], stack[1:]
    else:
        return state.with_status(FAILED)
    states = _enter(world, state, target)
    for after in states:
        if after.status == OK:
            after.folder_stack = (here, *stack)
    return states


def popd(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    if not state.folder_stack:
        return state.with_status(FAILED)
    if any(argument != "-q" for argument in argv[1:]):
        return lose_track(evaluator.world, state)
    target, state.folder_stack = state.folder_stack[0], state.folder_stack[1:]
    return _enter(evaluator.world, state, target)


def lose_track(world: World, state: State) -> list[State]:
    state.cwd = world.unknown("the folder stack")
    state.folder_stack = (state.cwd,) * (len(state.folder_stack) + 1)
    return state.with_status(UNDECIDED)


def pwd(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    is_physical = "-P" in argv and state.cwd.startswith("/")
    folder = evaluator.world.disk.resolve(state.cwd) if is_physical else state.cwd
    state.print(folder + "\n")
    return state.with_status(OK)

"""Reading and assigning shell variables."""

from __future__ import annotations

from parsers import limits
from parsers.model.world import World
from parsers.shell.state import State, Value
from parsers.shell.syntax import tree
from parsers.text import holes

# Shell options that stand for facts about variables. A variable's name follows the last three.
FOREIGN_CODE = "foreign code has run"
ASSOCIATIVE, INTEGER, REFERENCE = "associative ", "integer ", "reference "

_FUNCTION = "BASH_FUNC_"
_NUMBERS = set("$ ! RANDOM SRANDOM SECONDS EPOCHSECONDS BASHPID PPID LINENO UID EUID SHLVL PIPESTATUS OPTIND".split())
_NAMES = set("- HOSTNAME OSTYPE HOSTTYPE MACHTYPE BASH_VERSION BASH_VERSINFO EPOCHREALTIME FUNCNAME".split())


def _referent(state: State, name: str) -> str:
    target = state.variables.get(name)
    return target if isinstance(target, str) and REFERENCE + name in state.options else name


def lookup(world: World, state: State, name: str) -> Value:
    name = _referent(state, name) if state.options else name
    if name in state.variables:
        return state.variables[name]
    if name.isdigit() or name in "@*#":
        return _positional(state, name)
    if name == "PWD":
        return state.cwd
    if name == "?":
        return str(state.status) if isinstance(state.status, int) else holes.DIGITS
    if name in _NUMBERS:
        return holes.DIGITS
    if name in ("IFS", "BASH"):
        return " \t\n" if name == "IFS" else "/bin/bash"
    value = None if name in ("_", "OLDPWD") else world.machine.environment.get(name)
    if value is None and name in _NAMES:
        return holes.NAME
    if value is None and (FOREIGN_CODE in state.options or name in ("_", "OLDPWD") or not holes.is_known(name)):
        return world.unknown(f"${name}")
    return value


def _positional(state: State, name: str) -> Value:
    parameters = state.parameters
    # An unknown word may have been several, or none, which shifts all after it.
    unknown_at = next((i for i, p in enumerate(parameters) if len(p) == 1 and holes.open_hole(p)), None)
    if name == "#":
        return holes.DIGITS if unknown_at else str(len(parameters) - 1)
    if name in "@*":
        return {str(index): value for index, value in enumerate(parameters[1:])}
    if len(name) < 10 and int(name) < len(parameters):
        return parameters[int(name)]
    return parameters[unknown_at] if unknown_at else None


def scalar(value: Value) -> str | None:
    return value.get("0") if isinstance(value, dict) else value


def text_of(world: World, state: State, name: str) -> str:
    return scalar(lookup(world, state, name)) or ""


def is_unheard_of(world: World, state: State, name: str) -> bool:
    """Named like an environment variable, yet set nowhere that we can see. The agent's shell may still have it."""
    return name.isupper() and name not in state.variables and lookup(world, state, name) is None


def assign(world: World, state: State, name: str, value: Value) -> None:
    name = _referent(state, name) if state.options else name
    if isinstance(value, str):
        limits.SIZE.check(len(value))
        if isinstance(current := state.variables.get(name), dict):
            value = current | {"0": value}
    state.variables[name] = value
    if name not in state.exported and (name in world.machine.environment or "allexport" in state.options):
        state.exported |= {name}


def environment_of(state: State) -> dict[str, str | None]:
    return {name: scalar(state.variables[name]) for name in state.exported if name in state.variables}


class _ExportedFunctions:
    """The bodies of the functions that were passed to another shell, by the value that carries each."""

    def __init__(self) -> None:
        self.bodies: dict[str, tree.Command] = {}


def function_setting(world: World, state: State, name: str) -> tuple[str, str]:
    """The variable and value that carry a function to another shell."""
    bodies = world.state(_ExportedFunctions).bodies
    value = str(len(bodies))
    bodies[value] = state.functions[name]
    return _FUNCTION + name, value


def function_named(world: World, state: State, name: str) -> tree.Command | None:
    if name in state.functions:
        return state.functions[name]
    carried = state.variables.get(_FUNCTION + name)
    return world.state(_ExportedFunctions).bodies.get(carried) if isinstance(carried, str) else None


def forget_all(state: State) -> None:
    """After code that we could not read, a variable that we have not seen set may hold anything."""
    state.options |= {FOREIGN_CODE}

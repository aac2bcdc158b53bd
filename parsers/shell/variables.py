"""Where variables are kept: their scopes, their references, and those that the shell or the environment provides."""

from __future__ import annotations

from collections.abc import Iterable

from parsers import limits
from parsers.model.world import World
from parsers.shell.state import UNSET, Attribute, State, Value, Variable
from parsers.shell.syntax import tree
from parsers.text import holes

EXPORTED, READONLY, REFERENCE = Attribute.EXPORTED, Attribute.READONLY, Attribute.REFERENCE
DEFAULT_SEPARATORS = " \t\n"
_ONLY_EXPORTED = frozenset({EXPORTED})
_FUNCTION = "BASH_FUNC_"
_MOST_REFERENCES = 8  # bash follows no longer chain
_NUMBERS = set("$ ! RANDOM SRANDOM SECONDS EPOCHSECONDS BASHPID PPID LINENO UID EUID SHLVL PIPESTATUS OPTIND".split())
_NAMES = set("- HOSTNAME OSTYPE HOSTTYPE MACHTYPE BASH_VERSION BASH_VERSINFO EPOCHREALTIME FUNCNAME".split())
ACTING = frozenset("HISTFILESIZE PS4 BASH_CMDS BASH_ALIASES RANDOM SRANDOM SECONDS HISTCMD OPTIND".split())
_FIXED = {"IFS": DEFAULT_SEPARATORS, "BASH": "/bin/bash"}


def referent(state: State, name: str) -> str:
    """Where references lead from this name. That may be an element, such as `list[1]`."""
    for _ in range(_MOST_REFERENCES):
        variable = state.variables.get(name)
        if variable is None or REFERENCE not in variable.attributes or not isinstance(variable.value, str):
            break
        name = variable.value
    return name


def attributes_of(world: World, state: State, name: str) -> frozenset[str]:
    if name in state.variables:
        return state.variables[name].attributes
    return _ONLY_EXPORTED if name in world.machine.environment else frozenset()


def value_of(world: World, state: State, name: str) -> Value:
    """A reference is not followed."""
    if name in state.variables:
        return state.variables[name].value
    if name in _FIXED:
        return _FIXED[name]
    if name.isdigit() or name in ("@", "*", "#"):
        return _positional(world, state, name)
    if name == "PWD":
        return state.cwd
    if name == "DIRSTACK":
        return array_of((state.cwd, *state.folder_stack))
    if name == "?":
        return str(state.status) if isinstance(state.status, int) else holes.DIGITS
    if name in _NUMBERS:
        return holes.DIGITS
    return _inherited(world, state, name)


def _inherited(world: World, state: State, name: str) -> str | None:
    if name in ("_", "OLDPWD"):
        return world.unknown(f"${name}")
    value = world.environment.get(name)
    if value is None and name in _NAMES:
        return holes.NAME
    if value is None and (state.has_run_foreign_code or not holes.is_known(name)):
        return world.unknown(f"${name}")
    return value


def _positional(world: World, state: State, name: str) -> Value:
    parameters = list(map(holes.as_field, state.parameters))
    # An unknown word may have been several, or none, which shifts all after it.
    unknown_at = next((index for index, text in enumerate(parameters) if is_wholly_unknown(text)), None)
    if name == "#":
        return holes.DIGITS if unknown_at or has_doubtful_item(parameters) else str(len(parameters) - 1)
    if name in ("@", "*"):
        return array_of(parameters[1:])
    if len(name) < 10 and int(name) < len(parameters):
        return item_at(world, parameters, int(name), f"${name}")
    return parameters[unknown_at] if unknown_at else None


def has_doubtful_item(items: Iterable[str]) -> bool:
    """Whether one may be absent, which would move those after it up."""
    return any(item.startswith(holes.MAYBE) for item in items)


def item_at(world: World, items: list[str], index: int, spelling: str) -> str:
    """The item, unless one that is absent may let another into its place."""
    if not has_doubtful_item(items[: index + 1]):
        return items[index]
    if index < len(items) - 1:
        return world.unknown(f"{spelling}, which depends on which of several items are there")
    return holes.MAYBE + items[index].removeprefix(holes.MAYBE)


def is_wholly_unknown(text: str) -> bool:
    return len(text) == 1 and holes.open_hole(text) is not None


def scalar(value: Value) -> str | None:
    return value.get("0") if isinstance(value, dict) else value


def as_array(value: Value) -> dict[str, str]:
    if isinstance(value, str):
        return {"0": value}
    return value or {}


def array_of(items: list[str] | tuple[str, ...]) -> dict[str, str]:
    return {str(index): item for index, item in enumerate(items)}


def has_exact_keys(array: dict[str, str]) -> bool:
    """False if an element may stand for any number of them, or went to an unknown place."""
    return all(map(holes.is_known, array)) and not any(map(is_wholly_unknown, array.values()))


def text_of(world: World, state: State, name: str) -> str:
    return scalar(value_of(world, state, referent(state, name))) or ""


def is_unheard_of(world: World, state: State, name: str) -> bool:
    """Named like an environment variable, yet set nowhere that we can see. The agent's shell may still have it."""
    return name.isupper() and name not in state.variables and value_of(world, state, name) is None


def store(world: World, state: State, name: str, value: Value) -> None:
    """Keep the value as it is, under the attributes that the variable has."""
    if isinstance(value, str):
        limits.SIZE.check(len(value))
    attributes = attributes_of(world, state, name)
    if "allexport" in state.options:
        attributes |= _ONLY_EXPORTED
    state.variables[name] = Variable(value, attributes)


def change_attributes(world: World, state: State, name: str, added: set[str], removed: set[str]) -> None:
    attributes = (attributes_of(world, state, name) - removed) | added
    state.variables[name] = Variable(value_of(world, state, name), attributes)


def restore(state: State, name: str, variable: Variable | None) -> None:
    if variable is None:
        state.variables.pop(name, None)
    else:
        state.variables[name] = variable


def make_local(world: World, state: State, name: str, value: Value = None) -> None:
    """Hide the variable until the running function returns. The new one is exported if the hidden one was."""
    *outer, innermost = state.hidden
    if name not in innermost:
        state.hidden = (*outer, innermost | {name: state.variables.get(name)})
        state.variables[name] = Variable(value, attributes_of(world, state, name) & _ONLY_EXPORTED)


def leave_function(state: State) -> None:
    for name, variable in state.hidden[-1].items():
        restore(state, name, variable)
    state.hidden = state.hidden[:-1]


def swap_with_global(state: State, name: str) -> None:
    """Exchange a local variable and the global one that it hides, so that the global one can be reached."""
    for depth, hidden in enumerate(state.hidden):
        if name in hidden:
            state.hidden = (
                *state.hidden[:depth],
                hidden | {name: state.variables.get(name)},
                *state.hidden[depth + 1 :],
            )
            restore(state, name, hidden[name])
            return


def unset(state: State, name: str) -> None:
    """Remove a variable with its attributes."""
    state.variables[name] = UNSET


def uncover(state: State, name: str) -> bool:
    """Drop a local variable of a calling function, which brings back what it hid. Says whether there was one."""
    depths = [depth for depth, hidden in enumerate(state.hidden) if name in hidden]
    if not depths or depths[-1] == len(state.hidden) - 1:
        return False
    depth = depths[-1]
    remaining = dict(state.hidden[depth])
    restore(state, name, remaining.pop(name))
    state.hidden = (*state.hidden[:depth], remaining, *state.hidden[depth + 1 :])
    return True


def environment_of(world: World, state: State) -> dict[str, str | None]:
    """In what a child's environment differs from the machine's."""
    environment: dict[str, str | None] = {}
    for name, variable in state.variables.items():
        if EXPORTED in variable.attributes:
            environment[name] = scalar(variable.value)
        elif name in world.machine.environment:
            environment[name] = None
    return environment


def inherit(state: State, environment: dict[str, str | None]) -> None:
    for name, value in environment.items():
        state.variables[name] = UNSET if value is None else Variable(value, _ONLY_EXPORTED)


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
    carried = state.variables.get(_FUNCTION + name, UNSET).value
    return world.state(_ExportedFunctions).bodies.get(carried) if isinstance(carried, str) else None

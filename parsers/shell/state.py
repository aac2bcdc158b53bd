"""One possible state of the shell. Where a branch cannot be decided, several are carried side by side."""

from __future__ import annotations

import re

from parsers.model import Branch, ForkingStream, Stream, leads_to
from parsers.model.world import FAILED, LIKELY, OK, UNDECIDED, Status, World
from parsers.shell.syntax import tree
from parsers.text import holes

# A string, an array by its keys, or None while unset.
Value = str | dict[str, str] | None
MOST_STATES = 12


class Attribute:
    """The attributes of variables, each spelled as its option of `declare`. Enums are too slow to load."""

    EXPORTED = "x"
    READONLY = "r"
    ASSOCIATIVE = "A"
    INTEGER = "i"
    REFERENCE = "n"
    LOWER_CASE = "l"
    UPPER_CASE = "u"
    CAPITALISED = "c"
    UNIQUE = "U"
    UNMODELLED = "?"  # changes each value in a way that is not followed


class Variable:
    """Never changed once made, so states share it."""

    __slots__ = ("attributes", "value")

    def __init__(self, value: Value, attributes: frozenset[str] = frozenset()) -> None:
        self.value = value
        self.attributes = attributes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variable) and self.value == other.value and self.attributes == other.attributes


UNSET = Variable(None)
# What one function's local variables hide until it returns. None is a name that the shell had not touched.
Hidden = dict[str, Variable | None]


class Jump:
    """Why a state runs no commands until something takes it up again. All but the last are a builtin's name."""

    BREAK = "break"
    CONTINUE = "continue"
    RETURN = "return"
    EXIT = "exit"
    ERROR = "error"  # bash gives up the rest of the line, and zsh the rest of the script


class ShellError(Exception):
    """The shell itself stops here, as at an assignment to a read-only variable."""


class OutsideInput(Stream):
    """The standard input that the client gives its shell."""

    __slots__ = ()


class State:
    """A state's collections are replaced, never changed, so that a copy is cheap. Only `variables` is copied."""

    __slots__ = (
        "active_aliases", "aliases", "branch", "cwd", "descriptors", "folder_stack", "functions", "has_history",
        "has_run_foreign_code", "hidden", "jump", "jump_levels", "options", "parameters", "read_positions", "status",
        "traps", "variables",
    )  # fmt: skip

    def __init__(self, cwd: str, descriptors: dict[int, Stream], branch: Branch) -> None:
        self.cwd = cwd  # as `pwd` shows it, with links unresolved
        self.descriptors = descriptors
        self.read_positions: dict[int, int | None] = {}  # how far `read` has come in each stream; None if unknown
        self.branch = branch
        self.variables: dict[str, Variable] = {}
        self.hidden: tuple[Hidden, ...] = ()  # one for each running function, the outermost first
        self.has_run_foreign_code = False  # so a variable that we have not seen set may hold anything
        self.parameters: tuple[str, ...] = ("sh",)
        self.functions: dict[str, tree.Command] = {}
        self.aliases: dict[str, Alias] = {}
        self.active_aliases = self.aliases  # the aliases that were defined when the running line was read
        self.options: frozenset[str] = frozenset()
        self.folder_stack: tuple[str, ...] = ()
        self.traps: tuple[tuple[str, str], ...] = ()
        self.has_history = False
        self.status: Status = OK
        self.jump: str | None = None
        self.jump_levels = 0

    def copy(self) -> State:
        """Written out, since each stage of each pipeline makes one."""
        state = State.__new__(State)
        state.cwd = self.cwd
        state.descriptors = self.descriptors
        state.read_positions = self.read_positions
        state.branch = self.branch
        state.variables = dict(self.variables)
        state.hidden = self.hidden
        state.has_run_foreign_code = self.has_run_foreign_code
        state.parameters = self.parameters
        state.functions = self.functions
        state.aliases = self.aliases
        state.active_aliases = self.active_aliases
        state.options = self.options
        state.folder_stack = self.folder_stack
        state.traps = self.traps
        state.has_history = self.has_history
        state.status = self.status
        state.jump = self.jump
        state.jump_levels = self.jump_levels
        return state

    def with_status(self, status: Status) -> list[State]:
        self.status = status
        return [self]

    def stopped_by_error(self) -> list[State]:
        self.jump = Jump.ERROR
        return self.with_status(FAILED)

    def switch_option(self, name: str, is_on: bool) -> None:
        self.options = self.options | {name} if is_on else self.options - {name}

    def print(self, text: str, descriptor: int = 1) -> None:
        if descriptor in self.descriptors:
            self.descriptors[descriptor].write(text, self.branch)

    def restore_descriptors(self, descriptors: dict[int, Stream]) -> None:
        """Go back to these, and forget how far the others were read."""
        if self.read_positions:
            kept = {stream.identity for stream in descriptors.values()}
            closed = {stream.identity for stream in self.descriptors.values()} - kept
            self.read_positions = {key: place for key, place in self.read_positions.items() if key not in closed}
        self.descriptors = descriptors

    def control(self) -> tuple[object, ...]:
        """What two states must share to be joined at all."""
        return self.jump, self.jump_levels

    def is_like(self, other: State) -> bool:
        return (
            self.cwd == other.cwd
            and self.control() == other.control()
            and (self.variables, self.hidden, self.parameters) == (other.variables, other.hidden, other.parameters)
            and (self.functions, self.aliases, self.options) == (other.functions, other.aliases, other.options)
            and (self.folder_stack, self.traps) == (other.folder_stack, other.traps)
            and (self.has_history, self.has_run_foreign_code) == (other.has_history, other.has_run_foreign_code)
            and (self.descriptors, self.read_positions) == (other.descriptors, other.read_positions)
        )


class Alias:
    """A global one, which only zsh has, is replaced anywhere in a command."""

    __slots__ = ("is_global", "text")

    def __init__(self, text: str, is_global: bool) -> None:
        self.text = text
        self.is_global = is_global


def split(world: World, states: list[State]) -> tuple[list[State], list[State], bool]:
    """The states that succeeded, the states that failed, and whether any had to be put on both sides."""
    succeeded, failed, is_undecided = [], [], False
    for state in states:
        if state.status is UNDECIDED:
            is_undecided = True
            other = state.copy()
            state.branch, other.branch = (*state.branch, world.serial()), (*state.branch, world.serial())
            if isinstance(output := state.descriptors.get(1), ForkingStream):
                output.fork(state.branch[:-1], state.branch, other.branch)
            succeeded += state.with_status(OK)
            failed += other.with_status(FAILED)
        elif state.status in (OK, LIKELY):
            succeeded.append(state)
        else:
            failed.append(state)
    return succeeded, failed, is_undecided


def merge(world: World, states: list[State]) -> list[State]:
    """Fold together states that are alike. Past a bound, fold the rest too, forgetting what differs."""
    if len(states) < 2:
        return states
    merged: list[State] = []
    for state in states:
        twin = next((other for other in merged if other.is_like(state)), None)
        if twin:
            _join_histories(twin, state)
        else:
            merged.append(state)
    for keeps_cwd in (True, False):
        if len(merged) > MOST_STATES:
            merged = _widened_groups(world, merged, keeps_cwd)
    return merged


def _widened_groups(world: World, states: list[State], keeps_cwd: bool) -> list[State]:
    groups: dict[object, State] = {}
    for state in states:
        first = groups.setdefault((state.control(), state.cwd if keeps_cwd else None), state)
        if first is not state:
            widen(world, first, state)
    return list(groups.values())


def common_status(statuses: set[Status]) -> Status:
    """The one that stands for all of them."""
    if len(statuses) == 1:
        return next(iter(statuses))
    return LIKELY if statuses == {OK, LIKELY} else UNDECIDED


def _join_histories(state: State, other: State) -> None:
    state.status = common_status({state.status, other.status})
    shared = min(len(state.branch), len(other.branch))
    while shared and not leads_to(state.branch[shared - 1 : shared], other.branch[shared - 1 : shared]):
        shared -= 1
    state.branch = state.branch[:shared]


def widen(world: World, state: State, other: State) -> None:
    """Make `state` stand for `other` too."""
    _join_histories(state, other)
    if state.cwd != other.cwd:
        state.cwd = world.unknown("the working folder, which depends on undecided conditions")
    for name in state.variables.keys() | other.variables.keys():
        mine, theirs = state.variables.get(name, UNSET), other.variables.get(name, UNSET)
        if mine != theirs:
            state.variables[name] = _either_variable(world, name, mine, theirs)
    if state.parameters != other.parameters:
        state.parameters = (state.parameters[0], world.unknown("$@"))
    if state.folder_stack != other.folder_stack:
        depth = max(len(state.folder_stack), len(other.folder_stack))
        state.folder_stack = (world.unknown("the folder stack"),) * depth
    differing = state.read_positions.items() ^ other.read_positions.items()
    state.read_positions = state.read_positions | {identity: None for identity, _ in differing}
    state.hidden = tuple(theirs | mine for mine, theirs in zip(state.hidden, other.hidden, strict=True))
    state.functions = other.functions | state.functions
    state.aliases = other.aliases | state.aliases
    state.traps = tuple(dict.fromkeys(state.traps + other.traps))
    state.has_history |= other.has_history
    state.has_run_foreign_code |= other.has_run_foreign_code


def _either_variable(world: World, name: str, mine: Variable, theirs: Variable) -> Variable:
    attributes = mine.attributes | theirs.attributes
    differing = mine.attributes ^ theirs.attributes
    if differing - {Attribute.EXPORTED, Attribute.ASSOCIATIVE}:
        attributes = (attributes - {Attribute.READONLY}) | {Attribute.UNMODELLED}
    return Variable(_either_value(world, name, mine.value, theirs.value), attributes)


def _either_value(world: World, name: str, mine: Value, theirs: Value) -> Value:
    if mine == theirs:
        return mine
    if all(isinstance(value, str) and re.fullmatch(f"[-0-9{holes.DIGITS}]+", value) for value in (mine, theirs)):
        return holes.DIGITS
    unknown = world.unknown(f"${name}, which depends on undecided conditions")
    return {"0": unknown} if isinstance(mine, dict) or isinstance(theirs, dict) else unknown

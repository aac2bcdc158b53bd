"""One possible state of the shell. Where a branch cannot be decided, several are carried side by side."""

from __future__ import annotations

import re

from parsers.model.streams import Branch, ForkingStream, Stream, leads_to
from parsers.model.world import LIKELY, OK, UNDECIDED, Status, World
from parsers.shell.syntax import tree
from parsers.text import holes

# A string, an array by its keys, or None once unset.
Value = str | dict[str, str] | None
MOST_STATES = 12
BREAK, CONTINUE, RETURN, EXIT = "break", "continue", "return", "exit"


class State:
    """Its collections are replaced, never changed, so that a copy is cheap. Only `variables` is copied."""

    __slots__ = (
        "branch", "cwd", "descriptors", "exported", "folder_stack", "functions", "jump", "jump_levels",
        "options", "parameters", "shadowed", "status", "traps", "variables",
    )  # fmt: skip

    def __init__(self, cwd: str, descriptors: dict[int, Stream], branch: Branch) -> None:
        self.cwd = cwd  # as `pwd` shows it, with links unresolved
        self.descriptors = descriptors
        self.branch = branch
        self.variables: dict[str, Value] = {}
        self.exported: frozenset[str] = frozenset()
        self.shadowed: tuple[tuple[str, Value], ...] = ()  # what `local` hides, until the function returns
        self.parameters: tuple[str, ...] = ("bash",)
        self.functions: dict[str, tree.Command] = {}
        self.options: frozenset[str] = frozenset()
        self.folder_stack: tuple[str, ...] = ()
        self.traps: tuple[tuple[str, str], ...] = ()
        self.status: Status = OK
        self.jump = ""
        self.jump_levels = 0

    def copy(self) -> State:
        state = State.__new__(State)
        for slot in State.__slots__:
            setattr(state, slot, getattr(self, slot))
        state.variables = dict(self.variables)
        return state

    def with_status(self, status: Status) -> list[State]:
        self.status = status
        return [self]

    def restore_descriptors(self, descriptors: dict[int, Stream]) -> None:
        """Go back to these, and forget how far the others were read."""
        for stream in self.descriptors.values():
            if stream not in descriptors.values():
                self.variables.pop(f"<{stream.identity}", None)
        self.descriptors = descriptors

    def control(self) -> tuple[object, ...]:
        """What two states must share to be joined at all."""
        return self.jump, self.jump_levels

    def is_like(self, other: State) -> bool:
        return (
            self.cwd == other.cwd
            and self.control() == other.control()
            and self.variables == other.variables
            and (self.parameters, self.functions, self.options) == (other.parameters, other.functions, other.options)
            and (self.folder_stack, self.traps, self.exported) == (other.folder_stack, other.traps, other.exported)
            and self.descriptors == other.descriptors
        )


def split(world: World, states: list[State]) -> tuple[list[State], list[State], bool]:
    """Those that succeeded, those that failed, and whether any had to be put on both sides."""
    succeeded, failed, is_undecided = [], [], False
    for state in states:
        if state.status == UNDECIDED:
            is_undecided = True
            other = state.copy()
            state.branch, other.branch = (*state.branch, world.serial()), (*state.branch, world.serial())
            if isinstance(output := state.descriptors.get(1), ForkingStream):
                output.fork(state.branch[:-1], state.branch, other.branch)
            succeeded += state.with_status(OK)
            failed += other.with_status(1)
        else:
            (succeeded if state.status in (OK, LIKELY) else failed).append(state)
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
            groups: dict[object, State] = {}
            for state in merged:
                first = groups.setdefault((state.control(), keeps_cwd and state.cwd), state)
                if first is not state:
                    widen(world, first, state)
            merged = list(groups.values())
    return merged


def _join_histories(state: State, other: State) -> None:
    if state.status != other.status:
        state.status = LIKELY if {state.status, other.status} == {OK, LIKELY} else UNDECIDED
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
        mine, theirs = state.variables.get(name), other.variables.get(name)
        if mine != theirs:
            is_number = all(isinstance(v, str) and re.fullmatch(f"[-0-9{holes.DIGITS}]+", v) for v in (mine, theirs))
            unknown = holes.DIGITS if is_number else world.unknown(f"${name}, which depends on undecided conditions")
            state.variables[name] = {"0": unknown} if isinstance(mine, dict) or isinstance(theirs, dict) else unknown
    if state.parameters != other.parameters:
        state.parameters = (state.parameters[0], world.unknown("$@"))
    if state.folder_stack != other.folder_stack:
        state.folder_stack = (world.unknown("the folder stack"),) * max(
            len(state.folder_stack), len(other.folder_stack)
        )
    state.functions = other.functions | state.functions
    state.traps = tuple(dict.fromkeys(state.traps + other.traps))
    state.exported |= other.exported

"""Control flow: both sides of what is undecided, jumps, errors and repetition.

Where only some ways through the code jump, the interpreter goes on with the others, and keeps each jump as a
`Departure`. Whatever catches that kind of jump merges their variables back in.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial

from parsers.inline.engine.language import Language
from parsers.inline.engine.values import (
    Either,
    Failure,
    Scope,
    Unknown,
    Value,
    choices_of,
    either,
    for_each_choice,
    is_same,
)
from parsers.model import Branch, leads_to
from parsers.text import holes

Action = Callable[[], object]
MOST_DEPARTURES = 500  # at which the errors that may happen are no longer told apart
ANY_ERROR = Unknown("an error")


class JumpKind(Enum):
    CONTINUE = "to the next round"
    BREAK = "out of the loop"
    RETURN = "out of the function"
    LEAVE = "out of a labelled statement"
    RAISE = "to a handler of errors"
    EXIT = "out of the process"


class Jump(Exception):
    def __init__(self, kind: JumpKind, label: str = "", error: Value = ANY_ERROR) -> None:
        self.kind = kind
        self.label = label
        self.error = error  # what is raised

    def take(self) -> None:
        raise self


class State:
    """The variables and the working folder at one point."""

    def __init__(self, names: dict[Scope, dict[str, Value]], folder: str) -> None:
        self.names = names
        self.folder = folder


class Departure:
    def __init__(self, jump: Jump, state: State) -> None:
        self.jump = jump
        self.state = state


def do_nothing() -> None:
    pass


class Flow:
    def __init__(self, library: Language) -> None:
        self.library = library
        self.world = library.world
        self.scope = self.globals = Scope(None)
        self._errors: list[Value] = []  # each that may have been raised so far
        self.handled_errors: list[Value] = []  # the latest handler may have caught any of these
        self._waiting_scopes: list[Scope] = []  # the callers' scopes
        self._departures: list[Departure] = []
        self._open_guards = 0
        self._open_deferrals = 0
        self.open_choices = 0  # steps that are being run once for each choice of a value
        self._unsure_branch: Branch | None = None  # holds the changes to the disk since an error became possible

    def in_scope(self, scope: Scope, action: Callable[[], Value]) -> Value:
        self._waiting_scopes.append(self.scope)
        self.scope = scope
        try:
            return action()
        finally:
            self.scope = self._waiting_scopes.pop()

    def live_scopes(self) -> list[Scope]:
        live: list[Scope] = []
        scope: Scope | None
        for scope in (self.scope, *self._waiting_scopes):
            while scope and scope not in live:
                live.append(scope)
                scope = scope.parent
        if self.library.environment.names:
            live.append(self.library.environment)
        return live

    def _capture(self) -> State:
        return State({scope: dict(scope.names) for scope in self.live_scopes()}, self.library.files.cwd)

    def _merge(self, states: Sequence[State]) -> None:
        """Go on from any of the states."""
        self._add_inherited_variables(states)
        for scope in self.live_scopes():
            versions = [state.names[scope] for state in states if scope in state.names]
            if versions:
                scope.names = _merged_names(versions)
        folders = {state.folder for state in states}
        if folders != {self.library.files.cwd}:
            self._move_to(folders.pop() if len(folders) == 1 else self.world.unknown("the working folder"))

    def _add_inherited_variables(self, states: Sequence[State]) -> None:
        """A state from before the first change to a variable of the environment does not hold it yet."""
        if inherited := self.library.inherited_variables:
            for state in states:
                state.names[self.library.environment] = inherited | state.names.get(self.library.environment, {})

    def _move_to(self, folder: str) -> None:
        self.library.files = self.library.files.inside(folder)

    def _depart(self, jump: Jump) -> None:
        if jump.kind is JumpKind.RAISE:
            self._errors.append(jump.error)
        is_uncaught = jump.kind is JumpKind.EXIT or (jump.kind is JumpKind.RAISE and not self._open_guards)
        if not is_uncaught:
            self._departures.append(Departure(jump, self._capture()))

    def _arrivals(self, since: int, kind: JumpKind, label: str = "") -> list[State]:
        """Take the states of the departures that end here."""
        recent = self._departures[since:]
        arrived = [item for item in recent if item.jump.kind is kind and item.jump.label == label]
        self._departures[since:] = [item for item in recent if item not in arrived]
        return [item.state for item in arrived]

    def may_fail_here(self) -> None:
        """An error may end the code here, so nothing can count on the changes that follow."""
        if self._open_guards and len(self._departures) < MOST_DEPARTURES:
            self._depart(Jump(JumpKind.RAISE))
        else:
            self._errors.append(ANY_ERROR)
        self._make_later_changes_unsure()

    @property
    def possible_failures(self) -> int:
        """A count that grows with each step that may fail."""
        return len(self._errors)

    @property
    def may_be_passed_over(self) -> bool:
        """Whether some way through the code goes on without this step, or gets ahead of it."""
        return bool(self.world.open_conditions or self._departures or self._open_deferrals or self.open_choices)

    def caught_error(self) -> Value:
        """What the handler that is starting has caught."""
        return either(self.handled_errors)

    def _make_later_changes_unsure(self) -> None:
        disk = self.world.disk
        if self._unsure_branch is disk.branch:
            return
        if self._unsure_branch is None or not leads_to(self._unsure_branch, disk.branch):
            disk.branch = self._unsure_branch = (*disk.branch, self.world.serial())

    def alternatives(self, actions: Sequence[Action], are_definite: bool = False) -> None:
        """Run each from the same start. Afterwards a variable holds whatever any of them left in it."""
        run = self.world.may_fail if are_definite else self.world.may_be_skipped
        start, outcomes = self._capture(), []
        last_jump = None
        is_at_start = True
        for action in actions:
            if action is do_nothing:
                outcomes.append(start)
                continue
            if not is_at_start:
                self._merge([start])
            is_at_start = False
            try:
                run(action)
                outcomes.append(self._capture())
            except Jump as jump:
                self._depart(jump)
                last_jump = jump
        if last_jump and not outcomes:
            raise last_jump
        self._merge(outcomes)
        if last_jump or self._unsure_branch:
            self._make_later_changes_unsure()

    def maybe(self, action: Action) -> None:
        self.alternatives([do_nothing, action])

    def with_each_choice(self, values: Sequence[Value], action: Callable[..., Value]) -> Value:
        """`for_each_choice`, for an action that may change files. Of several runs, only one really happens."""
        if Either not in map(type, values):
            return action(*values)
        results: list[Value] = []
        runs: list[Action] = []

        def run(*chosen: Value) -> None:
            results.append(action(*chosen))

        for_each_choice(values, lambda *chosen: runs.append(partial(run, *chosen)))
        self.open_choices += 1
        try:
            self.alternatives(runs, are_definite=True)
        finally:
            self.open_choices -= 1
        return either(results)

    def catching(self, kind: JumpKind, action: Action, label: str = "") -> None:
        """Run the action, and go on from its end and from each jump of that kind."""
        since = len(self._departures)
        passing = None
        try:
            action()
        except Jump as jump:
            if jump.kind is not kind or jump.label != label:
                passing = jump
        states = self._arrivals(since, kind, label) if len(self._departures) > since else []
        if passing and not states:
            raise passing
        if passing:
            self._depart(passing)
            self._merge(states)
        elif states:
            self._merge([*states, self._capture()])

    def outliving_jumps(self, action: Action, only: JumpKind | None = None) -> None:
        """Run a step that may be absent or may come later, so that a jump out of it need not end what follows."""
        try:
            action()
        except Jump as jump:
            if only and jump.kind is not only:
                raise
            self._depart(jump)
            self._make_later_changes_unsure()

    def value_outliving_jumps(self, compute: Callable[[], Value]) -> Value:
        results: list[Value] = []
        self.outliving_jumps(lambda: results.append(compute()))
        return either(results)

    def outcome_of(self, compute: Callable[[], Value]) -> Value:
        """As `value_outliving_jumps`, but an error that is sure gives a `Failure`."""
        earlier = len(self._errors)
        try:
            return compute()
        except Jump as jump:
            self.outliving_jumps(jump.take)
            return Failure(either(self._errors[earlier:])) if jump.kind is JumpKind.RAISE else Unknown()

    def _guard(self, body: Action) -> tuple[Jump | None, list[State]]:
        """Gives the jump that ends the body, if one does, and the states in which an error may leave it."""
        disk, since, start = self.world.disk, len(self._departures), self._capture()
        outer = disk.branch, self._unsure_branch
        ending = None
        self._unsure_branch = None
        self._open_guards += 1
        try:
            body()
        except Jump as jump:
            ending = jump
        finally:
            self._open_guards -= 1
            may_have_failed = self._unsure_branch is not None
            disk.branch, self._unsure_branch = outer
        end = self._capture()
        failures = [*self._arrivals(since, JumpKind.RAISE), end]
        if not (ending and ending.kind is JumpKind.RAISE):
            failures.append(State(start.names, end.folder))  # for an error that we did not see coming
        if may_have_failed:
            self.may_fail_here()
        return ending, failures

    def attempt(self, body: Action, handlers: Sequence[Action], otherwise: Action = do_nothing) -> None:
        """`try` and `except`. Any handler may run, and none is sure to catch the error."""
        earlier = len(self._errors)
        ending, failures = self._guard(body)
        errors = self._errors[earlier:]
        if ending and ending.kind is JumpKind.RAISE:
            errors.append(ending.error)

        def handle(handler: Action) -> None:
            self._merge(failures)
            self.handled_errors = errors
            handler()

        if not ending:
            self.outliving_jumps(otherwise)
        go_on = ending.take if ending else do_nothing
        self.alternatives([go_on, *(partial(handle, handler) for handler in handlers)])

    def finishing(self, body: Action, final: Action) -> None:
        """`try` and `finally`."""
        since = len(self._departures)
        ending, failures = self._guard(body)
        early_ends = failures + [item.state for item in self._departures[since:]]
        end = self._capture()
        self._merge(early_ends)
        if self._changes_since(end) or self.library.files.cwd != end.folder:
            self.world.may_be_skipped(lambda: self.outliving_jumps(final))
            self._depart(Jump(JumpKind.RAISE))
        self._merge([end])
        final()
        if ending:
            raise ending

    def repeat(self, action: Action) -> None:
        """Any number of rounds. What still changes in the second one becomes unknown for a third."""
        if not self._changed_by_round(action):
            return
        changed = self._changed_by_round(action)
        for scope, name in changed:
            scope.names[name] = _widened(name, scope.names[name])
        if changed:
            self.maybe(action)

    def _changed_by_round(self, action: Action) -> list[tuple[Scope, str]]:
        before = self._capture()
        self.maybe(action)
        return self._changes_since(before)

    def _changes_since(self, state: State) -> list[tuple[Scope, str]]:
        """The variables that hold another value now."""
        self._add_inherited_variables([state])
        return [
            (scope, name)
            for scope, names in state.names.items()
            for name, value in names.items()
            if (now := scope.names.get(name, value)) is not value and not is_same(value, now)
        ]


def _merged_names(versions: Sequence[dict[str, Value]]) -> dict[str, Value]:
    merged = dict(versions[0])
    for version in versions[1:]:
        for name, value in version.items():
            if merged.setdefault(name, value) is not value:
                merged[name] = either([merged[name], value])
    return merged


def _widened(name: str, value: Value) -> Value:
    if all(isinstance(choice, int) or choice == holes.DIGITS for choice in choices_of(value)):
        return holes.DIGITS
    return Unknown(name.partition("#")[0])

"""Loops: unrolled while each round is known, then run until nothing more can change."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from parsers import effects, limits
from parsers.model.world import FAILED, OK, UNDECIDED
from parsers.shell import variables
from parsers.shell.state import Jump, ShellError, State, merge, split, widen
from parsers.shell.syntax import tree
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

Round = Callable[[list[State]], list[State]]
_UNDECIDED_ROUNDS = 2  # before what changes from round to round is forgotten
_WIDENED_ROUNDS = 6


class Loop:
    """One run of one loop."""

    def __init__(self, evaluator: Evaluating) -> None:
        self.evaluator = evaluator
        self.world = evaluator.world
        self.finished: list[State] = []
        self.undecided_rounds = 0

    def run_for(self, loop: tree.For, state: State) -> list[State]:
        world = self.world
        items = list(state.parameters[1:]) if loop.words is None else self.evaluator.expander(state).fields(loop.words)
        states = state.with_status(OK)
        width = len(loop.names)
        if width > 1 and any(map(holes.open_hole, items)):
            return self._with_unknown_items(loop, states, world.unknown(f"${loop.names[0]}"))
        for start in range(0, len(items), width):
            if start >= limits.LOOP.most or not world.can_unroll:
                unknown = world.unknown(f"${loop.names[0]} is {limits.LOOP}", effects.LIMIT)
                return self._with_unknown_items(loop, states, unknown)
            one_round = partial(self._for_round, loop, items[start : start + width])
            if loop.is_menu or not holes.is_definite(items[start]):
                states = self._any_rounds(states, one_round, at_most_once=items[start].startswith(holes.MAYBE))
            else:
                states = one_round(states)
            if not states:
                break
        return self._result(states)

    def _with_unknown_items(self, loop: tree.For, states: list[State], unknown: str) -> list[State]:
        return self._result(self._any_rounds(states, partial(self._for_round, loop, [unknown for _ in loop.names])))

    def _for_round(self, loop: tree.For, items: list[str], states: list[State]) -> list[State]:
        entering = []
        for state in states:
            if self._assign(loop.names, items, state):
                entering.append(state)
            else:
                self.finished += state.with_status(FAILED)
        return self._body(loop.body, entering)

    def _assign(self, names: list[str], items: list[str], state: State) -> bool:
        expander = self.evaluator.expander(state)
        for position, name in enumerate(names):
            item = holes.assume_present(items[position]) if position < len(items) else ""
            try:
                if variables.REFERENCE in variables.attributes_of(self.world, state, name):
                    variables.store(self.world, state, name, item)  # a reference is pointed at each item in turn
                elif not expander.assign(name, item):
                    return False
            except ShellError:
                state.stopped_by_error()
                return False
        return True

    def run_repeat(self, loop: tree.Repeat, state: State) -> list[State]:
        remaining = self.evaluator.expander(state).number(loop.count)
        states = state.with_status(OK)
        one_round = partial(self._body, loop.body)
        for _ in range(min(remaining or 0, limits.LOOP.most)):
            if not states or remaining is None or not self.world.can_unroll:
                break
            states = one_round(states)
            remaining -= 1
        if states and (remaining is None or remaining > 0):
            states = self._any_rounds(states, one_round)
        return self._result(states)

    def run_while(self, loop: tree.While, state: State) -> list[State]:
        states = [state]
        one_round = partial(self._while_round, loop)
        for _ in range(limits.LOOP.most):
            before = [state.copy() for state in states]
            states = one_round(states)
            if _all_among(states, before) or self.undecided_rounds >= _UNDECIDED_ROUNDS or not self.world.can_unroll:
                break
        return self._result(self._any_rounds(states, one_round) if states else [])

    def _while_round(self, loop: tree.While, states: list[State]) -> list[State]:
        evaluator, world = self.evaluator, self.world
        tested = self._inside(partial(evaluator.run_as_condition, loop.condition), states)
        entering, leaving, is_undecided = split(world, tested)
        for state in leaving:
            state.status = UNDECIDED  # that of the last round's body
        self.finished = merge(world, self.finished + leaving)
        if is_undecided:
            # A round in which `read` moves on through known input is progress.
            if not evaluator.has_read_line:
                self.undecided_rounds += 1
            evaluator.has_read_line = False
        states = world.under_condition(is_undecided, lambda: self._body(loop.body, entering))
        return evaluator.run(loop.step, states) if loop.step else states

    def _any_rounds(self, states: list[State], one_round: Round, at_most_once: bool = False) -> list[State]:
        """The states after any number of rounds, none included."""
        world = self.world
        reached = states
        for count in range(1 if at_most_once else _WIDENED_ROUNDS):
            entering = [state.copy() for state in reached]
            for state in entering:
                state.branch = (*state.branch, world.serial())
            after = world.under_condition(True, partial(one_round, entering))
            if _all_among(after, reached):
                break
            reached = merge(world, reached + after)
            if count > 0:
                for state in reached[1:]:
                    widen(world, reached[0], state)
                reached = reached[:1]
        for state in reached:
            state.status = UNDECIDED
        return reached

    def _body(self, body: tree.Command, states: list[State]) -> list[State]:
        self.world.step()
        return self._inside(partial(self.evaluator.run, body), states)

    def _inside(self, run: Round, states: list[State]) -> list[State]:
        self.evaluator.loop_depth += 1
        try:
            return self._going_on(run(states))
        finally:
            self.evaluator.loop_depth -= 1

    def _going_on(self, states: list[State]) -> list[State]:
        """Set aside the states that leave the loop, and return the others."""
        going_on: list[State] = []
        for state in states:
            if state.jump is None or _continues_here(state):
                going_on.append(state)
            else:
                self.finished.append(state)
        self.finished = merge(self.world, self.finished)
        return merge(self.world, going_on)

    def _result(self, states: list[State]) -> list[State]:
        return merge(self.world, self.finished + states)


def _continues_here(state: State) -> bool:
    """Count this loop against a `break` or `continue`, which ends with the last loop that it names."""
    jump = state.jump
    if jump not in (Jump.BREAK, Jump.CONTINUE):
        return False
    state.jump_levels -= 1
    if state.jump_levels > 0:
        return False
    state.jump = None
    return jump == Jump.CONTINUE


def _all_among(states: list[State], others: list[State]) -> bool:
    return all(any(state.is_like(other) for other in others) for state in states)

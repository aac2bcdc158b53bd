"""Loops: unrolled while each round is known, then run until nothing more can change."""

from __future__ import annotations

from collections.abc import Callable

from parsers import effects, limits
from parsers.model.world import OK, UNDECIDED
from parsers.shell import variables
from parsers.shell.state import BREAK, CONTINUE, State, merge, split, widen
from parsers.shell.syntax import tree
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.evaluator import Evaluator

_UNDECIDED_ROUNDS = 2  # before what changes from round to round is forgotten
_WIDENED_ROUNDS = 6


class Loop:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.world = evaluator.world
        self.finished: list[State] = []

    def run_for(self, loop: tree.For, state: State) -> list[State]:
        world = self.world
        items = list(state.parameters[1:]) if loop.words is None else self.evaluator.expander(state).fields(loop.words)
        states = state.with_status(OK)
        for count, item in enumerate(items):
            if count >= limits.LOOP.most or not world.can_unroll:
                item = world.unknown(f"${loop.name} is {limits.LOOP}", effects.LIMIT)
                return self._result(self._repeat(states, self._round_with(loop, item)))
            if loop.is_menu or not holes.is_definite(item):
                states = self._repeat(states, self._round_with(loop, item), item.startswith(holes.MAYBE))
            else:
                states = self._round_with(loop, item)(states)
            if not states:
                break
        return self._result(states)

    def _round_with(self, loop: tree.For, item: str) -> Callable[[list[State]], list[State]]:
        def one_round(states: list[State]) -> list[State]:
            for state in states:
                variables.assign(self.world, state, loop.name, holes.assume_present(item))
            return self._body(loop.body, states)

        return one_round

    def run_while(self, loop: tree.While, state: State) -> list[State]:
        world, states = self.world, [state]
        undecided_rounds = 0

        def one_round(states: list[State]) -> list[State]:
            nonlocal undecided_rounds
            tested = self._sort(self.evaluator.run_as_condition(loop.condition, states))
            entering, leaving, is_undecided = split(world, tested)
            for state in leaving:
                state.status = UNDECIDED  # that of the last round's body
            self.finished = merge(world, self.finished + leaving)
            undecided_rounds += is_undecided and not self.evaluator.take_progress()
            states = world.under_condition(is_undecided, lambda: self._body(loop.body, entering))
            return self.evaluator.run(loop.step, states) if loop.step else states

        for _ in range(limits.LOOP.most):
            before = [state.copy() for state in states]
            states = one_round(states)
            is_repeating = all(any(state.is_like(other) for other in before) for state in states)
            if is_repeating or undecided_rounds >= _UNDECIDED_ROUNDS or not world.can_unroll:
                break
        return self._result(self._repeat(states, one_round) if states else [])

    def _repeat(
        self, states: list[State], one_round: Callable[[list[State]], list[State]], at_most_once: bool = False
    ) -> list[State]:
        """The states after any number of rounds, none included."""
        world = self.world
        reached = states
        for count in range(1 if at_most_once else _WIDENED_ROUNDS):
            entering = [state.copy() for state in reached]
            for state in entering:
                state.branch = (*state.branch, world.serial())
            after = world.under_condition(True, lambda entering=entering: one_round(entering))  # type: ignore[misc]
            if all(any(state.is_like(other) for other in reached) for state in after):
                break
            reached = merge(world, reached + after)
            if count:
                for state in reached[1:]:
                    widen(world, reached[0], state)
                reached = reached[:1]
        for state in reached:
            state.status = UNDECIDED
        return reached

    def _body(self, body: tree.Command, states: list[State]) -> list[State]:
        self.world.step()
        self.evaluator.loop_depth += 1
        try:
            return self._sort(self.evaluator.run(body, states))
        finally:
            self.evaluator.loop_depth -= 1

    def _sort(self, states: list[State]) -> list[State]:
        """Set aside the states that leave the loop, and return those that go on."""
        going_on: list[State] = []
        for state in states:
            leaves = bool(state.jump)
            if state.jump in (BREAK, CONTINUE):
                state.jump_levels -= 1
                if state.jump_levels == 0:
                    leaves, state.jump = state.jump == BREAK, ""
            (self.finished if leaves else going_on).append(state)
        self.finished = merge(self.world, self.finished)
        return merge(self.world, going_on)

    def _result(self, states: list[State]) -> list[State]:
        return merge(self.world, self.finished + states)

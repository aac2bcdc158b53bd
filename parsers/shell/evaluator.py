"""Walk the syntax tree as bash would, with every state that the shell may be in."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from parsers import effects
from parsers.limits import LimitExceeded
from parsers.model.call import Call
from parsers.model.streams import Chunk, ForkingStream, Stream
from parsers.model.world import FAILED, LIKELY, OK, UNDECIDED, Status, World, is_failure
from parsers.shell.choices import MOST_CHOICES, conditional_substitution
from parsers.shell.expansion import Expander
from parsers.shell.redirects import apply_redirects
from parsers.shell.shells import Shell
from parsers.shell.simple import run_simple
from parsers.shell.state import EXIT, State, merge, split
from parsers.shell.syntax import tree
from parsers.shell.syntax.parser import parse
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FIRST_PROCESS_DESCRIPTOR = 63
_TESTS = {"[", "test", "grep", "command", "which", "type"}


def options_of(shell: str) -> frozenset[str]:
    """Those in which a shell differs from bash when it starts."""
    if shell == "bash":
        return frozenset()
    if shell == "zsh":
        return frozenset({"expand_aliases", "globstar", "zsh"})
    return frozenset({"expand_aliases"})


def run_command_line(world: World, command: str, cwd: str, shell: Shell) -> None:
    state = State(cwd, {0: Stream(lambda: world.unknown("standard input"))}, ())
    state.options = options_of(shell.name)
    Evaluator(world).run_to_exit(command, state)


def run_new_shell(call: Call, code: str, parameters: list[str], options: frozenset[str] = frozenset()) -> Status:
    state = State(call.cwd, dict(call.descriptors), call.world.disk.branch)
    state.variables |= call.environment
    state.variables["BASH_SOURCE"] = parameters[0]
    state.exported = frozenset(call.environment)
    state.parameters, state.options = tuple(parameters), options
    call.has_printed = True
    return Evaluator(call.world).run_to_exit(code, state)


class Evaluator:
    def __init__(self, world: World) -> None:
        self.world = world
        self.loop_depth = 0
        self.active_functions: list[str] = []
        self.has_read_line = False
        self.tracks_last_argument = False  # only on demand, since `$_` would keep all states apart
        self._condition_depth = 0
        self._chosen: dict[tree.Substitution, Chunk] = {}  # worked out ahead
        self._readers: list[tuple[tree.Command, State, Stream]] = []  # `>(...)`, until their input is written

    def expander(self, state: State) -> Expander:
        self.world.disk.branch = state.branch
        return Expander(self.world, state, self._substitute)

    def take_progress(self) -> bool:
        """Whether `read` has moved on through known input since the last time this was asked."""
        has_read_line, self.has_read_line = self.has_read_line, False
        return has_read_line

    def run_code(self, code: str, state: State) -> list[State]:
        """Run text in this shell, as `eval` and `source` do."""
        code = code.replace(holes.MAYBE, "")
        self.tracks_last_argument |= "$_" in code or "${_}" in code
        try:
            command = parse(code, self.world.machine.cache_folder)
        except tree.ShellSyntaxError as error:
            self.world.unresolved(holes.display(str(error)), "", effects.SYNTAX)
            return state.with_status(UNDECIDED)
        return self.world.nested(lambda: self.run(command, [state]))

    def run_to_exit(self, code: str, state: State) -> Status:
        branch = self.world.disk.branch
        status = self._exit(self.run_code(code, state))
        self.world.disk.branch = branch
        return status

    def run_apart(self, command: tree.Command, state: State, descriptors: dict[int, Stream] | None = None) -> Status:
        """Run in a subshell, whose state is thrown away."""
        inner = state.copy()
        inner.traps, inner.descriptors = (), inner.descriptors | (descriptors or {})
        readers, self._readers = self._readers, []
        status = self._exit(self.world.nested(lambda: self.run(command, [inner])))
        self._readers, self.world.disk.branch = readers, state.branch
        return status

    def _exit(self, states: list[State]) -> Status:
        statuses = {state.status for state in states}
        for state in states:
            traps, state.traps, state.jump = state.traps, (), ""
            for _, code in traps:
                self.run_code(code, state.copy())
        return statuses.pop() if len(statuses) == 1 else LIKELY if statuses == {OK, LIKELY} else UNDECIDED

    def run(self, command: tree.Command, states: list[State]) -> list[State]:
        results: list[State] = []
        handle = _HANDLERS[type(command)]
        for state in states:
            results += [state] if state.jump else handle(self, command, state)
        return merge(self.world, results)

    def run_as_condition(self, command: tree.Command, states: list[State]) -> list[State]:
        self._condition_depth += 1
        try:
            return self.run(command, states)
        finally:
            self._condition_depth -= 1

    def _capture(self, substitution: tree.Substitution, state: State, stream: Stream) -> None:
        quiet = state.copy()
        quiet.options -= {"errexit"}
        state.status = self.run_apart(_reading_shortcut(substitution.body), quiet, {1: stream})

    def _substitute(self, substitution: tree.Substitution, state: State) -> str:
        world, stream = self.world, Stream("", state.branch)
        if substitution in self._chosen:
            stream.write(self._chosen.pop(substitution), state.branch)
        elif substitution.kind == ">":
            self._readers.append((substitution.body, state.copy(), stream))
        else:
            self._capture(substitution, state, stream)
        if substitution.kind != "$":
            number = max(FIRST_PROCESS_DESCRIPTOR - 1, *state.descriptors, 0) + 1
            state.descriptors = state.descriptors | {number: stream}
            return f"/dev/fd/{number}"
        text = world.bounded(stream.text, substitution.text).rstrip("\n").replace("\0", "")
        if len(text) == 1 and holes.open_hole(text) and not world.is_past_limit(text):
            return world.unknown(substitution.text)
        return text

    def _finish(self, states: list[State]) -> list[State]:
        readers, self._readers = self._readers, []
        for command, state, stream in readers:
            self.run_apart(command, state, {0: stream})
        return self._exit_on_error(states)

    def _exit_on_error(self, states: list[State]) -> list[State]:
        for state in states:
            if is_failure(state.status) and "errexit" in state.options and not (self._condition_depth or state.jump):
                state.jump = EXIT
        return states

    def _simple(self, command: tree.Simple, state: State) -> list[State]:
        substitution = conditional_substitution(command)
        if substitution is None:
            return self._run_simple(command, state)
        self.world.disk.branch = state.branch
        self._capture(substitution, state, stream := ForkingStream(state.branch))
        try:
            texts = list(dict.fromkeys(stream.texts()))
        except LimitExceeded:
            texts = []
        choices: list[Chunk] = [*texts] if 0 < len(texts) <= MOST_CHOICES else [stream.text]
        states = []
        for choice in choices:
            side = state.copy()
            side.branch += (self.world.serial(),) * (len(choices) > 1)
            self._chosen[substitution] = choice
            states += self.world.under_condition(len(choices) > 1, partial(self._run_simple, command, side))
        return states

    def _run_simple(self, command: tree.Simple, state: State) -> list[State]:
        self.world.step()
        if isinstance(output := state.descriptors.get(1), ForkingStream):
            output.start_command()
        outer, self._readers = self._readers, []
        failures = self.world.likely_failures
        states = self._finish(self._allow_for_failures(run_simple(self, command, state), failures))
        self._readers = outer
        return states

    def _allow_for_failures(self, states: list[State], earlier_failures: int) -> list[State]:
        for state in states if self.world.likely_failures > earlier_failures else ():
            if state.status in (OK, LIKELY) and not state.jump:
                state.status = UNDECIDED
        return states

    def _sequence(self, sequence: tree.Sequence, state: State) -> list[State]:
        states = [state] if sequence.commands else state.with_status(OK)
        for command in sequence.commands:
            states = self.run(command, states)
        return states

    def _pipeline(self, pipeline: tree.Pipeline, state: State) -> list[State]:
        descriptors: dict[int, Stream] = {}
        statuses = set()
        for command in pipeline.commands[:-1]:
            pipe = Stream("", state.branch)
            statuses.add(self.run_apart(command, state, descriptors | {1: pipe}))
            descriptors = {0: pipe}
        status = self.run_apart(pipeline.commands[-1], state, descriptors)
        return state.with_status(UNDECIDED if "pipefail" in state.options and statuses - {OK, LIKELY} else status)

    def _and_or(self, chain: tree.AndOr, state: State) -> list[State]:
        world = self.world
        states = self.run_as_condition(chain.first, [state])
        previous, is_conditional = chain.first, False
        for operator, command in chain.rest:
            if operator == "||":
                self._should_it_fail(command, states)
            succeeded, failed, is_undecided = split(world, [state for state in states if not state.jump])
            taken, skipped = (succeeded, failed) if operator == "&&" else (failed, succeeded)
            is_conditional |= is_undecided and (operator == "||" or _is_test(previous))
            run = self.run if command is chain.rest[-1][1] else self.run_as_condition
            jumped = [state for state in states if state.jump]
            may_have_failed = any(state.status == LIKELY for state in taken)
            taken = world.under_condition(is_conditional, lambda: run(command, taken))  # noqa: B023
            for state in taken if may_have_failed else ():
                if state.status == OK and not state.jump:
                    state.status = LIKELY  # as in `cp a b && echo done || echo failed > log`
            # Those that were skipped are not folded with those that ran: the next operator may tell them apart.
            states, previous = merge(world, jumped + skipped) + taken, command
        return merge(world, states)

    def _should_it_fail(self, command: tree.Command, states: list[State]) -> None:
        """What follows an unlikely failure still counts, though its state is not carried on."""
        for state in states:
            if state.status == LIKELY and not state.jump:
                self.world.disk.branch = state.branch
                failed = state.copy()
                failed.branch, failed.status = (*state.branch, self.world.serial()), FAILED
                failed.descriptors = {0: state.descriptors[0]} if 0 in state.descriptors else {}
                self.world.under_condition(True, lambda: self.run(command, [failed]))  # noqa: B023

    def _negation(self, negation: tree.Negation, state: State) -> list[State]:
        states = self.run_as_condition(negation.body, [state])
        for state in states:
            if state.jump:
                continue
            if isinstance(state.status, int):
                state.status = FAILED if state.status == OK else OK
            else:
                state.status = UNDECIDED
        return states

    def _subshell(self, subshell: tree.Subshell, state: State) -> list[State]:
        status = self.run_apart(subshell.body, state)
        return state.with_status(OK if subshell.in_background else status)

    def _redirected(self, redirected: tree.Redirected, state: State) -> list[State]:
        descriptors, outer = state.descriptors, self._readers
        self._readers = []
        failures = self.world.likely_failures
        apply_redirects(self.expander(state), redirected.redirects)
        states = self._allow_for_failures(self.run(redirected.body, [state]), failures)
        for state in states:
            state.restore_descriptors(descriptors)
        self._finish([])
        self._readers = outer
        return states

    def _if(self, branch: tree.If, state: State) -> list[State]:
        states = self.run_as_condition(branch.condition, [state])
        if branch.otherwise:
            self._should_it_fail(branch.otherwise, states)
        succeeded, failed, is_undecided = split(self.world, [state for state in states if not state.jump])
        jumped = [state for state in states if state.jump]
        return jumped + self.world.under_condition(
            is_undecided or bool(succeeded and failed),
            lambda: self.run(branch.then, succeeded) + self.run(branch.otherwise or tree.Sequence([]), failed),
        )

    def _case(self, case: tree.Case, state: State) -> list[State]:
        from parsers.shell.conditions import match

        subject = self.expander(state).text(case.subject)
        waiting, falling, done, is_conditional = [state], list[State](), list[State](), False
        for clause in case.clauses:
            for state in waiting:
                answers = [match(self.expander(state).pattern(word), subject) for word in clause.patterns]
                state.status = OK if True in answers else UNDECIDED if None in answers else FAILED
            matched, waiting, is_undecided = split(self.world, waiting)
            is_conditional |= is_undecided
            after = self.world.under_condition(is_conditional, lambda: self.run(clause.body, matched + falling))  # noqa: B023
            falling = []
            for state in after:
                (done if state.jump else {";;": done, ";&": falling, ";;&": waiting}[clause.terminator]).append(state)
        return done + falling + [state.with_status(OK)[0] for state in waiting]

    def _loop(self, loop: tree.For | tree.While, state: State) -> list[State]:
        from parsers.shell.loops import Loop

        return Loop(self).run_for(loop, state) if isinstance(loop, tree.For) else Loop(self).run_while(loop, state)

    def _function(self, function: tree.Function, state: State) -> list[State]:
        state.functions = state.functions | {function.name: function.body}
        return state.with_status(OK)

    def _calculation(self, calculation: tree.Calculation, state: State) -> list[State]:
        number = self.expander(state).number(calculation.expression)
        return state.with_status(UNDECIDED if number is None else OK if number else FAILED)

    def _condition(self, condition: tree.Condition, state: State) -> list[State]:
        from parsers.shell.conditions import test_words

        return state.with_status(test_words(self.expander(state), condition.words))


def _reading_shortcut(body: tree.Command) -> tree.Command:
    """`$(< file)` is `$(cat < file)`."""
    if isinstance(body, tree.Simple) and not body.words and [r.operator for r in body.redirects] == ["<"]:
        return tree.Simple(body.assignments, [tree.Word([tree.Literal("cat", True)], "cat")], body.redirects)
    return body


def _is_test(command: tree.Command) -> bool:
    """Whether failing is an answer. After any other command, `&&` is simply the way on."""
    if isinstance(command, tree.Pipeline):
        command = command.commands[-1]
    return not isinstance(command, tree.Simple) or (bool(command.words) and command.words[0].text in _TESTS)


_HANDLERS: dict[type, Callable[[Evaluator, Any, State], list[State]]] = {
    tree.Simple: Evaluator._simple,
    tree.Sequence: Evaluator._sequence,
    tree.Pipeline: Evaluator._pipeline,
    tree.AndOr: Evaluator._and_or,
    tree.Negation: Evaluator._negation,
    tree.Subshell: Evaluator._subshell,
    tree.Redirected: Evaluator._redirected,
    tree.If: Evaluator._if,
    tree.Case: Evaluator._case,
    tree.For: Evaluator._loop,
    tree.While: Evaluator._loop,
    tree.Function: Evaluator._function,
    tree.Calculation: Evaluator._calculation,
    tree.Condition: Evaluator._condition,
}

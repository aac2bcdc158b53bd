"""Walk the syntax tree as the shell would, with every state that it may be in."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

from parsers import effects, limits
from parsers.model import ForkingStream, Stream
from parsers.model.world import FAILED, LIKELY, OK, UNDECIDED, Status, World, is_failure
from parsers.shell import Shell
from parsers.shell.bash import Bash, Dash, PosixShell
from parsers.shell.simple import run_simple
from parsers.shell.state import Jump, OutsideInput, ShellError, State, common_status, merge, split
from parsers.shell.syntax import tree
from parsers.shell.syntax.parser import parse
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from parsers.shell.protocols import Dialect, Expanding
    from parsers.shell.substitutions import Reader, Substitutions

_TESTS = {"[", "test", "grep", "command", "which", "type"}


def run_command_line(world: World, command: str, cwd: str, shell: Shell) -> None:
    evaluator = Evaluator(world, dialect_named(shell.name), is_clients_shell=True)
    state = State(cwd, {0: OutsideInput(lambda: world.unknown("standard input"))}, ())
    state.parameters = (shell.name,)
    evaluator.dialect.start(state, shell.settings)
    evaluator.exit(evaluator.run_code(command, state))
    world.disk.branch = ()


def dialect_named(shell: str) -> Dialect:
    if shell == "bash":
        return Bash()
    if shell == "zsh":
        from parsers.shell.zsh.dialect import Zsh

        return Zsh()
    return Dash() if shell in ("dash", "ash") else PosixShell()


class Evaluator:
    """One shell process, with its subshells."""

    def __init__(self, world: World, dialect: Dialect, is_clients_shell: bool = False) -> None:
        self.world = world
        self.dialect = dialect
        self.is_clients_shell = is_clients_shell
        self.loop_depth = 0
        self.return_depth = 0  # how many functions and sourced files are running
        self.active_functions: list[str] = []
        self.has_read_line = False
        self.tracks_last_argument = False  # only on demand, since `$_` would keep all states apart
        self._condition_depth = 0
        self._readers: list[Reader] = []

    @cached_property
    def _substitutions(self) -> Substitutions:
        from parsers.shell.substitutions import Substitutions

        return Substitutions(self, self._readers)

    def _feed_readers(self, since: int) -> None:
        """Run the `>(...)` of a command that has ended. `since` is how many were waiting before it began."""
        while len(self._readers) > since:
            command, state, stream = self._readers.pop(since)
            self.run_apart(command, state, {0: stream})

    def expander(self, state: State) -> Expanding:
        self.world.disk.branch = state.branch
        return self.dialect.expander(self, state)

    def parse(self, code: str) -> tree.Command:
        return parse(code, self.world.machine.cache_folder, self.dialect.lexicon)

    def substitute(self, substitution: tree.Substitution, state: State) -> str:
        return self._substitutions.expand(substitution, state)

    def run_code(self, code: str, state: State, is_file: bool = False) -> list[State]:
        """Run text in this shell, as `eval` and `source` do. An error in it does not outlast it."""
        code = code.replace(holes.MAYBE, "")
        self.tracks_last_argument |= "$_" in code or "${_}" in code
        try:
            command = self.parse(code)
        except tree.ShellSyntaxError as error:
            self.world.unresolved(holes.display(str(error)), "", effects.SYNTAX)
            return state.with_status(UNDECIDED)
        outer_aliases = state.active_aliases
        is_read_whole = self.dialect.reads_strings_whole and not is_file
        states = self.world.nested(lambda: self._run_lines([command] if is_read_whole else _lines(command), state))
        for after in states:
            after.active_aliases = outer_aliases
            if after.jump == Jump.ERROR:
                after.jump = None
        return states

    def _run_lines(self, lines: list[tree.Command], first: State) -> list[State]:
        states = [first]
        for line in lines:
            for state in states:
                state.active_aliases = state.aliases if "expand_aliases" in state.options else {}
                if state.jump == Jump.ERROR and not self.dialect.errors_end_script:
                    state.jump = None
            states = self.run(line, states)
        return states

    def run_apart(self, command: tree.Command, state: State, descriptors: dict[int, Stream] | None = None) -> Status:
        """Run in a subshell, whose state is thrown away."""
        inner = state.copy()
        inner.traps, inner.descriptors = (), inner.descriptors | (descriptors or {})
        status = self.exit(self.world.nested(lambda: self.run(command, [inner])))
        self.world.disk.branch = state.branch
        return status

    def exit(self, states: list[State]) -> Status:
        """End the shell. Any of its traps may have fired by now."""
        status = states[0].status if len(states) == 1 else common_status({state.status for state in states})
        for state in states:
            traps, state.traps, state.jump = state.traps, (), None
            for _, code in traps:
                if any(after.jump or after.status != OK for after in self.run_code(code, state.copy())):
                    status = UNDECIDED  # a trap that exits or fails may set the status
        return status

    def run(self, command: tree.Command, states: list[State]) -> list[State]:
        results: list[State] = []
        handle = _HANDLERS[type(command)]
        for state in states:
            if state.jump is not None:
                results.append(state)
                continue
            try:
                results += handle(self, command, state)
            except ShellError:  # from the words of this command itself, so `state` is still the only one
                results += state.stopped_by_error()
        return merge(self.world, results) if len(results) > 1 else results

    def run_as_condition(self, command: tree.Command, states: list[State]) -> list[State]:
        self._condition_depth += 1
        try:
            return self.run(command, states)
        finally:
            self._condition_depth -= 1

    def _simple(self, command: tree.Simple, state: State) -> list[State]:
        substitution = _conditional_substitution(command)
        if substitution is None:
            return self._run_simple(command, state)
        return self._substitutions.with_each_output(substitution, state, partial(self._run_simple, command))

    def _run_simple(self, command: tree.Simple, state: State) -> list[State]:
        self.world.step()
        if isinstance(output := state.descriptors.get(1), ForkingStream):
            output.start_command()
        readers, failures = len(self._readers), self.world.likely_failures
        states = run_simple(self, command, state)
        self._allow_for_failures(states, failures)
        self._feed_readers(since=readers)
        for after in states:
            exits_on_error = "errexit" in after.options and not self._condition_depth
            if exits_on_error and is_failure(after.status) and after.jump is None:
                after.jump = Jump.EXIT
        return states

    def _allow_for_failures(self, states: list[State], earlier_failures: int) -> None:
        if self.world.likely_failures > earlier_failures:
            for state in states:
                if state.status in (OK, LIKELY) and state.jump is None:
                    state.status = UNDECIDED

    def _sequence(self, sequence: tree.Sequence, state: State) -> list[State]:
        states = [state] if sequence.commands else state.with_status(OK)
        for command in sequence.commands:
            states = self.run(command, states)
        return states

    def _pipeline(self, pipeline: tree.Pipeline, state: State) -> list[State]:
        *earlier, last = self.dialect.pipeline_stages(pipeline, state)
        descriptors: dict[int, Stream] = {}
        statuses = set()
        for command in earlier:
            pipe = Stream("", state.branch)
            statuses.add(self.run_apart(command, state, descriptors | {1: pipe}))
            descriptors = {0: pipe}
        if "lastpipe" in state.options:
            states = self._run_with_input(last, state, descriptors[0])
        else:
            states = state.with_status(self.run_apart(last, state, descriptors))
        if "pipefail" in state.options and statuses - {OK, LIKELY}:
            for after in states:
                after.status = UNDECIDED
        return states

    def _run_with_input(self, command: tree.Command, state: State, pipe: Stream) -> list[State]:
        descriptors = state.descriptors
        state.descriptors = descriptors | {0: pipe}
        states = self.run(command, [state])
        for after in states:
            after.restore_descriptors(descriptors)
        return states

    def _and_or(self, chain: tree.AndOr, state: State) -> list[State]:
        world = self.world
        states = self.run_as_condition(chain.first, [state])
        previous, is_conditional = chain.first, False
        for operator, command in chain.rest:
            if operator == "||":
                self._should_it_fail(command, states)
            jumped, running = _by_jump(states)
            succeeded, failed, is_undecided = split(world, running)
            taken, skipped = (succeeded, failed) if operator == "&&" else (failed, succeeded)
            if is_undecided and (operator == "||" or _is_test(previous)):
                is_conditional = True
            link = partial(self._run_link, command, taken, is_last=command is chain.rest[-1][1])
            taken = world.under_condition(is_conditional, link)
            # Skipped states are not folded with those that ran: the next operator may tell them apart.
            states, previous = merge(world, jumped + skipped) + taken, command
        return merge(world, states)

    def _run_link(self, command: tree.Command, states: list[State], is_last: bool) -> list[State]:
        may_have_failed = any(state.status is LIKELY for state in states)
        states = self.run(command, states) if is_last else self.run_as_condition(command, states)
        if may_have_failed:
            for state in states:
                if state.status == OK and state.jump is None:
                    state.status = LIKELY  # as in `cp a b && echo done || echo failed > log`
        return states

    def _should_it_fail(self, command: tree.Command, states: list[State]) -> None:
        """What follows an unlikely failure still counts, though its state is not carried on."""
        for state in states:
            if state.status is LIKELY and state.jump is None:
                self.world.disk.branch = state.branch
                failed = state.copy()
                failed.branch, failed.status = (*state.branch, self.world.serial()), FAILED
                failed.descriptors = {0: state.descriptors[0]} if 0 in state.descriptors else {}
                limits.with_stack_room(partial(self.world.under_condition, True, partial(self.run, command, [failed])))

    def _negation(self, negation: tree.Negation, state: State) -> list[State]:
        jumped, running = _by_jump(self.run_as_condition(negation.body, [state]))
        for after in running:
            if isinstance(after.status, int):
                after.status = FAILED if after.status == OK else OK
            else:
                after.status = UNDECIDED
        return running + jumped

    def _subshell(self, subshell: tree.Subshell, state: State) -> list[State]:
        self.world.effects.runs_in_background |= subshell.in_background
        status = self.run_apart(subshell.body, state)
        return state.with_status(OK if subshell.in_background else status)

    def _redirected(self, redirected: tree.Redirected, state: State) -> list[State]:
        descriptors = state.descriptors
        readers, failures = len(self._readers), self.world.likely_failures
        try:
            skipped = self.dialect.redirect(self.expander(state), redirected.redirects)
        except ShellError:  # a subshell's error is its own
            is_apart = isinstance(redirected.body, tree.Subshell)
            states = state.with_status(FAILED) if is_apart else state.stopped_by_error()
        else:
            states = self.run(redirected.body, [state]) + skipped
        self._allow_for_failures(states, failures)
        for after in states:
            after.restore_descriptors(descriptors)
        self._feed_readers(since=readers)
        return states

    def _if(self, branch: tree.If, state: State) -> list[State]:
        states = self.run_as_condition(branch.condition, [state])
        if branch.otherwise:
            self._should_it_fail(branch.otherwise, states)
        jumped, running = _by_jump(states)
        succeeded, failed, is_undecided = split(self.world, running)
        otherwise = partial(self.run, branch.otherwise or tree.NOTHING, failed)  # each `elif` nests one deeper
        return jumped + self.world.under_condition(
            is_undecided or bool(succeeded and failed),
            lambda: self.run(branch.then, succeeded) + limits.with_stack_room(otherwise),
        )

    def _case(self, case: tree.Case, state: State) -> list[State]:
        subject = self.expander(state).text(case.subject)
        waiting, is_conditional = [state], False
        falling: list[State] = []
        done: list[State] = []
        for clause in case.clauses:
            stopped, tested = _by_jump([self._test_clause(clause, subject, state) for state in waiting])
            matched, waiting, is_undecided = split(self.world, tested)
            is_conditional |= is_undecided
            body = partial(self.run, clause.body, matched + falling)
            jumped, ended = _by_jump(self.world.under_condition(is_conditional, body))
            done += stopped + jumped
            falling = ended if clause.terminator == ";&" else []
            if clause.terminator == ";;":
                done += ended
            elif clause.terminator == ";;&":
                waiting += ended
        for unmatched in waiting:
            unmatched.status = OK
        return done + falling + waiting

    def _test_clause(self, clause: tree.CaseClause, subject: str, state: State) -> State:
        from parsers.shell.conditions import match_any

        try:
            state.status = match_any(self.expander(state), clause.patterns, subject)
        except ShellError:
            state.stopped_by_error()
        return state

    def _loop(self, loop: tree.For | tree.While | tree.Repeat, state: State) -> list[State]:
        from parsers.shell.loops import Loop

        if isinstance(loop, tree.For):
            return Loop(self).run_for(loop, state)
        if isinstance(loop, tree.While):
            return Loop(self).run_while(loop, state)
        return Loop(self).run_repeat(loop, state)

    def _always(self, block: tree.Always, state: State) -> list[State]:
        """The cleanup runs however the body ended, and the body's way out is then taken up again."""
        states = []
        for ended in self.run(block.body, [state]):
            jump, status, ended.jump = ended.jump, ended.status, None
            if jump == Jump.ERROR:
                jump, status = None, UNDECIDED  # the cleanup may clear the error
            for after in self.run(block.cleanup, [ended]):
                if after.jump is None:
                    after.jump, after.status = jump, status
                elif after.jump == Jump.ERROR:  # one in the cleanup ends only the cleanup
                    after.jump, after.status = jump, UNDECIDED
                states.append(after)
        return states

    def _function(self, function: tree.Function, state: State) -> list[State]:
        self.dialect.define_function(function, state)
        return state.with_status(OK)

    def _calculation(self, calculation: tree.Calculation, state: State) -> list[State]:
        number = self.expander(state).number(calculation.expression)
        if number is None:
            return state.with_status(UNDECIDED)
        return state.with_status(FAILED if number == 0 else OK)

    def _condition(self, condition: tree.Condition, state: State) -> list[State]:
        from parsers.shell.conditions import test_words

        return state.with_status(test_words(self.expander(state), condition.words))


def _lines(script: tree.Command) -> list[tree.Command]:
    """A shell reads a script a line at a time, and runs each before it reads the next."""
    if not isinstance(script, tree.Sequence) or not script.commands:
        return [script]
    starts = sorted({0, *script.line_starts, len(script.commands)})
    return [tree.Sequence(script.commands[start:end]) for start, end in zip(starts, starts[1:], strict=False)]


def _conditional_substitution(command: tree.Simple) -> tree.Substitution | None:
    """The first substitution with a choice at its end that may be worked out ahead of the rest of the command."""
    for word in command.words or [assignment.value for assignment in command.assignments[:1]]:
        if "||" in word.text or "else" in word.text or "esac" in word.text:
            for part in word.parts:
                if type(part) is tree.Substitution and _ends_in_choice(part.body):
                    return part
    return None


def _ends_in_choice(body: tree.Command) -> bool:
    if isinstance(body, tree.Sequence):
        return bool(body.commands) and _ends_in_choice(body.commands[-1])
    return isinstance(body, tree.AndOr | tree.If | tree.Case)


def _by_jump(states: list[State]) -> tuple[list[State], list[State]]:
    """The states that have jumped, and the states that still run."""
    return [state for state in states if state.jump], [state for state in states if state.jump is None]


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
    tree.Repeat: Evaluator._loop,
    tree.Always: Evaluator._always,
    tree.Function: Evaluator._function,
    tree.Calculation: Evaluator._calculation,
    tree.Condition: Evaluator._condition,
}

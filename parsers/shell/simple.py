"""A simple command: expand it, then hand it to a function, a builtin or a program."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import OK, UNDECIDED
from parsers.shell import assignments, variables
from parsers.shell.builtins import BUILTINS
from parsers.shell.redirects import apply_redirects
from parsers.shell.state import EXIT, RETURN, State
from parsers.shell.syntax import tree
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.evaluator import Evaluator

MOST_RECURSION = 3


def run_simple(evaluator: Evaluator, command: tree.Simple, state: State) -> list[State]:
    expander, words, descriptors = evaluator.expander(state), command.words, state.descriptors
    argv: list[str] = []
    if words and words[0].text in assignments.DECLARING:
        assignments.declare(expander, words[0].text, words[1:], bool(evaluator.active_functions))
    else:
        argv = [holes.assume_present(field) for field in expander.fields(words)]
    if not argv:
        status = state.status
        for assignment in command.assignments:
            assignments.perform(expander, assignment)
        apply_redirects(expander, command.redirects)
        state.descriptors = descriptors
        has_own_status = not words and any("$(" in a.value.text or "`" in a.value.text for a in command.assignments)
        return state.with_status(state.status if has_own_status or status != state.status else OK)
    apply_redirects(expander, command.redirects)
    hidden = [(a.name, a.name in state.variables, state.variables.get(a.name)) for a in command.assignments]
    exported = state.exported
    for assignment in command.assignments:
        assignments.perform(expander, assignment)
        state.exported |= {assignment.name}
    is_redirected = state.descriptors is not descriptors and argv != ["exec"]
    states = _dispatch(evaluator, argv, state)
    for state in states:
        if is_redirected:
            state.restore_descriptors(descriptors)
        for name, was_set, value in reversed(hidden):
            state.variables[name], state.exported = value, exported
            if not was_set:
                del state.variables[name]
        if evaluator.tracks_last_argument:
            state.variables["_"] = argv[-1]
    return states


def _dispatch(evaluator: Evaluator, argv: list[str], state: State, finds_functions: bool = True) -> list[State]:
    name, arguments = argv[0], argv[1:]
    if finds_functions and (body := variables.function_named(evaluator.world, state, name)):
        return _call_function(evaluator, body, argv, state)
    if name in ("command", "builtin", "exec", "noglob", "nocorrect"):
        return _run_plainly(evaluator, name, arguments, state)
    if name in assignments.DECLARING:
        words = [tree.Word([tree.Literal(argument, True)], argument) for argument in arguments]
        assignments.declare(evaluator.expander(state), name, words, bool(evaluator.active_functions))
        return state.with_status(OK)
    if name in BUILTINS and (states := BUILTINS[name](evaluator, argv, state)) is not None:
        return states
    world = evaluator.world
    call = Call(
        world,
        argv,
        world.disk.resolve(state.cwd) if state.cwd[0] == "/" else state.cwd,
        variables.environment_of(state),
        state.descriptors,
    )
    return state.with_status(call.world.run_program(call))


def _run_plainly(evaluator: Evaluator, name: str, arguments: list[str], state: State) -> list[State]:
    while arguments and arguments[0].startswith("-"):
        if name == "command" and set(arguments[0]) & set("vV"):
            return _dispatch(evaluator, ["which", *arguments[1:]], state, finds_functions=False)
        arguments = arguments[2 if name == "exec" and arguments[0] == "-a" else 1 :]
    if not arguments:
        return state.with_status(OK)
    states = _dispatch(evaluator, arguments, state, finds_functions=False)
    for state in states if name == "exec" else ():
        state.jump = EXIT
    return states


def _call_function(evaluator: Evaluator, body: tree.Command, argv: list[str], state: State) -> list[State]:
    name, *arguments = argv
    world, depth = evaluator.world, evaluator.active_functions.count(name)
    if depth > MOST_RECURSION:
        return state.with_status(UNDECIDED)
    if depth == MOST_RECURSION:
        arguments = [world.unknown(f"the arguments of the recursive function {name}")]
    parameters, shadowed, loop_depth = state.parameters, state.shadowed, evaluator.loop_depth
    state.parameters, state.shadowed, evaluator.loop_depth = (parameters[0], *arguments), (), 0
    evaluator.active_functions.append(name)
    try:
        states = world.nested(lambda: evaluator.run(body, [state]))
    finally:
        evaluator.active_functions.pop()
        evaluator.loop_depth = loop_depth
    for after in states:
        if after.jump != EXIT:
            after.variables |= dict(reversed(after.shadowed))
            after.options -= {variables.REFERENCE + local for local, _ in after.shadowed}
        after.parameters, after.shadowed = parameters, shadowed
        after.jump = "" if after.jump == RETURN else after.jump
    return states

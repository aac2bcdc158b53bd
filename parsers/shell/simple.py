"""A simple command: expand it, then hand it to an alias, a function, a builtin or a program."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import FAILED, OK, UNDECIDED
from parsers.shell import variables
from parsers.shell.state import Jump, ShellError, State, Variable
from parsers.shell.syntax import tree
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating, Expanding

MOST_RECURSION = 3
# The last two are zsh's. Bash has no such programs, so taking them there too can only err towards a block.
_PREFIXES = ("command", "builtin", "exec", "noglob", "nocorrect")


def run_simple(evaluator: Evaluating, command: tree.Simple, state: State) -> list[State]:
    if state.active_aliases:
        from parsers.shell.aliases import run_aliased

        if (states := run_aliased(evaluator, command, state)) is not None:
            return states
    descriptors = state.descriptors
    try:
        return _expand_and_run(evaluator, command, state)
    except ShellError as error:
        state.restore_descriptors(descriptors)
        # zsh redirects and assigns after it has forked, so an error in those ends only the child.
        if isinstance(error, _SetupError) and _may_fork(evaluator, command, state):
            return state.with_status(FAILED)
        return state.stopped_by_error()


class _SetupError(ShellError):
    """An error in a command's redirects, or in the assignments before it."""


def _may_fork(evaluator: Evaluating, command: tree.Simple, state: State) -> bool:
    if not command.words:
        return not command.assignments  # redirects alone run `cat`
    name = command.words[0].text
    return name not in state.functions and name not in evaluator.dialect.never_forked


def _expand_and_run(evaluator: Evaluating, command: tree.Simple, state: State) -> list[State]:
    expander, dialect = evaluator.expander(state), evaluator.dialect
    descriptors = state.descriptors
    argv = _arguments(expander, command)
    if not argv:
        states = _run_without_command(expander, command)
        state.descriptors = descriptors
        return states
    try:
        skipped = dialect.redirect(expander, command.redirects) if command.redirects else []
        hidden = _assign_for_one_command(expander, command.assignments) if command.assignments else {}
    except ShellError as error:
        raise _SetupError from error
    is_redirected = state.descriptors is not descriptors and argv != ["exec"]
    states = _dispatch(evaluator, argv, state, is_bare=bool(command.words))
    for after in states:
        if is_redirected:
            after.restore_descriptors(descriptors)
        for name, variable in hidden.items():
            variables.restore(after, name, variable)
        if evaluator.tracks_last_argument:
            after.variables["_"] = Variable(argv[-1])
    return states + skipped


def _arguments(expander: Expanding, command: tree.Simple) -> list[str]:
    """None are left of a declaration, whose words are assignments, and which is carried out here."""
    dialect, words = expander.evaluator.dialect, command.words
    if not words:
        return [] if command.assignments else dialect.without_command(command.redirects, expander.state)
    if words[0].text in dialect.declaring:
        dialect.declare(expander, words[0].text, words[1:])
        return []
    fields = expander.fields(words, globs=words[0].text != "noglob")
    return [_as_argument(expander, field) if field.startswith(holes.MAYBE) else field for field in fields]


def _as_argument(expander: Expanding, field: str) -> str:
    """Several lines that may be absent become one unknown piece, or a program could cut the doubt off."""
    if "\n" in field and holes.is_known(field[1:]):
        return expander.world.unknown("text of several lines that may be absent")
    return holes.as_argument(field)


def _run_without_command(expander: Expanding, command: tree.Simple) -> list[State]:
    """Run bare assignments and redirects. Except for a declaration, the status is the last substitution's."""
    state, dialect = expander.state, expander.evaluator.dialect
    earlier_status = state.status
    for assignment in command.assignments:
        if not dialect.assign(expander, assignment):
            raise ShellError(f"{assignment.name} is read-only")
    refused = dialect.redirect(expander, command.redirects) if command.redirects else []
    if command.words and command.words[0].text in dialect.declaring:
        return state.with_status(OK) + refused
    values = [assignment.value.text for assignment in command.assignments]
    has_substitution = not command.words and any("$(" in value or "`" in value for value in values)
    return state.with_status(state.status if has_substitution or state.status != earlier_status else OK) + refused


def _assign_for_one_command(expander: Expanding, assignments: list[tree.Assignment]) -> dict[str, Variable | None]:
    """Returns the variables as they were. The new ones are exported, and have no other attribute."""
    world, state = expander.world, expander.state
    hidden: dict[str, Variable | None] = {}
    for assignment in assignments:
        name = variables.referent(state, assignment.name)
        attributes = variables.attributes_of(world, state, name)
        hidden.setdefault(name, state.variables.get(name))
        if name in state.variables:
            state.variables[name] = Variable(state.variables[name].value, attributes & {variables.READONLY})
        expander.evaluator.dialect.assign(expander, assignment)
        variables.change_attributes(world, state, name, added={variables.EXPORTED}, removed=set())
    return hidden


def _dispatch(evaluator: Evaluating, argv: list[str], state: State, is_bare: bool) -> list[State]:
    """A name that is not bare, as after `command`, is no function's."""
    name, dialect = argv[0], evaluator.dialect
    if is_bare and (body := variables.function_named(evaluator.world, state, name)):
        return _call_function(evaluator, body, argv, state)
    if name in _PREFIXES:
        return _run_prefixed(evaluator, argv, state, is_bare)
    if name in dialect.declaring:
        words = [tree.Word([tree.Literal(argument, True)], argument) for argument in argv[1:]]
        dialect.declare(evaluator.expander(state), name, words)
        return state.with_status(OK)
    builtin = dialect.builtin(name)
    if builtin and (states := builtin(evaluator, argv, state)) is not None:
        return states
    return run_program(evaluator, argv, state, is_bare)


def run_program(evaluator: Evaluating, argv: list[str], state: State, is_bare: bool = False) -> list[State]:
    world = evaluator.world
    cwd = world.disk.resolve(state.cwd) if state.cwd[0] == "/" else state.cwd
    if evaluator.dialect.keeps_nul:
        argv = [argument.partition("\0")[0] for argument in argv]
    call = Call(world, argv, cwd, variables.environment_of(world, state), state.descriptors)
    # A client puts its own programs in place as functions of its shell.
    call.is_bundled = is_bare and evaluator.is_clients_shell and argv[0] in world.machine.bundled_programs
    if holes.any_may_be_absent(argv):
        world.may_fail(lambda: world.run_program(call))
        return state.with_status(UNDECIDED)
    return state.with_status(world.run_program(call))


def _run_prefixed(evaluator: Evaluating, argv: list[str], state: State, is_bare: bool) -> list[State]:
    prefix, *arguments = argv
    while arguments and arguments[0].startswith("-"):
        if prefix == "command" and set(arguments[0]) & set("vV"):
            return run_program(evaluator, ["which", *arguments[1:]], state)
        takes_name = prefix == "exec" and arguments[0] == "-a"
        arguments = arguments[2:] if takes_name else arguments[1:]
    if not arguments:
        return state.with_status(OK)
    states = _dispatch(evaluator, arguments, state, is_bare and prefix in ("noglob", "nocorrect"))
    if prefix == "exec":
        for after in states:
            after.jump = Jump.EXIT
    return states


def _call_function(evaluator: Evaluating, body: tree.Command, argv: list[str], state: State) -> list[State]:
    name, *arguments = argv
    world, depth = evaluator.world, evaluator.active_functions.count(name)
    if depth > MOST_RECURSION:
        return state.with_status(UNDECIDED)
    if depth == MOST_RECURSION:
        arguments = [world.unknown(f"the arguments of the recursive function {name}")]
    parameters, options, loop_depth = state.parameters, state.options, evaluator.loop_depth
    state.parameters, state.hidden = (parameters[0], *arguments), (*state.hidden, {})
    state.options -= {"localoptions"}
    evaluator.active_functions.append(name)
    evaluator.loop_depth, evaluator.return_depth = 0, evaluator.return_depth + 1
    try:
        states = world.nested(lambda: evaluator.dialect.run_function(evaluator, name, body, state))
    finally:
        evaluator.active_functions.pop()
        evaluator.loop_depth, evaluator.return_depth = loop_depth, evaluator.return_depth - 1
    for after in states:
        _return(after, parameters, options)
    return states


def _return(state: State, parameters: tuple[str, ...], options: frozenset[str]) -> None:
    if state.jump == Jump.EXIT:
        state.hidden = state.hidden[:-1]  # a trap still sees the local variables
    else:
        variables.leave_function(state)
    if state.jump == Jump.RETURN:
        state.jump = None
    if "localoptions" in state.options or "localoptions" in options:
        state.options = options
    state.parameters = parameters

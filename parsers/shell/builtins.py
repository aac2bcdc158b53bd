"""The builtins that change the shell's own state. One that returns None leaves the work to the program of its name."""

from __future__ import annotations

from collections.abc import Callable

from parsers.model.files import Files
from parsers.model.world import FAILED, OK, UNDECIDED
from parsers.shell import folders, variables
from parsers.shell.state import BREAK, CONTINUE, EXIT, RETURN, State
from parsers.shell.syntax import tree
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.evaluator import Evaluator

SHORT_OPTIONS = {"e": "errexit", "f": "noglob", "a": "allexport", "P": "physical"}


def _number(argv: list[str], default: int) -> int | None:
    if len(argv) < 2:
        return default
    return int(argv[1]) if argv[1].isascii() and argv[1][:9].isdigit() and len(argv[1]) < 10 else None


def _leave_loop(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    if evaluator.loop_depth:
        state.jump = BREAK if argv[0] == "break" else CONTINUE
        state.jump_levels = min(_number(argv, 1) or 1, evaluator.loop_depth)
    return state.with_status(OK)


def _leave(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    if argv[0] == "return" and not evaluator.active_functions:
        return state.with_status(UNDECIDED)
    state.jump = RETURN if argv[0] == "return" else EXIT
    if len(argv) < 2:
        return [state]
    status = _number(argv, OK)
    return state.with_status(UNDECIDED if status is None else status % 256)


def _shift(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    count, (name, *parameters) = _number(argv, 1), state.parameters
    if count is None or any(
        len(p) == 1 and holes.open_hole(p) for p in parameters[:count][-1:] if len(parameters) <= count
    ):
        state.parameters = (name, evaluator.world.unknown("$@"))
        return state.with_status(UNDECIDED)
    if count > len(parameters):
        return state.with_status(FAILED)
    state.parameters = (name, *parameters[count:])
    return state.with_status(OK)


def _set(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    pending = argv[:0:-1]
    while pending and pending[-1][:1] in ("-", "+") and pending[-1] not in ("--", "-"):
        flags = pending.pop()
        names = {SHORT_OPTIONS[flag] for flag in flags if flag in SHORT_OPTIONS}
        if "o" in flags and pending:
            names.add(pending.pop())
        state.options = state.options | names if flags[0] == "-" else state.options - names
    if pending:
        state.parameters = (state.parameters[0], *pending[::-1][pending[-1] in ("--", "-") :])
    return state.with_status(OK)


def _shopt(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    flags = "".join(argument for argument in argv[1:] if argument.startswith("-"))
    names = {argument for argument in argv[1:] if not argument.startswith("-")}
    state.options = state.options | names if "s" in flags else state.options - names if "u" in flags else state.options
    return state.with_status(OK if set(flags) & set("su") else UNDECIDED)


def _unset(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    for argument in argv[1:]:
        name, _, index = argument.removesuffix("]").partition("[")
        array = state.variables.get(name)
        if "-f" in argv:
            state.functions = {other: body for other, body in state.functions.items() if other != name}
        elif index and isinstance(array, dict):
            state.variables[name] = {key: value for key, value in array.items() if key != index}
        elif name.isidentifier():
            variables.assign(evaluator.world, state, name, None)
    return state.with_status(OK)


def _trap(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    code, *signals = [argument for argument in argv[1:] if argument != "--"] or ["-"]
    signals = ["EXIT" if signal == "0" else signal.upper() for signal in signals]
    # Any other trap may have fired by now, so it stays.
    state.traps = tuple(trap for trap in state.traps if trap[0] != "EXIT" or "EXIT" not in signals)
    if not code.startswith("-"):
        state.traps += tuple((signal, code) for signal in signals)
    return state.with_status(OK)


def _eval(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    code = " ".join(argv[1:][argv[1:2] == ["--"] :])
    if any(holes.open_hole(line.lstrip()[:1]) for line in code.split("\n")):
        variables.forget_all(state)
    return evaluator.run_code(code, state)


def _source(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    from parsers.programs.runners.scripts import read_script

    world, argv = evaluator.world, [argument for argument in argv if argument != "--"]
    if len(argv) < 2:
        return state.with_status(FAILED)
    parameters, outer_source = state.parameters, state.variables.get("BASH_SOURCE")

    def run(code: str) -> list[State]:
        inner = state.copy()
        inner.parameters = (parameters[0], *argv[2:]) if argv[2:] else parameters
        inner.variables["BASH_SOURCE"] = argv[1]
        evaluator.active_functions.append("source")
        try:
            states = _eval(evaluator, ["eval", code], inner)
        finally:
            evaluator.active_functions.pop()
        for after in states:
            after.parameters = parameters if argv[2:] else after.parameters
            after.variables["BASH_SOURCE"] = outer_source
            # The rest of the command is still read, even if the script seems to exit.
            after.jump, after.status = "", UNDECIDED if after.jump == EXIT else after.status
        return states

    states = read_script(Files(world, state.cwd, argv[0], state.descriptors), argv[1], run, None)
    if states is None:
        variables.forget_all(state)
    return states or state.with_status(UNDECIDED)


def _alias(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    """An alias acts like a function that passes its arguments on, where the shell expands aliases."""
    from parsers.shell.syntax.parser import parse

    for name, _, code in (argument.partition("=") for argument in argv[1:] if "expand_aliases" in state.options):
        try:
            body = parse(
                f'{"command " * (code.split()[:1] == [name])}{code} "$@"', evaluator.world.machine.cache_folder
            )
            state.functions = state.functions | ({name: body} if code else {})
        except tree.ShellSyntaxError:
            evaluator.world.opaque(f"alias {name}")
    return state.with_status(OK)


def _let(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    from parsers.shell.arithmetic import calculate

    number = calculate(evaluator.world, state, ",".join(argv[1:]))
    return state.with_status(UNDECIDED if number is None else OK if number else FAILED)


def _test(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    from parsers.shell.conditions import test_arguments

    if argv[0] == "[" and argv[-1] != "]":
        return state.with_status(UNDECIDED)
    return state.with_status(test_arguments(evaluator.expander(state), argv[1 : -1 if argv[0] == "[" else None]))


def _printf(evaluator: Evaluator, argv: list[str], state: State) -> list[State] | None:
    if argv[1:2] != ["-v"] or len(argv) < 4:
        return None
    from parsers.programs.output.printing import formatted

    text = formatted(argv[3:])
    variables.assign(evaluator.world, state, argv[2], evaluator.world.unknown(f"${argv[2]}") if text is None else text)
    return state.with_status(OK)


def _read(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    from parsers.shell import reading

    return {"read": reading.read, "getopts": reading.getopts}.get(argv[0], reading.mapfile)(evaluator, argv, state)


BUILTINS: dict[str, Callable[[Evaluator, list[str], State], list[State] | None]] = {
    "cd": folders.cd,
    "pushd": folders.pushd,
    "popd": folders.popd,
    "pwd": folders.pwd,
    "break": _leave_loop,
    "continue": _leave_loop,
    "return": _leave,
    "exit": _leave,
    "shift": _shift,
    "set": _set,
    "shopt": _shopt,
    "unset": _unset,
    "trap": _trap,
    "eval": _eval,
    "source": _source,
    ".": _source,
    "alias": _alias,
    "let": _let,
    "test": _test,
    "[": _test,
    "printf": _printf,
    "read": _read,
    "mapfile": _read,
    "readarray": _read,
    "getopts": _read,
}

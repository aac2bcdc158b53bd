"""The builtins that leave a loop, a function or the shell, and those that run more code."""

from __future__ import annotations

from parsers.model.files import Files
from parsers.model.world import FAILED, OK, UNDECIDED
from parsers.shell import variables
from parsers.shell.state import Jump, State, Variable
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating


def count_in(argv: list[str], default: int) -> int | None:
    """The one argument of `shift 2` or `exit 1`. None if it is not a known number."""
    if len(argv) < 2:
        return default
    text = argv[1]
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


def leave_loop(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    if evaluator.loop_depth:
        state.jump = argv[0]
        state.jump_levels = min(count_in(argv, 1) or 1, evaluator.loop_depth)
    return state.with_status(OK)


def leave(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    if argv[0] == "return" and not evaluator.return_depth:
        return state.with_status(UNDECIDED)
    state.jump = argv[0]
    if len(argv) < 2:
        return [state]
    status = count_in(argv, OK)
    return state.with_status(UNDECIDED if status is None else status % 256)


def trap(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    code, *signals = [argument for argument in argv[1:] if argument != "--"] or ["-"]
    signals = ["EXIT" if signal == "0" else signal.upper() for signal in signals]
    if "EXIT" in signals:  # any other trap may have fired by now, so it stays
        state.traps = tuple(trap for trap in state.traps if trap[0] != "EXIT")
    if not code.startswith("-"):
        state.traps += tuple((signal, code) for signal in signals)
    return state.with_status(OK)


def evaluate(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    words = argv[2:] if argv[1:2] == ["--"] else argv[1:]
    return _run_text(evaluator, " ".join(words), state, is_file=False)


def _run_text(evaluator: Evaluating, code: str, state: State, is_file: bool) -> list[State]:
    if any(holes.open_hole(line.lstrip()[:1]) for line in code.split("\n")):
        state.has_run_foreign_code = True
    return evaluator.run_code(code, state, is_file)


def source(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    from parsers.programs.runners.scripts import read_script

    operands = [argument for argument in argv[1:] if argument != "--"]
    if not operands:
        return state.with_status(FAILED)
    files = Files(evaluator.world, state.cwd, argv[0], state.descriptors)
    states = read_script(files, operands[0], lambda code: _run_sourced(evaluator, code, operands, state), None)
    if states is None:
        state.has_run_foreign_code = True
    return states or state.with_status(UNDECIDED)


def _run_sourced(evaluator: Evaluating, code: str, operands: list[str], outer: State) -> list[State]:
    path, *arguments = operands
    inner = outer.copy()
    inner.parameters = (outer.parameters[0], *(arguments or outer.parameters[1:]))
    if "functionargzero" in outer.options:  # zsh names the file in `$0`
        inner.parameters = (path, *inner.parameters[1:])
    else:
        inner.variables["BASH_SOURCE"] = Variable(path)
    evaluator.return_depth += 1
    try:
        states = _run_text(evaluator, code, inner, is_file=True)
    finally:
        evaluator.return_depth -= 1
    for state in states:
        state.parameters = outer.parameters if arguments else (outer.parameters[0], *state.parameters[1:])
        variables.restore(state, "BASH_SOURCE", outer.variables.get("BASH_SOURCE"))
        # The rest of the command is still read, even if the script seems to exit.
        if state.jump == Jump.EXIT:
            state.status = UNDECIDED
        state.jump = None
    return states

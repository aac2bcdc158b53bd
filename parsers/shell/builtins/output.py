"""Where a builtin prints in another way than the program of its name."""

from __future__ import annotations

from parsers.model.world import OK
from parsers.programs.output.printers import formatted
from parsers.shell.simple import run_program
from parsers.shell.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating


def echo_with_escapes(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    return run_program(evaluator, ["echo", "-e", *argv[1:]], state)


def printf(evaluator: Evaluating, argv: list[str], state: State) -> list[State] | None:
    if argv[1:2] != ["-v"] or len(argv) < 4:
        return None
    name, text = argv[2], formatted(argv[3:])
    evaluator.expander(state).assign(name, evaluator.world.unknown(f"${name}") if text is None else text)
    return state.with_status(OK)

"""What the command lines of all interpreters share: where the code comes from, and what its arguments are."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options
from parsers.text import holes

INLINE_SCRIPT = "-c"  # stands for the name of the script where the code is on the command line
# Takes the code, and the script's name followed by its arguments.
Runner = Callable[[str, list[str]], None]


def run_source(call: Call, options: Options, inline: list[str], run: Runner) -> Status:
    """Run the lines given on the command line, or else the script that it names, or else standard input."""
    operands = options.operands
    if inline:
        return _run_code(call, run, [INLINE_SCRIPT, *operands], "\n".join(inline))
    from parsers.programs.runners.scripts import read_script, run_from_input

    if operands and operands[0] != "-":
        return read_script(call.files, operands[0], partial(_run_code, call, run, operands), UNDECIDED)
    if options.has("-V", "-v"):
        return UNDECIDED
    return run_from_input(call, partial(_run_code, call, run, operands or [""]))


def _run_code(call: Call, run: Runner, argv: list[str], code: str) -> Status:
    code = code.replace(holes.MAYBE, "")
    if not holes.is_known(code) and any(holes.open_hole(line.strip()[:1]) for line in code.split("\n")):
        call.opaque()  # a whole statement is unknown
    call.world.nested(lambda: run(code, argv))
    return UNDECIDED

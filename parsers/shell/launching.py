"""A shell that is started as a program: `bash -c CODE`, `sh FILE`, `... | zsh`."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.programs.runners.scripts import read_script, run_from_input
from parsers.shell.builtins import SHORT_OPTIONS
from parsers.shell.evaluator import options_of, run_new_shell

_SHELL = Syntax("-o= -O= --rcfile= --init-file=", stops=True)


def shell(call: Call) -> Status:
    arguments = ["--rcfile" if argument in ("+o", "+O") else argument for argument in call.arguments]
    options = _SHELL.scan([argument for argument in arguments if argument not in ("+x", "+e", "+u", "+v")])
    operands = options.operands[options.operands[:1] == ["-"] :]
    settings = {name for flag, name in SHORT_OPTIONS.items() if options.has(f"-{flag}")} | {*options.values("-o", "-O")}
    settings |= options_of(call.name)

    def run(code: str, parameters: list[str]) -> Status:
        return call.world.nested(lambda: run_new_shell(call, code, parameters, frozenset(settings)))

    if options.has("-n"):
        return UNDECIDED
    if options.has("-c"):
        return run(operands[0], operands[1:] or [call.name]) if operands else UNDECIDED
    if operands and not options.has("-s"):
        return read_script(call.files, operands[0], lambda code: run(code, operands), UNDECIDED)
    return run_from_input(call, lambda code: run(code, [call.name, *operands]))

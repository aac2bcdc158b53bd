"""A shell that is started as a program: `bash -c CODE`, `sh FILE`, `... | zsh`."""

from __future__ import annotations

import re
from functools import partial

from parsers.machine import MACOS
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.runners.scripts import read_script, run_from_input
from parsers.shell import startup, variables
from parsers.shell.builtins import history
from parsers.shell.builtins.settings import note_unmodelled_options, take_options
from parsers.shell.evaluator import Evaluator, dialect_named
from parsers.shell.state import State, Variable
from parsers.text import holes

_LONG_OPTIONS_WITH_VALUES = ("--rcfile", "--init-file", "--emulate")
# bash also takes its long options after a single dash.
_BASH_LONG_OPTIONS = "debug debugger init-file login noediting noprofile norc posix rcfile restricted verbose".split()


def shell(call: Call) -> Status:
    launch = _Launch(call)
    flags, operands = launch.flags, launch.operands
    if "n" in flags:
        return UNDECIDED
    if "c" in flags:
        return launch.run(operands[1:] or [call.name], operands[0]) if operands else UNDECIDED
    if operands and "s" not in flags:
        return read_script(call.files, operands[0], partial(launch.run, operands), UNDECIDED)
    return run_from_input(call, partial(launch.run, [call.name, *operands]))


class _Launch:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.evaluator = Evaluator(call.world, dialect_named(_spoken(call)))
        self.state = State(call.cwd, {}, call.world.disk.branch)
        self.evaluator.dialect.start(self.state, ())
        self.flags = ""
        self.rc_file = ""
        pending = call.arguments[::-1]
        while pending and pending[-1] not in ("-", "--") and pending[-1].startswith(("-", "+")):
            pending += reversed(_usual_spelling(call.name, pending.pop()))
            if pending[-1].startswith("--"):
                self._long_option(pending)
            else:
                if pending[-1].startswith("+"):
                    self.flags = "".join(flag for flag in self.flags if flag == "c" or flag not in pending[-1])
                self.flags += take_options(self.evaluator.dialect, self.state, pending)
        if pending and pending[-1] in ("-", "--"):
            pending.pop()
        self.operands = pending[::-1]

    def _long_option(self, pending: list[str]) -> None:
        option = pending.pop()
        if option not in _LONG_OPTIONS_WITH_VALUES:
            self.evaluator.dialect.set_option(self.state, option[2:], True)
        elif pending and option == "--emulate":
            pending.pop()
        elif pending:
            self.rc_file = pending.pop()

    def run(self, parameters: list[str], code: str) -> Status:
        call, state = self.call, self.state
        call.has_printed = True
        note_unmodelled_options(call.world, state)
        state.descriptors, state.parameters = dict(call.descriptors), tuple(parameters)
        if call.name != "zsh":
            state.variables["BASH_SOURCE"] = Variable(parameters[0])
        variables.inherit(state, dict(call.environment))
        branch = call.world.disk.branch
        status = call.world.nested(lambda: self._run_to_exit(code))
        call.world.disk.branch = branch
        return status

    def _run_to_exit(self, code: str) -> Status:
        if "i" in self.flags:
            return self.evaluator.exit(self._run_interactively(code))
        return self.evaluator.exit(self._run_after_startup(code))

    def _run_after_startup(self, code: str) -> list[State]:
        states = [self.state]
        skips_files = "f" in self.flags and self.call.name == "zsh"
        if not skips_files and (path := startup.chosen_file(self.call, "i" in self.flags, self.rc_file)):
            states = startup.run_file(self.evaluator, self.call, self.state, path)
        is_file = "c" not in self.flags
        return [after for state in states for after in self.evaluator.run_code(code, state, is_file)]

    def _run_interactively(self, code: str) -> list[State]:
        world, name = self.call.world, self.call.name
        reads_lines = "c" not in self.flags
        has_lines = reads_lines and any(not holes.is_hole(character) for character in code.strip())
        if reads_lines:
            startup.show_prompts(self.evaluator, self.state)
        history.start_interactive(world, self.state, name, has_lines)
        states = self._run_after_startup(code)
        for state in states:
            if reads_lines:
                startup.show_prompts(self.evaluator, state)
            history.save_at_exit(world, state, name)
        return states


def _usual_spelling(shell_name: str, option: str) -> list[str]:
    """`-norc` is bash's `--norc`, and `-onomatch` is zsh's `-o nomatch`. Neither holds the flag `-n`."""
    if shell_name != "zsh":
        return [f"-{option}" if option[0] == "-" and option[1:] in _BASH_LONG_OPTIONS else option]
    joined = re.fullmatch(r"([-+][^-o]*o)(.+)", option)
    return list(joined.groups()) if joined else [option]


def _spoken(call: Call) -> str:
    """Whose language it speaks. `sh` is some other shell under that name, and zsh can be told to emulate one."""
    if call.arguments[:1] == ["--emulate"] and len(call.arguments) > 1:
        return call.arguments[1]
    machine = call.world.machine
    is_like_dash = machine.platform == MACOS or (machine.link_target("/bin/sh") or "").endswith("dash")
    return "dash" if call.name == "sh" and is_like_dash else call.name

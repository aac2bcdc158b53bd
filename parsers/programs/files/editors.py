"""Line editors, driven by commands on standard input or in their arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes

_ED = Syntax("-p|--prompt= -s|--script|--quiet|--silent -E -G -l -r -v|--verbose")
_VIM = Syntax(
    "-c= --cmd= -S= -u= -U= -i= -T= -w= -W= -t= --startuptime= -e -E -s -n -N -b --clean --headless --noplugin"
)
_ADDRESS = r"(?>(?:[\s\d$.,;%+:-]|/(?:\\.|[^/\\])*/|\?[^?]*\?|'[a-z<>])*)"
_GLOBAL = r"[gvGV](\W)(?:\\.|(?!\1).)*\1"
_PREAMBLE = rf"^{_ADDRESS}(?:{_GLOBAL}{_ADDRESS})?(?:(?:silent!?|argdo|bufdo)\s+)*"
_SAVE = r"(?:w|W|wq|wa|wqa|wall|write|x|xa|xit|up|update|sav|saveas)!?(?:\s*>>)?(?:\s+(.*))?"
_QUIT = r":?(?:w?qa?|xa?)!?"
_STARTS_TEXT = ("a", "i", "c", "append", "insert", "change")


@_ED.for_each_reading
def ed(call: Call, options: Options) -> Status:
    paths = [path for path in options.operands if path != "-"]
    _run_commands(call, call.instructions().split("\n"), paths[:1])
    return UNDECIDED


@_VIM.for_each_reading
def vim(call: Call, options: Options) -> Status:
    commands = _vim_commands(call, options)
    for log in options.values("-w", "-W", "--startuptime"):
        call.files.write(log)
    _run_commands(call, commands, [word for word in options.operands if not word.startswith("+") and word != "-"])
    return UNDECIDED


def _vim_commands(call: Call, options: Options) -> list[str]:
    """The commands in the arguments and scripts, then those on standard input unless vim has quit."""
    lines = options.values("-c", "--cmd") + [word[1:] for word in options.operands if word.startswith("+")]
    for script in options.values("-S"):
        lines += call.instructions(script).split("\n")
    commands = []
    for line in lines:  # a bar may also belong to the first command's pattern or text
        commands += [line, *line.split("|")[1:]]
    if not any(re.fullmatch(_QUIT, command.strip()) for command in commands):
        commands += call.instructions().split("\n")
    return commands


def _run_commands(call: Call, lines: list[str], open_files: list[str]) -> None:
    for command in _commands_in(lines):
        saving = re.fullmatch(_SAVE, command.partition("|")[0].strip())
        if shell := re.match(r"(?:[rewW]\s+)?!(.+)", command):
            call.run_shell(shell[1])
        elif saving and saving[1]:
            call.files.write(saving[1])
            open_files = open_files or [saving[1]]
        elif saving or holes.open_hole(command[:1]):
            for path in open_files:
                call.files.write(path)
        elif opened := re.fullmatch(r"(?:e|E|f|edit|file)!?\s+(.+)", command):
            open_files = [opened[1]]


def _commands_in(lines: list[str]) -> Iterator[str]:
    """Yield the commands without their addresses, and without the text that they insert."""
    is_text = False
    for line in lines:
        if is_text:
            is_text = line != "."
            continue
        command = re.sub(_PREAMBLE, "", line).strip()
        is_text = command in _STARTS_TEXT
        yield command

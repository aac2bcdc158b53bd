"""The builtins that read input into variables."""

from __future__ import annotations

import re

from parsers.model.streams import lines_of
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.shell import variables
from parsers.shell.state import State
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.evaluator import Evaluator

_READ = Syntax("-a= -d= -i= -n= -N= -p= -t= -u=")
_MAPFILE = Syntax("-d= -n= -O= -s= -u= -C= -c=")


def _unread(evaluator: Evaluator, state: State, descriptor: str | None) -> tuple[str, int, str]:
    """The input's text, how far it has been read, and the variable that keeps that place for this state."""
    stream = state.descriptors.get(int(descriptor)) if descriptor and descriptor.isdigit() else None
    stream = stream if descriptor else state.descriptors.get(0)
    unknown = evaluator.world.unknown("the input of `read`")
    if stream is None:
        return unknown, 0, "<"
    cursor = f"<{stream.identity}"
    position = variables.text_of(evaluator.world, state, cursor) if cursor in state.variables else "0"
    return (stream.text(), int(position), cursor) if position.isdigit() else (unknown, 0, cursor)


def read(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    world, options = evaluator.world, _READ.scan(argv[1:])
    text, start, cursor = _unread(evaluator, state, options.value("-u"))
    delimiter = (options.value("-d") or "\0")[0] if options.has("-d") else "\n"
    end = text.find(delimiter, start)
    status: Status
    line, status = (text[start:], FAILED) if end < 0 else (text[start:end], OK)
    if options.has("-n", "-N"):
        line = world.unknown("the input of `read`")
    if holes.open_hole(line):
        status, line = UNDECIDED, line.removeprefix(holes.MAYBE)
    hole = holes.open_hole(line)
    # An unknown last line stands for any number of lines, so it is never used up.
    if not hole or 0 <= end < len(text) - 1:
        state.variables[cursor] = str(len(text) if end < 0 else end + 1)
        evaluator.has_read_line = True
    if not options.has("-r"):
        line = re.sub(r"(?s)\\(.)", r"\1", line)
    names = options.operands
    if not names and not options.has("-a"):
        variables.assign(world, state, "REPLY", line)
        return state.with_status(status)
    blanks = "".join(c for c in variables.text_of(world, state, "IFS") if c in " \t\n")
    line = line.strip(blanks)
    fields = evaluator.expander(state).separated(line, len(names) - 1)[::2] if len(names) != 1 else [line]
    if array := options.value("-a"):
        variables.assign(world, state, array, {str(index): field for index, field in enumerate(fields) if line})
    for index, name in enumerate(names):
        shifted = holes.open_hole("".join(fields[:index]))
        variables.assign(world, state, name, shifted or (fields[index] if index < len(fields) else ""))
    return state.with_status(status)


def mapfile(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    world, options = evaluator.world, _MAPFILE.scan(argv[1:])
    text, start, _ = _unread(evaluator, state, options.value("-u"))
    delimiter = (options.value("-d") or "\0")[0] if options.has("-d") else "\n"
    ending = "" if options.has("-t") or delimiter == "\0" else delimiter
    lines = [line + ending for line in lines_of(text[start:], delimiter)]
    if options.has("-n", "-O", "-s", "-C"):
        lines = [world.unknown(f"the lines that `{argv[0]}` picks")]
    name = options.operands[0] if options.operands else "MAPFILE"
    variables.assign(world, state, name, {str(index): line for index, line in enumerate(lines)})
    return state.with_status(OK)


def getopts(evaluator: Evaluator, argv: list[str], state: State) -> list[State]:
    world, arguments = evaluator.world, argv[3:] or state.parameters[1:]
    if not any(argument.startswith("-") or holes.open_hole(argument) for argument in arguments):
        variables.assign(world, state, "OPTIND", "1")
        return state.with_status(FAILED)
    position = variables.scalar(state.variables.get("OPTIND")) or "1"
    if argv[2:] and holes.is_known(argv[1]) and re.fullmatch("[1-9][0-9]{0,3}", position):
        word, *following = arguments[int(position) - 1 :] or [""]
        takes_value = f"{word[1:2]}:" in argv[1]
        if holes.is_known(word[:1]) and (word == "--" or not re.match("-.", word)):
            variables.assign(world, state, "OPTIND", str(int(position) + (word == "--")))
            return state.with_status(FAILED)
        if re.match(r"-\w", word) and word[1] in argv[1] and (takes_value or len(word) == 2):
            is_apart = takes_value and len(word) == 2
            variables.assign(world, state, argv[2], word[1])
            variables.assign(world, state, "OPTARG", "".join(following[:1]) if is_apart else word[2:])
            variables.assign(world, state, "OPTIND", str(int(position) + 1 + is_apart))
            return state.with_status(OK)
    for name in (*argv[2:3], "OPTARG"):
        variables.assign(world, state, name, world.unknown(f"${name}"))
    variables.assign(world, state, "OPTIND", holes.DIGITS)
    return state.with_status(UNDECIDED)

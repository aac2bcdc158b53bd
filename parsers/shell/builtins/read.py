"""The builtins that read input into variables."""

from __future__ import annotations

import re

from parsers.model import Stream, lines_of
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.shell import variables
from parsers.shell.builtins.occasional import run_callback
from parsers.shell.state import UNSET, State
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating, Expanding

_READ = Syntax("-a= -d= -i= -n= -N= -p= -t= -u=")
_MAPFILE = Syntax("-d= -n= -O= -s= -u= -C= -c=")
_UNKNOWN_INPUT = "the input of `read`"


def _input(state: State, options: Options) -> Stream | None:
    descriptor = options.number("-u") if options.has("-u") else 0
    return None if descriptor is None else state.descriptors.get(descriptor)


def _unread(evaluator: Evaluating, state: State, stream: Stream | None) -> tuple[str, int]:
    """The input's text, and how far this state has read it."""
    position = state.read_positions.get(stream.identity, 0) if stream else None
    if stream is None or position is None:
        return evaluator.world.unknown(_UNKNOWN_INPUT), 0
    return stream.text(), position


def _delimiter(options: Options) -> str:
    if not options.has("-d"):
        return "\n"
    return (options.value("-d") or "\0")[0]


def read(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    options = _READ.scan(argv[1:])
    line, status = _next_line(evaluator, state, options)
    if not options.has("-r"):
        line = re.sub(r"(?s)\\(.)", r"\1", line)
    expander = evaluator.expander(state)
    if options.operands or options.has("-a"):
        _assign_fields(expander, line, options.operands, options.value("-a"))
    else:
        expander.assign("REPLY", line)
    return state.with_status(status)


def _next_line(evaluator: Evaluating, state: State, options: Options) -> tuple[str, Status]:
    stream = _input(state, options)
    text, start = _unread(evaluator, state, stream)
    line, delimiter, rest = text[start:].partition(_delimiter(options))
    position = start + len(line) + len(delimiter)
    status: Status = OK if delimiter else FAILED
    if options.has("-n", "-N"):
        line = evaluator.world.unknown(_UNKNOWN_INPUT)
    if line.startswith(holes.MAYBE) and rest and not evaluator.loop_depth:  # a loop comes to each line anyway
        line = evaluator.world.unknown("the first of several lines that may be absent")
    if holes.open_hole(line):
        status, line = UNDECIDED, line.removeprefix(holes.MAYBE)
    # An unknown last line stands for any number of lines, so it is never used up.
    if stream and (rest or not holes.open_hole(line)):
        state.read_positions = state.read_positions | {stream.identity: position}
        evaluator.has_read_line = True
    return line, status


def _assign_fields(expander: Expanding, line: str, names: list[str], array: str | None) -> None:
    separators = variables.scalar(expander.lookup("IFS"))
    if separators is None:
        separators = variables.DEFAULT_SEPARATORS
    line = line.strip("".join(character for character in separators if character in variables.DEFAULT_SEPARATORS))
    if array:
        expander.assign(array, variables.array_of(expander.separated(line)[::2] if line else []))
        return
    fields = [line] if len(names) == 1 else expander.separated(line, len(names) - 1)[::2]
    for index, name in enumerate(names):
        field = fields[index] if index < len(fields) else ""
        # An unknown field may have been several, which shifts all after it.
        expander.assign(name, holes.open_hole("".join(fields[:index])) or field)


def mapfile(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    options = _MAPFILE.scan(argv[1:])
    text, start = _unread(evaluator, state, _input(state, options))
    delimiter = _delimiter(options)
    ending = "" if options.has("-t") or delimiter == "\0" else delimiter
    lines = [line + ending for line in lines_of(text[start:], delimiter)]
    for code in options.values("-C"):
        run_callback(evaluator, code, state)
    if options.has("-n", "-O", "-s"):
        lines = [evaluator.world.unknown(f"the lines that `{argv[0]}` picks")]
    name = options.operands[0] if options.operands else "MAPFILE"
    evaluator.expander(state).assign(name, variables.array_of(lines))
    return state.with_status(OK)


def getopts(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    expander, arguments = evaluator.expander(state), argv[3:] or list(state.parameters[1:])
    if not any(argument.startswith("-") or holes.open_hole(argument) for argument in arguments):
        expander.assign("OPTIND", "1")
        return state.with_status(FAILED)
    position = variables.scalar(state.variables.get("OPTIND", UNSET).value) or "1"
    if len(argv) > 2 and holes.is_known(argv[1]) and re.fullmatch("[1-9][0-9]{0,3}", position):
        status = _next_option(expander, argv[1], argv[2], arguments, int(position))
        if status is not None:
            return state.with_status(status)
    for name in (*argv[2:3], "OPTARG"):
        expander.assign(name, evaluator.world.unknown(f"${name}"))
    expander.assign("OPTIND", holes.DIGITS)
    return state.with_status(UNDECIDED)


def _next_option(expander: Expanding, letters: str, name: str, arguments: list[str], position: int) -> Status | None:
    """None for a cluster, an option that is not listed, or an unknown word."""
    word, *following = arguments[position - 1 :] or [""]
    if holes.is_known(word[:1]) and (word == "--" or not re.match("-.", word)):
        expander.assign("OPTIND", str(position + 1 if word == "--" else position))
        return FAILED
    takes_value = f"{word[1:2]}:" in letters
    if not re.match(r"-\w", word) or word[1] not in letters or (len(word) > 2 and not takes_value):
        return None
    value, used = word[2:], 1
    if takes_value and not value:
        value, used = "".join(following[:1]), 2
    expander.assign(name, word[1])
    expander.assign("OPTARG", value)
    expander.assign("OPTIND", str(position + used))
    return OK

"""`echo` and `print`, which read backslash escapes unless told not to."""

from __future__ import annotations

import re

from parsers.model.world import OK
from parsers.programs.options import Options, Syntax
from parsers.shell.state import State
from parsers.text import holes
from parsers.text.escapes import decode_escapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_PRINT = Syntax("-u= -f= -v= -C= -x= -X=", stops=True)
_UNMODELLED = ("-a", "-b", "-c", "-C", "-D", "-i", "-m", "-o", "-O", "-x", "-X")
_ELSEWHERE = ("-s", "-S", "-z", "-p")  # to the history, the editing buffer or the coprocess


def echo(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    words, flags = argv[1:], ""
    while words and re.fullmatch("-[neE]+", words[0]):
        flags, words = flags + words[0], words[1:]
    if words[:1] == ["-"]:
        words = words[1:]
    text = " ".join(map(holes.as_field, words)) + ("" if "n" in flags else "\n")
    last_choice = flags.replace("n", "").replace("-", "")[-1:]
    if last_choice == "e" or (not last_choice and "bsdecho" not in state.options):
        text = _decoded(text, keeps_other_backslashes=True)
    _write(evaluator, state, text, 1)
    return state.with_status(OK)


def _decoded(text: str, keeps_other_backslashes: bool) -> str:
    """`\\c` ends the output. `print` drops a backslash that starts no escape, and `echo` keeps it."""
    decoded = ""
    escape = r"(?s)(\\(?:x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|[0-7]{1,4}|.))"
    for position, piece in enumerate(re.split(escape, text) if "\\" in text else [text]):
        if position % 2 == 0:
            decoded += piece
        elif piece == "\\c":
            break
        elif piece[1] in "abefnrtvxuU0\\" or (not keeps_other_backslashes and piece[1] in "E1234567"):
            decoded += decode_escapes(piece, zero_led_octal=keeps_other_backslashes)
        else:
            decoded += piece if keeps_other_backslashes else piece[1:]
    return decode_escapes(decoded.replace("\\", "\\\\"))  # several escapes may spell one character


def _write(evaluator: Evaluating, state: State, text: str, descriptor: int | None) -> None:
    if descriptor in state.descriptors:
        state.descriptors[descriptor].write(text, evaluator.world.disk.branch)


def print_(evaluator: Evaluating, argv: list[str], state: State) -> list[State]:
    options = _PRINT.scan(argv[1:])
    words = options.operands
    if words[:1] == ["-"] and options.separator is None:
        words = words[1:]
    text = _printed(options, list(map(holes.as_field, words)))
    if options.has("-P") and "promptsubst" in state.options:
        evaluator.expander(state).expand_again(" ".join(words))  # for the commands in it
    if text is None:
        text = evaluator.world.unknown(f"the output of `{' '.join(argv[:3])}`") + "\n"
    if name := options.value("-v"):
        evaluator.expander(state).assign(name, text if options.has("-f", "-l") else text.removesuffix("\n"))
    elif not options.has(*_ELSEWHERE):
        _write(evaluator, state, text, options.number("-u") if options.has("-u") else 1)
    return state.with_status(OK)


def _printed(options: Options, words: list[str]) -> str | None:
    if options.has(*_UNMODELLED) or (options.has("-P") and re.search(r"[%$`]", "".join(words))):
        return None
    if (template := options.value("-f")) is not None:
        from parsers.programs.output.printers import formatted

        return formatted(["--", template, *map(holes.as_argument, words)])
    ending = "\0" if options.has("-N") else "\n"
    separator = "\n" if options.has("-l") else ending.replace("\n", " ")
    if options.has("-r", "-R"):
        return separator.join(words) + ("" if options.has("-n") else ending)
    if any(re.search(r"\\[cCM]", word) for word in words):
        return None
    text = separator.join(_decoded(word, keeps_other_backslashes=False) for word in words)
    return text if options.has("-n") else text + ending

"""Programs that only print, and whose output can become a path."""

from __future__ import annotations

import re

from parsers import limits
from parsers.model.call import Call
from parsers.model.world import FAILED, OK, UNDECIDED, Status
from parsers.programs.options import Syntax, gnu
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_DATE = gnu("-d|--date= -f|--file= -r|--reference= -s|--set= -v= -I|--iso-8601=? --rfc-3339=")
_SEQ = gnu("-f|--format= -s|--separator= -w|--equal-width")
_CHECKSUM = gnu("-a|--algorithm=")
_HASH_DIGITS = {"md5sum": 32, "sha256sum": 64, "sha512sum": 128}
_OPENSSL = Syntax("-out= -keyout= -in= -subj= -days= -newkey= -key= -pass= -k=", clusters=False)
_DATE_FIELDS = dict.fromkeys("CdgGHIjmMNsSuUVwWyY", "#") | {"F": "#-#-#", "T": "#:#:#", "R": "#:#", "%": "%"}
_DATE_FIELDS |= {"D": "#/#/#", "x": "#/#/#", "n": "\n", "t": "\t"}


def succeed(call: Call) -> Status:
    return OK


def fail(call: Call) -> Status:
    return FAILED


def echo(call: Call) -> Status:
    def output() -> str:
        words, flags = call.arguments, ""
        while words and re.fullmatch("-[neE]+", words[0]):
            flags, words = flags + words[0], words[1:]
        text = " ".join(words) + ("" if "n" in flags else "\n")
        return decode_escapes(text.partition("\\c")[0], zero_led_octal=True) if "e" in flags else text

    call.print(output)
    return OK


def printf(call: Call) -> Status:
    call.print(lambda: formatted(call.arguments))
    return OK


def formatted(arguments: list[str]) -> str | None:
    template, *values = arguments[arguments[:1] == ["--"] :] or [""]
    pieces = re.split(r"(%[-+ #0]*\d*(?:\.\d*)?(?:\([^)]*\)T|.))", template, flags=re.DOTALL)
    pending, output, size = values[::-1], [], 0
    while True:
        before = len(pending)
        for index, piece in enumerate(pieces):
            is_text = index % 2 == 0 or piece == "%%"
            text = (
                (piece[1:] if index % 2 else decode_escapes(piece))
                if is_text
                else _convert(piece, pending.pop() if pending else "")
            )
            if text is None:
                return None
            output.append(text)
            size += len(text)
        limits.SIZE.check(size)
        if not pending or len(pending) == before:
            return "".join(output)


def _convert(directive: str, value: str) -> str | None:
    kind = directive[-1]
    if re.search(r"\d{5}", directive):
        return None
    if kind in "sb":
        text = decode_escapes(value, zero_led_octal=True) if kind == "b" else value
        return f"{directive[:-1]}s" % text if holes.is_known(text) or len(directive) == 2 else None
    if kind == "q":
        return re.sub(r"([^\w/.,:@%+=\U0010e000-\U0010ffff-])", r"\\\1", value) if "\n" not in value else None
    if kind in "diuxXo":
        return directive % int(value or 0) if re.fullmatch(r"-?[1-9][0-9]{0,17}|0?", value) else holes.DIGITS
    return date_text(directive[directive.index("(") + 1 : -2]) if directive.endswith(")T") else None


def seq(call: Call) -> Status:
    def output() -> str | None:
        negatives = [argument for argument in call.arguments if re.fullmatch(r"-\d+", argument)]
        options = _SEQ.scan([f" {argument}" if argument in negatives else argument for argument in call.arguments])
        if options.has("-f") or not 1 <= len(options.operands) <= 3:
            return None
        if not all(re.fullmatch(r" ?-?[0-9]{1,18}", operand) for operand in options.operands):
            return holes.DIGITS + "\n"
        *before, last = map(int, options.operands)
        first, step = (*before, 1, 1)[:2]
        numbers = range(first, last + (1 if step > 0 else -1), step or 1)
        limits.BRACES.check(len(numbers))
        width = max(len(operand.strip()) for operand in options.operands) if options.has("-w") else 0
        return (options.value("-s") or "\n").join(f"{number:0{width}d}" for number in numbers) + "\n" * bool(numbers)

    call.print(output)
    return OK


def date(call: Call) -> Status:
    template = next((operand[1:] for operand in _DATE.scan(call.arguments).operands if operand.startswith("+")), None)
    call.print(lambda: (holes.NAME if template is None else date_text(template)) + "\n")
    return OK


def date_text(template: str) -> str:
    return re.sub(r"%[-_0^:\d]*(.)", lambda m: _DATE_FIELDS.get(m[1], holes.NAME).replace("#", holes.DIGITS), template)


def one_name(call: Call) -> Status:
    call.print((call.world.fresh_name() if call.name == "uuidgen" else holes.NAME) + "\n")
    return OK


def one_number(call: Call) -> Status:
    call.print(holes.DIGITS + "\n")
    return OK


def which(call: Call) -> Status:
    """Where it is installed is unknown, but its name still tells what `$(which sed)` runs."""
    folder = call.unknown_output()
    call.print_lines(lambda: [f"{folder}/bin/{name.rpartition('/')[2]}" for name in call.arguments if name[:1] != "-"])
    return UNDECIDED


def checksum(call: Call) -> Status:
    options, digits = _CHECKSUM.scan(call.arguments), _HASH_DIGITS.get(call.name, 40)
    is_plain = all(name == "-a" for name, _ in options.found)
    lines = [f"{call.world.fresh_name() * digits}  {path}" for path in options.operands or ["-"]]
    call.print_lines(lambda: lines if is_plain else None)
    return UNDECIDED


def expr(call: Call) -> Status:
    is_arithmetic = len(call.arguments) > 2 and all(word in ("+", "-", "*", "/", "%") for word in call.arguments[1::2])
    call.print(lambda: holes.DIGITS + "\n" if is_arithmetic else None)
    return UNDECIDED


def openssl(call: Call) -> Status:
    options = _OPENSSL.scan(call.arguments)
    for path in options.values("-out", "-keyout"):
        call.files.write("" if path == "-" else path)
    if options.operands[:1] == ["rand"] and options.has("-hex"):
        call.print(call.world.fresh_name() * 32 + "\n")
    return UNDECIDED

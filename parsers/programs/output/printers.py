"""Programs that only print, and whose output can become a path."""

from __future__ import annotations

import re

from parsers import limits
from parsers.machine import LINUX, MACOS
from parsers.model.call import Call
from parsers.model.world import OK, UNDECIDED, Status
from parsers.programs import as_operands, write_outputs
from parsers.programs.options import Syntax, gnu
from parsers.programs.output.echo import unescaped
from parsers.text import holes

_DATE = gnu("-d|--date= -f|--file= -r|--reference= -s|--set= -v= -I|--iso-8601=? --rfc-3339= -u|--utc -j")
_SEQ = gnu("-f|--format= -s|--separator= -w|--equal-width")
_CHECKSUM = gnu("-a|--algorithm=")
_HASH_DIGITS = {"md5sum": 32, "sha256sum": 64, "sha512sum": 128}
_OPENSSL = Syntax("-out= -keyout= -in= -subj= -days= -newkey= -key= -pass= -k= -hex -base64", clusters=False)
_DIRECTIVE = r"%[-+ #0]*\d*(?:\.\d*)?(?:\([^)]*\)T|.)"
_KERNELS = {LINUX: "Linux", MACOS: "Darwin"}
_NEEDS_QUOTING = r"[^\w/.,:@%+=\U0010e000-\U0010ffff-]"  # the range is that of the holes
# `#` stands for a number.
_DATE_FIELDS = dict.fromkeys("CdgGHIjmMNsSuUVwWyY", "#") | {"F": "#-#-#", "T": "#:#:#", "R": "#:#", "%": "%"}
_DATE_FIELDS |= {"D": "#/#/#", "x": "#/#/#", "n": "\n", "t": "\t"}


def printf(call: Call) -> Status:
    call.print(lambda: formatted(call.arguments))
    return OK


def formatted(arguments: list[str]) -> str | None:
    """What printf prints. The template is used again while values are left."""
    if arguments[:1] == ["--"]:
        arguments = arguments[1:]
    template, *values = arguments or [""]
    pieces = re.findall(rf"(?s)({_DIRECTIVE})|([^%]+|%)", template)
    pending, output = values[::-1], ""
    while True:
        left_before = len(pending)
        for directive, plain in pieces:
            text = _convert(directive, pending) if directive else unescaped(plain)
            if text is None:
                return None
            output += text
            limits.SIZE.check(len(output))
        if not pending or len(pending) == left_before:
            return output


def _convert(directive: str, pending: list[str]) -> str | None:
    """The text for one directive, whose value is taken off `pending`."""
    if directive == "%%":
        return "%"
    value = pending.pop() if pending else ""
    kind = directive[-1]
    if re.search(r"\d{5}", directive):
        return None  # too wide
    if kind == "s":
        return _padded(directive, value)
    if kind == "b":
        return _padded(directive, unescaped(value, zero_led_octal=True))
    if kind == "q":
        return None if "\n" in value else re.sub(_NEEDS_QUOTING, r"\\\g<0>", value)
    if kind in "diuxXo":
        is_decimal = re.fullmatch(r"-?[1-9][0-9]{0,17}|0?", value)
        return directive % int(value or 0) if is_decimal else holes.DIGITS
    if directive.endswith(")T"):
        return date_text(directive[directive.index("(") + 1 : -2])
    return None


def _padded(directive: str, text: str) -> str | None:
    """None where a width or a precision meets text of unknown length."""
    has_size = len(directive) > 2
    if has_size and not holes.is_known(text):
        return None
    return f"{directive[:-1]}s" % text


def seq(call: Call) -> Status:
    call.print(lambda: _sequence(call.arguments))
    return OK


def _sequence(arguments: list[str]) -> str | None:
    options = _SEQ.scan(as_operands(arguments, r"-\d+"))
    operands = [operand.removeprefix(" ") for operand in options.operands]
    if not options.has_only("-s", "-w") or not 1 <= len(operands) <= 3:
        return None
    if not all(re.fullmatch(r"-?[0-9]{1,18}", operand) for operand in operands):
        return holes.DIGITS + "\n"
    first = int(operands[0]) if len(operands) > 1 else 1
    step = int(operands[1]) if len(operands) > 2 else 1
    end = int(operands[-1]) + 1 if step > 0 else int(operands[-1]) - 1
    numbers = range(first, end, step or 1)
    limits.BRACES.check(len(numbers))
    if not numbers:
        return ""
    width = max(map(len, operands)) if options.has("-w") else 0
    return (options.value("-s") or "\n").join(f"{number:0{width}d}" for number in numbers) + "\n"


def date(call: Call) -> Status:
    options = _DATE.scan(call.arguments)
    templates = [operand[1:] for operand in options.operands if operand.startswith("+")]
    if not options.unknown:
        call.print_lines(lambda: [date_text(templates[0]) if templates else holes.NAME])
    return OK


def date_text(template: str) -> str:
    def field(directive: re.Match[str]) -> str:
        return _DATE_FIELDS.get(directive[1], holes.NAME).replace("#", holes.DIGITS)

    return re.sub(r"%[-_0^:\d]*(.)", field, template)


def one_name(call: Call) -> Status:
    call.print(_name_printed_by(call) + "\n")
    return OK


def _name_printed_by(call: Call) -> str:
    if call.name == "uuidgen":
        return call.world.fresh_name()
    if call.name == "uname" and call.arguments in ([], ["-s"]):
        return _KERNELS[call.world.machine.platform]
    return holes.NAME


def one_number(call: Call) -> Status:
    call.print(holes.DIGITS + "\n")
    return OK


def which(call: Call) -> Status:
    """Where the program is installed is unknown, but its name still tells what `$(which sed)` runs."""
    folder = call.unknown_output()
    names = [word.rpartition("/")[2] for word in call.arguments if not word.startswith("-")]
    call.print_lines(lambda: [f"{folder}/bin/{name}" for name in names])
    return UNDECIDED


def _unknown_hash(call: Call, digits: int) -> str:
    """One hole for each digit, so that it can be cut."""
    return call.world.fresh_name() * digits


def checksum(call: Call) -> Status:
    options, digits = _CHECKSUM.scan(call.arguments), _HASH_DIGITS.get(call.name, 40)
    lines = [f"{_unknown_hash(call, digits)}  {path}" for path in options.operands or ["-"]]
    call.print_lines(lambda: lines if options.has_only("-a") else None)
    return UNDECIDED


def openssl(call: Call) -> Status:
    options = _OPENSSL.scan(call.arguments)  # no operand is written, so the other readings add nothing
    write_outputs(call.files, options.values("-out", "-keyout"))
    if options.operands[:1] == ["rand"] and options.has("-hex"):
        call.print(_unknown_hash(call, 32) + "\n")
    return call.opaque() if options.unknown else UNDECIDED

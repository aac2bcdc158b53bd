"""Programs that pass lines on. A line that holds an unknown piece stays unknown."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from parsers.model import Stream, lines_of
from parsers.model.call import Call
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs import status_after_reading
from parsers.programs.options import Options, gnu
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_PLAIN = gnu("")
_HEAD = gnu("-n|--lines= -c|--bytes= -q|--quiet")
_CUT = gnu("-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes= -z|--zero-terminated")
_UNIQ = gnu(
    "-f|--skip-fields= -s|--skip-chars= -w|--check-chars= -z|--zero-terminated "
    "-c|--count -d|--repeated -D --all-repeated=? --group=? -i|--ignore-case -u|--unique"
)
_SHUF = gnu("-o|--output= -n|--head-count= -i|--input-range= -e|--echo --random-source= -r|--repeat -z")
_TEE = gnu("-a|--append --output-error=? -i|--ignore-interrupts -p")
_TR = gnu("-d|--delete -s|--squeeze-repeats")
_CLASSES = {"[:upper:]": "A-Z", "[:lower:]": "a-z", "[:space:]": " \t\n\r", "[:blank:]": " \t"}
_LAST_FIELD = 10**9


def joined_input(call: Call, paths: Sequence[str]) -> str:
    return "".join(call.input(path) for path in paths or ["-"])


def is_cut_exactly(line: str, delimiter: str) -> bool:
    """Whether no unknown piece of the line can hold the delimiter."""
    may_be_in_number = delimiter in "-.0123456789"
    return holes.is_definite(line if may_be_in_number else line.replace(holes.DIGITS, ""))


def map_lines(
    text: str, change: Callable[[str], list[str] | None], delimiter: str | None = None, ending: str = "\n"
) -> list[str] | None:
    """Apply a change to each line, keeping the mark of those that may be absent.

    A change that only cuts at a `delimiter`, or anywhere if that is "", leaves a partly known name a name.
    """
    results = []
    for line in lines_of(text, ending):
        mark = holes.MAYBE if line.startswith(holes.MAYBE) else ""
        plain = line.removeprefix(mark)
        if is_cut_exactly(plain, delimiter or ""):
            changed = change(plain)
        elif delimiter is not None and holes.is_name(plain):
            changed = [holes.NAME]
        else:
            changed = None
        if changed is None:
            return None
        results += [mark + result for result in changed]
    return results


def optional(lines: list[str]) -> list[str]:
    """The lines, each marked as possibly absent."""
    return [holes.MAYBE + line.removeprefix(holes.MAYBE) for line in lines]


def cat(call: Call) -> Status:
    options = _PLAIN.scan(call.arguments)
    if call.arguments == ["/dev/null"]:
        call.print("")  # known at once, so that a redirection counts as emptying its file
    else:
        call.print(lambda: joined_input(call, options.operands) if options.has_only("-u") else None)
    return status_after_reading(call.files, options.operands)


def head_or_tail(call: Call) -> Status:
    arguments = list(call.arguments)
    if arguments and arguments[0].startswith("-") and arguments[0][1:].isdecimal():
        arguments[0] = f"-n{arguments[0][1:]}"
    options = _HEAD.scan(arguments)
    size = options.number("-c")
    if call.name == "head" and size is not None and options.has_only("-c") and len(options.operands) < 2:
        call.print(lambda: _first_bytes(joined_input(call, options.operands), size))
    else:
        call.print_lines(lambda: _end_lines(call, options))
    return UNDECIDED if options.operands else LIKELY


def _end_lines(call: Call, options: Options) -> list[str] | None:
    count = re.fullmatch(r"([-+]?)([0-9]{1,9})", options.value("-n") or "10")
    if not count or not options.has_only("-n") or len(options.operands) > 1:
        return None
    lines = lines_of(joined_input(call, options.operands))
    if any(holes.open_hole(line) or holes.DEEP in line for line in lines):
        return optional(lines)
    sign, number = count[1], int(count[2])
    last_start = max(len(lines) - number, 0)  # where the last lines of that number start
    if call.name == "head":
        return lines[:last_start] if sign == "-" else lines[:number]
    return lines[max(number - 1, 0) :] if sign == "+" else lines[last_start:]


def _first_bytes(text: str, count: int) -> str | None:
    start = text[:count]
    if start.isascii() or all(map(holes.is_fresh, start)):
        return start
    return holes.NAME if holes.is_name(text.rstrip("\n")) else None


def shuf(call: Call) -> None:
    options = _SHUF.scan_strictly(call.files, call.arguments)
    call.files.write_if_named(options.value("-o"))
    if options.has("-i"):
        call.print(holes.DIGITS + "\n")


def cut(call: Call) -> None:
    options = _CUT.scan(call.arguments)
    ending = "\0" if options.has("-z") else "\n"
    call.print_lines(lambda: _cut_lines(call, options, ending), ending)


def _cut_lines(call: Call, options: Options, ending: str) -> list[str] | None:
    spans = _spans(options.value("-f", "-c", "-b") or "")
    if spans is None or not options.has_only("-d", "-f", "-c", "-b", "-z"):
        return None
    delimiter = ""
    if options.has("-f"):
        delimiter = options.value("-d") or "\t"

    def select(line: str) -> list[str]:
        if delimiter not in line:
            return [line]
        items = line.split(delimiter) if delimiter else list(line)
        chosen = [item for number, item in enumerate(items, start=1) if any(number in span for span in spans)]
        return [delimiter.join(chosen)]

    return map_lines(joined_input(call, options.operands), select, delimiter, ending)


def _spans(listing: str) -> list[range] | None:
    """The ranges in a list such as `1,3-5,7-`."""
    spans = []
    for item in listing.split(","):
        if not re.fullmatch(r"[0-9]{1,9}|[0-9]{0,9}-[0-9]{0,9}", item):
            return None
        first, dash, last = item.partition("-")
        end = int(last or _LAST_FIELD) if dash else int(first)
        spans.append(range(int(first or 1), end + 1))
    return spans


def tr(call: Call) -> None:
    call.print(lambda: _translated(call))


def _translated(call: Call) -> str | None:
    options = _TR.scan(call.arguments)
    sets = [_characters(operand) for operand in options.operands]
    if not options.has_only("-d", "-s") or len(sets) not in (1, 2) or not all(sets):
        return None
    if "[:" in "".join(sets) or not holes.is_known("".join(sets)):
        return None
    text = call.input()
    if options.has("-d"):
        text = text.translate(dict.fromkeys(map(ord, sets[0])))
    elif len(sets) == 2:
        old, new = sets
        if "/" in new and not holes.is_known(text):
            return None
        padded = new.ljust(len(old), new[-1])[: len(old)]
        text = text.translate(str.maketrans(old, padded))
    if options.has("-s"):
        text = re.sub(rf"([{re.escape(sets[-1])}])\1+", r"\1", text)
    return text


def _characters(operand: str) -> str:
    def spelled_out(span: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(span[1]), min(ord(span[2]), 255) + 1)))

    text = decode_escapes(operand)
    for name, members in _CLASSES.items():
        text = text.replace(name, members)
    return re.sub(r"(.)-(.)", spelled_out, text)


def wc(call: Call) -> Status:
    options = _PLAIN.scan(call.arguments)
    is_one_count = len(options.found) == 1 and options.has("-l", "-c", "-w", "-m")
    if is_one_count and len(options.operands) < 2:
        call.print(" ".join([holes.DIGITS, *options.operands]) + "\n")
    return LIKELY if is_one_count and not options.operands else UNDECIDED


def uniq(call: Call) -> Status:
    options = _UNIQ.scan_strictly(call.files, call.arguments)

    def output() -> list[str] | None:
        if not options.has_only("-f", "-s", "-w", "-i", "-d", "-u"):
            return None
        lines = lines_of(joined_input(call, options.operands[:1]))
        return optional(lines) if options.found else [line for line, _ in groupby(lines)]

    status = status_after_reading(call.files, options.operands[:1])
    if len(options.operands) > 1 and options.operands[1] != "-":
        call.files.write(options.operands[1])
    else:
        call.print_lines(output)
    return status


def tee(call: Call) -> None:
    """tee and sponge, which prints only if it is given no file."""
    options = _TEE.scan_strictly(call.files, call.arguments)
    for path in options.operands:
        call.files.write(path, appends=options.has("-a"), content=Stream(call.input))
    call.print(call.input if call.name == "tee" or not options.operands else "")

"""sort. Where the order cannot be worked out, each line is marked as possibly absent, so that no position is sure."""

from __future__ import annotations

import re
from functools import partial

from parsers.model.call import Call
from parsers.model.streams import lines_of
from parsers.model.world import Status
from parsers.programs.operands import status_after_reading
from parsers.programs.options import Options, gnu
from parsers.programs.output.filters import joined_input, optional
from parsers.text import holes

_SORT = gnu(
    "-o|--output= -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= -u|--unique "
    "-r|--reverse -z|--zero-terminated --parallel= --batch-size= --files0-from= --compress-program= --sort= "
    "-n|--numeric-sort -h|--human-numeric-sort"
)
_KEY = r"([1-9][0-9]?)(?:,\1)?([nhr]*)"
_NUMBER = r"[ \t]*([0-9]*)(?:\.([0-9]*))?(.?)"
_UNITS = "KMGTPE"


def sort(call: Call) -> Status:
    options = _SORT.scan(call.arguments)
    ending = "\0" if options.has("-z") else "\n"
    status = status_after_reading(call.files, options.operands)
    for path in options.values("-o"):
        call.files.write(path)
    if options.has("-o"):
        call.print("")
    else:
        call.print_lines(lambda: _sorted(lines_of(joined_input(call, options.operands), ending), options), ending)
    return status


def _sorted(lines: list[str], options: Options) -> list[str]:
    lines = sorted(lines, reverse=options.has("-r"))
    if options.has("-u"):
        lines = list(dict.fromkeys(lines))
    is_plain = options.has_only("-u", "-r", "-z") and not any(holes.DIGITS in line for line in lines)
    if is_plain or len(lines) < 2:
        return lines
    return _by_number(lines, options) or optional(lines)


def _by_number(lines: list[str], options: Options) -> list[str] | None:
    """The lines come in the order that settles a tie. None unless the one key is a known number, zero or more."""
    keys = options.values("-k") or ["1"]
    key = re.fullmatch(_KEY, keys[0])
    if not key or len(keys) > 1 or not options.has_only("-n", "-h", "-r", "-z", "-k", "-t"):
        return None
    letters = key[2] or "".join(letter for letter in "nhr" if options.has(f"-{letter}"))
    if ("n" in letters) == ("h" in letters) or not holes.is_known("".join(lines)):
        return None
    separator = options.value("-t") if options.has("-k") else None
    field_of = partial(_field, number=int(key[1]), separator=separator)
    if separator == "." or any(field_of(line).lstrip().startswith("-") for line in lines):
        return None
    return sorted(lines, key=lambda line: _rank(field_of(line), has_unit="h" in letters), reverse="r" in letters)


def _field(line: str, number: int, separator: str | None) -> str:
    fields = line.split(separator or None)
    return fields[number - 1] if number <= len(fields) else ""


def _rank(field: str, has_unit: bool) -> tuple[int, int, str]:
    """The unit, the whole part and the decimals. Text that is no number counts as zero."""
    number = re.match(_NUMBER, field)
    assert number
    whole, decimals, unit = int(number[1][:1000] or 0), (number[2] or "").rstrip("0"), number[3].replace("k", "K")
    counts_unit = has_unit and unit and (whole or decimals)
    return _UNITS.find(unit) + 1 if counts_unit else 0, whole, decimals

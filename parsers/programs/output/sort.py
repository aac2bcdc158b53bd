"""sort. Where the order cannot be worked out, each line is marked as possibly absent, so that no position is sure."""

from __future__ import annotations

from parsers.model import lines_of
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs import status_after_reading
from parsers.programs.options import Options, gnu
from parsers.programs.output.filters import joined_input, optional
from parsers.text import holes

_SORT = gnu(
    "-o|--output= -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= -u|--unique -r|--reverse "
    "-z|--zero-terminated --parallel= --batch-size= --files0-from= --compress-program= --sort= -n|--numeric-sort "
    "-h|--human-numeric-sort -g|--general-numeric-sort -V|--version-sort -M|--month-sort -R|--random-sort "
    "--random-source= -b|--ignore-leading-blanks -d|--dictionary-order -f|--ignore-case -i|--ignore-nonprinting -c -C "
    "--check=? -m|--merge -s|--stable --debug"
)


def sort(call: Call) -> Status:
    options = _SORT.scan_strictly(call.files, call.arguments)
    ending = "\0" if options.has("-z") else "\n"
    status = status_after_reading(call.files, options.operands)
    for path in options.values("-o"):
        call.files.write(path)
    if options.has("-o"):
        call.print("")
    elif not options.has("--files0-from", "--debug", "-c", "-C", "--check"):
        call.print_lines(lambda: _sorted(lines_of(joined_input(call, options.operands), ending), options), ending)
    return status


def _sorted(lines: list[str], options: Options) -> list[str]:
    lines = sorted(lines, reverse=options.has("-r"))
    if options.has("-u"):
        lines = list(dict.fromkeys(lines))
    is_plain = options.has_only("-u", "-r", "-z") and not any(holes.DIGITS in line for line in lines)
    return lines if is_plain or len(lines) < 2 else optional(lines)

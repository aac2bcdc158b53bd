"""GNU parallel."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from parsers.model import lines_of
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs import split_at
from parsers.programs.options import Options, Syntax
from parsers.programs.runners.each import run_each, with_path

_PARALLEL = Syntax(
    "-j|--jobs= -P= -a|--arg-file= -0|--null --joblog= --timeout= --delay= --halt= -k|--keep-order -u|--ungroup -v "
    "-r|--no-run-if-empty --line-buffer --tag --bar --eta --progress --will-cite --no-notice",
    stops=True,
)
_OTHER_SOURCES_AND_PLACEHOLDERS = r"^:::[:+]*$|\{[-\d#%=][^}]*\}"


def parallel(call: Call) -> Status:
    options = _PARALLEL.scan_strictly(call.files, call.arguments)
    command, given_items = split_at(options.operands, ":::")
    if any(re.search(_OTHER_SOURCES_AND_PLACEHOLDERS, word) for word in command + given_items):
        command = [re.sub(r"\{[^}]*\}", "{}", word) for word in command]
        given_items = [call.world.unknown("the items that `parallel` combines")]
    for log in options.values("--joblog"):
        call.files.write(log)

    def commands() -> Iterator[list[str]]:
        for item in given_items or _read_items(call, options):
            code = " ".join(with_path(command, shlex.quote(item))) if command else item
            yield ["sh", "-c", code]

    return run_each(call, "sh", commands, command)


def _read_items(call: Call, options: Options) -> list[str]:
    return lines_of(call.input(options.value("-a") or "-"), "\0" if options.has("-0") else "\n")

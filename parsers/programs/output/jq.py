"""jq, as far as plain paths into a file go, such as `.name` and `.files[]`."""

from __future__ import annotations

import json
import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.programs.output.filters import joined_input
from parsers.text import holes

_JQ = Syntax("-r|--raw-output -e|--exit-status")
_STEP = r'\.(\w+)|\.?\["([^"\\]*)"\]|\.?\[(\d{0,9})\]'


def jq(call: Call) -> Status:
    call.print_lines(lambda: _output(call))
    return UNDECIDED


def _output(call: Call) -> list[str] | None:
    options = _JQ.scan(call.arguments)
    program, *paths = options.operands or [""]
    program = re.sub(r"\s*\|\s*", "", program.strip())
    if any(name not in ("-r", "-e") for name, _ in options.found) or not re.fullmatch(f"(?>(?:{_STEP})+)", program):
        return None
    try:
        text = joined_input(call, paths)
        values = [json.loads(text)] if holes.is_known(text) else None
        for name, quoted, index in re.findall(_STEP, program) if values else ():
            key = name or quoted or (int(index) if index else None)
            values = [item for value in values or () for item in (_items(value) if key is None else [value[key]])]
    except (ValueError, LookupError, TypeError):
        return None
    if values is None or any(isinstance(value, dict | list) for value in values):
        return None
    return [value if isinstance(value, str) and options.has("-r") else json.dumps(value) for value in values]


def _items(value: object) -> list[object]:
    if not isinstance(value, dict | list):
        raise TypeError
    return list(value.values() if isinstance(value, dict) else value)

"""jq, as far as plain paths into a file go, such as `.name` and `.files[]`."""

from __future__ import annotations

import json
import re

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax
from parsers.programs.output.filters import joined_input
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_JQ = Syntax("-r|--raw-output -e|--exit-status")
_STEP = r'\.(\w+)|\.?\["([^"\\]*)"\]|\.?\[(\d{0,9})\]'


def jq(call: Call) -> Status:
    call.print_lines(lambda: _output(call))
    return UNDECIDED


def _output(call: Call) -> list[str] | None:
    options = _JQ.scan(call.arguments)
    program, *paths = options.operands or [""]
    program = re.sub(r"\s*\|\s*", "", program.strip())
    if not options.has_only("-r", "-e") or not re.fullmatch(f"(?>(?:{_STEP})+)", program):
        return None
    text = joined_input(call, paths)
    if not holes.is_known(text):
        return None
    try:
        values = _selected(json.loads(text), program)
    except (ValueError, LookupError, TypeError):
        return None
    if any(isinstance(value, dict | list) for value in values):
        return None
    is_raw = options.has("-r")
    return [holes.literal(value) if is_raw and isinstance(value, str) else json.dumps(value) for value in values]


def _selected(document: Any, program: str) -> list[Any]:
    values = [document]
    for name, quoted, index in re.findall(_STEP, program):
        if name or quoted:
            values = [value[name or quoted] for value in values]
        elif index:
            values = [value[int(index)] for value in values]
        else:
            values = [item for value in values for item in _items(value)]
    return values


def _items(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list):
        return value
    raise TypeError

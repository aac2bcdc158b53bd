"""The variables of a `.env` file, which just and mise load for their recipes."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.programs.tasks.recipes import read_recipes

_ASSIGNMENT = r"""(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*('[^']*'|"(?:\\.|[^"\\])*"|.*)"""
_REFERENCE = r"\$(?:\{(\w+)\}|(\w+))"


def read_dotenv(call: Call, path: str) -> dict[str, str]:
    """A file that is missing has none. The tools differ on escapes and defaults, so a value with one is unknown."""
    variables: dict[str, str] = {}
    if call.files.node(path).exists is False:
        return variables

    def value_of(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        return call.variable(name) or variables.get(name, "")

    for name, text in re.findall(_ASSIGNMENT, read_recipes(call.files, path)):
        if text.startswith("'"):
            variables[name] = text[1:-1]
        elif re.search(r"\\|\$\(|\$\{\w*[^\w}]", text):
            variables[name] = call.world.unknown(f"${name}")
        else:
            variables[name] = re.sub(_REFERENCE, value_of, _without_quotes_or_comment(text))
    return variables


def _without_quotes_or_comment(text: str) -> str:
    return text[1:-1] if text.startswith('"') else text.partition(" #")[0].strip()

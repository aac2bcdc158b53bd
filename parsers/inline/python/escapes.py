"""Parsing Python without a warning, since the filters of warnings belong to the host program."""

from __future__ import annotations

import re

from parsers.inline.engine import tree

_UNKNOWN_ESCAPE = r"""\\[^\n\r\\'"abfnrtv0-7xNuU]"""


def prepared(code: str) -> str:
    """The backslash of an unknown escape stays in its string, so it can travel through the parser as a hole does."""
    code = tree.disguise_holes(code).removeprefix("\ufeff")
    if "\\" not in code:
        return code
    pieces = code.split("\\\\")  # an escaped backslash starts no escape
    return "\\\\".join(re.sub(_UNKNOWN_ESCAPE, _disguised, piece) for piece in pieces)


def _disguised(escape: re.Match[str]) -> str:
    return tree.disguised("\\") + escape[0][1]

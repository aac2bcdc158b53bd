"""Parsing Python without a warning, since the filters of warnings belong to the host program."""

from __future__ import annotations

import re

from parsers.inline.engine import tree

_VALID_ESCAPES = "\n\r\\'\"abfnrtv01234567xNuU"


def prepared(code: str) -> str:
    """The backslash of an unknown escape stays in its string, so it can travel through the parser as a hole does."""

    def disguise(escape: re.Match[str]) -> str:
        return escape[0] if escape[1] in _VALID_ESCAPES else tree.disguised("\\") + escape[1]

    code = tree.disguise_holes(code).removeprefix("\ufeff")
    return re.sub(r"(?s)\\(.)", disguise, code) if "\\" in code else code

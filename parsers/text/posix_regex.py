"""POSIX regular expressions, as grep, sed, find and bash read them, in Python's dialect."""

from __future__ import annotations

import re

from parsers.text import holes
from parsers.text.globbing import bracket_to_regex

_PIECE = r"(?s)\\.|\[\^?+\]?+(?:\[:\w+:\]|[^\]])*\]|."
_ESCAPES = {"<": r"\b(?=\w)", ">": r"\b(?<=\w)", "`": r"\A", "'": r"\Z"}
_NESTED_REPEAT = r"[*+}]\)+[*+{]|\|[^()]*\)[*+{]"


def compile_posix(pattern: str, is_extended: bool, flags: int = 0) -> re.Pattern[str] | None:
    """None if the pattern is partly unknown, cannot be translated, or might take exponential time."""
    regex = ""
    for piece in re.findall(_PIECE, pattern):
        starts = regex in ("", "^") or (regex[-1] in "(|" and not regex[:-1].endswith("\\"))
        if piece[0] == "[" and len(piece) > 1:
            regex += bracket_to_regex(piece.replace("\\", "\\\\").replace("[!", "[\\!", 1))
        elif piece[-1] in "(){}|+?":
            regex += piece[-1] if (len(piece) == 1) == is_extended else re.escape(piece[-1])
        elif len(piece) == 2:
            if piece[1].isalpha() and piece[1] not in "bBwWsSnt":
                return None
            regex += _ESCAPES.get(piece[1], piece)
        elif (piece == "*" and starts) or (piece == "^" and not starts and not is_extended):
            regex += re.escape(piece)
        else:
            regex += piece
    if not is_extended:
        regex = re.sub(r"(?<!\\)\$(?![)|]|\Z)", r"\\$", regex)
    return compile_safely(regex, flags)


def compile_safely(regex: str, flags: int = 0) -> re.Pattern[str] | None:
    if not holes.is_known(regex) or re.search(_NESTED_REPEAT, regex) or regex.count(".*") > 3 or "[[" in regex:
        return None
    try:
        return re.compile(regex, flags)
    except (re.error, OverflowError, ValueError):
        return None

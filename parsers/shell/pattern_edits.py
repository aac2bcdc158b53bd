"""Trimming and replacing by a pattern, in text that may be partly known. A result that is not known is None."""

from __future__ import annotations

import re

from parsers import limits
from parsers.model.transfer import base_name
from parsers.shell.pieces import QUOTED, Piece
from parsers.text import globbing, holes

_LONGEST_SEARCHED = 4096  # trimming and replacing try every cut, so longer text counts as unknown
_LONGEST_WITH_GROUPS = 256
_AMBIGUOUS_REPEAT = r"[*+]\((?:\\.|[^\\)])*[|*(]"  # as in `+(a|aa)`, which takes exponential time
_ANCHORED = {"/#": r"\A(?:%s)", "/%": r"(?:%s)\Z", ":/": r"\A(?:%s)\Z"}


def trimmed(text: str, operator: str, pattern: str) -> str | None:
    """The operator is one of `#`, `##`, `%` and `%%`."""
    if not holes.is_definite(pattern) or len(text) > _LONGEST_SEARCHED:
        return None
    if operator == "##" and pattern in ("*/", "*\\/") and not text.endswith("/"):
        return base_name(text)
    if "(" in pattern and len(text) > _LONGEST_WITH_GROUPS:
        return None
    accepts = globbing.acceptor(pattern)
    cuts = range(len(text) + 1) if operator in ("#", "%%") else range(len(text), -1, -1)
    for cut in cuts:
        removed, kept = (text[:cut], text[cut:]) if operator[0] == "#" else (text[cut:], text[:cut])
        if holes.open_hole(removed) or holes.DEEP in removed or holes.NAME in removed:
            # The cut may fall anywhere within the unknown piece, which then keeps its bounds.
            is_suffix = operator == "%" and "*" not in pattern.removeprefix(".*") and "/" not in pattern
            return text if is_suffix else None
        if accepts(removed):
            return kept
    return text


def replaced(text: str, operator: str, pattern: str, replacement: list[Piece]) -> str | None:
    """An `&` that is not quoted stands for the match."""
    if operator == "//" and pattern in ("/", "\\/") and not holes.is_known(text):
        return None if any("/" in piece for piece, _ in replacement) else holes.NAME
    if not holes.is_known(text + pattern) or (len(text) > _LONGEST_SEARCHED and globbing.has_wildcards(pattern)):
        return None
    repeats = pattern.count("*") + pattern.count("+(") + pattern.count("!(")  # each may have to try every cut
    choices = pattern.count("|") + pattern.count("?(")
    if len(text) ** repeats * 2**choices > _LONGEST_SEARCHED**2 or re.search(_AMBIGUOUS_REPEAT, pattern):
        return None
    if not pattern and operator not in _ANCHORED:
        return text
    most_matches = len(text) if operator == "//" else 1
    limits.SIZE.check(sum(len(piece) for piece, _ in replacement) * most_matches)
    regex = _ANCHORED.get(operator, r"(?!\Z)(?:%s)") % globbing.to_regex(pattern)

    def substitute(match: re.Match[str]) -> str:
        return "".join(
            piece if treatment == QUOTED else piece.replace("&", match[0]) for piece, treatment in replacement
        )

    return re.sub(regex, substitute, text, count=0 if operator == "//" else 1, flags=re.DOTALL)


def single_quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"

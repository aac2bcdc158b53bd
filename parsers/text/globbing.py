"""Shell patterns, matched against text. A backslash quotes a character."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

CHARACTER_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r\f\v",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9a-fA-F",
}
BRACKET = r"\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*\]"
_PIECE = rf"(?s)\\.|[?*+@!]\(|\*+(?!\()|{BRACKET}|."
_QUOTING = {ord(character): "\\" + character for character in "\\*?[]()|!@+^-"}


def quote(text: str) -> str:
    return text.translate(_QUOTING)


def unquote(pattern: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if "\\" in pattern else pattern


@lru_cache(256)
def has_wildcards(pattern: str) -> bool:
    if not any(character in pattern for character in "*?[("):
        return False
    return any(p[0] in "*?" or (len(p) > 1 and p[0] != "\\") for p in _pieces(pattern))


def _pieces(pattern: str) -> list[str]:
    """Most patterns are plain, and compiling the expression for the others takes longer than using it."""
    is_plain = "**" not in pattern and not any(character in pattern for character in "\\[(")
    return list(pattern) if is_plain else re.findall(_PIECE, pattern)


def bracket_to_regex(bracket: str) -> str:
    is_negated = bracket[1] in "!^"
    members = ""
    items = re.findall(r"(?s)\[:(\w+):\]|\\?(.)(?:-\\?(.))?", bracket[2:-1] if is_negated else bracket[1:-1])
    for name, low, high in items:
        if name:
            members += CHARACTER_CLASSES.get(name, "")
        elif not high or low <= high:
            members += re.escape(low) + (f"-{re.escape(high)}" if high else "")
    if not members:
        return "." if is_negated else "(?!)"
    return f"[^{members}]" if is_negated else f"[{members}]"


def to_regex(pattern: str) -> str:
    pieces = _pieces(pattern)
    if _count_groups(pieces) > pieces.count(")"):
        return re.escape(unquote(pattern))
    return _translate(pieces[::-1], inside_group=False)


def _count_groups(pieces: list[str]) -> int:
    return sum(map(_opens_group, pieces))


def _opens_group(piece: str) -> bool:
    return piece[1:] == "(" and piece[0] != "\\"


def _translate(pending: list[str], inside_group: bool) -> str:
    regex = ""
    while pending:
        piece = pending.pop()
        if inside_group and piece == ")":
            break
        if inside_group and piece == "|":
            regex += "|"
        elif _opens_group(piece):
            regex += _translate_group(piece[0], pending, inside_group)
        else:
            regex += _translate_piece(piece)
    return regex


def _translate_group(operator: str, pending: list[str], inside_group: bool) -> str:
    group = f"(?:{_translate(pending, inside_group=True)})"
    if operator != "!":
        return group + operator.replace("@", "")
    rest = "" if inside_group else _translate(pending, inside_group=False)
    return rf"(?!{group}{rest}\Z).*{rest}"


def _translate_piece(piece: str) -> str:
    if piece[0] == "*":
        return ".*"
    if piece[0] == "?":
        return "."
    if piece[0] == "[" and len(piece) > 1:
        return bracket_to_regex(piece)
    return re.escape(piece[-1])


@lru_cache(256)
def matcher(pattern: str, ignores_case: bool = False) -> re.Pattern[str]:
    """For `fullmatch`. Between two stars the first fit is kept, which rules out exponential backtracking."""
    regex = to_regex(pattern)
    if "(" not in regex and regex.count(".*") > 1:
        first, *rest = re.split(r"(?<!\\)\.\*", regex)
        if rest:
            regex = first + "".join(f"(?>.*?{middle})" for middle in rest[:-1]) + f".*{rest[-1]}"
    return re.compile(regex, re.DOTALL | (re.IGNORECASE if ignores_case else re.NOFLAG))


@lru_cache(256)
def acceptor(pattern: str, ignores_case: bool = False) -> Callable[[str], object]:
    """A test of a whole text, for a pattern that may hold groups."""
    pieces = _pieces(pattern)
    if not 0 < _count_groups(pieces) <= pieces.count(")"):
        return matcher(pattern, ignores_case).fullmatch
    from parsers.text.extglob import Group

    flags = re.DOTALL | (re.IGNORECASE if ignores_case else re.NOFLAG)
    return Group("@", pieces[::-1], lambda piece: re.compile(_translate_piece(piece), flags)).accepts


def matches(pattern: str, text: str, ignores_case: bool = False) -> bool:
    return bool(acceptor(pattern, ignores_case)(text))

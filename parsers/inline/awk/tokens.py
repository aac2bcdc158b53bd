"""awk's tokens, and cutting runs of them at brackets and marks."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from enum import Enum

from parsers import limits


class Kind(Enum):
    STRING = "string"
    REGEX = "regex"
    WORD = "word"
    NUMBER = "number"
    MARK = "mark"


Token = tuple[Kind, str]
Tokens = list[Token]
_SKIPPED = re.compile(r"(?:[ \t\r]|\\\n|#.*)*")
_REGEX = re.compile(r"/(?P<regex>(?>(?:\\.|\[\^?\]?[^\]\n]*\]|[^/\\\n])*))/")
_OTHER = re.compile(
    r'"(?P<string>(?>(?:\\.|[^"\\])*))"?|(?P<word>\$?[A-Za-z_](?:\w|::)*|\$\d+)|(?P<number>\d+)|'
    r"(?P<mark>>>|\|\||&&|!~|[-+=!<>]=|.)",
    re.DOTALL,
)


def scan(code: str) -> Iterator[Token]:
    position, count = 0, 0
    expects_value = True
    while (skipped := _SKIPPED.match(code, position)) and skipped.end() < len(code):
        count += 1
        limits.TOKENS.check(count)
        match = (expects_value and _REGEX.match(code, skipped.end())) or _OTHER.match(code, skipped.end())
        assert match and match.lastgroup
        kind, text = Kind(match.lastgroup), match[match.lastgroup]
        position = match.end()
        expects_value = (kind is Kind.MARK and text not in ")]") or text in ("print", "printf")
        yield kind, text


def mark(text: str) -> Token:
    return Kind.MARK, text


def depths(tokens: Tokens) -> Iterator[int]:
    """How many brackets are open after each token."""
    depth = 0
    for kind, text in tokens:
        if kind is Kind.MARK and text in "([{":
            depth += 1
        elif kind is Kind.MARK and text in ")]}":
            depth -= 1
        yield depth


def until_end(tokens: Tokens, enders: Collection[str]) -> Tokens:
    """Up to one of the marks, or to a bracket that closes what opened earlier."""
    for index, depth in enumerate(depths(tokens)):
        kind, text = tokens[index]
        if depth < 0 or (depth == 0 and kind is Kind.MARK and text in enders):
            return tokens[:index]
    return tokens


def split_at_commas(tokens: Tokens) -> list[Tokens]:
    parts: list[Tokens] = [[]]
    for token, depth in zip(tokens, depths(tokens), strict=True):
        if depth == 0 and token == mark(","):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]


def is_enclosed(tokens: Tokens) -> bool:
    return tokens[:1] == [mark("(")] and len(until_end(tokens[1:], ())) == len(tokens) - 2


def split_operands(tokens: Tokens) -> list[Tokens]:
    """The operands that stand side by side, which awk joins."""
    parts: list[Tokens] = []
    depth_before = 0
    for index, depth in enumerate(depths(tokens)):
        if not parts or (depth_before == 0 and _is_seam(tokens, index)):
            parts.append([])
        parts[-1].append(tokens[index])
        depth_before = depth
    return parts


def _is_seam(tokens: Tokens, index: int) -> bool:
    (previous_kind, previous), (kind, text) = tokens[index - 1], tokens[index]
    follows_increment = kind is Kind.STRING and previous == "+"
    starts_increment = previous_kind is Kind.STRING and tokens[index : index + 2] == [mark("+"), mark("+")]
    ends_operand = previous_kind is not Kind.MARK or previous in (")", "]") or follows_increment
    starts_operand = kind is not Kind.MARK or starts_increment or (text == "(" and previous_kind is not Kind.WORD)
    return ends_operand and starts_operand

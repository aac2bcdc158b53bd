"""zsh's patterns, respelled as the extended patterns of bash that `text.globbing` reads."""

from __future__ import annotations

import re

from parsers.shell.pieces import QUOTED, Piece
from parsers.text import globbing

NUMBER_RANGE = r"<[0-9]*-[0-9]*>"
_TOKEN = rf"(?s)\\.|{globbing.BRACKET}|{NUMBER_RANGE}|\(#|\*+|##?|."
_QUOTING = {ord(character): "\\" + character for character in "\\*?[]()|!@+^-<>#~"}
_MOST_NUMBERS = 1000


class Unmodelled(Exception):
    """zsh gives this a meaning that is not worked out here."""


def spelled(pieces: list[Piece]) -> str:
    """In zsh's own syntax, with a backslash before each special character that was quoted."""
    return "".join(text.translate(_QUOTING) if treatment == QUOTED else text for text, treatment in pieces)


def tokens_of(pattern: str) -> list[str]:
    return re.findall(_TOKEN, pattern)


def has_wildcards(pattern: str, is_extended: bool) -> bool:
    for token in tokens_of(pattern):
        is_bracketed = len(token) > 1 and token[0] in "[<"
        if is_bracketed or token[0] in "*?(" or (is_extended and token[0] in "^#"):
            return True
    return False


def without_exclusions(pattern: str) -> tuple[str, list[str]]:
    """`a~b~c` is what matches a, but neither b nor c."""
    parts, depth = [""], 0
    tokens = tokens_of(pattern)
    for position, token in enumerate(tokens):
        if token[0] == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        if token == "~" and depth == 0 and 0 < position < len(tokens) - 1:
            parts.append("")
        else:
            parts[-1] += token
    return parts[0], parts[1:]


class Translation:
    """Translates a zsh pattern that is matched against text."""

    def __init__(self, pattern: str, is_extended: bool) -> None:
        self.pending = tokens_of(pattern)[::-1]
        self.is_extended = is_extended
        self.ignores_case = False  # from a `(#i)` to the end of its group

    def whole(self) -> str:
        choices = self._choices(in_group=False)
        return choices[0] if len(choices) == 1 else f"@({'|'.join(choices)})"

    def _choices(self, in_group: bool) -> list[str]:
        choices = [self._sequence(in_group)]
        while self.pending and self.pending[-1] == "|":
            self.pending.pop()
            choices.append(self._sequence(in_group))
        return choices

    def _sequence(self, in_group: bool, ends: tuple[str, ...] = ()) -> str:
        ends += ("|", ")") if in_group else ("|",)
        atoms: list[str] = []
        while self.pending and self.pending[-1] not in ends:
            token = self.pending.pop()
            if self.is_extended and token in ("#", "##") and atoms:
                atoms[-1] = f"*({atoms[-1]})" if token == "#" else f"+({atoms[-1]})"
            elif self.is_extended and token == "^":
                atoms.append(f"!({self._negated(in_group)})")
            elif self.is_extended and token == "(#":
                self._flags()
            elif token[0] == "*":
                atoms.append(self._stars(token, starts_name=not atoms or atoms[-1].endswith(("/", "/|)"))))
            else:
                atoms.append(self._atom(token, is_last=not self.pending))
        return "".join(atoms)

    def _flags(self) -> None:
        if self.pending[-2:] not in ([")", "i"], [")", "I"]):
            raise Unmodelled
        self.ignores_case = self.pending.pop() == "i"
        self.pending.pop()

    def _negated(self, in_group: bool) -> str:
        return self._sequence(in_group)

    def _stars(self, token: str, starts_name: bool) -> str:
        return "*"

    def _atom(self, token: str, is_last: bool) -> str:
        if self.is_extended and (token[0] == "#" or (token == "~" and not is_last)):
            raise Unmodelled
        if token == "(#":
            self.pending.append("#")
        if token[0] == "(":
            return self._group()
        if token[0] == "<" and len(token) > 1:
            return _numbers(token)
        if self.ignores_case and len(token) == 1 and token.isalpha():
            return f"[{token}{token.swapcase()}]"
        is_special_to_bash = token in ("@", "+", "!", ")")
        return "\\" + token if is_special_to_bash else token

    def _group(self) -> str:
        ignores_case = self.ignores_case
        choices = self._choices(in_group=True)
        self.ignores_case = ignores_case
        if not self.pending:
            raise Unmodelled
        self.pending.pop()
        return f"@({'|'.join(choices)})"


class PathTranslation(Translation):
    """Translates a pattern that is matched against the disk, one folder at a time."""

    def _negated(self, in_group: bool) -> str:
        return self._sequence(in_group, ends=("/",))

    def _stars(self, token: str, starts_name: bool) -> str:
        if not starts_name or self.pending[-1:] != ["/"]:
            return "*"
        if token == "***":  # `***` follows links
            raise Unmodelled
        return "**" if token == "**" else "*"

    def _group(self) -> str:
        group = super()._group()
        if "/" in group:
            raise Unmodelled
        return group


def _numbers(token: str) -> str:
    """`<1-20>` matches any number in that range, with any leading zeros."""
    low, _, high = token[1:-1].partition("-")
    if not high and not low.strip("0"):
        return "+([0-9])"
    if len(low + high) > 18 or int(low or 0) > _MOST_NUMBERS or int(high or 0) > _MOST_NUMBERS:
        raise Unmodelled
    if high:
        return f"@(*(0)@({'|'.join(map(str, range(int(low or 0), int(high) + 1))) or '[]'}))"
    as_long = map(str, range(int(low), 10 ** len(str(int(low)))))
    longer = "[1-9]" + "[0-9]" * len(str(int(low))) + "*([0-9])"
    return f"@(*(0)@({'|'.join([*as_long, longer])}))"

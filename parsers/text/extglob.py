"""Patterns with groups, such as `+(a|aa)`, on which a regular expression could backtrack without bound.

All ways to match are followed at once. A set of positions in the text is held as the bits of a number.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers import limits

_OPENERS = ("@(", "?(", "*(", "+(", "!(")
Translation = Callable[[str], re.Pattern[str]]  # of a piece that stands for one character


class Group:
    """`operator` is one of `@?*+!`. The parts of a choice are groups, single characters, and None for a star."""

    def __init__(self, operator: str, pending: list[str], translate: Translation, depth: int = 0) -> None:
        """`pending` holds the pieces that are still to be read, the next one last. Depth 0 is the whole pattern."""
        limits.GROUPS.check(depth)
        self._operator = operator
        self._choices: list[list[Group | re.Pattern[str] | None]] = [[]]
        while pending:
            piece = pending.pop()
            if depth and piece == ")":
                break
            if depth and piece == "|":
                self._choices.append([])
            elif piece in _OPENERS:
                self._choices[-1].append(Group(piece[0], pending, translate, depth + 1))
            else:
                self._choices[-1].append(None if piece[0] == "*" else translate(piece))

    def accepts(self, text: str) -> bool:
        return bool(self._ends(text, 1) >> len(text))

    def _ends(self, text: str, starts: int) -> int:
        ends = 0
        if self._operator == "!":
            for start in _positions(starts):
                ends |= _from_first(text, 1 << start) & ~self._once(text, 1 << start)
            return ends
        ends = fresh = self._once(text, starts)
        while fresh and self._operator in "*+":
            fresh = self._once(text, fresh) & ~ends
            ends |= fresh
        return ends | starts if self._operator in "*?" else ends

    def _once(self, text: str, starts: int) -> int:
        ends = 0
        for choice in self._choices:
            reached = starts
            for part in choice:
                if part is None:
                    reached = _from_first(text, reached)
                elif isinstance(part, Group):
                    reached = part._ends(text, reached)
                else:
                    reached = sum(2 << at for at in _positions(reached) if part.match(text, at))
            ends |= reached
        return ends


def _positions(bits: int) -> list[int]:
    return [at for at in range(bits.bit_length()) if bits >> at & 1]


def _from_first(text: str, starts: int) -> int:
    """Each position from the first start to the end of the text."""
    return (2 << len(text)) - (starts & -starts) if starts else 0

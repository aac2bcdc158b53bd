"""Whether a pattern and a partly known path can name the same thing. When in doubt, they can."""

from __future__ import annotations

import re

from parsers.text import globbing, holes

# A step takes one character that its regular expression accepts, or any number of them if it repeats.
Step = tuple[str, bool]
_ANYTHING: Step = (".", True)
_NAME: Step = ("[^/]", True)
_FOLDERS: Step = ("folders", True)  # `**/`: nothing, or anything that ends in a slash
_NUMBER_CHARACTERS = "0123456789-"


def may_overlap(pattern: str, template: str, ignores_case: bool) -> bool:
    path = [_hole_step(c) if holes.is_hole(c) else (c, False) for c in template]
    flags = re.DOTALL | (re.IGNORECASE if ignores_case else 0)
    return any(_intersect(steps, path, flags) for steps in _readings(pattern))


def _hole_step(hole: str) -> Step:
    if holes.is_fresh(hole):
        return "\U000f0000", False  # random, so that no literal name matches it
    return _ANYTHING if hole == holes.DEEP else ("[-0-9]", True) if hole == holes.DIGITS else _NAME


def _readings(pattern: str) -> list[list[Step]]:
    """The pattern as it matches a path itself, and as it matches all below a folder."""
    body = pattern.strip("/")
    steps = [] if "/" in pattern.rstrip("/") else [_FOLDERS]
    for piece in re.findall(rf"(?s)\\.|(?<![^/])\*\*(?:/|$)|\*+|{globbing.BRACKET}|.", body):
        if piece[0] == "*":
            steps.append(_FOLDERS if piece == "**/" else _ANYTHING if piece == "**" else _NAME)
        else:
            is_class = piece[0] == "[" and len(piece) > 1
            steps.append(
                (
                    globbing.bracket_to_regex(piece) if is_class else "[^/]" if piece == "?" else re.escape(piece[-1]),
                    False,
                )
            )
    below = [*steps, ("/", False), _ANYTHING]
    return [below] if pattern.endswith("/") else [steps, below]


def _share_a_character(wanted: str, offered: Step, flags: int) -> bool:
    text, repeats = offered
    if not repeats:
        return re.fullmatch(wanted, text, flags) is not None
    if text == "[-0-9]":
        return any(re.fullmatch(wanted, sample, flags) for sample in _NUMBER_CHARACTERS)
    return text == "." or wanted != "/"


def _intersect(pattern: list[Step], path: list[Step], flags: int) -> bool:
    steps: list[Step] = []
    skips = {}
    for step in pattern:
        if step is _FOLDERS:
            skips[len(steps)] = len(steps) + 3
            steps += [("(?!)", True), _ANYTHING, ("/", False)]
        else:
            steps.append(step)
    pending, seen = [(0, 0)], set()
    while pending:
        i, j = position = pending.pop()
        if position in seen:
            continue
        seen.add(position)
        if (i, j) == (len(steps), len(path)):
            return True
        if i in skips:
            pending += [(skips[i], j), (i + 1, j)]
            continue
        pending += [(i + 1, j)] * (i < len(steps) and steps[i][1]) + [(i, j + 1)] * (j < len(path) and path[j][1])
        if i < len(steps) and j < len(path) and _share_a_character(steps[i][0], path[j], flags):
            pending.append((i + (not steps[i][1]), j + (not path[j][1])))
    return False

"""Whether a pattern and a partly known path can name the same thing. When in doubt, they can."""

from __future__ import annotations

import re

from parsers.text import globbing, holes

# A step takes one character that its regular expression accepts, or any number of them if it repeats.
Step = tuple[str, bool]
Position = tuple[int, int]  # in the pattern's steps, and in the path's
_ANYTHING: Step = (".", True)
_NAME: Step = ("[^/]", True)
_FOLDERS: Step = ("folders", True)  # `**/`: nothing, or anything that ends in a slash
_NUMBER: Step = ("[-0-9]", True)
_NUMBER_CHARACTERS = "0123456789-"


def may_overlap(pattern: str, template: str, ignores_case: bool) -> bool:
    path = [_hole_step(c) if holes.is_hole(c) else (c, False) for c in template]
    flags = re.DOTALL | (re.IGNORECASE if ignores_case else 0)
    return any(_intersect(steps, path, flags) for steps in _readings(pattern))


def _hole_step(hole: str) -> Step:
    if holes.is_fresh(hole):
        return "\U000f0000", False  # random, so that no literal name matches it
    return {holes.DEEP: _ANYTHING, holes.DIGITS: _NUMBER}.get(hole, _NAME)


def _readings(pattern: str) -> list[list[Step]]:
    """The pattern as it matches a path itself, and as it matches all below a folder."""
    pieces = re.findall(rf"(?s)\\.|(?<![^/])\*\*(?:/|$)|\*+|{globbing.BRACKET}|.", pattern.strip("/"))
    steps = [_pattern_step(piece) for piece in pieces]
    if "/" not in pattern.rstrip("/"):
        steps.insert(0, _FOLDERS)
    below = [*steps, ("/", False), _ANYTHING]
    return [below] if pattern.endswith("/") else [steps, below]


def _pattern_step(piece: str) -> Step:
    if piece.startswith("*"):
        return {"**/": _FOLDERS, "**": _ANYTHING}.get(piece, _NAME)
    if piece == "?":
        return "[^/]", False
    if piece.startswith("[") and len(piece) > 1:
        return globbing.bracket_to_regex(piece), False
    return re.escape(piece[-1]), False


def _share_a_character(wanted: str, offered: Step, flags: int) -> bool:
    text, repeats = offered
    if not repeats:
        return re.fullmatch(wanted, text, flags) is not None
    if offered == _NUMBER:
        return any(re.fullmatch(wanted, sample, flags) for sample in _NUMBER_CHARACTERS)
    return text == "." or wanted != "/"


def _intersect(pattern: list[Step], path: list[Step], flags: int) -> bool:
    """Search the pairs of positions that one text can lead to, for the pair of ends."""
    steps: list[Step] = []
    for step in pattern:
        steps += [_FOLDERS, _ANYTHING, ("/", False)] if step is _FOLDERS else [step]
    pending, seen = [(0, 0)], set()
    while pending:
        position = pending.pop()
        if position == (len(steps), len(path)):
            return True
        if position not in seen:
            seen.add(position)
            pending += _next_positions(steps, path, position, flags)
    return False


def _next_positions(steps: list[Step], path: list[Step], position: Position, flags: int) -> list[Position]:
    i, j = position
    wanted = steps[i] if i < len(steps) else None
    offered = path[j] if j < len(path) else None
    if wanted is _FOLDERS:
        return [(i + 3, j), (i + 1, j)]  # past the two steps that spell it out, or into them
    following = []
    if wanted and _repeats(wanted):
        following.append((i + 1, j))
    if offered and _repeats(offered):
        following.append((i, j + 1))
    if wanted and offered and _share_a_character(wanted[0], offered, flags):
        following.append((i if _repeats(wanted) else i + 1, j if _repeats(offered) else j + 1))
    return following


def _repeats(step: Step) -> bool:
    return step[1]

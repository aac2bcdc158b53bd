"""Whether a pattern and a partly known path can name the same thing. When in doubt, they can."""

from __future__ import annotations

import re

from parsers.text import globbing, holes


class _Step:
    """A step takes one character, or any number of them if it repeats.

    In a pattern, and for a hole, `text` is a regular expression. Elsewhere in a path it is the character itself.
    """

    __slots__ = ("repeats", "text")

    def __init__(self, text: str, repeats: bool = False) -> None:
        self.text = text
        self.repeats = repeats


Position = tuple[int, int]  # in the pattern's steps, and in the path's
_ANYTHING = _Step(".", repeats=True)
_NAME = _Step("[^/]", repeats=True)
_NUMBER = _Step("[-0-9]", repeats=True)
_SLASH = _Step("/")
_FORK = _Step("")  # it takes no character, and the steps that follow it in `_FOLDERS` may be passed over
_FOLDERS = [_FORK, _ANYTHING, _SLASH]  # `**/`: nothing, or anything that ends in a slash
_NUMBER_CHARACTERS = "0123456789-"


def may_overlap(pattern: str, template: str, ignores_case: bool) -> bool:
    path = list(map(_path_step, template))
    flags = re.DOTALL | (re.IGNORECASE if ignores_case else 0)
    return any(_intersect(steps, path, flags) for steps in _readings(pattern))


def _path_step(character: str) -> _Step:
    if not holes.is_hole(character):
        return _Step(character)
    if holes.is_fresh(character):
        return _Step("\U000f0000")  # random, so that no literal name matches it
    return {holes.DEEP: _ANYTHING, holes.DIGITS: _NUMBER}.get(character, _NAME)


def _readings(pattern: str) -> list[list[_Step]]:
    """The pattern as it matches a path itself, and as it matches all below a folder."""
    steps = []
    if "/" not in pattern.rstrip("/"):
        steps += _FOLDERS
    for piece in re.findall(rf"(?s)\\.|(?<![^/])\*\*(?:/|$)|\*+|{globbing.BRACKET}|.", pattern.strip("/")):
        steps += _FOLDERS if piece == "**/" else [_pattern_step(piece)]
    below = [*steps, _SLASH, _ANYTHING]
    return [below] if pattern.endswith("/") else [steps, below]


def _pattern_step(piece: str) -> _Step:
    if piece.startswith("*"):
        return _ANYTHING if piece == "**" else _NAME
    if piece == "?":
        return _Step("[^/]")
    if piece.startswith("[") and len(piece) > 1:
        return _Step(globbing.bracket_to_regex(piece))
    return _Step(re.escape(piece[-1]))


def _share_a_character(wanted: _Step, offered: _Step, flags: int) -> bool:
    if offered is _ANYTHING:
        return True
    if offered is _NAME:
        return wanted.text != "/"
    samples = _NUMBER_CHARACTERS if offered is _NUMBER else offered.text
    return any(re.fullmatch(wanted.text, sample, flags) for sample in samples)


def _intersect(pattern: list[_Step], path: list[_Step], flags: int) -> bool:
    """Search the pairs of positions that one text can lead to, for the pair of ends."""
    pending, seen = [(0, 0)], set()
    while pending:
        position = pending.pop()
        if position == (len(pattern), len(path)):
            return True
        if position not in seen:
            seen.add(position)
            pending += _next_positions(pattern, path, position, flags)
    return False


def _next_positions(pattern: list[_Step], path: list[_Step], position: Position, flags: int) -> list[Position]:
    in_pattern, in_path = position
    wanted = pattern[in_pattern] if in_pattern < len(pattern) else None
    offered = path[in_path] if in_path < len(path) else None
    if wanted is _FORK:
        return [(in_pattern + len(_FOLDERS), in_path), (in_pattern + 1, in_path)]
    following = []
    if wanted and wanted.repeats:
        following.append((in_pattern + 1, in_path))
    if offered and offered.repeats:
        following.append((in_pattern, in_path + 1))
    if wanted and offered and _share_a_character(wanted, offered, flags):
        following.append((_after_one(wanted, in_pattern), _after_one(offered, in_path)))
    return following


def _after_one(step: _Step, index: int) -> int:
    """Where it goes on, once the step has taken a character."""
    return index if step.repeats else index + 1

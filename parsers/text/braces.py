"""`{a,b}` and `{1..9}`, as shells and the globs of many tools expand them.

An atom is a brace, a comma, a run of other text, or anything but a string, which braces do not see into.
"""

from __future__ import annotations

import re

from parsers import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Other = TypeVar("Other")


def brace_choices(pattern: str) -> list[str]:
    return ["".join(word) for word in expand(atoms_of(pattern))]


def atoms_of(text: str) -> list[str]:
    return re.findall(r"[{},]|[^{},]+", text)


def expand(atoms: list[str | Other]) -> list[list[str | Other]]:
    limits.BRACES.check(len(atoms))
    return _expand(atoms, 0)


def _expand(atoms: list[str | Other], depth: int) -> list[list[str | Other]]:
    limits.NESTING.check(depth)
    closers = _matching_braces(atoms)
    words: list[list[str | Other]] = [[]]
    index = 0
    while index < len(atoms):
        choices = _choices(atoms, index, closers, depth) if index in closers else None
        if choices is None:
            for word in words:
                word.append(atoms[index])
        else:
            limits.BRACES.check(len(words) * len(choices))
            words = [word + choice for word in words for choice in choices]
            index = closers[index]
        index += 1
        limits.SIZE.check(len(words) * len(words[0]))
    return words


def _matching_braces(atoms: list[str | Other]) -> dict[int, int]:
    closers, opened = {}, []
    for index, atom in enumerate(atoms):
        if atom == "{":
            opened.append(index)
        elif atom == "}" and opened:
            closers[opened.pop()] = index
    return closers


def _choices(
    atoms: list[str | Other], start: int, closers: dict[int, int], depth: int
) -> list[list[str | Other]] | None:
    cuts, index = [start], start + 1
    while index < closers[start]:
        if atoms[index] == ",":
            cuts.append(index)
        index = closers.get(index, index) + 1
    if len(cuts) == 1:
        inner = atoms[start + 1]
        if closers[start] != start + 2 or not isinstance(inner, str):
            return None
        values = _sequence(inner)
        return None if values is None else [[value] for value in values]
    choices: list[list[str | Other]] = []
    for left, right in zip(cuts, [*cuts[1:], closers[start]], strict=True):
        choices += _expand(atoms[left + 1 : right], depth + 1)
        limits.BRACES.check(len(choices))
    return choices


def _sequence(text: str) -> list[str] | None:
    match = re.fullmatch(
        r"(?:([-+]?\d{1,18})\.\.([-+]?\d{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.[-+]?(\d{1,18}))?", text
    )
    if not match:
        return None
    first, last = (int(match[1]), int(match[2])) if match[1] else (ord(match[3]), ord(match[4]))
    direction = 1 if last >= first else -1
    values = range(first, last + direction, direction * (int(match[5] or 1) or 1))
    limits.BRACES.check(len(values))
    if not match[1]:
        return [chr(value) for value in values]
    is_padded = any(re.match(r"-?0\d", end) for end in (match[1], match[2]))
    width = max(len(match[1]), len(match[2])) if is_padded else 0
    return [f"{value:0{width}d}" for value in values]

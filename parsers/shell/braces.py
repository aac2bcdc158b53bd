"""Brace expansion, which comes before all other expansion."""

from __future__ import annotations

import re

from parsers import limits
from parsers.shell.syntax.tree import Literal, Parameter, Part

Atom = str | Part  # an unquoted brace, comma or run of other text; or a part that braces do not see into


def expand_braces(parts: list[Part]) -> list[list[Part]]:
    atoms: list[Atom] = []
    for part in parts:
        atoms += re.findall(r"[{},]|[^{},]+", part.text) if isinstance(part, Literal) and not part.quoted else [part]
    limits.BRACES.check(len(atoms))
    return [_to_parts(word) for word in _expand(atoms, 0)]


def _to_parts(atoms: list[Atom]) -> list[Part]:
    parts: list[Part] = []
    for atom in atoms:
        last = parts[-1] if parts else None
        if not isinstance(atom, str):
            parts.append(atom)
            continue
        # `$a{b,c}` reads the variables ab and ac.
        if (
            isinstance(last, Parameter)
            and not last.quoted
            and last.text[1:].isidentifier()
            and (more := re.match(r"\w+", atom))
        ):
            parts[-1] = Parameter(last.name + more[0], False, last.text + more[0])
            atom = atom[more.end() :]
        if isinstance(last, Literal) and not last.quoted:
            parts[-1] = Literal(last.text + atom, False)
        elif atom:
            parts.append(Literal(atom, False))
    return parts


def _expand(atoms: list[Atom], depth: int) -> list[list[Atom]]:
    limits.NESTING.check(depth)
    closers = _matching_braces(atoms)
    words: list[list[Atom]] = [[]]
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


def _matching_braces(atoms: list[Atom]) -> dict[int, int]:
    closers, opened = {}, []
    for index, atom in enumerate(atoms):
        if atom == "{":
            opened.append(index)
        elif atom == "}" and opened:
            closers[opened.pop()] = index
    return closers


def _choices(atoms: list[Atom], start: int, closers: dict[int, int], depth: int) -> list[list[Atom]] | None:
    cuts, index = [start], start + 1
    while index < closers[start]:
        if atoms[index] == ",":
            cuts.append(index)
        index = closers.get(index, index) + 1
    if len(cuts) == 1:
        inner = atoms[start + 1]
        return _sequence(inner) if closers[start] == start + 2 and isinstance(inner, str) else None
    choices: list[list[Atom]] = []
    for left, right in zip(cuts, [*cuts[1:], closers[start]], strict=True):
        choices += _expand(atoms[left + 1 : right], depth + 1)
        limits.BRACES.check(len(choices))
    return choices


def _sequence(text: str) -> list[list[Atom]] | None:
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
        return [[chr(value)] for value in values]
    is_padded = any(re.match(r"-?0\d", end) for end in (match[1], match[2]))
    width = max(len(match[1]), len(match[2])) if is_padded else 0
    return [[f"{value:0{width}d}"] for value in values]

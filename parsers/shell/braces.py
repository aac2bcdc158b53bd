"""Brace expansion, which comes before all other expansion."""

from __future__ import annotations

import re

from parsers.shell.syntax.tree import Literal, Parameter, Part
from parsers.text import braces


def expand_braces(parts: list[Part]) -> list[list[Part]]:
    atoms: list[str | Part] = []
    for part in parts:
        atoms += braces.atoms_of(part.text) if isinstance(part, Literal) and not part.quoted else [part]
    return [_to_parts(word) for word in braces.expand(atoms)]


def _to_parts(atoms: list[str | Part]) -> list[Part]:
    parts: list[Part] = []
    for atom in atoms:
        if isinstance(atom, str):
            _add_bare_text(parts, atom)
        else:
            parts.append(atom)
    return parts


def _add_bare_text(parts: list[Part], text: str) -> None:
    last = parts[-1] if parts else None
    if isinstance(last, Literal) and not last.quoted:
        parts[-1] = Literal(last.text + text, False)
        return
    follows_name = isinstance(last, Parameter) and not last.quoted and last.text[1:].isidentifier()
    if follows_name and isinstance(last, Parameter) and (more := re.match(r"\w+", text)):
        # `$a{b,c}` reads the variables ab and ac.
        parts[-1] = Parameter(last.name + more[0], False, last.text + more[0])
        text = text[more.end() :]
    if text:
        parts.append(Literal(text, False))

"""A word on its way to fields: pieces of text, each marked with what is still to be done to it."""

from __future__ import annotations

import re
from functools import lru_cache

from parsers.text import globbing, holes

QUOTED, BARE, EXPANDED, BOUNDARY = "left alone", "globbed", "split and globbed", "the end of a field"
Piece = tuple[str, str]  # a text and its treatment, which is one of those above
_BLANKS = " \t\n"


def text_of(pieces: list[Piece]) -> str:
    return "".join([text for text, _ in pieces])


def pattern_of(pieces: list[Piece]) -> str:
    return "".join([globbing.quote(text) if treatment == QUOTED else text for text, treatment in pieces])


def as_fields(items: list[str], treatment: str) -> list[Piece]:
    pieces: list[Piece] = []
    for item in items:
        pieces += [(" ", BOUNDARY), (item, treatment)]
    return pieces[1:]


def with_inner_ones_present(pieces: list[Piece]) -> list[Piece]:
    """Only a whole field can be marked as possibly absent. A piece that is joined to earlier text counts as present."""
    whole = text_of(pieces)
    if holes.MAYBE not in whole:
        return pieces
    is_one_line = "\n" not in whole
    joined: list[Piece] = []
    starts_field = True
    for text, treatment in pieces:
        joined.append((text if starts_field and is_one_line else holes.assume_present(text), treatment))
        starts_field = treatment == BOUNDARY or (starts_field and not text)
    return joined


def separated(text: str, separators: str, most_cuts: int = 0) -> list[str]:
    """Fields and the separators between them, in turn."""
    if not separators or not holes.is_known(separators):
        return [text + separators]
    return _separator_pattern(separators).split(text, most_cuts)


@lru_cache(8)
def _separator_pattern(separators: str) -> re.Pattern[str]:
    blank = "".join(character for character in separators if character in _BLANKS)
    visible = re.escape("".join(character for character in separators if character not in _BLANKS))
    if blank and visible:
        separator = f"[{blank}]*+[{visible}][{blank}]*|[{blank}]+"
    else:
        separator = f"[{visible}]" if visible else f"[{blank}]+"
    return re.compile(f"({separator})")


def split_text(chunks: list[str], treatment: str) -> list[Piece]:
    """The pieces of a text that `separated` has cut."""
    pieces: list[Piece] = []
    for position, chunk in enumerate(chunks):
        is_separator = position % 2 == 1
        if is_separator:
            if chunk.strip(_BLANKS):
                pieces.append(("", QUOTED))  # a visible separator ends even an empty field
            pieces.append((chunk, BOUNDARY))
        elif chunk:
            pieces.append((chunk, treatment))
    return pieces


def cut_at_boundaries(pieces: list[Piece]) -> list[list[Piece]]:
    fields: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece[1] == BOUNDARY:
            fields.append([])
        else:
            fields[-1].append(piece)
    return [field for field in fields if field]

"""A reported change as a unified diff, from the file as it was to the file as it is."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

from guard.changes import states
from guard.changes.planning import Undo
from guard.changes.states import ABSENT, SIZE
from guard.changes.survey import Survey

LARGEST_SHOWN = 1_000_000


def unified_diff(undo: Undo, survey: Survey, name: str) -> Iterator[str]:
    original, current = undo.entry.original, undo.current
    if None not in (original.permissions, current.permissions) and original.permissions != current.permissions:
        yield f"mode {original.permissions:o} became {current.permissions:o}"
    if undo.is_only_staged:
        yield "Only the index differs."
        return
    before = b"" if original.version == ABSENT else survey.contents(original.version)
    after = _current_contents(undo)
    if before is None or after is None or len(before) > LARGEST_SHOWN:
        yield "No diff: it is too large, is not a file, or has no copy."
    elif b"\0" in before + after:
        yield f"No diff: it is binary, and had {len(before):,} bytes where it now has {len(after):,}."
    else:
        old, new = (text.decode(errors="replace").splitlines(keepends=True) for text in (before, after))
        old_name = os.devnull if original.version == ABSENT else f"a/{name}"
        new_name = os.devnull if current.version == ABSENT else f"b/{name}"
        yield from (line.removesuffix("\n") for line in difflib.unified_diff(old, new, old_name, new_name))


def _current_contents(undo: Undo) -> bytes | None:
    current = undo.current
    if current.version == ABSENT:
        return b""
    if not states.name_in(current.version) or current.signature[SIZE] > LARGEST_SHOWN:
        return None
    return states.contents_of(undo.entry.place)

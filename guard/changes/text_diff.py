"""A change as a unified diff, from the file as it was to the file as it is."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

from guard.changes import plumbing, states
from guard.changes.git_mirror import kept_object_folders
from guard.changes.plan import Step
from guard.changes.states import ABSENT

LARGEST_SHOWN = 1_000_000


def unified_diff(root: str, step: Step, name: str) -> Iterator[str]:
    original, current = step.original, step.current
    if None not in (original.permissions, current.permissions) and original.permissions != current.permissions:
        yield f"mode {original.permissions:o} became {current.permissions:o}"
    if step.is_back:
        yield "Only the index differs."
        return
    before, after = _original_contents(root, step), b"" if current.version == ABSENT else _small_file(step.place)
    if before is None or after is None or len(before) > LARGEST_SHOWN:
        yield "No diff: it is too large, is not a file, or has no copy."
    elif b"\0" in before + after:
        yield f"No diff: it is binary, and had {len(before):,} bytes where it now has {len(after):,}."
    else:
        old, new = (text.decode(errors="replace").splitlines(keepends=True) for text in (before, after))
        old_name = os.devnull if original.version == ABSENT else f"a/{name}"
        new_name = os.devnull if current.version == ABSENT else f"b/{name}"
        yield from (line.removesuffix("\n") for line in difflib.unified_diff(old, new, old_name, new_name))


def _original_contents(root: str, step: Step) -> bytes | None:
    if step.original.version == ABSENT:
        return b""
    if step.source:
        return _small_file(step.source)
    name = states.name_in(step.original.version)
    return plumbing.blobs(step.top, [name], kept_object_folders(root)).get(name) if step.is_in_git else None


def _small_file(place: str) -> bytes | None:
    is_file = os.path.islink(place) or os.path.isfile(place)
    return states.contents_of(place) if is_file and os.lstat(place).st_size <= LARGEST_SHOWN else None

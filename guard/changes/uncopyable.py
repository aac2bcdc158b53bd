"""Find what a call would lose for good, because it is too much for the journal to copy."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from guard.changes import copies, states
from guard.changes.discarding import is_output_itself
from guard.changes.states import SIZE
from guard.policy.boundary import Boundary
from guard.state import entries_in, store


def uncopyable(boundary: Boundary, session: str, places: Sequence[str]) -> dict[str, str]:
    """Of files and folders that are about to be lost, those that no undo could bring back, each with the reason.

    None of the places may be tool output. What they hold of that, committed files and the conversation's own work do
    not count. Git is asked only if there is too much to copy, and the journal only if there still is.
    """
    if not _causes(boundary, places, lambda file: False):
        return {}
    from guard.changes.authorship import CommittedFiles, OwnWork

    committed = CommittedFiles()
    if not _causes(boundary, places, committed.holds):
        return {}
    own = OwnWork(boundary, session)
    return _causes(boundary, places, lambda file: committed.holds(file) or own.holds(file))


def _causes(boundary: Boundary, places: Sequence[str], is_spared: Callable[[str], bool]) -> dict[str, str]:
    """A place is walked to its end, unless it is itself among the causes by then."""
    large: dict[str, str] = {}
    holders: dict[str, None] = {}
    count = total = 0
    for place in places:
        for file, size in _files_at(boundary, place, is_spared):
            if size > copies.LARGEST_FILE:
                large[file] = f"it is larger than {copies.LARGEST_FILE // 10**6} MB"
                continue
            holders[place] = None
            count, total = count + 1, total + size
            if _excess(count, total):
                break
    excess = _excess(count, total)
    return large | dict.fromkeys(holders if excess else (), excess)


def _excess(count: int, total: int) -> str:
    """Why so many files, of so many bytes in all, cannot be copied. Empty if they can."""
    room = store.MOST_BYTES // 2
    if total > room:
        return f"the call removes over {room // 10**6} MB"
    return f"the call removes over {copies.MOST_LOST_FILES:,} files" if count > copies.MOST_LOST_FILES else ""


def _files_at(boundary: Boundary, place: str, is_spared: Callable[[str], bool]) -> Iterator[tuple[str, int]]:
    """Yield each file with its size. Git's own files are left out, since links keep them whatever their size."""
    pending = [(place, os.path.isdir(place) and not os.path.islink(place))]
    for path, is_folder in pending:
        if path.endswith("/.git"):
            continue
        if not is_folder:
            if not is_spared(path) and (signature := states.signature_of(path)):
                yield path, signature[SIZE]
        elif not is_output_itself(boundary, path, is_folder=True):
            pending += [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries_in(path)]

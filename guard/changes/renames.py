"""Tell which changes are the two ends of a rename. A file that was moved into place may be the only copy."""

from __future__ import annotations

import os
import stat
from functools import cache

from guard.changes import states
from guard.changes.journal import ELSEWHERE, Change
from guard.changes.states import ABSENT, INODE, MODIFIED, TICK

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ctypes

# From <linux/stat.h> and <fcntl.h>.
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX_SIZE, _BTIME_OFFSET = 256, 80


@cache
def _c_library() -> ctypes.CDLL:
    import ctypes

    return ctypes.CDLL(None)


def birth_of(place: str) -> int | None:
    """In nanoseconds. None if the system does not tell."""
    import ctypes
    import struct

    if not hasattr(_c_library(), "statx"):
        seconds = getattr(os.lstat(place), "st_birthtime", None) if os.path.lexists(place) else None
        return None if seconds is None else int(seconds * 10**9)
    answer = ctypes.create_string_buffer(_STATX_SIZE)
    if _c_library().statx(_AT_FDCWD, os.fsencode(place), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
        return None
    if not struct.unpack_from("I", answer)[0] & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds)


def link_renames(changes: list[Change], turn: int) -> None:
    """Set `moved_from` on each change whose file came from elsewhere. The changes are those of one call."""
    left = [change for change in changes if change.before.version != ABSENT and not _keeps_inode(change)]
    by_inode = {change.before.signature[INODE]: change for change in left if change.before.signature}
    by_version = {change.before.version: change for change in left if change.after.version == ABSENT}
    for change in changes:
        after = change.after
        if after.version == ABSENT or not after.signature or _keeps_inode(change) or after.looks_like(change.before):
            continue
        source = by_inode.get(after.signature[INODE])
        # The number of a removed file's inode is soon given to a new one.
        is_unchanged = source is not None and states.is_same_file(source.before.signature, after.signature)
        if not (
            source and source.before.is_folder == after.is_folder and (is_unchanged or _is_older(change, change.since))
        ):
            source = by_version.get(after.version) if states.name_in(after.version) and after.size else None
        if source:
            change.moved_from = source.place
        elif not (after.is_committed or after.version == states.FOLDER) and _is_older(change, min(turn, change.since)):
            is_in_place = change.before.version != ABSENT and not change.before.signature
            change.moved_from = "" if is_in_place or _has_other_name(change.place) else ELSEWHERE


def _keeps_inode(change: Change) -> bool:
    before, after = change.before.signature, change.after.signature
    return bool(before and after) and before[INODE] == after[INODE]


def _is_older(change: Change, moment: int) -> bool:
    """Whether the file that the change left existed, somewhere, at that moment."""
    is_still_there = states.signature_of(change.place)[INODE:] == change.after.signature[INODE:]
    born = birth_of(change.place) if is_still_there else None
    return (change.after.signature[MODIFIED] if born is None else born) + TICK < moment


def _has_other_name(place: str) -> bool:
    try:
        status = os.lstat(place)
    except OSError:
        return False
    return status.st_nlink > 1 and not stat.S_ISDIR(status.st_mode)

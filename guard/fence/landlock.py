"""Landlock, through its three system calls."""

from __future__ import annotations

import ctypes
import os
import stat
import struct
from collections.abc import Iterable

from guard.fence.libc import PATH_ONLY, checked, give_up_new_privileges, libc

OLDEST_ABI = 3  # before it, truncating a file was not restricted
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH = 1, 1

_WRITE_FILE, _REFER, _TRUNCATE = 1 << 1, 1 << 13, 1 << 14
_REMOVE_AND_MAKE = sum(1 << bit for bit in range(4, 13))
_MAKE_BLOCK_DEVICE = 1 << 11
_CONTENTS = _WRITE_FILE | _TRUNCATE
_EVERYTHING = _CONTENTS | _REMOVE_AND_MAKE | _REFER


def is_available() -> bool:
    return int(libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_VERSION)) >= OLDEST_ABI


def restrict(places: Iterable[str], contents_only: Iterable[str]) -> None:
    """From here on, this process and its children can write only at and below these paths.

    In `contents_only`, files can be written, but not made, removed or renamed.
    """
    ruleset = checked(libc.syscall(_CREATE_RULESET, struct.pack("Q", _EVERYTHING), ctypes.c_size_t(8), 0), "Landlock")
    for path in places:
        _allow(ruleset, path, _EVERYTHING & ~_MAKE_BLOCK_DEVICE)
    for path in contents_only:
        _allow(ruleset, path, _CONTENTS)
    give_up_new_privileges()
    checked(libc.syscall(_RESTRICT_SELF, ruleset, 0), "Landlock")
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, PATH_ONLY)
    except OSError:
        return
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights = _CONTENTS
    # A rule that is refused, as for a pipe, grants nothing, so its result does not matter.
    libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0)
    os.close(descriptor)

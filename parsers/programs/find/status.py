"""The tests of find that look at a file's status."""

from __future__ import annotations

import grp
import os
import pwd
import re
import time
from collections.abc import Callable
from datetime import datetime

StatusTest = Callable[[os.stat_result], bool | None]
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "": 512, "k": 2**10, "M": 2**20, "G": 2**30}
_COUNTS = {"-uid": "st_uid", "-gid": "st_gid", "-links": "st_nlink", "-inum": "st_ino"}
_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}


def status_test(word: str, value: str, reference: os.stat_result | None) -> StatusTest | None:
    """None for a test that cannot be decided."""
    try:
        if reference:
            return lambda status: status.st_mtime_ns > reference.st_mtime_ns
        if word == "-newermt":
            moment = datetime.fromisoformat(value).timestamp()
            return lambda status: status.st_mtime > moment
        if word == "-user":
            return _amount_test("-uid", value if value.isdigit() else str(pwd.getpwnam(value).pw_uid))
        if word == "-group":
            return _amount_test("-gid", value if value.isdigit() else str(grp.getgrnam(value).gr_gid))
    except (ValueError, KeyError):
        return None
    if word == "-executable":
        return lambda status: None if status.st_mode & 0o111 else False
    return _permission_test(value) if word == "-perm" else _amount_test(word, value)


def _permission_test(value: str) -> StatusTest | None:
    mode = re.fullmatch(r"([-/+]?)(?:([0-7]{1,4})|([ugoa]*)[+=]([rwxst]+))", value)
    if not mode:
        return None
    who = sum({_WHO[letter] for letter in mode[3]}) if mode[3] and "a" not in mode[3] else _WHO["a"]
    bits = int(mode[2], 8) if mode[2] else who & sum({_WHAT[letter] for letter in mode[4]})
    if mode[1] in ("/", "+"):
        return lambda status: not bits or bool(status.st_mode & bits)
    return lambda status: status.st_mode & (bits if mode[1] else 0o7777) == bits


def _amount_test(word: str, value: str) -> StatusTest | None:
    amount = re.fullmatch(r"([-+]?)([0-9]{1,15})([cwbkMG]?)", value)
    age = re.fullmatch(r"-([amc])(time|min)", word)
    if not amount or not (age or word == "-size" or word in _COUNTS):
        return None
    wanted = int(amount[2])

    def test(status: os.stat_result) -> bool | None:
        if age:
            elapsed = (time.time() - getattr(status, f"st_{age[1]}time")) / (86400 if age[2] == "time" else 60)
            if age[2] == "min" and abs(elapsed - wanted) <= 1:
                return None  # it may cross the line before the command runs
            actual = int(elapsed)
        else:
            actual = getattr(status, _COUNTS[word]) if word in _COUNTS else -(-status.st_size // _SIZE_UNITS[amount[3]])
        return {"+": actual > wanted, "-": actual < wanted, "": actual == wanted}[amount[1]]

    return test

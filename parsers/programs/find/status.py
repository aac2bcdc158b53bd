"""The tests of find that look at a file's status."""

from __future__ import annotations

import grp
import math
import os
import pwd
import re
import time
from collections.abc import Callable
from datetime import datetime

from parsers.model.answers import Answer

StatusTest = Callable[[os.stat_result], Answer]
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "": 512, "k": 2**10, "M": 2**20, "G": 2**30}
_COUNTS = {"-uid": "st_uid", "-gid": "st_gid", "-links": "st_nlink", "-inum": "st_ino"}
_SECONDS = {"time": 86400, "min": 60}
_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}


def status_test(word: str, value: str, reference: os.stat_result | None) -> StatusTest | None:
    """None for a test that cannot be decided. `reference` is the file after `-newer`."""
    if reference:
        return lambda status: status.st_mtime_ns > reference.st_mtime_ns
    if word == "-newermt":
        return _moment_test(value)
    if word in ("-user", "-group"):
        return _owner_test(word, value)
    if word == "-executable":
        return lambda status: None if status.st_mode & 0o111 else False
    if word == "-perm":
        return _permission_test(value)
    return _amount_test(word, value)


def _moment_test(value: str) -> StatusTest | None:
    try:
        moment = datetime.fromisoformat(value).timestamp()
    except ValueError:
        return None
    return lambda status: status.st_mtime > moment


def _owner_test(word: str, value: str) -> StatusTest | None:
    try:
        if word == "-user":
            return _amount_test("-uid", value if value.isdigit() else str(pwd.getpwnam(value).pw_uid))
        return _amount_test("-gid", value if value.isdigit() else str(grp.getgrnam(value).gr_gid))
    except (ValueError, KeyError):
        return None


def _permission_test(value: str) -> StatusTest | None:
    mode = re.fullmatch(r"([-/+]?)(?:([0-7]{1,4})|([ugoa]*)[+=]([rwxst]+))", value)
    if not mode:
        return None
    manner, octal, who, what = mode.groups()
    bits = int(octal, 8) if octal else _union(_WHO, who or "a") & _union(_WHAT, what)
    if manner == "-":
        return lambda status: status.st_mode & bits == bits
    if manner:
        return lambda status: not bits or bool(status.st_mode & bits)
    return lambda status: status.st_mode & 0o7777 == bits


def _union(bits: dict[str, int], letters: str) -> int:
    union = 0
    for letter in letters:
        union |= bits[letter]
    return union


def _amount_test(word: str, value: str) -> StatusTest | None:
    amount = re.fullmatch(r"([-+]?)([0-9]{1,15})([cwbkMG]?)", value)
    if not amount:
        return None
    sign, wanted, unit = amount[1], int(amount[2]), amount[3]
    if word == "-size":
        return lambda status: compare(math.ceil(status.st_size / _SIZE_UNITS[unit]), sign, wanted)
    if word in _COUNTS:
        return lambda status: compare(getattr(status, _COUNTS[word]), sign, wanted)
    age = re.fullmatch(r"-([amc])(time|min)", word)
    return _age_test(f"st_{age[1]}time", age[2], sign, wanted) if age else None


def _age_test(field: str, unit: str, sign: str, wanted: int) -> StatusTest:
    def test(status: os.stat_result) -> Answer:
        elapsed = (time.time() - getattr(status, field)) / _SECONDS[unit]
        if unit == "min" and abs(elapsed - wanted) <= 1:
            return None  # it may cross the line before the command runs
        return compare(int(elapsed), sign, wanted)

    return test


def compare(actual: int, sign: str, wanted: int) -> bool:
    """As find reads `+N`, `-N` and `N`."""
    if sign == "+":
        return actual > wanted
    if sign == "-":
        return actual < wanted
    return actual == wanted

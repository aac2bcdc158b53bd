"""find's tests of size, age, owner and mode. Where GNU's and BSD's round differently, the answer is unknown."""

from __future__ import annotations

import grp
import math
import os
import pwd
import re
import stat
import time
from collections.abc import Callable, Iterable
from datetime import datetime

from parsers.machine import LINK
from parsers.model.answers import Answer
from parsers.model.call import Call
from parsers.programs.find.predicates import Entry, Test, compare, undecided
from parsers.programs.statuses import Statuses

StatusTest = Callable[[os.stat_result], Answer]
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "": 512, "k": 2**10, "M": 2**20, "G": 2**30}
_COUNTS = {"-uid": "st_uid", "-gid": "st_gid"}
_SECONDS = {"time": 86400, "min": 60}
_LONGEST_WAIT = 600  # seconds that may pass before find runs
_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}


def status_test(call: Call, word: str, value: str) -> Test:
    statuses = Statuses(call.files)
    if word == "-newer":
        check = _newer_test(statuses.of(value, follow=False))
    elif word == "-newermt":
        check = None if "TZ" in call.environment else _moment_test(value)
    else:
        check = _attribute_test(word, value, counts_from_midnight="-daystart" in call.arguments)
    if check is None:
        return undecided

    def test(entry: Entry) -> Answer:
        status = statuses.of(entry.path, follow=entry.kind != LINK)
        return None if status is None else check(status)

    return test


def _newer_test(reference: os.stat_result | None) -> StatusTest | None:
    if reference is None or stat.S_ISLNK(reference.st_mode):
        return None
    return lambda status: status.st_mtime_ns > reference.st_mtime_ns


def _moment_test(value: str) -> StatusTest | None:
    try:
        moment = datetime.fromisoformat(value).timestamp()
    except (ValueError, OverflowError):
        return None
    return lambda status: status.st_mtime > moment


def _attribute_test(word: str, value: str, counts_from_midnight: bool) -> StatusTest | None:
    """None for a test that is not worked out, such as `-atime`, which any reader may change."""
    if word in ("-user", "-group"):
        return _owner_test(word, value)
    if word == "-executable":
        return lambda status: {0: False, 0o111: True}.get(status.st_mode & 0o111)
    if word == "-perm":
        return _permission_test(value)
    amount = re.fullmatch(r"([-+]?[0-9]{1,15})([cwbkMG]?)", value)
    if amount and word == "-size":
        return lambda status: _agreed(_sizes(status.st_size, amount[2]), amount[1])
    if not amount or amount[2]:
        return None
    if word in _COUNTS:
        return lambda status: compare(getattr(status, _COUNTS[word]), value)
    if not (age := re.fullmatch(r"-([mc])(time|min)", word)):
        return None
    field, unit, slack = f"st_{age[1]}time", _SECONDS[age[2]], _SECONDS["time"] * counts_from_midnight
    return lambda status: _agreed(_ages(time.time() - getattr(status, field), unit, slack), value)


def _sizes(size: int, unit: str) -> list[float]:
    """GNU's find rounds up to the unit. BSD's does so only with blocks."""
    exact = size / _SIZE_UNITS[unit]
    return [math.ceil(exact), exact] if unit else [math.ceil(exact)]


def _ages(seconds: float, unit: int, slack: int) -> range:
    return range(math.floor(seconds / unit), math.ceil((seconds + slack + _LONGEST_WAIT) / unit) + 1)


def _agreed(readings: Iterable[float], wanted: str) -> Answer:
    answers = {compare(reading, wanted) for reading in readings}
    return answers.pop() if len(answers) == 1 else None


def _owner_test(word: str, value: str) -> StatusTest | None:
    try:
        if word == "-user":
            user = int(value) if value.isdigit() else pwd.getpwnam(value).pw_uid
            return lambda status: status.st_uid == user
        group = int(value) if value.isdigit() else grp.getgrnam(value).gr_gid
        return lambda status: status.st_gid == group
    except (ValueError, KeyError):
        return None


def _permission_test(value: str) -> StatusTest | None:
    mode = re.fullmatch(r"([-/]?)(?:([0-7]{1,4})|([ugoa]+)[+=]([rwxst]+))", value)
    if not mode:
        return None
    manner, octal, who, what = mode.groups()
    bits = int(octal, 8) if octal else _union(_WHO, who) & _union(_WHAT, what)
    if manner == "-":
        return lambda status: status.st_mode & bits == bits
    if manner:
        return lambda status: not bits or bool(status.st_mode & bits)
    return lambda status: stat.S_IMODE(status.st_mode) == bits


def _union(bits: dict[str, int], letters: str) -> int:
    union = 0
    for letter in letters:
        union |= bits[letter]
    return union

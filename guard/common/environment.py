"""The environment that a call is judged in: the process's own, unless a caller of the Python interface gave another."""

from __future__ import annotations

import os
from _thread import _local  # which is `threading.local`
from collections.abc import Callable, Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")


class _Given(_local):
    variables: Mapping[str, str] = os.environ


_given = _Given()


def variables() -> Mapping[str, str]:
    return _given.variables


def variable(name: str) -> str:
    """Empty if it is not set. A client that has no variable for something gives an empty name."""
    return _given.variables.get(name, "") if name else ""


def expand_home(path: str) -> str:
    home = variable("HOME")
    if home and (path == "~" or path.startswith("~/")):
        return home.rstrip("/") + path[1:] or "/"
    return os.path.expanduser(path)


def within(given: Mapping[str, str], action: Callable[[], Result]) -> Result:
    """Other threads do not see the change."""
    outer, _given.variables = _given.variables, given
    try:
        return action()
    finally:
        _given.variables = outer

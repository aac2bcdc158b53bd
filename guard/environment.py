"""The environment that a call is judged in: the process's own, unless a caller of the Python interface gave another."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

_given: ContextVar[Mapping[str, str]] = ContextVar("environment", default=os.environ)


def variables() -> Mapping[str, str]:
    return _given.get()


def variable(name: str) -> str:
    """Empty if it is not set."""
    return variables().get(name, "")


def expand_home(path: str) -> str:
    home = variable("HOME")
    if home and (path == "~" or path.startswith("~/")):
        return home.rstrip("/") + path[1:] or "/"
    return os.path.expanduser(path)


def within(given: Mapping[str, str], action: Callable[[], Result]) -> Result:
    """Other threads do not see the change."""
    token = _given.set(given)
    try:
        return action()
    finally:
        _given.reset(token)

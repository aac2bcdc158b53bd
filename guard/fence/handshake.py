"""How a process asks whether a supervisor watches it: by making a folder that cannot exist, which one answers.

A variable would not do, since anyone can set it.
"""

from __future__ import annotations

import os
from binascii import crc32

from guard.policy.boundary import Boundary
from guard.policy.pin import Pins

PREFIX = "/dev/null/writeguard-"
CONVERSATION = f"{PREFIX}conversation/"  # followed by its name, with which the hook tells the supervisor of it


def for_boundary(boundary: Boundary) -> str:
    """The path that only a supervisor with the same limits answers."""
    limits = ascii((boundary.home, boundary.policy.hash, _without_labels(boundary.pins)))
    return f"{PREFIX}{crc32(limits.encode()):08x}"


def _without_labels(pins: Pins) -> object:
    layers = [(pin.scopes, [rule.text for rule in pin.places.rules]) for pin in pins.layers]
    return layers, pins.worktree


def is_answered(path: str) -> bool:
    try:
        os.mkdir(path)
    except OSError:
        return False
    return True

"""How a process asks whether a supervisor watches it: by making a folder that cannot exist, which one answers.

A variable would not do, since anyone can set it.
"""

from __future__ import annotations

import os
from binascii import crc32

from guard.policy.boundary import Boundary

PREFIX = "/dev/null/writeguard-"
CONVERSATION = f"{PREFIX}conversation/"  # followed by its name, with which the hook tells the supervisor of it


def for_boundary(boundary: Boundary) -> str:
    """Only a supervisor that holds the same limits answers it."""
    pins = [(pin.scopes, [rule.text for rule in pin.places.rules]) for pin in boundary.pins.layers]
    limits = ascii((boundary.home, boundary.policy.hash, pins))
    return f"{PREFIX}{crc32(limits.encode()):08x}"


def is_answered(greeting: str) -> bool:
    try:
        os.mkdir(greeting)
    except OSError:
        return False
    return True

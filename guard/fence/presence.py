"""What the hook asks the exact fence, and tells it."""

from __future__ import annotations

import os
import re
import sys

from guard.clients.client import FENCED_VARIABLE
from guard.clients.registry import CLIENTS
from guard.common import environment
from guard.fence.exact import handshake

# Words and quoted text in which the outer shell finds nothing to run and nowhere to write.
_PLAIN_WORDS = r"""(?:[\w \t./:=,+@%*?~{}\[\]-]|'[^']*'|"[^"`$\\]*")*"""
_SOLE_RUN = rf"\s*writeguard run -- {_PLAIN_WORDS}\s*"


def is_fence_certain(command: str, has_prefix: bool) -> bool:
    """`has_prefix` says that the call is a shell command which its client runs through the fence's launcher."""
    is_sent_there = (has_prefix and _launcher_exists()) or re.fullmatch(_SOLE_RUN, command)
    if sys.platform != "linux" or not (is_sent_there or environment.variable(FENCED_VARIABLE)):
        return False
    if handshake.is_answered(handshake.PREFIX):
        return True
    from guard.fence.exact import probe

    return bool(is_sent_there) and not probe.obstacle()


def is_static_fence(has_prefix: bool) -> bool:
    """Whether the call will run under Seatbelt or the coarser fence, which know nothing of branch moves."""
    if not (has_prefix or environment.variable(FENCED_VARIABLE)):
        return False
    return not is_fence_certain("", has_prefix)


def note_conversation(session: str) -> None:
    """A fence around the whole client then holds this conversation's pin and grants. Elsewhere it does nothing."""
    if environment.variable(FENCED_VARIABLE) and "\0" not in session:
        handshake.is_answered(handshake.CONVERSATION + session)


def _launcher_exists() -> bool:
    import shutil

    launchers = [environment.variable(client.prefix_variable) for client in CLIENTS]
    path = environment.variable("PATH")
    return any(os.path.basename(name) == "writeguard-shell" and shutil.which(name, path=path) for name in launchers)

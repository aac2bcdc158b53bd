"""What the hook asks the exact fence, and tells it."""

from __future__ import annotations

import os
import re
import sys

from guard.clients import FENCED_VARIABLE, entries
from guard.clients.adapter import Adapter
from guard.clients.registry import CLIENTS, installer_of
from guard.common import environment
from guard.common.checkouts import text_of
from guard.fence import handshake
from guard.state import cache_folder
from parsers.machine.cache import cached

# Words and quoted text in which the outer shell finds nothing to run and nowhere to write.
_PLAIN_WORDS = r"""(?:[\w \t./:=,+@%*?~{}\[\]-]|'[^']*'|"[^"`$\\]*")*"""
_SOLE_RUN = rf"\s*writeguard run -- {_PLAIN_WORDS}\s*"


def can_record(adapter: Adapter, root: str) -> bool:
    """False where the client's own sandbox keeps the state read-only, so that the supervisor cannot keep copies."""
    files = [entries.settings_at(adapter, path) for path in entries.loaded_paths(adapter, root)]
    if not any(isinstance(sandbox := settings.get("sandbox"), dict) and sandbox.get("enabled") for settings in files):
        return True
    return installer_of(adapter).sandbox_opens_state(files)


def is_fence_certain(command: str, has_prefix: bool) -> bool:
    """`has_prefix` says that the call is a shell command which its client runs through the fence's launcher."""
    is_sent_there = (has_prefix and _launcher_exists()) or re.fullmatch(_SOLE_RUN, command)
    if sys.platform != "linux" or not (is_sent_there or environment.variable(FENCED_VARIABLE)):
        return False
    if handshake.is_answered(handshake.PREFIX):
        return True
    return bool(is_sent_there) and not cached(cache_folder(), "fence-obstacle", _surroundings(), _obstacle)


def _obstacle() -> str:
    from guard.fence.exact import probe

    return probe.obstacle()


def _surroundings() -> bytes:
    """What decides whether the exact fence can start: the kernel, the container, the user and the filters in force."""
    filters = [line for line in text_of("/proc/self/status").splitlines() if line.startswith("Seccomp")]
    kernel = [text_of(f"/proc/sys/kernel/{name}") for name in ("random/boot_id", "yama/ptrace_scope")]
    return ascii((kernel, filters, os.getuid(), os.path.realpath("/proc/self/ns/mnt").rpartition("/")[2])).encode()


def is_static_fence(has_prefix: bool) -> bool:
    """Whether the call will run under Seatbelt or the coarser fence, which know nothing of branch moves."""
    if not (has_prefix or environment.variable(FENCED_VARIABLE)):
        return False
    return not is_fence_certain("", has_prefix)


def note_conversation(session: str) -> None:
    """Tell a fence around the whole client to hold this conversation's pin and grants."""
    if environment.variable(FENCED_VARIABLE) and "\0" not in session:
        handshake.is_answered(handshake.CONVERSATION + session)


def _launcher_exists() -> bool:
    for name in (environment.variable(client.prefix_variable) for client in CLIENTS):
        folders = [""] if "/" in name else environment.variable("PATH").split(os.pathsep)
        if name.endswith(entries.LAUNCHER) and any(os.access(os.path.join(f, name), os.X_OK) for f in folders):
            return True
    return False

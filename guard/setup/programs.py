"""How a client's settings name this installation's programs."""

from __future__ import annotations

import os
import shlex
import sys
import sysconfig

from guard.clients.adapter import Adapter
from guard.clients.entries import LAUNCHER, LOCAL, SHARED
from guard.clients.hook_command import HookCommand
from guard.common import GuardError

_OPTIONS = "-EP"  # Python's options that keep a project's modules out of ours


def program_path(name: str) -> str:
    folders = [
        os.path.dirname(os.path.realpath(sys.argv[0])),
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", "posix_user"),
    ]
    for folder in folders:
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            return path
    raise GuardError(f"{name} is not installed beside {sys.executable}; install the writeguard package first")


def hook_command(adapter: Adapter, reach: str, with_fence: bool) -> HookCommand:
    arguments = ["--agent", adapter.ENTRY_NAME or adapter.name]
    if reach == SHARED:  # a team's settings cannot hold one machine's paths
        if adapter.SHARED_FILE:
            arguments.append("--shared")
        return HookCommand(reach, [], "writeguard-hook", arguments, LAUNCHER if with_fence else "")
    if reach != LOCAL:
        arguments.append("--user")
    launcher = program_path(LAUNCHER) if with_fence else ""
    return HookCommand(reach, [sys.executable, _OPTIONS], program_path("writeguard-hook"), arguments, launcher)


def status_command(reach: str) -> str:
    return "writeguard status" if reach == SHARED else shlex.join([program_path("writeguard"), "status"])

"""Install and remove the hook."""

from __future__ import annotations

import os
import sys
import sysconfig
from pathlib import Path

from guard.clients.adapter import Adapter
from guard.clients.entries import LOCAL, SHARED, USER, launcher_in, settings_path
from guard.clients.hook_command import HookCommand
from guard.clients.registry import installer_of
from guard.common.errors import GuardError
from guard.setup import git_exclude
from guard.setup.settings import SettingsFile, without_ours


def settings_file(adapter: Adapter, reach: str, root: str) -> SettingsFile:
    return SettingsFile(adapter, Path(settings_path(adapter, reach, root)))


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


def wiring_for(adapter: Adapter, reach: str, with_fence: bool) -> HookCommand:
    arguments = ["--agent", adapter.ENTRY_NAME or adapter.name]
    if reach == USER:
        arguments.append("--user")
    if reach == SHARED:  # a team's settings cannot hold one machine's paths
        return HookCommand(reach, [], "writeguard-hook", arguments, "writeguard-shell" if with_fence else "")
    launcher = program_path("writeguard-shell") if with_fence else ""
    interpreter = [sys.executable, "-EP"]  # these options keep a project's modules out of ours
    return HookCommand(reach, interpreter, program_path("writeguard-hook"), arguments, launcher)


def other_way_to_fence(adapter: Adapter) -> str:
    if installer_of(adapter).CAN_LAUNCH:
        return f"start it with `writeguard launch --fence -- {adapter.client.programs[0]}`"
    return "a single command can be fenced with `writeguard run --`"


def subfolder_gap(adapter: Adapter) -> tuple[str, str]:
    """What a team's settings leave open, for a client that keeps them apart, and the remedy."""
    return (
        f"{adapter.client.title} does not load {adapter.SHARED_FILE} when it is started in a subfolder, and then "
        "runs unguarded",
        "each member runs `writeguard install --user` once, or enables the plugin; no call is judged twice",
    )


def install(adapter: Adapter, reach: str, root: str, with_fence: bool) -> Path:
    if with_fence and not adapter.CAN_FENCE:
        raise GuardError(f"the fence cannot be installed in {adapter.client.title}; {other_way_to_fence(adapter)}")
    file = settings_file(adapter, reach, root)
    wiring = wiring_for(adapter, reach, with_fence or bool(launcher_in(adapter, file.settings)))
    file.save(installer_of(adapter).merged(without_ours(adapter, file.settings), wiring, str(file.path)))
    if reach == LOCAL:
        git_exclude.exclude(file.path)
    return file.path


def uninstall(adapter: Adapter, reach: str, root: str, only_fence: bool) -> Path | None:
    """None if it was not installed there."""
    file = settings_file(adapter, reach, root)
    if not file.has_ours:
        return None
    file.remove_ours()
    git_exclude.include_again(file.path)
    return install(adapter, reach, root, with_fence=False) if only_fence else file.path

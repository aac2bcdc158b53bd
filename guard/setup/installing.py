"""Install and remove the hook."""

from __future__ import annotations

import os
import shlex
import sys
import sysconfig
from pathlib import Path
from typing import TYPE_CHECKING

from guard.agents import claude
from guard.errors import GuardError
from guard.policy.protected import client_home
from guard.setup import excluding
from guard.setup.settings import FENCE_VARIABLE, PREFIX_VARIABLE, SettingsFile, without_ours

if TYPE_CHECKING:
    from guard.agents.adapters import Adapter

LOCAL, SHARED, USER = "local", "shared", "user"


def settings_path(adapter: Adapter, reach: str, root: str) -> Path:
    if reach == USER:
        folder, _, name = adapter.USER_FILE.partition("/")
        return Path(client_home(folder), name)
    return Path(root, claude.SHARED_FILE if adapter.NAME == "claude" and reach == SHARED else adapter.PROJECT_FILE)


def program_path(name: str) -> str:
    folders = [
        os.path.dirname(os.path.realpath(sys.argv[0])),
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", "posix_user"),
    ]
    path = next((path for folder in folders if os.path.isfile(path := os.path.join(folder, name))), None)
    if path is None:
        raise GuardError(f"{name} is not installed beside {sys.executable}; install the writeguard package first")
    return path


def _hook_command(reach: str) -> str:
    """A team's settings cannot hold one machine's paths. Elsewhere, -E and -P keep a project's modules out of ours."""
    if reach == SHARED:
        return "PYTHONPATH= writeguard-hook"
    return shlex.join([sys.executable, "-EP", program_path("writeguard-hook"), *["--user"] * (reach == USER)])


def install(adapter: Adapter, reach: str, root: str, with_fence: bool) -> Path:
    file = SettingsFile(settings_path(adapter, reach, root))
    settings = without_ours(file.settings)
    had_fence = settings.get("env") != file.settings.get("env")
    groups = adapter.hooks(_hook_command(reach))
    if with_fence or had_fence:
        if adapter.NAME != "claude":
            raise GuardError(
                "--fence works through Claude Code's shell prefix; other agents can use `writeguard run --`"
            )
        if prefix := settings.get("env", {}).get(PREFIX_VARIABLE):
            raise GuardError(f"{file.path} already sets {PREFIX_VARIABLE} to {prefix}, and there can be only one")
        launcher, hook = (
            name if reach == SHARED else program_path(name) for name in ("writeguard-shell", "writeguard-hook")
        )
        settings["env"] = settings.get("env", {}) | {PREFIX_VARIABLE: launcher, FENCE_VARIABLE: reach}
        groups = claude.hooks(hook, is_direct=True)
        for group in groups.values() if reach == USER else ():
            group["hooks"][0]["args"] = ["--user"]
    if adapter.NAME in ("copilot", "cursor"):
        settings.setdefault("version", 1)
    for event, group in groups.items():
        settings.setdefault("hooks", {}).setdefault(event, []).append(group)
    file.save(settings)
    if reach == LOCAL:
        excluding.exclude(file.path)
    return file.path


def uninstall(adapter: Adapter, reach: str, root: str, only_fence: bool) -> Path | None:
    """None if it was not installed there."""
    file = SettingsFile(settings_path(adapter, reach, root))
    if not file.has_ours:
        return None
    file.remove_ours()
    excluding.include_again(file.path)
    return install(adapter, reach, root, with_fence=False) if only_fence else file.path

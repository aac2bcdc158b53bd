"""Install and remove the hook."""

from __future__ import annotations

import os
import sys
import sysconfig
from pathlib import Path

from guard.agents.adapter import Adapter
from guard.agents.wiring import LOCAL, SHARED, USER, Wiring
from guard.errors import GuardError
from guard.setup import excluding
from guard.setup.settings import Settings, SettingsFile, fence_prefixes, without_ours


def settings_path(adapter: Adapter, reach: str, root: str) -> Path:
    if reach == USER:
        return Path(adapter.client.home(), adapter.USER_FILE)
    if reach == SHARED and adapter.SHARED_FILE:
        return Path(root, adapter.SHARED_FILE)
    return Path(root, adapter.PROJECT_FILE)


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


def wiring_for(adapter: Adapter, reach: str, with_fence: bool) -> Wiring:
    arguments = ["--agent", adapter.NAME]
    if reach == USER:
        arguments.append("--user")
    if reach == SHARED:  # a team's settings cannot hold one machine's paths
        return Wiring(reach, [], "writeguard-hook", arguments, "writeguard-shell" if with_fence else "")
    launcher = program_path("writeguard-shell") if with_fence else ""
    interpreter = [sys.executable, "-EP"]  # these options keep a project's modules out of ours
    return Wiring(reach, interpreter, program_path("writeguard-hook"), arguments, launcher)


def _merge(settings: Settings, additions: Settings, path: Path) -> None:
    for name, value in additions.get("env", {}).items():
        if taken := settings.get("env", {}).get(name):
            raise GuardError(f"{path} already sets {name} to {taken}, and there can be only one")
        settings.setdefault("env", {})[name] = value
    if "version" in additions:
        settings.setdefault("version", additions["version"])
    for event, groups in additions["hooks"].items():
        settings.setdefault("hooks", {}).setdefault(event, []).extend(groups)


def install(adapter: Adapter, reach: str, root: str, with_fence: bool) -> Path:
    if with_fence and not adapter.CAN_FENCE:
        raise GuardError(f"the fence cannot be installed in {adapter.client.title}; use `writeguard run --`")
    file = SettingsFile(settings_path(adapter, reach, root))
    had_fence = bool(fence_prefixes(file.settings))
    settings = without_ours(file.settings)
    _merge(settings, adapter.additions(wiring_for(adapter, reach, with_fence or had_fence)), file.path)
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

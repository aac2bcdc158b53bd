"""Whether the fence suits a client here: for the default of `init` and `launch`, and when the user asks for it."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.registry import installer_of
from guard.common import GuardError
from guard.common.environment import variable


def other_way_to_fence(adapter: Adapter) -> str:
    if installer_of(adapter).CAN_LAUNCH:
        return f"start it with `writeguard launch --fence -- {adapter.client.programs[0]}`"
    return "a single command can be fenced with `writeguard run --`"


def has_own_sandbox(adapter: Adapter, folder: str, arguments: Sequence[str] = ()) -> bool:
    """Whether the client, started in `folder` with these arguments, runs its commands in a sandbox of its own."""
    installer = installer_of(adapter)
    return installer.has_sandbox([installer.settings_in(path) for path in installer.settings_paths(folder)], arguments)


def clash(adapter: Adapter, folder: str, arguments: Sequence[str] = ()) -> str:
    """Why the fence cannot work together with the client's own sandbox, or "" if it can.

    A launcher runs inside that sandbox, which only Linux allows. A fence around the client keeps it from starting.
    """
    if (adapter.CAN_FENCE and sys.platform == "linux") or not has_own_sandbox(adapter, folder, arguments):
        return ""
    title, switch = adapter.client.title, installer_of(adapter).SANDBOX_SWITCH
    if adapter.CAN_FENCE:
        problem = f"on a Mac the fence cannot start inside {title}'s own sandbox, so every command would fail"
    else:
        problem = f"{title}'s own sandbox cannot start inside the fence"
    return f"{problem}; to use the fence in its place, {switch}"


def check_installable(adapter: Adapter, folder: str) -> None:
    if not adapter.CAN_FENCE:
        raise GuardError(f"the fence cannot be installed in {adapter.client.title}; {other_way_to_fence(adapter)}")
    if problem := clash(adapter, folder):
        raise GuardError(f"{problem}; to keep that sandbox, go without the fence (`writeguard uninstall --fence`)")


def obstacle_to_default(adapter: Adapter, folder: str, arguments: Sequence[str] = ()) -> str:
    """Why the fence is not used unless the user asks for it, or "" if it is."""
    from guard.fence.coverage import exact_obstacle

    if problem := clash(adapter, folder, arguments):
        return problem
    if prefix := _foreign_prefix(adapter, folder):
        return f"it would displace your {adapter.client.prefix_variable}, {prefix}"
    if obstacle := exact_obstacle():
        return f"the exact fence does not work here ({obstacle}); --fence takes the weaker one, if there is one"
    return ""


def _foreign_prefix(adapter: Adapter, folder: str) -> str:
    name = adapter.client.prefix_variable
    files = [entries.settings_at(adapter, path) for path in entries.loaded_paths(adapter, folder)] if name else []
    prefixes = [variable(name), *(str(settings.get("env", {}).get(name, "")) for settings in files)]
    return next((prefix for prefix in prefixes if prefix and not prefix.endswith(entries.LAUNCHER)), "")

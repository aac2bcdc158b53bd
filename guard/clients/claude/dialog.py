"""When Claude Code is sure to put a hook's `ask` to a person."""

from __future__ import annotations

import re

from guard.clients import entries
from guard.clients.adapter import Adapter
from guard.clients.event import Event
from guard.common.environment import variable

_MANUAL_MODES = ("default", "manual", "acceptEdits", "plan")
# The first version known to show the dialog in each other mode. Earlier ones approved the call themselves.
_ASKS_SINCE = {"auto": (2, 1, 211), "bypassPermissions": (2, 1, 358), "dontAsk": (2, 1, 358)}


def obstacle(adapter: Adapter, event: Event) -> str:
    if variable("CLAUDE_CODE_SESSION_ATTENDED") == "0" or variable("CLAUDE_CODE_ENTRYPOINT").startswith("sdk"):
        return "Claude Code is running headless"
    mode = str(event.payload.get("permission_mode") or "default")
    if mode not in _MANUAL_MODES and (mode not in _ASKS_SINCE or _version() < _ASKS_SINCE[mode]):
        return f"in {mode} mode this version of Claude Code may approve the call itself"
    for path in entries.loaded_paths(adapter, event.launch_folder or event.cwd):
        groups = entries.settings_at(adapter, path).get("hooks", {}).get("PermissionRequest", [])
        if any(isinstance(group, dict) and entries.matches(group, "Bash") and _may_answer(group) for group in groups):
            return f"a PermissionRequest hook in {path} may answer in the user's place"
    return ""


def _may_answer(group: dict[str, list[object]]) -> bool:
    """A hook that runs in the background, as one that only rings a bell may, decides nothing."""
    return any(isinstance(hook, dict) and not hook.get("async") for hook in group.get("hooks", []))


def _version() -> tuple[int, ...]:
    match = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", variable("AI_AGENT"))
    return tuple(map(int, match.groups())) if match else ()

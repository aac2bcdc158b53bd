"""What makes Claude Code drop a whole settings file, with the hooks in it. The usual settings are covered, not all."""

from __future__ import annotations

import json

from guard.clients.installer import setting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.clients.event import Payload

_TYPES: dict[tuple[type, str], str] = {
    (str, "a string"): """
        agent apiKeyHelper awsAuthRefresh awsCredentialExport language minimumVersion model otelHeadersHelper
        outputStyle plansDirectory statusLine.command""",
    (bool, "true or false"): """
        alwaysThinkingEnabled autoMemoryEnabled disableAllHooks enableAllProjectMcpServers fastMode includeCoAuthoredBy
        includeGitInstructions respectGitignore showTurnDuration spinnerTipsEnabled sandbox.allowUnsandboxedCommands
        sandbox.autoAllowBashIfSandboxed sandbox.enabled sandbox.network.allowLocalBinding""",
    (int, "a whole number"): "cleanupPeriodDays",
    (list, "a list"): """
        availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers enabledMcpjsonServers
        permissions.additionalDirectories permissions.allow permissions.ask permissions.deny sandbox.excludedCommands
        sandbox.filesystem.allowWrite sandbox.filesystem.denyRead sandbox.filesystem.denyWrite
        sandbox.network.allowedDomains sandbox.network.allowUnixSockets""",
    (dict, "an object"): """
        enabledPlugins fileSuggestion modelOverrides permissions pluginConfigs sandbox spinnerVerbs statusLine
        worktree""",
}
_CHOICES = {
    "autoUpdatesChannel": ("latest", "stable", "rc"),
    "defaultShell": ("bash", "powershell"),
    "permissions.defaultMode": ("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"),
    "permissions.disableBypassPermissionsMode": ("disable",),
}
# A faulty hook is only skipped, except at the events where it could have stopped a call.
_STRICT_EVENTS = ("PreToolUse", "PermissionRequest")
_NEEDED_BY_HOOK_TYPE = {"command": "command", "prompt": "prompt", "agent": "prompt", "http": "url", "mcp_tool": "tool"}


def flaw_in(settings: Payload) -> str:
    """The first thing that the client would not accept, or ""."""
    return _wrong_type(settings) or _wrong_value(settings) or _wrong_hook(settings)


def _wrong_type(settings: Payload) -> str:
    for (kind, wanted), names in _TYPES.items():
        for name in names.split():
            *path, key = name.split(".")
            holder = setting([settings], *path)
            if isinstance(holder, dict) and key in holder and type(holder[key]) is not kind:
                return f"`{name}` must be {wanted}"
    return ""


def _wrong_value(settings: Payload) -> str:
    for name, choices in _CHOICES.items():
        if setting([settings], *name.split(".")) not in (None, *choices):
            return f"`{name}` must be one of {', '.join(map(json.dumps, choices))}"
    if "statusLine" in settings and settings["statusLine"].get("type") != "command":
        return '`statusLine.type` must be "command"'
    for name, value in settings.get("enabledPlugins", {}).items():
        if not isinstance(value, bool | list):
            return f"`enabledPlugins.{name}` must be true or false"
    return ""


def _wrong_hook(settings: Payload) -> str:
    for event_name in _STRICT_EVENTS:
        for number, group in enumerate(settings.get("hooks", {}).get(event_name, []), 1):
            if not _is_valid_group(group):
                return f"item {number} of `hooks.{event_name}` is not a valid hook"
    return ""


def _is_valid_group(group: object) -> bool:
    if not isinstance(group, dict) or "hooks" not in group:
        return False
    return isinstance(group.get("matcher", ""), str) and all(map(_is_valid_hook, group["hooks"]))


def _is_valid_hook(hook: object) -> bool:
    if not isinstance(hook, dict):
        return False
    needed, timeout = _NEEDED_BY_HOOK_TYPE.get(str(hook.get("type"))), hook.get("timeout", 1)
    return needed is not None and isinstance(hook.get(needed), str) and type(timeout) in (int, float) and timeout > 0

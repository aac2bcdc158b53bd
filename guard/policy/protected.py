"""What no policy, scope or grant makes writable: all that could switch the guard off."""

from __future__ import annotations

import os
import sys

import guard
import parsers
from guard.policy.checkouts import Checkouts
from guard.policy.model import POLICY_FILE
from guard.state.places import state_folder
from parsers.model.disk import is_within

# In a project, at any depth, since an agent can be launched in any folder.
PROJECT_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".cursor/hooks.json",
)
SETTINGS_FOLDERS = (".claude", ".codex", ".gemini", ".cursor", ".github/hooks", ".github/copilot")
# Each client's folder in the home, the variable that moves it, and its files.
_USER_SETTINGS = (
    (".claude", "CLAUDE_CONFIG_DIR", "settings.json settings.local.json"),
    (".codex", "CODEX_HOME", "hooks.json config.toml"),
    (".gemini", "", "settings.json trustedFolders.json"),
    (".copilot", "COPILOT_HOME", "config.json settings.json hooks"),
    (".cursor", "", "hooks.json"),
)
MANAGED_SETTINGS = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "/etc/codex",
    "/etc/gemini-cli",
    "/etc/cursor",
)
_SETTINGS = "an agent's settings can switch the guard off"
INSTALLATION = "it is part of the guard's installation"
STATE = "it is the guard's state"


def client_home(name: str) -> str:
    variable = next(variable for folder, variable, _ in _USER_SETTINGS if folder == name)
    return os.environ.get(variable) or os.path.expanduser(f"~/{name}")


def installation() -> list[str]:
    packages = [os.path.dirname(module.__file__ or "") for module in (guard, parsers)]
    packages.append(f"{os.path.dirname(packages[0])}/writeguard_launcher.py")
    if sys.prefix != sys.base_prefix:
        return [*packages, sys.prefix]
    scripts = [
        os.path.join(os.path.dirname(sys.argv[0]), name)
        for name in ("writeguard", "writeguard-hook", "writeguard-shell")
    ]
    return [
        *packages,
        *filter(os.path.isabs, scripts),
        *(folder for folder in sys.path if folder.endswith("-packages")),
    ]


class Protected:
    def __init__(self, checkouts: Checkouts, roots: list[str]) -> None:
        places = dict.fromkeys(MANAGED_SETTINGS, _SETTINGS)
        places |= {
            f"{client_home(folder)}/{name}": _SETTINGS for folder, _, names in _USER_SETTINGS for name in names.split()
        }
        places |= dict.fromkeys(installation(), INSTALLATION)
        places[state_folder()] = STATE
        for root in roots:
            places |= {f"{root}/{name}": _SETTINGS for name in PROJECT_SETTINGS} | {
                f"{root}/{POLICY_FILE}": "it is the policy"
            }
        if checkouts.top:
            git_files = [
                *checkouts.hook_folders(),
                f"{checkouts.common_folder}/config",
                f"{checkouts.git_folder}/config.worktree",
            ]
            git_files += [f"{checkouts.top}/.git"] * (checkouts.git_folder != f"{checkouts.top}/.git")
            places |= dict.fromkeys(git_files, "git's hooks and settings run programs")
        # A link is protected, and so is what it leads to.
        self.places: dict[str, str] = {}
        folders: dict[str, str] = {}
        for path, reason in places.items():
            folder, name = os.path.split(path)
            if folder not in folders:
                folders[folder] = os.path.realpath(folder)
            path = os.path.join(folders[folder], name)
            self.places |= dict.fromkeys({path, os.path.realpath(path) if os.path.islink(path) else path}, reason)
        self._folded = {path.lower(): reason for path, reason in self.places.items()}
        self._prefixes = tuple(f"{path}/" for path in self._folded)

    def reason_for(self, path: str) -> str:
        folded = path.lower()
        if not f"{folded}/".startswith(self._prefixes):
            return ""
        return next(reason for place, reason in self._folded.items() if is_within(folded, place))

    def reason_below(self, folder: str) -> str:
        return next((reason for place, reason in self._folded.items() if is_within(place, folder.lower())), "")


def reason_by_name(path: str, is_folder: bool) -> str:
    """For a path inside a project. A link in place of a settings folder would bring its own settings."""
    folded = "/" + path.lower().rstrip("/")
    if "/." not in folded:
        return ""
    if folded.endswith(f"/{POLICY_FILE}"):
        return "it is a policy file"
    is_settings = any(
        f"/{name}/" in f"{folded}/" and not (is_folder and folded.endswith(name)) for name in PROJECT_SETTINGS
    )
    return (
        _SETTINGS
        if is_settings or (not is_folder and folded.endswith(tuple(f"/{n}" for n in SETTINGS_FOLDERS)))
        else ""
    )

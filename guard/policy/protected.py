"""What no policy, scope or grant makes writable: all that could switch the guard off."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator

import guard
import parsers
from guard.clients.registry import CLIENTS
from guard.common.checkouts import Checkouts
from guard.common.environment import expand_home, variable
from guard.policy import POLICY_FILE, baseline_folders
from guard.state import state_folder
from parsers.machine import is_within

# In a project, at any depth, since an agent can be launched in any folder.
PROJECT_SETTINGS = tuple(name for client in CLIENTS for name in client.project_settings)
SETTINGS_FOLDERS = tuple(name for client in CLIENTS for name in client.project_folders)
_SETTINGS_ENDINGS = tuple(f"/{name}" for name in (*PROJECT_SETTINGS, *SETTINGS_FOLDERS))
# The last parts of the paths that `reason_by_name` objects to. It also objects to all below a settings folder.
SETTINGS_NAMES = frozenset(name.rpartition("/")[2] for name in (POLICY_FILE, *_SETTINGS_ENDINGS))
_NO_NAMES = ("", ".", "..")
_PROGRAMS = ("writeguard", "writeguard-hook", "writeguard-shell")
_SETTINGS = "an agent's settings can switch the guard off"
_BASELINE = "it holds a baseline policy"
GIT_FILES = "git's hooks and settings run programs"
INSTALLATION = "it is part of the guard's installation"
STATE = "it is the guard's state"


def installation() -> list[str]:
    packages = [os.path.dirname(module.__file__ or "") for module in (guard, parsers)]
    beside = os.path.dirname(packages[0])
    packages += [f"{beside}/writeguard_launcher.py", f"{beside}/writeguard"]
    if sys.prefix != sys.base_prefix:
        return [*packages, sys.prefix]
    scripts = [os.path.join(os.path.dirname(sys.argv[0]), name) for name in _PROGRAMS]
    libraries = [folder for folder in sys.path if folder.endswith("-packages")]
    return [*packages, *filter(os.path.isabs, scripts), *libraries]


def _settings_outside_projects() -> Iterator[str]:
    for client in CLIENTS:
        yield from client.managed_settings
        home = client.home()
        yield from (f"{home}/{name}" for name in client.user_settings)
        if plugin := variable(client.plugin_variable):
            yield plugin


def _git_files(checkouts: Checkouts, tops: list[str]) -> list[str]:
    pointers = [f"{top}/.git" for top in tops if f"{top}/.git" != checkouts.common_folder]  # to the repository
    return [f"{checkouts.common_folder}/config", f"{checkouts.git_folder}/config.worktree", *pointers]


class _Resolver:
    """Like `realpath`, for many paths with folders in common, of which few exist."""

    def __init__(self) -> None:
        self._known = {"/": ("/", True)}

    def resolve(self, path: str) -> tuple[str, bool]:
        """The real path, and whether something is there."""
        if path not in self._known:
            self._known[path] = self._look_up(path)
        return self._known[path]

    def _look_up(self, path: str) -> tuple[str, bool]:
        folder, _, name = path.rpartition("/")
        if name in _NO_NAMES or not path.startswith("/"):
            return os.path.realpath(path), True
        real_folder, has_folder = self.resolve(folder or "/")
        path = f"{real_folder.rstrip('/')}/{name}"
        if not has_folder:
            return path, False
        try:
            is_link = stat.S_ISLNK(os.lstat(path).st_mode)
        except OSError:
            return path, False
        if is_link:
            return os.path.realpath(path), True
        return path, True


def _with_links_resolved(places: dict[str, str]) -> dict[str, str]:
    """A link is protected, and so is what it leads to."""
    resolver = _Resolver()
    resolved = {}
    for path, reason in places.items():
        folder, slash, name = path.rpartition("/")
        real_folder, has_folder = resolver.resolve(folder or slash)
        resolved[f"{real_folder.rstrip('/')}/{name}"] = reason
        if has_folder or name in _NO_NAMES:
            resolved[resolver.resolve(path)[0]] = reason
    return resolved


class Protected:
    def __init__(self, checkouts: Checkouts, roots: list[str]) -> None:
        places = dict.fromkeys(_settings_outside_projects(), _SETTINGS)
        places |= dict.fromkeys(installation(), INSTALLATION)
        places[state_folder()] = STATE
        for root in roots:
            places |= {f"{root}/{name}": _SETTINGS for name in PROJECT_SETTINGS}
            places[f"{root}/{POLICY_FILE}"] = "it is the policy"
        places |= dict.fromkeys([*baseline_folders().values(), expand_home("~/.config/writeguard")], _BASELINE)
        places |= {f"{folder}/policy.toml": _BASELINE for folder in baseline_folders().values()}  # it may be a link
        tops = [checkouts.top_of(root) for root in roots] if checkouts.top else []
        self.hook_folders = checkouts.hook_folders(tops)
        if checkouts.top:
            places |= dict.fromkeys([*self.hook_folders, *_git_files(checkouts, tops)], GIT_FILES)
        self.places = _with_links_resolved(places)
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
    """Return why a path inside a project is protected wherever it lies, or "" if it is not."""
    folded = "/" + path.lower().rstrip("/")
    if "/." not in folded:
        return ""
    if folded.endswith(f"/{POLICY_FILE}"):
        return "it is a policy file"
    if any(f"/{name}/" in folded for name in PROJECT_SETTINGS):
        return _SETTINGS
    # A link in place of a settings folder would bring its own settings.
    if not is_folder and folded.endswith(_SETTINGS_ENDINGS):
        return _SETTINGS
    return ""

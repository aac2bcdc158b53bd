"""The files in a repository's own folder that make git run programs: hooks, and some keys of its config."""

from __future__ import annotations

import os
import re

from guard.policy.patterns import always_protected
from parsers.machine import Machine

HOOKS = always_protected("git's hooks run programs")
CONFIG = always_protected("git's settings can run programs")
_CONFIG_NAMES = ("config", "config.worktree")
# What git sets for itself when it makes a repository or a submodule.
_OWN_KEYS = r"core\.repositoryformatversion|extensions\.\w+"
_SUBMODULE_KEYS = ("core.worktree", "core.bare")


def _is_git_folder(folder: str) -> bool:
    return os.path.isdir(f"{folder}/objects") or os.path.isfile(f"{folder}/commondir")


def is_hook(path: str) -> bool:
    """A branch may be named `hooks` too, and a new submodule gets git's samples."""
    if "/hooks" not in path or path.endswith(".sample"):
        return False
    return any(_is_git_folder(path[: match.start()]) for match in re.finditer(r"/hooks(?=/|$)", path))


def is_config(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name in _CONFIG_NAMES and _is_git_folder(folder)


def risky_changes(machine: Machine, path: str, draft: str) -> dict[str, list[str]] | None:
    """The changed keys that may run a program, with their new values. None if git cannot read either file.

    Git writes a draft, and renames it into place, so the two can be compared.
    """
    from parsers.programs.git.settings import is_inert_key

    old, new = _settings(machine, path), _settings(machine, draft)
    if old is None or new is None:
        return None
    changes = {}
    for key in sorted(old.keys() | new.keys()):
        is_inert = is_inert_key(key.lower()) or re.fullmatch(_OWN_KEYS, key)
        is_for_submodule = key in _SUBMODULE_KEYS and "/modules/" in path
        if old.get(key) != new.get(key) and not (is_inert or is_for_submodule):
            changes[key] = new.get(key, [])
    return changes


def _settings(machine: Machine, path: str) -> dict[str, list[str]] | None:
    """Each key's values, or None if git cannot read the file."""
    if not os.path.lexists(path):
        return {}
    listing = None if os.path.islink(path) else machine.git("/", "config", "--file", path, "--null", "--list")
    if listing is None:
        return None
    settings: dict[str, list[str]] = {}
    for entry in filter(None, listing.split("\0")):
        key, _, value = entry.partition("\n")
        settings.setdefault(key, []).append(value)
    return settings

"""The places that stay writable inside the fence besides the scope, and the folders that must exist beforehand."""

from __future__ import annotations

import os

from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.protected import SETTINGS_FOLDERS

DEVICES = (*(device for device in sorted(scratch.DEVICES) if "std" not in device), "/dev/pts", "/dev/ptmx")
_MADE_HOME_CACHES = (".cache", ".npm")
_HOME_CACHES = (
    *_MADE_HOME_CACHES,
    *".cargo/registry .cargo/git .cargo/.package-cache .cargo/.global-cache go/pkg .local/share/pnpm/store .pnpm-store "
    ".yarn/berry/cache .bun/install/cache .m2/repository .gradle/caches .nuget/packages".split(),
)
_PYTHON_CACHES = (".pytest_cache", ".ruff_cache", ".mypy_cache", ".hypothesis")
_PYTHON_MARKERS = tuple("pyproject.toml setup.py setup.cfg pytest.ini tox.ini conftest.py requirements.txt".split())


def shared_places(boundary: Boundary) -> list[str]:
    places = [boundary.checkouts.common_folder]
    if boundary.policy.has_scratch:
        places += scratch.temporary_folders() + [os.path.expanduser(f"~/{name}") for name in _HOME_CACHES]
        places += [os.environ.get("XDG_CACHE_HOME", "")]
    return list(dict.fromkeys(os.path.realpath(place) for place in places if os.path.exists(place)))


def _make(folder: str) -> bool:
    try:
        os.makedirs(folder)
    except OSError:
        return False
    return True


def make_missing_folders(boundary: Boundary, command: list[str]) -> None:
    """Inside the fence, their parents will be read-only."""
    home, lists = boundary.home, boundary.allow_lists_and_grants()
    for rule in (rule for patterns in lists for rule in patterns.rules if rule.includes and rule.literal_prefix):
        is_file = rule.text.strip("!/") == rule.literal_prefix and not rule.text.endswith("/")
        folder = os.path.dirname(f"{home}/{rule.literal_prefix}") if is_file else f"{home}/{rule.literal_prefix}"
        if not os.path.lexists(folder) and boundary.rule(folder, is_folder=True, is_new=True).is_allowed:
            _make(folder)
    for base, patterns in boundary.outside_places():
        if patterns.rules[0].includes and patterns.rules[0].text.startswith("/base/"):
            _make(base)
    for is_outside, patterns in boundary.grants():
        if is_outside and patterns.rules[0].text.endswith("/"):
            _make("/" + patterns.rules[0].literal_prefix)
    if boundary.checkouts.top:
        _make(f"{boundary.checkouts.common_folder}/hooks")
    if boundary.policy.has_scratch:
        for name in _MADE_HOME_CACHES if os.path.isdir(os.path.expanduser("~")) else ():
            _make(os.path.expanduser(f"~/{name}"))
        is_python = any(os.path.exists(f"{home}/{name}") for name in _PYTHON_MARKERS)
        for name in _PYTHON_CACHES:
            if (is_python or name[1:].removesuffix("_cache") in " ".join(command)) and _make(f"{home}/{name}"):
                with open(f"{home}/{name}/.gitignore", "w") as file:  # as the tool does when it makes the folder
                    file.write("*\n")


def make_settings_folders(root: str) -> bool:
    """Only what exists can be bound read-only. Returns whether any was made."""
    return sum(_make(f"{root}/{name}") for name in SETTINGS_FOLDERS) > 0

"""Places where a write harms nothing."""

from __future__ import annotations

import os

from guard.clients import CLIENTS
from guard.environment import expand_home, variable
from parsers.model.disk import is_within

CACHE_FOLDERS = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .eslintcache .stylelintcache .DS_Store".split()
)
DEVICES = frozenset(f"/dev/{name}" for name in "null zero full random urandom tty stdout stderr".split())
PROJECT_NOTES = tuple(name for client in CLIENTS for name in client.project_notes)


def is_device(path: str) -> bool:
    return path in DEVICES or path.startswith(("/dev/pts/", "/dev/ttys"))


def temporary_folders() -> list[str]:
    chosen = [variable("TMPDIR"), *(variable(client.temporary_variable) for client in CLIENTS)]
    folders = [
        os.path.realpath(f) for f in ("/tmp", "/private/tmp", "/var/tmp", "/dev/shm", *chosen) if os.path.isabs(f)
    ]
    return [folder for folder in dict.fromkeys(folders) if folder not in ("/", expand_home("~"))]


def branch_holding(root: str, folder: str) -> str | None:
    """The entry of the folder that the root lies in."""
    return f"{folder}/{root[len(folder) + 1 :].partition('/')[0]}".rstrip("/") if is_within(root, folder) else None


def is_cache(path: str) -> bool:
    return not CACHE_FOLDERS.isdisjoint(path.split("/"))


class Scratch:
    """For paths outside the project."""

    def __init__(self, roots: list[str]) -> None:
        self._folders = [
            (folder, [b for root in roots if (b := branch_holding(root, folder))]) for folder in temporary_folders()
        ]

    def holds(self, path: str) -> bool:
        return any(
            path.startswith(f"{f}/") and not any(is_within(path, b) for b in branches) for f, branches in self._folders
        ) or _is_agent_note(path)


def _is_agent_note(path: str) -> bool:
    for client in CLIENTS:
        home = os.path.realpath(client.home())
        if is_within(path, home):
            names = path[len(home) + 1 :].split("/")
            return any(_starts_with(names, note.split("/")) for note in client.user_notes)
    return False


def _starts_with(names: list[str], pattern: list[str]) -> bool:
    return len(names) >= len(pattern) and all(part in ("*", name) for part, name in zip(pattern, names, strict=False))

"""Find the other repositories whose own policies govern a path."""

from __future__ import annotations

import os
from collections import deque

from guard.policy import POLICY_FILE
from guard.policy.model import governing_root

MOST_FOLDERS = 2000  # that are looked through for repositories below a folder, the nearest first


class Repositories:
    """The answers are remembered by folder, since a command may write thousands of files."""

    def __init__(self, has_baseline: bool) -> None:
        self._has_baseline = has_baseline
        self._roots: dict[str, str] = {}

    def root_around(self, folder: str) -> str:
        """Return the root of the project that a client started in the folder would get, or "" if it would get none."""
        while folder and not os.path.isdir(folder):
            folder = folder.rpartition("/")[0]
        if folder not in self._roots:
            self._roots[folder] = governing_root(folder or "/", self._has_baseline) or ""
        return self._roots[folder]

    def roots_below(self, folder: str) -> list[str]:
        roots, pending = [], deque([folder])
        for _ in range(MOST_FOLDERS):
            if not pending:
                break
            current = pending.popleft()
            entries = _folders_and_markers(current)
            if current != folder and not {".git", POLICY_FILE}.isdisjoint(entries):
                roots.append(self.root_around(current))
            else:
                pending.extend(f"{current}/{name}" for name in entries if not name.startswith("."))
        return list(filter(None, roots))


def _folders_and_markers(folder: str) -> list[str]:
    try:
        with os.scandir(folder or "/") as entries:
            return [e.name for e in entries if e.name in (".git", POLICY_FILE) or e.is_dir(follow_symlinks=False)]
    except (OSError, ValueError):
        return []

"""The repository around a project, and its linked worktrees. Read from git's files, since a query would cost more."""

from __future__ import annotations

import os
import re
from functools import cache

from guard.policy.model import nearest_holding


def _text(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).strip()
    except OSError:
        return ""


class Checkouts:
    def __init__(self, root: str) -> None:
        self.root = root
        self.top = nearest_holding(root, ".git") or ""  # of the checkout that holds the root; "" outside git
        marker = os.path.join(self.top, ".git")
        own = marker if os.path.isdir(marker) else os.path.join(self.top, _text(marker).removeprefix("gitdir: "))
        self.git_folder = os.path.realpath(own) if self.top else ""
        self.common_folder = os.path.realpath(os.path.join(own, _text(f"{own}/commondir"))) if self.top else ""
        is_linked = self.common_folder != self.git_folder
        # A bare repository has no main checkout, and stands for it itself.
        self.main = self._counterpart(self.common_folder.removesuffix("/.git")) if is_linked else root

    def _counterpart(self, top: str) -> str:
        return os.path.realpath(top) + self.root[len(self.top) :]

    def linked_roots(self) -> list[str]:
        """Where the project's root is in each linked worktree."""
        folder = f"{self.common_folder}/worktrees"
        names = os.listdir(folder) if self.top and os.path.isdir(folder) else []
        markers = (os.path.join(folder, name, _text(f"{folder}/{name}/gitdir")) for name in names)
        return [self._counterpart(os.path.dirname(marker)) for marker in markers if os.path.isfile(marker)]

    def hook_folders(self) -> list[str]:
        if not self.top:
            return []
        config = _text(f"{self.common_folder}/config")
        chosen = re.findall(r'(?im)^\s*hookspath\s*=\s*"?([^"\n]+)', config) if "hookspath" in config.lower() else []
        return [
            f"{self.common_folder}/hooks",
            *(os.path.join(self.top, os.path.expanduser(p)) for p in chosen if p != "/dev/null"),
        ]

    def has_commit_check(self) -> bool:
        """Whether `writeguard diff` runs before each commit."""
        hooks = "".join(_text(f"{folder}/pre-commit") for folder in self.hook_folders())
        return "writeguard" in hooks or (
            "pre_commit" in hooks and "writeguard" in _text(f"{self.top}/.pre-commit-config.yaml")
        )


@cache
def project_of(root: str) -> str:
    """What a project's state and log records are filed under, in whichever of its worktrees the root lies."""
    return Checkouts(root).main

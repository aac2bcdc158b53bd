"""Move a conversation that was recorded at another path, or on another machine, onto this project."""

from __future__ import annotations

import os
import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from guard.clients.registry import CLIENTS
from guard.clients.transcripts import PastCall
from guard.common import environment

MOST_CLUES = 300
_HOME = r"/(?:Users|home)/[^/]+|/root(?=/|$)"
_MACOS_TEMPORARY = r"(?:/private)?/var/folders/[^/]+/[^/]+/T|/private/tmp"
_WORKTREE_FOLDERS = [client.project_worktrees for client in CLIENTS if client.project_worktrees]
_WORKTREE = rf"/(?:{'|'.join(map(re.escape, _WORKTREE_FOLDERS))})[\w.+-]+"


def recorded_root(calls: list[PastCall], root: str) -> str:
    """The folder from which the most of the calls' paths lead to something that this project has.

    The conversation may have begun in it, below it, or just above it.
    """
    start = PurePosixPath(re.sub(f"{_WORKTREE}.*", "", calls[0].start))
    clues = list(dict.fromkeys(path for call in calls for path in (call.cwd, *call.paths)))[:MOST_CLUES]
    paths = [PurePosixPath(re.sub(_WORKTREE, "", clue)) for clue in clues if clue.startswith("/")]
    folders = [start, *start.parents[:-1]]
    folders += {parent for path in paths for parent in (path, *path.parents) if parent.parent == start}
    scores: Counter[PurePosixPath] = Counter()
    for folder in folders:
        inside = (path.relative_to(folder) for path in paths if path.is_relative_to(folder))
        scores[folder] = sum(_depth_found(root, path) for path in inside)
    name = os.path.basename(root)
    return str(max(folders, key=lambda folder: (scores[folder], folder.name == name)))


def _depth_found(root: str, path: PurePosixPath) -> int:
    depth = len(path.parts)
    while depth and not os.path.lexists(os.path.join(root, *path.parts[:depth])):
        depth -= 1
    return depth


class Relocation:
    """Rewrites the recorded root, its worktrees that are gone, and the home and temporary folders around it.

    `alias` leads to the root, and needs no quoting in a command.
    """

    def __init__(self, recorded: str, alias: str) -> None:
        self._alias = alias
        spellings = [recorded, recorded.replace(" ", "\\ ")]
        self._home = environment.expand_home("~")
        their_home = re.match(_HOME, recorded)
        self._their_home = their_home[0] if their_home and not self._home.startswith(their_home[0]) else ""
        if their_home and recorded != their_home[0]:
            spellings += [home + recorded[their_home.end() :] for home in ("~", "$HOME", "${HOME}")]
        roots = "|".join(map(re.escape, spellings))
        others = "|".join(filter(None, [re.escape(self._their_home), _MACOS_TEMPORARY]))
        self._pattern = re.compile(rf"(?<![\w.-])(?:(?P<root>{roots})(?P<worktree>{_WORKTREE})?|{others})(?![\w.-])")

    def apply(self, value: Any) -> Any:
        """To each text in a JSON value."""
        if isinstance(value, dict):
            return {name: self.apply(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self.apply, value))
        return self._pattern.sub(self._replacement, value) if isinstance(value, str) else value

    def _replacement(self, match: re.Match[str]) -> str:
        if match["root"]:
            worktree = self._alias + (match["worktree"] or "")
            return worktree if os.path.isdir(worktree) else self._alias
        return self._home if match[0] == self._their_home else "/tmp"

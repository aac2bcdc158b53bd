"""The list of a checkout's frozen files.

A conversation lists them once, so a file stays frozen after an editor or git has written it anew. Where there is no
list, a file counts as old if git tracks it, or if it has not changed since the beginning.
"""

from __future__ import annotations

import os
import re
import time
from collections import deque

from guard.policy import scratch
from guard.policy.patterns import Patterns, known_folder, normalised
from guard.policy.tool_output import OutputFinder
from guard.state import store
from parsers.text import holes

WALK_SECONDS = 1.5  # for one listing, after which the remaining folders stay unlisted


class FrozenListing:
    """One checkout's frozen files. Paths are from its root, and folders end in a slash.

    `stored_at` is where a conversation keeps the list, and is empty outside one.
    """

    def __init__(self, root: str, patterns: Patterns, stored_at: str, began: float, output: OutputFinder) -> None:
        self._root = root
        self._patterns = patterns
        self._began = began
        self._output = output
        self._files: dict[str, str] = {}  # by the spelling that they are looked up under
        self._unlisted = [""]
        self._walked: list[str] = []
        if stored_at:
            self._load_or_list(stored_at)

    def _load_or_list(self, path: str) -> None:
        if stored := store.read_or_forget(path):
            self._files = {self._key(name): name for name in stored["files"]}
            self._unlisted = stored["unlisted"]
            return
        self._unlisted = self._walk("")
        try:
            store.write(path, {"files": list(self._files.values()), "unlisted": self._unlisted})
        except OSError:
            pass  # the next call lists them again

    def holds(self, path: str) -> bool:
        """Whether a file that the patterns match was there at the beginning."""
        if self._key(path) in self._files:
            return True
        return path.startswith(tuple(self._unlisted)) and self._is_old(path) and not self._is_output(path)

    def fitting(self, template: str) -> list[str]:
        """Return the files that a partly known path may stand for, and any folder there that could not be listed."""
        folder = f"{known_folder(template)}/".lstrip("/")
        beyond = []
        if not folder.startswith(tuple(self._walked)):
            is_unlisted = folder.startswith(tuple(self._unlisted))
            for start in [folder] if is_unlisted else [name for name in self._unlisted if name.startswith(folder)]:
                beyond += self._walk(start)
            if not beyond:
                self._walked.append(folder)
        fits = holes.to_pattern(self._key(template)).fullmatch
        return [*(name for key, name in self._files.items() if fits(key)), *beyond]

    def _key(self, path: str) -> str:
        return normalised(path).lower() if self._patterns.ignores_case else normalised(path)

    def _walk(self, start: str) -> list[str]:
        """Add the frozen files below a folder. Returns the folders for which time ran out."""
        if start and self._is_output(start):
            return []
        needles = [re.escape(rule.needle) for rule in self._patterns.rules if rule.includes]
        is_candidate = re.compile("|".join(needles)).search
        deadline, pending = time.monotonic() + WALK_SECONDS, deque([start])
        while pending and time.monotonic() < deadline:
            folder = pending.popleft()
            entries = _entries(f"{self._root}/{folder}")
            if folder != start and self._is_passed_over(folder, {entry.name for entry in entries}):
                continue
            for entry in entries:
                path = holes.literal(folder + entry.name)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{path}/")
                elif is_candidate(path.lower()) and self._is_frozen_file(path):
                    self._files[self._key(path)] = path
        return list(pending)

    def _is_frozen_file(self, path: str) -> bool:
        return self._patterns.includes(normalised(path)) and self._is_old(path) and not self._is_output(path)

    def _is_passed_over(self, folder: str, names: set[str]) -> bool:
        """Git's own files and other checkouts hold none of this one's, and tool output is too large to walk."""
        if folder.endswith("/.git/") or folder == ".git/":
            return True
        if ".git" in names and self._output.is_checkout(f"{self._root}/{folder[:-1]}"):
            return True
        return folder.endswith(("node_modules/", "site-packages/", "target/", "build/")) and self._is_output(folder)

    def _is_old(self, path: str) -> bool:
        try:
            changed = os.lstat(f"{self._root}/{path}").st_ctime
        except (OSError, ValueError):
            return False
        return changed <= self._began or self._output.ignored.may_track(f"{self._root}/{path}")

    def _is_output(self, path: str) -> bool:
        return is_thawed_output(self._root, path, self._patterns, self._output)


def is_thawed_output(root: str, path: str, patterns: Patterns, output: OutputFinder) -> bool:
    """Tool output is frozen only by a pattern that names it: `/tests/` leaves `tests/__pycache__` alone."""
    if scratch.is_cache(path):
        return True
    around = output.around(f"{root}/{path}".rstrip("/"), path.endswith("/"))
    named = (name for rule in patterns.rules if not rule.lapses_in_output for name in rule.text.split("/"))
    return bool(around) and os.path.basename(around) not in named


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (OSError, ValueError):
        return []

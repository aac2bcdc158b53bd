"""List the files that git cannot give back, leaving out what a tool makes again."""

from __future__ import annotations

import os
from itertools import islice

from guard.changes.copies import MOST_LOST_FILES
from guard.changes.states import folders_above
from guard.policy.tool_output import is_tool_output

MOST_IGNORED = 2 * MOST_LOST_FILES  # files and folders in one checkout


class UntrackedFiles:
    """Paths are from the checkout's top. Nothing is listed below `output`, `unlisted` or `nested`."""

    def __init__(self, top: str) -> None:
        self._top = top
        self.ignored: list[str] = []
        self.folders: list[str] = []
        self.output: list[str] = []
        self.unlisted: list[str] = []
        self.nested: list[str] = []
        self._output_around = {"": ""}

    def is_output(self, path: str) -> bool:
        """For a file that git neither tracks nor ignores."""
        for folder in reversed(list(folders_above(path))):
            if folder not in self._output_around:
                around = self._output_around[folder.rpartition("/")[0]]
                if not around and is_tool_output(f"{self._top}/{folder}", True, lambda: False):
                    around = folder
                    self.output.append(folder)
                self._output_around[folder] = around
        if self._output_around[path.rpartition("/")[0]]:
            return True
        return is_tool_output(f"{self._top}/{path}", False, lambda: False)

    def list_ignored(self, paths: list[str], first: list[str]) -> None:
        """`paths` are as git gives them, with a final slash on a folder.

        The shallowest folders are listed first, so that one large folder does not crowd out the others. Before them
        come those that hold, or lie in, one of the `first` paths.
        """
        pending: list[str] = []
        for path in paths:
            self._take(path.rstrip("/"), path.endswith("/"), pending)
        while pending:
            urgent = [folder for folder in pending if any(_overlap(folder, path) for path in first)]
            level, pending = urgent or pending, list(set(pending) - set(urgent)) if urgent else []
            for folder in sorted(level):
                self._list(folder, pending)

    def _list(self, folder: str, pending: list[str]) -> None:
        room = max(MOST_IGNORED - len(self.ignored) - len(self.folders), 0)
        try:
            with os.scandir(f"{self._top}/{folder}") as listing:
                entries = list(islice(listing, room + 1))
        except OSError:
            entries = None
        if entries is None or len(entries) > room:
            self.unlisted.append(folder)
            return
        for entry in entries:
            self._take(f"{folder}/{entry.name}", entry.is_dir(follow_symlinks=False), pending)

    def _take(self, path: str, is_folder: bool, pending: list[str]) -> None:
        place = f"{self._top}/{path}"
        if is_tool_output(place, is_folder, lambda: True):
            self.output += [path] if is_folder else []
        elif not is_folder:
            self.ignored.append(path)
        elif os.path.lexists(f"{place}/.git"):
            self.nested.append(path)
        else:
            self.folders.append(path)
            pending.append(path)


def _overlap(one: str, other: str) -> bool:
    return f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")

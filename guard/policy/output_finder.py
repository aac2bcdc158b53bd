"""Find tool output and ignored files in a project's checkouts. Git and the ignore files are read only when needed."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property, partial

from parsers.machine import Machine, is_within
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.policy.ignored import IgnoredFiles


class OutputFinder:
    def __init__(self, machine: Machine, ignores_case: bool, roots: Collection[str]) -> None:
        self._machine = machine
        self._ignores_case = ignores_case
        self._roots = sorted(roots, key=len, reverse=True)
        self._found: set[str] = set()  # remembered, so that a folder still counts while it is removed, marker first

    @cached_property
    def ignored(self) -> IgnoredFiles:
        from guard.policy.ignored import IgnoredFiles

        return IgnoredFiles(self._machine, self._ignores_case, self._roots)

    def is_checkout(self, folder: str) -> bool:
        return any(is_within(root, folder) for root in self._roots)

    def around(self, path: str, is_folder: bool) -> str:
        """Return the outermost tool output that the path is or lies in, or "" if there is none."""
        from guard.policy.tool_output import is_tool_output

        entry = next((root for root in self._roots if is_within(path, root)), None)
        if entry is None:
            return ""
        for name in path[len(entry) :].split("/")[1:]:
            entry = f"{entry}/{name}"
            if entry in self._found:
                return entry
            if not holes.is_known(name) or name == ".git":
                break
            as_folder = is_folder or entry != path
            is_ignored = partial(self._is_ignored, entry, as_folder)
            if is_tool_output(entry, as_folder, is_ignored) and not self.ignored.may_track(entry):
                self._found.add(entry)
                return entry
        return ""

    def _is_ignored(self, path: str, is_folder: bool) -> bool:
        return self.ignored.is_listed(path, is_folder)

    def expect_environment(self, folder: str) -> None:
        """For a command that is about to make a virtual environment. A folder that is not there has nothing to lose."""
        if not os.path.lexists(folder):
            self._found.add(f"{folder}/lib")

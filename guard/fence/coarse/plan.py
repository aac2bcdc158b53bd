"""Turn a boundary into the existing folders and files that are open, and those within them that are closed."""

from __future__ import annotations

import os

from guard.fence import toolchains
from guard.fence.job import Origin
from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.protected import STATE
from guard.policy.repositories import Repositories
from guard.state import state_folder
from parsers.machine import child
from parsers.text import holes

_ANY_NAME = chr(holes.FIRST_FRESH)  # one that no pattern spells out
_KERNEL_FOLDERS = ("dev", "proc", "sys")


class Plan:
    """`is_open` holds for each path with all below it, unless a longer path says otherwise. All else is closed."""

    def __init__(self, boundary: Boundary, origin: Origin, can_close: bool) -> None:
        self.is_open: dict[str, bool] = {}
        self._boundary = boundary
        self._can_close = can_close
        if boundary.policy.is_open:
            self._close_only_projects(origin)
            return
        if boundary.policy.has_scratch:
            self._open_scratch()
        for place in _places_outside(boundary):
            self._visit(place)
        for root in sorted(boundary.roots, key=len):
            self._visit(root)
        for place in (boundary.checkouts.common_folder, *origin.places):
            self._set(place, True)
        for place, reason in boundary.protected.places.items():
            # Around a whole client the hook runs inside the fence, and must write the guard's state.
            self._set(place, reason == STATE and origin.is_whole_client)

    def _is_open_now(self, path: str) -> bool:
        while path and path not in self.is_open:
            path = path.rpartition("/")[0]
        return self.is_open.get(path, False)

    def _set(self, path: str, is_open: bool) -> None:
        if os.path.exists(path) and not os.path.islink(path) and self._is_open_now(path) != is_open:
            self.is_open[path] = is_open

    def _close_only_projects(self, origin: Origin) -> None:
        """For a client that was started above its repositories."""
        boundary = self._boundary
        for entry in _entries("/"):
            self._set(entry.path, entry.name not in _KERNEL_FOLDERS)
        for root in Repositories(has_baseline=bool(boundary.policy.baselines)).roots_below(boundary.policy.root):
            if project := boundary.governor(root, is_folder=True):
                self._set(root, False)
                self.is_open |= Plan(project, origin, self._can_close).is_open

    def _open_scratch(self) -> None:
        for folder in scratch.temporary_folders():
            self._open_around_project(folder)
        for place in toolchains.places():
            for path in place.existing_paths():
                if not place.is_open:
                    self._set(path, False)
                elif self._can_close or not place.programs:
                    self._open_around_project(path)

    def _open_around_project(self, folder: str) -> None:
        roots = (self._boundary.policy.root, self._boundary.checkouts.main, os.path.realpath(state_folder()))
        branches = {branch for root in roots if (branch := scratch.branch_holding(root, folder))}
        if self._can_close or not branches:
            self._set(folder, True)
            for branch in branches:
                self._set(branch, False)
        elif folder not in branches:
            for entry in _entries(folder):
                self._set(entry.path, entry.path not in branches)

    def _visit(self, path: str) -> None:
        boundary = self._boundary
        if not os.path.isdir(path) or os.path.islink(path):
            self._set(path, boundary.rule(path).is_allowed)
        elif boundary.rule(child(path, holes.DEEP)).is_allowed:
            self._set(path, True)
        else:
            takes_new_files = boundary.rule(child(path, _ANY_NAME)).is_allowed
            self._set(path, takes_new_files)
            if takes_new_files or self._may_allow_below(path):
                for entry in _entries(path):
                    if entry.path not in (boundary.checkouts.git_folder, *boundary.roots):
                        self._visit(entry.path)

    def _may_allow_below(self, folder: str) -> bool:
        boundary, inside = self._boundary, self._boundary.relative(folder)
        if not inside:
            return True  # the root, or a place that `outside` or a grant names
        if boundary.rule(folder, is_folder=True).is_protected:
            return False
        lists = boundary.allow_lists_and_grants()
        return any(patterns.includes(f"{inside}/{holes.DEEP}", least=False) for patterns in lists)

    def exposed(self) -> list[str]:
        """What should be closed and cannot be, the project's own paths first."""
        closed = [path for path, is_open in self.is_open.items() if not is_open]
        closed.sort(key=lambda path: self._boundary.relative(path) is None)
        return [] if self._can_close else closed


def _places_outside(boundary: Boundary) -> list[str]:
    places = [base for base, _ in boundary.outside_places()]
    places += [f"/{patterns.rules[0].literal_prefix}" for is_outside, patterns in boundary.grants() if is_outside]
    return places


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []

"""Turn a boundary into Landlock grants and bind mounts.

Landlock can only add rights, each to a whole tree, and does not cover `chmod` or `utime`. Mounts can take a path back
out, but nothing can be renamed from one mount to another. So the project is one writable mount with its out-of-scope
parts bound read-only, and Landlock keeps new files out of the folders in between.
"""

from __future__ import annotations

import os

from guard.errors import GuardError
from guard.fence.landlock import EVERYTHING, REMOVE_FOLDER
from guard.policy import scratch
from guard.policy.boundary import Boundary
from guard.policy.model import POLICY_FILE
from guard.policy.patterns import Patterns
from guard.policy.protected import SETTINGS_FOLDERS
from parsers.model.disk import child
from parsers.text import holes

MANY_NEIGHBOURS = 60  # past it, a folder is bound read-only as a whole, and its allowed parts are bound back
MOST_MOUNTS = 1500
_NOT_SEARCHED = {"node_modules", ".venv", "venv", ".git", "target", *scratch.CACHE_FOLDERS}
_GUARDED_NAMES = {POLICY_FILE, *(name.partition("/")[0] for name in SETTINGS_FOLDERS)}


class Plan:
    def __init__(self, boundary: Boundary, has_landlock: bool, has_mounts: bool) -> None:
        self.boundary = boundary
        self.has_landlock = has_landlock
        self.has_mounts = has_mounts
        self.grants: dict[str, int] = {}
        self.mounts: dict[str, bool] = {}  # whether each is writable; all else is read-only
        self.open_folders: list[str] = []  # where out-of-scope files can be made, for the sake of allowed ones
        self.exposed: list[str] = []  # existing out-of-scope paths that are not held

    def build(self, shared_places: list[str]) -> Plan:
        """`shared_places` are writable wherever they lie: scratch space, package caches and git's folder."""
        boundary = self.boundary
        for place in sorted(shared_places, key=len):
            if boundary.relative(place) is None:
                self._share(place)
        for base, patterns in boundary.outside_places():
            if patterns.rules[0].includes:
                self._visit(base)
            elif os.path.exists(base):
                self._close(base)
        for is_outside, patterns in boundary.grants():
            if is_outside:
                self._visit("/" + patterns.rules[0].literal_prefix)
        for root in sorted(boundary.roots, key=len):
            self._visit(root)
        for place in shared_places:
            if boundary.relative(place) is not None:
                self._open(place)
        for place in boundary.protected.places:
            if os.path.lexists(place):
                self._close(place)
        self._pin_folders_above_mounts()
        if len(self.mounts) > MOST_MOUNTS:
            raise GuardError(
                f"the fence would need {len(self.mounts):,} mounts, past its limit of {MOST_MOUNTS:,}; allow "
                "whole folders in place of patterns for single files"
            )
        return self

    def _is_mounted_writable(self, path: str) -> bool:
        while path and path not in self.mounts:
            path = path.rpartition("/")[0]
        return not self.has_mounts or self.mounts.get(path, False)

    def _is_granted(self, path: str) -> bool:
        while path and self.grants.get(path) != EVERYTHING:
            path = path.rpartition("/")[0]
        return bool(path) or not self.has_landlock

    def is_open(self, path: str) -> bool:
        return self._is_granted(path) and self._is_mounted_writable(path)

    def _mount(self, path: str, is_writable: bool) -> None:
        if self.has_mounts and self._is_mounted_writable(path) != is_writable:
            self.mounts[path] = is_writable

    def _open(self, path: str) -> None:
        if not self._is_granted(path):
            self.grants[path] = EVERYTHING
        self._mount(path, True)

    def _close(self, path: str) -> None:
        if self.has_mounts and not os.path.islink(path):
            self._mount(path, False)
        elif self.is_open(path):
            self.exposed.append(path)

    def _share(self, place: str) -> None:
        branches = [
            b
            for root in (self.boundary.policy.root, self.boundary.checkouts.main)
            if (b := scratch.branch_holding(root, place))
        ]
        if self.has_mounts or not branches:
            self._open(place)
            for branch in branches:
                self._close(branch)
        else:
            for entry in os.scandir(place):
                if entry.path not in branches and not entry.is_symlink():
                    self._open(entry.path)

    def _may_allow_below(self, folder: str) -> bool:
        boundary, inside = self.boundary, self.boundary.relative(folder)
        if inside is None:
            return True  # reached only from a place that `outside` or a grant names
        lists = boundary.allow_lists_and_grants()
        return not inside or any(patterns.includes(f"{inside}/{holes.DEEP}", least=False) for patterns in lists)

    def _visit(self, path: str) -> None:
        boundary = self.boundary
        if not os.path.isdir(path):
            if os.path.exists(path) and boundary.rule(path).is_allowed:
                self._open(path)
            return
        if boundary.rule(child(path, holes.DEEP)).is_allowed:
            self._open(path)
            self._close_settings_below(path)
            return
        folders, allowed_files, denied = self._sort_entries(path)
        # A name that no literal pattern spells out tells whether the folder as such is allowed.
        is_allowed_folder = boundary.rule(child(path, chr(holes.FIRST_FRESH))).is_allowed
        if is_allowed_folder or (self.has_mounts and (allowed_files or self._takes_new_files(path))):
            self._open(path)
            self.open_folders += [path] * (not is_allowed_folder)
        else:
            is_held_by_landlock = not self._is_granted(path) and len(denied) <= MANY_NEIGHBOURS
            self._mount(path, is_held_by_landlock)
            if is_held_by_landlock and self.has_mounts:
                self.grants[path] = REMOVE_FOLDER  # for an allowed folder itself; the others are mount points
        for place in denied:
            self._close(place)
        for place in allowed_files:
            self._open(place)
        for place in folders:
            self._visit(place)

    def _sort_entries(self, folder: str) -> tuple[list[str], list[str], list[str]]:
        """The folders that may hold something allowed, the allowed files, and all that is denied."""
        folders: list[str] = []
        allowed_files: list[str] = []
        denied: list[str] = []
        for entry in os.scandir(folder) if os.access(folder, os.R_OK) else ():
            if not entry.is_dir(follow_symlinks=False):
                is_allowed = self.boundary.rule(entry.path).is_allowed
                if not is_allowed or not (entry.is_symlink() or scratch.is_cache(entry.name)):
                    (allowed_files if is_allowed else denied).append(entry.path)
            elif entry.path not in (self.boundary.checkouts.git_folder, *self.boundary.roots):
                ruling = self.boundary.rule(entry.path, is_folder=True)
                is_open = ruling.is_allowed or (not ruling.is_protected and self._may_allow_below(entry.path))
                (folders if is_open else denied).append(entry.path)
        return folders, allowed_files, denied

    def _takes_new_files(self, folder: str) -> bool:
        boundary, inside = self.boundary, self.boundary.relative(folder)
        if inside is None:
            granted = [
                "/" + patterns.rules[0].literal_prefix for is_outside, patterns in boundary.grants() if is_outside
            ]
            return folder in (*granted, *(base for base, _ in boundary.outside_places()))
        lists = boundary.allow_lists_and_grants()
        return any(
            patterns.includes(f"{inside}/{holes.NAME}".lstrip("/"), least=False)
            and not _names_only_folders(patterns, folder, inside)
            for patterns in lists
        )

    def _close_settings_below(self, folder: str) -> None:
        """Policies and agents' settings within an allowed folder."""
        pending = [folder] if self.boundary.relative(folder) is not None else []
        while pending:
            folder = pending.pop()
            is_hidden = "/." in folder[len(self.boundary.home) :]
            is_searched = os.path.basename(folder) not in _NOT_SEARCHED and os.access(folder, os.R_OK)
            for entry in os.scandir(folder) if is_searched else ():
                is_suspect = is_hidden or entry.name in _GUARDED_NAMES
                if is_suspect and self.boundary.rule(entry.path, entry.is_dir(follow_symlinks=False)).is_protected:
                    self._close(entry.path)
                elif entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)

    def _pin_folders_above_mounts(self) -> None:
        """A mount point cannot be renamed, but a folder above it can, and would take it along."""
        for path in [path for path, is_writable in self.mounts.items() if not is_writable]:
            folder = os.path.dirname(path)
            while folder != "/" and folder not in self.mounts:
                parent = os.path.dirname(folder)
                if self.is_open(parent):
                    self.mounts[folder] = True
                folder = parent


def _names_only_folders(patterns: Patterns, folder: str, inside: str) -> bool:
    """`/src` could be a file, but not while there is a folder of that name."""
    rules = [rule for rule in patterns.rules if rule.includes and rule.may_cover(f"{inside}/{holes.NAME}".lstrip("/"))]
    return all(
        rule.text.strip("/") == rule.literal_prefix
        and os.path.isdir(child(folder, os.path.basename(rule.literal_prefix)))
        for rule in rules
    )

"""New files that the policy does not allow, and that are tolerated while the command runs.

Editors and package managers write such a file, and then rename it to one that is allowed.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from guard.fence.exact.live import LiveBoundary
from guard.policy.boundary import Boundary
from guard.policy.patterns import SCRATCH, Ruling

MOST_NEIGHBOURS = 2000  # that are looked at for a writable one


class Maker:
    def __init__(self, process: int, program: str) -> None:
        self.process = process
        self.program = program


class Temporaries:
    def __init__(self, live: LiveBoundary) -> None:
        self._live = live
        self._makers: dict[str, Maker] = {}
        self._members: set[str] = set()  # what the command has put into its temporary folders
        self._leaving: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._makers)

    def holds(self, path: str, is_folder: bool, ruling: Ruling) -> bool:
        """Whether the path is temporary, or may be made in a temporary folder. `ruling` is the policy's refusal."""
        if not self._makers:
            return False
        if not self._is_below_maker(path) or self._is_barred(path, is_folder, ruling):
            return False
        return self._is_commands_own(path) or not os.path.lexists(path)

    def _is_commands_own(self, path: str) -> bool:
        """False for a file that the user has saved into a temporary folder."""
        return path in self._makers or path in self._members

    def may_be_made(self, path: str, is_folder: bool, ruling: Ruling) -> bool:
        """True for a new path in the project's root, or beside something that is writable."""
        if self._is_barred(path, is_folder, ruling):
            return False
        folder, name = os.path.split(path)
        boundary = self._live.boundary
        inside = ((boundary.governor(path) if ruling.root else None) or boundary).relative(folder)
        if inside is None:
            return not is_folder and self._may_be_draft_outside(folder, name)
        return not inside or any(self._writable_names(folder))

    def _may_be_draft_outside(self, folder: str, name: str) -> bool:
        """Beside a file in the home folder, a name with a leading dot may be a start-up file."""
        files = (other for other in self._writable_names(folder) if not os.path.isdir(f"{folder}/{other}"))
        return any(other in name or not name.startswith(".") for other in files)

    def add(self, path: str, maker: Maker) -> None:
        self._makers[path] = maker

    def note_making(self, path: str) -> None:
        self._leaving.discard(path)
        self._members.add(path)

    def note_leaving(self, path: str) -> None:
        self._leaving.add(path)

    def forget_those_gone(self) -> None:
        """Forget removed files, or one that the user makes later under the same name would be taken for temporary."""
        for path in [path for path in self._leaving if not os.path.lexists(path)]:
            self._leaving.remove(path)
            self._members.discard(path)
            self._makers.pop(path, None)

    def take_leftovers(self, spares_busy: bool) -> Iterator[tuple[str, Maker]]:
        """What still exists and is still not allowed. With `spares_busy`, not what a running process made."""
        for path, maker in list(self._makers.items()):
            if spares_busy and os.path.exists(f"/proc/{maker.process}"):
                continue
            del self._makers[path]
            self._members.add(path)
            if os.path.lexists(path) and os.path.realpath(os.path.dirname(path)) == os.path.dirname(path):
                yield from ((leftover, maker) for leftover in self._not_allowed(path))
        self._members = {path for path in self._members if self._is_below_maker(path)}

    def _is_below_maker(self, path: str) -> bool:
        while path and path not in self._makers:
            path = path.rpartition("/")[0]
        return bool(path)

    def _not_allowed(self, path: str) -> list[str]:
        """A folder stands for its contents, unless some of them are allowed or are not the command's."""
        is_folder = os.path.isdir(path) and not os.path.islink(path)
        if not self._is_commands_own(path) or self._live.rule(path, is_folder, is_new=False).is_allowed:
            return []
        entries = [f"{path}/{name}" for name in _names_in(path)] if is_folder else []
        inner = [leftover for entry in entries for leftover in self._not_allowed(entry)]
        return [path] if inner == entries else inner

    def _is_barred(self, path: str, is_folder: bool, ruling: Ruling) -> bool:
        """True if the path is protected, frozen or excluded, or is a folder for a client's settings."""
        if ruling.is_protected or ruling.is_frozen or (ruling.rule or "").startswith("!"):
            return True
        boundary = self._live.boundary
        if is_folder and self._live.rule(path, is_folder=False, is_new=False).is_protected:
            return True
        inside = boundary.relative(path)
        if inside is None:
            return False
        subject = f"{inside}/" if is_folder else inside
        deciding = (scope.allow.deciding(subject) for scope in boundary.policy.scopes.values())
        return any(rule and not rule.includes for rule in deciding)

    def _writable_names(self, folder: str) -> Iterator[str]:
        """Scratch does not count, since a cache folder can be made anywhere."""
        for name in [*_names_that_patterns_admit(self._live.boundary), *_names_in(folder)[:MOST_NEIGHBOURS]]:
            path = f"{folder}/{name}"
            ruling = self._live.rule(path, os.path.isdir(path), is_new=False)
            if ruling.is_allowed and ruling.rule != SCRATCH:
                yield name


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _names_that_patterns_admit(boundary: Boundary) -> set[str]:
    """One sample for each pattern, since the writable file may not exist yet."""
    lists = [*boundary.allow_lists(), *(patterns for _, patterns in boundary.grants())]
    lists += [pin.places for pin in boundary.pins.by_place]
    endings = [rule.text.rpartition("/")[2] for patterns in lists for rule in patterns.rules if rule.includes]
    return {re.sub(r"[*?]+", "x", ending).replace("\\", "") for ending in endings if ending}

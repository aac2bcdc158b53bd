"""The folders to which Landlock confines the command, whatever the supervisor answers."""

from __future__ import annotations

import os

from guard.fence import landlock, toolchains
from guard.fence.exact.syscalls import Kind
from guard.fence.job import Job
from guard.policy import scratch
from guard.policy.boundary import Boundary
from parsers.effects import MODIFY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.fence.exact.attempts import Attempt

_SYSTEM_FOLDERS = ("/dev", "/proc")  # their files can be written, but not made or removed


class LandlockRuleset:
    def __init__(self, job: Job, boundary: Boundary) -> None:
        self._has_landlock = landlock.is_available()
        policy = boundary.policy
        is_open_outside = policy.mode == "warn" or policy.is_open or policy.is_visited
        self._folders = _folders(job, boundary) if self._has_landlock and not is_open_outside else ["/"]
        self._prefixes = _as_prefixes(self._folders)
        self.outputs = _output_files()

    def apply(self) -> None:
        if self._has_landlock:
            landlock.restrict(self._folders, [*_SYSTEM_FOLDERS, *self.outputs])

    def covers(self, path: str) -> bool:
        return path.startswith(self._prefixes)

    def permits(self, attempt: Attempt) -> bool:
        """Whether Landlock lets the caller carry the attempt out itself."""
        if attempt.path.startswith(self._prefixes):
            return not attempt.source or attempt.source.startswith(self._prefixes)
        if attempt.kind is Kind.METADATA:
            return True  # Landlock does not restrict it
        if attempt.action == MODIFY and attempt.kind is not Kind.RENAME:
            return attempt.path in self.outputs or attempt.path.startswith(_as_prefixes(_SYSTEM_FOLDERS))
        return False

    def forget(self, folder: str) -> None:
        """Landlock knows a folder by its inode, so one made in the place of a removed one is outside the ruleset."""
        self._prefixes = tuple(prefix for prefix in self._prefixes if not prefix.startswith(f"{folder}/"))


def _as_prefixes(folders: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{folder.rstrip('/')}/" for folder in folders)


def _folders(job: Job, boundary: Boundary) -> list[str]:
    folders = [*boundary.roots, boundary.checkouts.common_folder, *job.origin.places]
    folders += [base for base, patterns in boundary.outside_places() if patterns.rules[0].includes]
    if boundary.policy.has_scratch:
        folders += [*scratch.temporary_folders(), *toolchains.existing_folders()]
    return [folder for folder in folders if os.path.isdir(folder)]


def _output_files() -> list[str]:
    """Where the command's output was sent. `> /dev/stderr` opens it anew."""
    paths = [f"/proc/self/fd/{number}" for number in (1, 2)]
    return [os.readlink(path) for path in paths if os.path.isfile(path)]

"""The boundary of a running command, kept up with the user's grants and pins."""

from __future__ import annotations

from time import monotonic

from guard.common import GuardError
from guard.fence.job import Job
from guard.policy.boundary import Boundary
from guard.policy.patterns import Ruling
from parsers.text import holes

# In seconds. A grant counts almost at once, and a narrowing a little later.
FRESH_FOR_REFUSING, FRESH_FOR_ALLOWING = 0.02, 1.0
MOST_REMEMBERED = 10_000
APPROVED = Ruling(True, "approved by the user")


def _limits(boundary: Boundary) -> object:
    grants = [(is_outside, patterns.rules[0].text) for is_outside, patterns in boundary.grants()]
    return boundary.roots, boundary.pins.as_document(), grants, boundary.protected.hook_folders


class LiveBoundary:
    def __init__(self, job: Job, boundary: Boundary) -> None:
        self.boundary = boundary
        self._job = job
        self._read_at = monotonic()
        self._rulings: dict[tuple[str, bool, bool], Ruling] = {}
        approved = job.origin.ticket.approved
        self._approved = set(approved)
        self._approved_patterns = [holes.to_pattern(path) for path in approved if not holes.is_known(path)]

    def rule(self, path: str, is_folder: bool, is_new: bool) -> Ruling:
        if monotonic() - self._read_at > FRESH_FOR_ALLOWING or len(self._rulings) > MOST_REMEMBERED:
            self.refresh()
        key = (path, is_folder, is_new and is_folder)
        ruling = self._rulings.get(key)
        if ruling is None:
            ruling = self.boundary.rule(path, is_folder, is_new)
            if not (ruling.is_allowed or ruling.is_protected) and self.is_approved(path):
                ruling = APPROVED
            self._rulings[key] = ruling
        return ruling

    def is_approved(self, path: str) -> bool:
        """Whether the user said yes to this path, in the client's dialog for this command."""
        return path in self._approved or any(pattern.fullmatch(path) for pattern in self._approved_patterns)

    def catch_up(self) -> bool:
        """As `refresh`, unless that has only just been done."""
        return monotonic() - self._read_at > FRESH_FOR_REFUSING and self.refresh()

    def expire(self) -> None:
        self._read_at -= FRESH_FOR_ALLOWING

    def refresh(self) -> bool:
        """Read the limits again. Returns whether the boundary was replaced."""
        self._read_at = monotonic()
        is_full = len(self._rulings) > MOST_REMEMBERED
        try:
            current = self._job.current_boundary()
        except (GuardError, OSError):
            current = self.boundary  # a pin that can no longer be read keeps holding
        if not is_full and _limits(current) == _limits(self.boundary):
            return False
        self.boundary = current
        self._rulings = {}
        return True

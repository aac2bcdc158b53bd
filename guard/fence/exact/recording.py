"""Tell the journal of each write just before it goes ahead, so that it can be undone."""

from __future__ import annotations

import os

from guard.fence.exact.attempts import EXCHANGE, Attempt
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.syscalls import Kind
from guard.fence.job import Job
from guard.policy.boundary import Boundary
from guard.policy.patterns import Ruling
from guard.state import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.changes.recorder import Recorder

UNSAVED = "unsaved"  # the rule's name


class Recording:
    """Around a whole client nothing is recorded here, since its hook records each call."""

    def __init__(self, job: Job, live: LiveBoundary) -> None:
        self._job = job
        self._live = live
        self._recorders: dict[str, Recorder] = {}
        # A client's sandbox may keep the state read-only. The hook knows that, and then records the call itself.
        is_writable = os.access(state_folder(), os.W_OK) or not os.path.exists(state_folder())
        self.is_on = is_writable and not job.origin.is_whole_client

    def before(self, attempt: Attempt, is_stray: bool) -> tuple[str, Ruling] | None:
        """Returns a path with its refusal, if the attempt would lose contents of which no copy can be kept."""
        path, source = attempt.path, attempt.source
        if attempt.kind is not Kind.RENAME:
            is_lost = attempt.kind in (Kind.REMOVE, Kind.TRUNCATE) or attempt.truncates
            return self.before_change(path, is_lost, is_stray)
        recorder = self._recorder_for(source) or self._recorder_for(path)
        if recorder is None:
            return None
        reason = recorder.before_rename(source, path, is_stray)
        if attempt.flags & EXCHANGE:
            reason = reason or recorder.before_rename(path, source, is_stray)
        return self._refusal(path if os.path.lexists(path) else source, reason) if reason else None

    def before_change(self, path: str, is_lost: bool, is_stray: bool = False) -> tuple[str, Ruling] | None:
        recorder = self._recorder_for(path)
        reason = recorder.before_change(path, is_lost, is_stray) if recorder else ""
        return self._refusal(path, reason) if reason else None

    def _refusal(self, path: str, reason: str) -> tuple[str, Ruling] | None:
        self._live.catch_up()
        boundary = self._live.boundary
        if self._live.is_approved(path) or boundary.is_granted(path):
            return None
        ruling = Ruling(False, UNSAVED, f"it could not be undone, since {reason}")
        ruling.mode = boundary.policy.unsaved
        return path, ruling

    def sweep(self, path: str) -> str:
        """Take a leftover out of the project. Returns the folder that keeps it."""
        return self._recorder_of(self._live.boundary.governor(path) or self._live.boundary).sweep(path)

    def tick(self) -> None:
        for recorder in self._recorders.values():
            recorder.tick()

    def finish(self, is_last: bool) -> None:
        for recorder in self._recorders.values():
            recorder.finish(is_last)

    def _recorder_for(self, path: str) -> Recorder | None:
        """Where the client was started outside any project, each repository keeps its own journal."""
        if not self.is_on:
            return None
        boundary = self._live.boundary
        owner = boundary.governor(path) if boundary.policy.is_open else boundary
        return self._recorder_of(owner) if owner else None

    def _recorder_of(self, boundary: Boundary) -> Recorder:
        root = boundary.policy.root
        if root not in self._recorders:
            from guard.changes.recorder import Recorder

            origin = self._job.origin
            self._recorders[root] = Recorder.for_command(boundary, origin.session, origin.ticket.call, self._job.text)
        return self._recorders[root]

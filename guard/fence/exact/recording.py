"""Tell the journal of each write just before it goes ahead, so that it can be undone."""

from __future__ import annotations

from guard.fence.exact.attempts import Attempt
from guard.fence.exact.live import LiveBoundary
from guard.fence.job import Job
from guard.policy.ruling import Ruling

UNSAVED = "unsaved"  # the rule's name


class Recording:
    """Around a whole client nothing is recorded here, since its hook records each call."""

    def __init__(self, job: Job, live: LiveBoundary) -> None:
        self._job = job
        self._live = live
        self._root = job.policy.root

    def before(self, attempt: Attempt, is_stray: bool) -> tuple[str, Ruling] | None:
        return None

    def before_change(self, path: str, is_lost: bool) -> tuple[str, Ruling] | None:
        return None

    def sweep(self, path: str) -> str:
        from guard.changes.replaced import Replaced

        self._replaced = getattr(self, "_replaced", None) or Replaced(self._root)
        self._replaced.take(path)
        return self._replaced.folder

    def tick(self) -> None:
        pass

    def finish(self) -> None:
        pass

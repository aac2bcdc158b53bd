"""All that the supervisor knows about a command's writes. A command that makes none never loads it."""

from __future__ import annotations

from functools import cached_property

from guard.fence.exact.answering import Answerer
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.referee import Referee
from guard.fence.exact.seccomp import Listener
from guard.fence.exact.wall import Wall
from guard.fence.job import Job
from guard.policy.boundary import Boundary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.fence.exact.report import Report


class Oversight:
    def __init__(self, job: Job, boundary: Boundary, wall: Wall, listener: Listener) -> None:
        self._job = job
        self._live = LiveBoundary(job, boundary)
        self._referee = Referee(job, self._live, wall.outputs)
        self._has_news = False
        self.answer = Answerer(listener, self._referee, wall, self._live).answer

    @cached_property
    def _report(self) -> Report:
        from guard.fence.exact.report import Report

        return Report(self._job, self._live, self._referee.refusals)

    def keep_books(self) -> None:
        """To be called several times a second."""
        self._referee.temporaries.forget_those_gone()
        self._referee.copies.take_back()
        self._referee.git.forget_ended_processes()
        if self._referee.refusals.are_unlogged():
            self._report.log_refusals()
            self._has_news = True

    def settle(self, spares_busy: bool) -> None:
        """Set aside what is left of the temporary files. With `spares_busy`, not those of a running process."""
        self._referee.git.settle()
        if self._referee.temporaries:
            self._live.refresh()
            if leftovers := list(self._referee.temporaries.take_leftovers(spares_busy)):
                self._report.set_aside(leftovers)
                self._has_news = True
        self.keep_books()

    def take_news(self) -> str:
        if not self._has_news:
            return ""
        self._has_news = False
        return self._report.take_text()

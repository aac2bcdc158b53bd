"""The supervisor's state about a command's writes. A command that makes none never loads this module."""

from __future__ import annotations

from functools import cached_property

from guard.fence.exact.dispatcher import Dispatcher
from guard.fence.exact.enforcer import Enforcer
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.ruleset import LandlockRuleset
from guard.fence.exact.seccomp import Listener
from guard.fence.job import Job
from guard.policy.boundary import Boundary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.fence.exact.report import Report


class Monitor:
    def __init__(self, job: Job, boundary: Boundary, ruleset: LandlockRuleset, listener: Listener) -> None:
        self._job = job
        self._live = LiveBoundary(job, boundary)
        self._enforcer = Enforcer(job, self._live, ruleset.outputs)
        self._has_news = False
        self._dispatcher = Dispatcher(listener, self._enforcer, ruleset, self._live)
        self.answer = self._dispatcher.answer

    @cached_property
    def _report(self) -> Report:
        from guard.fence.exact.report import Report

        return Report(self._job, self._live, self._enforcer.refusals)

    def tick(self) -> None:
        """To be called several times a second."""
        self._dispatcher.numbers.forget()
        self._enforcer.temporaries.forget_those_gone()
        self._enforcer.copies.take_back()
        self._enforcer.git.forget_ended_processes()
        self._enforcer.own_clones.forget_ended_processes()
        if not self._enforcer.git.cleared:  # whose files are recorded ahead of time
            self._enforcer.recording.tick()
        if self._enforcer.refusals.are_unlogged():
            self._report.take_refusals()
            self._has_news = True

    def write_log(self) -> None:
        """The one method that may run while calls are being answered."""
        if self._has_news:
            self._report.write_log()

    def settle(self, has_failed: bool, spares_busy: bool) -> None:
        """Set aside what is left of the temporary files. With `spares_busy`, not those of a running process."""
        if has_failed:
            self._enforcer.refusals.note_failure_of_command()
        self._enforcer.git.settle()
        self._enforcer.recording.finish(is_last=not spares_busy)
        if self._enforcer.temporaries:
            self._live.refresh()
            if leftovers := list(self._enforcer.temporaries.take_leftovers(spares_busy)):
                self._report.set_aside(leftovers, self._enforcer.recording)
                self._has_news = True
        self.tick()

    def take_news(self) -> str:
        if not self._has_news:
            return ""
        self._has_news = False
        return self._report.take_text()

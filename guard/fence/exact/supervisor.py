"""The process that answers trapped calls. It lives until the last process in the fence has ended."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import os
import select
from time import monotonic

from guard.fence import libc, notes, processes
from guard.fence.exact import greeting
from guard.fence.exact.answering import Answerer
from guard.fence.exact.channel import Channel, Ending
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.referee import Referee
from guard.fence.exact.seccomp import Listener
from guard.fence.exact.wall import Wall
from guard.fence.job import Job
from guard.policy.boundary import Boundary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.fence.exact.report import Report

TICK = 0.25  # seconds; how long a refusal waits for others before it is logged
_SIGNAL_INFORMATION_SIZE = 128


class Supervisor:
    def __init__(
        self, job: Job, boundary: Boundary, wall: Wall, listener: Listener, channel: Channel, command: int
    ) -> None:
        self._job = job
        self._listener = listener
        self._channel: Channel | None = channel  # until the front has its answer, or is gone
        self._command = command
        self._live = LiveBoundary(job, boundary)
        self._referee = Referee(job, self._live, wall.outputs)
        self._answerer = Answerer(listener, self._referee, wall, greeting.for_boundary(boundary))
        self._report: Report | None = None
        self._poll = select.poll()
        self._has_children = True

    def serve(self) -> None:
        children = libc.signal_descriptor(signal.SIGCHLD)
        self._poll.register(self._listener.descriptor, select.POLLIN)
        self._poll.register(children, select.POLLIN)
        if self._channel:
            self._poll.register(self._channel.writing, 0)  # it reports an error once the front is gone
        call_waits = [(self._listener.descriptor, select.POLLIN)]
        poll, answer, timeout = self._poll.poll, self._answerer.answer, TICK * 1000
        next_tick = monotonic() + TICK
        while self._has_children:
            events = poll(timeout)
            if events == call_waits:
                answer()
            else:
                self._handle(events, children)
            if monotonic() > next_tick:
                self._tick()
                next_tick = monotonic() + TICK
        self._leave_note(self._settle())

    def _handle(self, events: list[tuple[int, int]], children: int) -> None:
        for descriptor, kinds in events:
            if descriptor == children:
                os.read(children, _SIGNAL_INFORMATION_SIZE)
                self._reap()
            elif descriptor != self._listener.descriptor:
                self._end_abandoned_command()
            elif kinds & select.POLLIN:
                self._answerer.answer()
            elif kinds & select.POLLHUP:
                self._poll.unregister(descriptor)  # no process has the filter any more

    def _reap(self) -> None:
        status = None
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._command:
                    status = processes.shell_status(ended[1])
        except ChildProcessError:
            self._has_children = False
        if status is not None and self._channel:
            self._tell_ending(self._channel, status)

    def _tell_ending(self, channel: Channel, status: int) -> None:
        text = self._settle()
        try:
            earlier = notes.take(self._job.policy.root, self._job.origin.session)
        except OSError:
            earlier = ""
        try:
            channel.tell_ending(Ending(status, "\n".join(filter(None, (text, earlier))), not self._has_children))
        except BrokenPipeError:
            self._leave_note(text)
        self._close_channel(channel)

    def _end_abandoned_command(self) -> None:
        """The front was killed, by a signal that it could not pass on."""
        if self._channel:
            processes.send(self._command, signal.SIGKILL)
            self._close_channel(self._channel)

    def _close_channel(self, channel: Channel) -> None:
        self._poll.unregister(channel.writing)
        os.close(channel.writing)
        self._channel = None

    def _reporting(self) -> Report:
        """Most commands have nothing to report, and never load it."""
        from guard.fence.exact.report import Report

        if self._report is None:
            self._report = Report(self._job, self._live, self._referee.refusals)
        return self._report

    def _has_news(self) -> bool:
        return bool(self._referee.refusals.fresh or self._referee.refusals.problems or self._report)

    def _tick(self) -> None:
        self._referee.temporaries.forget_those_gone()
        if not self._has_news():
            return
        self._reporting().log_refusals()
        if self._channel is None or self._job.origin.is_whole_client:
            self._leave_note(self._reporting().take_text())

    def _settle(self) -> str:
        """Set aside what is left of the temporary files, and give all that is still to be told."""
        if self._referee.temporaries:
            self._live.refresh()
            if leftovers := list(self._referee.temporaries.take_leftovers(spares_busy=self._has_children)):
                self._reporting().set_aside(leftovers)
        return self._reporting().take_text() if self._has_news() else ""

    def _leave_note(self, text: str) -> None:
        if not text:
            return
        if not self._job.origin.is_whole_client:
            text = f"From an earlier command that was still running in the background:\n{text}"
        try:
            notes.leave(self._job.policy.root, self._job.origin.session, text)
        except OSError:
            pass  # the log is in the same folder, so there is nowhere left to say it

"""The process that answers trapped calls, until the last process in the fence has ended."""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import os
import select
from time import monotonic

from guard.fence import libc, notes, processes
from guard.fence.exact.channel import Channel, Ending
from guard.fence.exact.idle_opens import IdleOpens
from guard.fence.exact.receiver import Receiver
from guard.fence.exact.ruleset import LandlockRuleset
from guard.fence.exact.seccomp import Listener, Notification
from guard.fence.job import Job
from guard.policy.boundary import Boundary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.fence.exact.monitor import Monitor

TICK = 0.25  # seconds; how long a refusal waits for others before it is logged
_JUST_NOW = 2  # seconds
_SIGNAL_INFORMATION_SIZE = 128


class Supervisor:
    """The main thread watches the command and the launcher. The receiver's threads answer the calls.

    Answers are never held back while the log or a note is written. Around a whole client, the hook runs inside the
    fence, and may be waiting for an answer while it has the lock on that very file.
    """

    def __init__(
        self, job: Job, boundary: Boundary, ruleset: LandlockRuleset, listener: Listener, channel: Channel, command: int
    ) -> None:
        self._job = job
        self._boundary = boundary
        self._ruleset = ruleset
        self._listener = listener
        self._receiver = Receiver(listener, self._answer, self._fail)
        self._channel: Channel | None = channel  # until the launcher has its answer, or is gone
        self._command = command
        self._idle_opens = IdleOpens(filter(ruleset.covers, job.origin.places))
        self._monitor: Monitor | None = None
        self._has_children = True
        self._next_tick = monotonic() + TICK
        self._children = libc.signal_descriptor(signal.SIGCHLD)
        self._poll = select.poll()
        self._poll.register(self._children, select.POLLIN)
        self._poll.register(channel.writing, 0)  # reports an error once the launcher is gone

    def listen(self) -> None:
        libc.ask_for_short_slices()
        self._receiver.start()

    def serve(self) -> None:
        try:
            while self._has_children:
                self._handle(self._poll.poll(TICK * 1000))
                self._tick()
            self._leave_note(self._settle())
        except Exception as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        """End the process, so that the launcher ends the command."""
        try:
            from guard.audit.records import record_change

            record_change(self._job.policy, "error", f"the fence's supervisor failed: {error!r}")
        finally:
            os._exit(processes.FAILED)

    def _handle(self, events: list[tuple[int, int]]) -> None:
        for descriptor, _ in events:
            if descriptor == self._children:
                os.read(self._children, _SIGNAL_INFORMATION_SIZE)
                self._reap()
            else:
                self._end_abandoned_command()

    def _answer(self, notification: Notification) -> None:
        if self._monitor is None:
            if self._idle_opens.include(notification):
                self._listener.let_through(notification[0])
                return
            from guard.fence.exact.monitor import Monitor

            self._monitor = Monitor(self._job, self._boundary, self._ruleset, self._listener)
        self._monitor.answer(notification)

    def _reap(self) -> None:
        status = None
        try:
            with self._receiver:  # an answer may run git, and must be the one to wait for it
                while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                    if ended[0] == self._command:
                        status = processes.shell_status(ended[1])
        except ChildProcessError:
            self._has_children = False
        if status is not None and self._channel:
            self._tell_ending(self._channel, status)

    def _tell_ending(self, channel: Channel, status: int) -> None:
        news = self._settle(has_failed=bool(status))
        try:
            earlier = notes.take(self._job.policy.root, self._job.origin.session)
        except OSError:
            earlier = ""
        text = "\n".join(filter(None, (news, self._word_on_interruption(status), earlier)))
        try:
            channel.tell_ending(Ending(status, text, is_last=not self._has_children))
        except BrokenPipeError:
            self._leave_note(text)
        self._close_channel(channel)

    def _word_on_interruption(self, status: int) -> str:
        """Most programs repeat an interrupted call, so only a failure right after one is worth a word."""
        moment = self._receiver.interrupted_at
        if moment is None or monotonic() - moment > _JUST_NOW or not 0 < status < processes.ENDED_BY_SIGNAL:
            return ""
        return (
            "writeguard's fence: a signal interrupted a write that was waiting for it. If the command failed with "
            "EINTR (Interrupted system call), the fence caused that: run the command again."
        )

    def _end_abandoned_command(self) -> None:
        """The launcher was killed, by a signal that it could not pass on."""
        if self._channel:
            processes.send(self._command, signal.SIGKILL)
            self._close_channel(self._channel)

    def _close_channel(self, channel: Channel) -> None:
        self._poll.unregister(channel.writing)
        os.close(channel.writing)
        self._channel = None

    def _tick(self) -> None:
        if self._monitor and monotonic() >= self._next_tick:
            self._next_tick = monotonic() + TICK
            with self._receiver:
                self._monitor.tick()
            self._monitor.write_log()
            if self._channel is None or self._job.origin.is_whole_client:
                with self._receiver:
                    news = self._monitor.take_news()
                self._leave_note(news)

    def _settle(self, has_failed: bool = False) -> str:
        if self._monitor is None:
            return ""
        with self._receiver:
            self._monitor.settle(has_failed, spares_busy=self._has_children)
        self._monitor.write_log()
        with self._receiver:
            return self._monitor.take_news()

    def _leave_note(self, text: str) -> None:
        if not text:
            return
        if not self._job.origin.is_whole_client:
            text = f"From an earlier command, which was killed or went on in the background:\n{text}"
        try:
            notes.leave(self._job.policy.root, self._job.origin.session, text)
        except OSError:
            pass  # the log is in the same folder, so there is nowhere left to say it

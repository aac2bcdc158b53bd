"""The opens that a shell makes around every command. Most commands write nothing else, and then need no monitor."""

from __future__ import annotations

from collections.abc import Iterable

from guard.fence.exact import seccomp, syscalls
from guard.fence.exact.caller import Caller, Unreadable
from guard.fence.exact.seccomp import Notification

_DEVICES = ("/dev/null", "/dev/tty")


class IdleOpens:
    """A path is taken as it is spelled. That is safe only until the first other write, which may make a link."""

    def __init__(self, client_files: Iterable[str]) -> None:
        self._paths = {*_DEVICES, *client_files}
        self._architecture = seccomp.this_architecture()
        self._calls = syscalls.syscalls_of(self._architecture)

    def include(self, notification: Notification) -> bool:
        _, thread, number, architecture, *arguments = notification
        call = self._calls.get(number) if architecture == self._architecture.audit_number else None
        if call is None or call.name not in ("open", "openat") or call.path is None:
            return False
        try:
            return Caller(thread, thread).text(arguments[call.path]) in self._paths
        except (OSError, Unreadable):
            return False

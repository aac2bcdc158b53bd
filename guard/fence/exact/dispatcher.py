"""Answer one trapped call. Whatever goes wrong, the call is refused."""

from __future__ import annotations

import errno
from collections.abc import Sequence

from guard.common import GuardError
from guard.fence import handshake
from guard.fence.exact import seccomp, syscalls
from guard.fence.exact.attempts import AttemptReader
from guard.fence.exact.caller import Caller, Unreadable
from guard.fence.exact.enforcer import Enforcer
from guard.fence.exact.live import LiveBoundary
from guard.fence.exact.pids import ProcNumbers
from guard.fence.exact.ruleset import LandlockRuleset
from guard.fence.exact.seccomp import Listener, Notification
from guard.fence.exact.syscalls import Kind, Syscall

# What git does to the files of a work tree. Renames are left out, since that is how it changes its config.
_CHECKING_OUT = {Kind.OPEN, Kind.REMOVE, Kind.REMOVE_FOLDER, Kind.MAKE_FOLDER, Kind.MAKE_SYMLINK}


class Dispatcher:
    def __init__(self, listener: Listener, enforcer: Enforcer, ruleset: LandlockRuleset, live: LiveBoundary) -> None:
        self.numbers = ProcNumbers()
        self._listener = listener
        self._enforcer = enforcer
        self._ruleset = ruleset
        self._cleared = enforcer.git.cleared
        self._live = live
        architecture = seccomp.this_architecture()
        self._architecture = architecture.audit_number
        self._calls = syscalls.syscalls_of(architecture)
        self._readings = AttemptReader().readings

    def answer(self, notification: Notification) -> None:
        cookie, thread, number, architecture, *arguments = notification
        call = self._calls.get(number) if architecture == self._architecture else None
        try:
            caller = Caller(self.numbers.of(thread), thread)
        except ProcessLookupError:
            self._listener.fail(cookie, errno.EACCES)
            return
        if call is None:
            self._refuse(cookie, caller, "it is a 32-bit program, whose calls the fence cannot read", errno.ENOSYS)
            return
        if caller.thread in self._cleared and call.kind in _CHECKING_OUT:
            self._listener.let_through(cookie)
            return
        try:
            self._decide(cookie, caller, call, number, arguments)
        except OSError as error:
            if error.errno == errno.ENOTDIR and self._is_handshake(caller, call, arguments):
                self._listener.succeed(cookie)
            else:
                self._listener.fail(cookie, error.errno or errno.EACCES)
        except Unreadable:
            self._refuse(cookie, caller, "its memory cannot be read, as when its file may be run but not read")
        except Exception as error:
            self._refuse(cookie, caller, str(error) if isinstance(error, GuardError) else f"internal error: {error!r}")

    def _decide(self, cookie: int, caller: Caller, call: Syscall, number: int, arguments: Sequence[int]) -> None:
        read = self._readings.get(call.kind)
        if read is None:
            from guard.fence.exact.special_calls import answer_special

            answer_special(self._listener, self._enforcer.refusals, cookie, caller, call.kind, number, arguments)
            return
        attempt = read(caller, call, arguments)
        if attempt is None:
            self._listener.let_through(cookie)
            return
        if attempt.may_only_read and (copy := self._enforcer.copy_for(caller, attempt)) is not None:
            self._listener.succeed(cookie, self._listener.hand_over(cookie, copy, attempt.flags))
            return
        self._enforcer.check(caller, attempt)
        if self._ruleset.permits(attempt):
            self._listener.let_through(cookie)
            return
        from guard.fence.exact.proxy import carry_out

        self._listener.succeed(cookie, carry_out(self._listener, cookie, caller, attempt))
        if attempt.is_folder and attempt.kind is not Kind.MAKE_FOLDER:
            self._ruleset.forget(attempt.source or attempt.path)

    def _is_handshake(self, caller: Caller, call: Syscall, arguments: Sequence[int]) -> bool:
        if call.kind is not Kind.MAKE_FOLDER or call.path is None:
            return False
        try:
            text = caller.text(arguments[call.path])
            if text.startswith(handshake.CONVERSATION):
                return self._enforcer.follow_conversation(caller, text.removeprefix(handshake.CONVERSATION))
            if not text.startswith(handshake.PREFIX):
                return False
            self._live.catch_up()
            return text in (handshake.PREFIX, handshake.for_boundary(self._live.boundary))
        except (OSError, Unreadable):
            return False

    def _refuse(self, cookie: int, caller: Caller, cause: str, error: int = errno.EACCES) -> None:
        try:
            problem = f"refused a call by `{caller.program()}`, because it could not check it: {cause}"
            self._enforcer.refusals.note_problem(problem)
        except OSError:
            pass  # the caller has ended
        self._listener.fail(cookie, error)

"""Start the supervisor, and the command below it.

The launcher, which the user started, passes signals on and exits with the command's status. The supervisor is its child
and the command's parent, so that it can outlive both, and may read the memory of all that the command leaves behind.
"""

from __future__ import annotations

import _signal as signal  # type: ignore[import-not-found]  # `signal` spends a millisecond on its enums
import _socket
import gc
import os
import select
import struct

from guard.common import GuardError
from guard.fence import libc, processes
from guard.fence.exact import pids, probe, seccomp
from guard.fence.exact.channel import Channel, Start
from guard.fence.exact.ruleset import LandlockRuleset
from guard.fence.exact.seccomp import Listener, Unavailable
from guard.fence.exact.supervisor import Supervisor
from guard.fence.job import Job
from guard.policy.boundary import Boundary

_LONGEST_REASON = 1000


def run(job: Job, boundary: Boundary) -> int:
    """Returns the command's status. Unavailable means that the command has not run."""
    ruleset, channel = LandlockRuleset(job, boundary), Channel()
    mask = processes.hold_signals()
    libc.adopt_orphans()
    supervisor = processes.fork(lambda: _supervise(job, boundary, ruleset, channel, mask))
    os.close(channel.writing)
    start = channel.await_start()
    if start.process is None:
        os.close(channel.reading)
        os.waitpid(supervisor, 0)
        libc.stop_adopting_orphans()
        processes.release_signals(mask)
        raise Unavailable(start.obstacle)
    news = select.poll()
    news.register(channel.reading, select.POLLIN)
    processes.pass_signals_on(start.process, lambda: bool(news.poll(0)))
    ending = channel.await_ending()
    if ending is None:
        return _end_unsupervised(supervisor)
    _tell(ending.text)
    if ending.is_last:
        os.waitpid(supervisor, 0)
    return ending.status


def _tell(text: str) -> None:
    try:
        if text:
            os.write(2, f"{text}\n".encode(errors="backslashreplace"))
    except OSError:
        pass  # it is in the log


def _end_unsupervised(supervisor: int) -> int:
    """Without a supervisor each write fails, and nothing would say why."""
    status = os.waitstatus_to_exitcode(os.waitpid(supervisor, 0)[1])
    while orphans := _children():
        for orphan in orphans:
            processes.send(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)
    cause = f"was killed by signal {-status}" if status < 0 else "failed"
    _tell(f"writeguard: the fence's supervisor {cause}, so the command was ended. It may have done part of its work.")
    return processes.FAILED


def _children() -> list[int]:
    numbers, own = pids.ProcNumbers(), pids.own_number()
    processes_now = map(int, filter(str.isdigit, os.listdir("/proc")))
    return [numbers.local(process) for process in processes_now if pids.parent_of(process) == own]


def _supervise(job: Job, boundary: Boundary, ruleset: LandlockRuleset, channel: Channel, mask: set[int]) -> int:
    libc.adopt_orphans()
    ours, theirs = _socket.socketpair()
    command = processes.fork(lambda: _enter_fence(job, ruleset, ours, theirs, mask))
    theirs.close()
    try:
        listener = _receive_listener(ours)
        probe.check_memory_of(command)
    except Unavailable as error:
        ours.close()
        os.waitpid(command, 0)
        channel.tell_start(Start(None, str(error)))
        return 0
    os.setsid()  # what is sent to the command's group or terminal must not reach us
    channel.tell_start(Start(command))
    _let_go_of_files(keep=(listener, channel.writing, ours.fileno()))
    supervisor = Supervisor(job, boundary, ruleset, Listener(listener), channel, command)
    supervisor.listen()
    ours.send(b"go")
    ours.close()
    gc.freeze()  # or the first collection would touch, and so copy, every page shared with the launcher
    gc.enable()
    supervisor.serve()
    return 0


def _receive_listener(connection: _socket.socket) -> int:
    reason, rights, _, _ = connection.recvmsg(_LONGEST_REASON, _socket.CMSG_SPACE(4))
    if not rights:
        raise Unavailable(reason.decode(errors="replace") or "its filter could not be set up")
    descriptor: int = struct.unpack("i", rights[0][2])[0]
    os.set_inheritable(descriptor, False)
    return descriptor


def _let_go_of_files(keep: tuple[int, ...]) -> None:
    """Close inherited files, or a client would wait for the end of our output, and a lock would stay held."""
    os.chdir("/")
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        if descriptor not in keep:
            os.dup2(null, descriptor)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 2 and descriptor not in keep:
            os.closerange(descriptor, descriptor + 1)


def _enter_fence(
    job: Job, ruleset: LandlockRuleset, supervisors: _socket.socket, connection: _socket.socket, mask: set[int]
) -> int:
    supervisors.close()
    try:
        ruleset.apply()
        listener = seccomp.install(seccomp.this_architecture())
    except (GuardError, OSError) as error:
        connection.send(str(error).encode(errors="replace"))
        return processes.FAILED
    connection.sendmsg([b"listener"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))])
    os.close(listener)
    if not connection.recv(2):
        return processes.FAILED
    processes.release_signals(mask)
    return processes.become(job.command)

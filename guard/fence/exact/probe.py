"""Whether the exact fence can run on this machine."""

from __future__ import annotations

import os

from guard.common import GuardError
from guard.fence import processes
from guard.fence.exact import seccomp
from guard.fence.exact.caller import Caller, Unreadable
from guard.fence.exact.pids import ProcNumbers
from guard.fence.exact.seccomp import Unavailable

_READY = b"ready"


def check_memory_of(child: int) -> None:
    """A child that has started no program has our own objects at our own addresses."""
    try:
        caller = Caller(ProcNumbers().of(child), child)
        caller.memory(id(_READY), 1)
        caller.link("cwd")
    except (Unreadable, OSError) as error:
        raise Unavailable("this system lets no process read its child's memory, as under Yama scope 2") from error


def obstacle() -> str:
    """Why the exact fence cannot run, or nothing."""
    answers, answering = os.pipe()
    holding, held = os.pipe()
    child = processes.fork(lambda: _try_filter(answering, holding, held))
    os.close(answering)
    try:
        answer = os.read(answers, 1000)
        if answer != _READY:
            return answer.decode(errors="replace") or "its filter could not be set up"
        check_memory_of(child)
    except Unavailable as error:
        return str(error)
    finally:
        for descriptor in (answers, holding, held):
            os.close(descriptor)
        os.waitpid(child, 0)
    return ""


def _try_filter(answering: int, holding: int, held: int) -> int:
    os.close(held)
    try:
        seccomp.install(seccomp.this_architecture())
        os.write(answering, _READY)
    except (GuardError, OSError) as error:
        os.write(answering, str(error).encode(errors="replace"))
    os.read(holding, 1)  # until the parent has looked
    return 0

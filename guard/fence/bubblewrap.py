"""Run a command under bubblewrap, with signals and the exit status passing through."""

from __future__ import annotations

import json
import os
import signal
import sys

from guard.fence import landlock

_BASE = ("--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--cap-drop", "ALL")
_PASSED_ON = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)
_SENT_BY_KERNEL = 0x80


def is_available() -> bool:
    """Installed, and allowed to make its namespaces here."""
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    try:
        process = os.posix_spawnp("bwrap", ["bwrap", *_BASE, "/bin/sh", "-c", ":"], os.environ, file_actions=quiet)
    except OSError:
        return False
    return os.waitpid(process, 0)[1] == 0


def run(mounts: dict[str, bool], grants: dict[str, int], command: list[str], default_signals: list[int]) -> int:
    """bubblewrap would die of a signal and leave the command running. So it ignores them, and we pass them on."""
    passed_on = [number for number in _PASSED_ON if signal.signal(number, signal.SIG_IGN) != signal.SIG_IGN]
    reading, writing = os.pipe()
    os.set_inheritable(writing, True)
    argv = ["bwrap", *_BASE, "--die-with-parent", "--info-fd", str(writing), "--chdir", os.getcwd()]
    # Or root could write through /proc/PID/root of a process outside. Landlock forbids that by itself.
    argv += [] if grants else ["--unshare-user-try"]
    for path in sorted(mounts, key=len):
        argv += ["--bind" if mounts[path] else "--ro-bind", path, path]
    # Landlock comes second, because a process under it can mount nothing.
    argv += [sys.executable, "-IS", landlock.__file__, ",".join(str(int(n)) for n in (*passed_on, *default_signals))]
    argv += [*(f"{rights}:{path}" for path, rights in grants.items()), "--", *command]
    awaited = {*passed_on, signal.SIGCHLD}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    sandbox = os.posix_spawnp("bwrap", argv, os.environ, setsigmask=mask)
    os.close(writing)
    for number in passed_on:
        signal.signal(number, signal.SIG_DFL)
    with open(reading) as information:
        inner = json.loads(information.read() or "{}").get("child-pid")
    while not (ended := os.waitpid(sandbox, os.WNOHANG))[0]:
        received = signal.sigwaitinfo(awaited)
        # What the terminal sends has reached the command already.
        if inner and received.si_signo != signal.SIGCHLD and received.si_code != _SENT_BY_KERNEL:
            try:
                os.kill(inner, received.si_signo)
            except ProcessLookupError:
                pass
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status

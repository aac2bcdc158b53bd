"""Run a command under bubblewrap, with signals and the exit status passing through."""

from __future__ import annotations

import json
import os
import signal
import sys

from guard.fence import processes

# Without a user namespace, root could write through /proc/PID/root of a process outside.
_BASE = ("--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", "--cap-drop", "ALL", "--unshare-user-try")
# The starter's arguments are the signals to stop ignoring, and then the command.
_STARTER = """
import os, signal, sys
for number in sys.argv[1].split(","):
    signal.signal(int(number), signal.SIG_DFL)
os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "writeguard", *sys.argv[2:]])
"""


def is_available() -> bool:
    """Whether bubblewrap is installed, and may make its namespaces here."""
    quiet = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    try:
        process = os.posix_spawnp("bwrap", ["bwrap", *_BASE, "/bin/sh", "-c", ":"], os.environ, file_actions=quiet)
    except OSError:
        return False
    return os.waitpid(process, 0)[1] == 0


def run(mounts: dict[str, bool], command: list[str]) -> int:
    """`mounts` says whether each path is writable. All else is read-only.

    bubblewrap would die of a signal and leave the command running. So it ignores them, and we pass them on.
    """
    reading, writing = os.pipe()
    os.set_inheritable(writing, True)
    argv = ["bwrap", *_BASE, "--die-with-parent", "--info-fd", str(writing), "--chdir", os.getcwd()]
    for path in sorted(mounts, key=len):
        argv += ["--bind" if mounts[path] else "--ro-bind", path, path]
    mask = processes.hold_signals()
    heeded = [number for number in processes.PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
    argv += [sys.executable, "-ISc", _STARTER, ",".join(map(str, heeded + processes.IGNORED_BY_PYTHON)), *command]
    sandbox = processes.fork(lambda: _become_bubblewrap(argv, mask))
    os.close(writing)
    with open(reading) as information:
        inner = json.loads(information.read() or "{}").get("child-pid", sandbox)
    processes.pass_signals_on(inner, lambda: bool(os.waitid(os.P_PID, sandbox, os.WEXITED | os.WNOHANG | os.WNOWAIT)))
    return processes.shell_status(os.waitpid(sandbox, 0)[1])


def _become_bubblewrap(argv: list[str], mask: set[int]) -> int:
    for number in processes.PASSED_ON:
        signal.signal(number, signal.SIG_IGN)
    processes.release_signals(mask)
    return processes.become(argv)

"""A shell that stays in the jail and starts each command, since a new jail would cost more than most commands."""

from __future__ import annotations

import os
import select
import shlex
import signal
import subprocess
from collections.abc import Mapping

TIME_LIMIT = 30  # seconds for one command
# The substitution waits for every process that still holds the command's standard error.
_SERVER = """
while IFS= read -r -d '' line; do
    if errors=$(eval "$line" 2>&1 > /dev/null < /dev/null) && [ -z "$errors" ]; then printf y; else printf n; fi
done
"""


class Launcher:
    def __init__(self, jail: list[str], environment: Mapping[str, str]) -> None:
        self.environment = dict(environment)
        self._process = subprocess.Popen(
            [*jail, "bash", "--norc", "-c", _SERVER],
            cwd="/",
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def run(self, argv: list[str], folder: str) -> bool:
        """Run a command, and say whether it did not complain. One that takes too long ends the launcher too."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(os.fsencode(f"cd {shlex.quote(folder)} && unset OLDPWD && exec {shlex.join(argv)}\0"))
        if not select.select([replies], [], [], TIME_LIMIT)[0]:
            os.killpg(self._process.pid, signal.SIGKILL)
            self.close()
            return False
        reply = replies.read(1)
        if not reply:
            raise OSError("the shell that starts the commands has ended")
        return reply == b"y"

    def close(self) -> None:
        """The shell ends with its input."""
        with self._process:
            pass

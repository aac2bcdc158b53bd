"""Whether one entry in a client's settings really blocks. Each function gives the fault, or "" if there is none."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import tempfile

from guard.clients.adapter import BLOCK, DEADLINE, TIMEOUT
from guard.clients.entries import command_of
from guard.clients.installer import Installer
from guard.clients.registry import CLIENTS
from guard.policy import POLICY_FILE
from guard.setup.settings import Settings


def fault_in_text(installer: Installer, entry: Settings) -> str:
    command = command_of(entry)
    try:
        words = [command] if "args" in entry else shlex.split(command)
    except ValueError:
        return "is not a valid shell command"
    for word in words:
        if word.startswith("/") and not os.path.exists(word):
            return f"runs {word}, which has been moved or deleted"
    timeout = entry.get("timeout", entry.get("timeoutSec"))
    if isinstance(timeout, int | float) and timeout * installer.TIMEOUT_UNIT <= DEADLINE:
        return f"times out before the guard's own deadline of {DEADLINE} s, and the client would then let the call run"
    if not (command.endswith(f"|| exit {BLOCK}") or entry.get("onFailure") == "block" or entry.get("failClosed")):
        return "would let calls run if the program were ever gone"
    if entry.get("async"):
        return "runs in the background, so it cannot block"
    return ""


def fault_in_running(installer: Installer, entry: Settings, root: str) -> str:
    argv = [command_of(entry), *entry["args"]] if "args" in entry else ["/bin/sh", "-c", command_of(entry)]
    launch_folders = {client.launch_variable: root for client in CLIENTS if client.launch_variable}
    with tempfile.TemporaryDirectory() as state:  # so that the probes stay out of the log
        environment = os.environ | launch_folders | {"XDG_STATE_HOME": state}
        for command, verb, status in (("echo probe", "pass", 0), (f"echo probe > {POLICY_FILE}", "block", BLOCK)):
            payload = json.dumps(installer.probe(command, root))
            try:
                done = subprocess.run(
                    argv, input=payload, text=True, capture_output=True, cwd=root, env=environment, timeout=TIMEOUT
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                return f"does not run: {error}"
            if done.returncode != status:
                return f"did not {verb} `{command}` (status {done.returncode}) {done.stderr.strip()[:300]}"
    return ""

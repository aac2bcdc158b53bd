"""`writeguard-shell`, which Claude Code runs each shell command through, with the script as its one argument."""

from __future__ import annotations

import os
import sys

from guard.agents.claude import ADAPTER
from guard.clients import FENCE_VARIABLE, launch_folder_in_environment, session_in_environment
from guard.errors import GuardError
from guard.fence import processes
from guard.fence.job import Origin
from guard.fence.launch import give_up, run_fenced
from guard.policy.model import find_root
from guard.policy.problems import NoPolicy
from guard.policy.roots import remembered_root


def run_client_command(arguments: list[str]) -> int:
    if len(arguments) != 1:
        advice = "to fence a command yourself, use `writeguard run --`"
        print(f"writeguard-shell is started by {ADAPTER.client.title}; {advice}", file=sys.stderr, flush=True)
        return processes.FAILED
    try:
        return _run_script(arguments[0])
    except (GuardError, OSError) as error:
        return give_up(error)


def _run_script(script: str) -> int:
    command = [ADAPTER.shell_path(), "-c", script]
    cwd_files = ADAPTER.cwd_files_in(script)
    # Hooks and MCP servers come through here too. Only one that shows both their signs is left unfenced.
    if not cwd_files and launch_folder_in_environment():
        return processes.become(command)
    session = session_in_environment()
    root = remembered_root(session)
    if root is None and os.environ.get(FENCE_VARIABLE) == "user" and not _has_policy():
        return processes.become(command)
    for path in cwd_files:  # unless it can be written, the client reports every command as failed
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    return run_fenced(command, Origin(session, ADAPTER.NAME, cwd_files, ADAPTER.command_in(script)), root)


def _has_policy() -> bool:
    try:
        find_root(os.getcwd())
    except NoPolicy:
        return False
    return True

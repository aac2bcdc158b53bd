"""`writeguard-shell`, which Claude Code runs each shell command through, with the script as its one argument."""

from __future__ import annotations

import os
import re
import shlex
import sys

from guard.agents.claude import ADAPTER
from guard.clients import FENCE_VARIABLE, launch_folder_in_environment, session_in_environment
from guard.fence import processes
from guard.fence.job import Origin
from guard.fence.launch import run_fenced
from guard.policy.model import find_root
from guard.policy.problems import NoPolicy
from guard.policy.roots import remembered_root

# A tool call's script runs the agent's command through `eval`, and ends by noting the working folder in a file.
_WORD = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])"""
_ENDING = rf"""pwd -P >\|? ?({_WORD}*claude-\w+-cwd['"]?)\s*\Z"""
_EVALUATED = rf"(?s)&& eval ({_WORD}+)"


def run_client_command(arguments: list[str]) -> int:
    if len(arguments) != 1:
        advice = "writeguard-shell is started by Claude Code; to fence a command yourself, use `writeguard run --`"
        print(advice, file=sys.stderr, flush=True)
        return processes.FAILED
    script = arguments[0]
    command = [ADAPTER.shell_path(), "-c", script]
    ending = re.search(_ENDING, script[-4096:])
    session = session_in_environment()
    root = remembered_root(session)
    # Hooks and MCP servers come through here too. Only one that shows both their signs is left unfenced.
    is_exempt = ending is None and bool(launch_folder_in_environment())
    if is_exempt or (root is None and os.environ.get(FENCE_VARIABLE) == "user" and not _has_policy()):
        return processes.become(command)
    cwd_files = shlex.split(ending[1]) if ending else []
    for path in cwd_files:  # unless it can be written, the client reports every command as failed
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    return run_fenced(command, Origin(session, ADAPTER.NAME, cwd_files, _agents_command(script)), root)


def _agents_command(script: str) -> str:
    evaluated = re.search(_EVALUATED, script)
    return "".join(shlex.split(evaluated[1])) if evaluated else script


def _has_policy() -> bool:
    try:
        find_root(os.getcwd())
    except NoPolicy:
        return False
    return True

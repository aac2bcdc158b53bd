"""`writeguard-shell`, which Claude Code runs each shell command through, with the script as its one argument."""

from __future__ import annotations

import os
import re
import shlex
import sys

from guard.fence import landlock
from guard.fence.launch import IGNORED_BY_PYTHON, run_for_user
from guard.policy.model import NoPolicy, find_root
from guard.state.roots import remembered_root

# A tool call's script ends by noting the working folder in a file.
_ENDING = r"""pwd -P >\|? ?((?:'[^']*'|"[^"]*"|\\.|[^\s'"])*claude-\w+-cwd['"]?)\s*\Z"""


def run_client_command(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print(
            "writeguard-shell is started by Claude Code; to fence a command yourself, use `writeguard run --`",
            file=sys.stderr,
        )
        return landlock.FAILED
    shell = os.environ.get("SHELL", "")
    command = [shell if os.path.basename(shell) in ("bash", "zsh") else "bash", "-c", arguments[0]]
    ending = re.search(_ENDING, arguments[0][-4096:])
    session = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
    root = remembered_root(session)
    # Hooks and MCP servers come through here too. Only one that shows both their signs is left unfenced.
    is_exempt = ending is None and "CLAUDE_PROJECT_DIR" in os.environ
    if is_exempt or (root is None and os.environ.get("WRITEGUARD_FENCE") == "user" and not _has_policy()):
        return landlock.become(command, IGNORED_BY_PYTHON)
    cwd_files = shlex.split(ending[1]) if ending else []
    for path in cwd_files:  # unless it can be written, the client reports every command as failed
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600))
    return run_for_user(command, root, session, tuple(map(os.path.realpath, cwd_files)))


def _has_policy() -> bool:
    try:
        find_root(os.getcwd())
    except NoPolicy:
        return False
    return True

"""The script that Claude Code wraps around each command of its agent."""

import re
import shlex

_SHELL_WORD = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+"""


def command_in(script: str) -> str:
    """The script runs the command through `eval`."""
    evaluated = re.search(rf"(?s)&& eval ({_SHELL_WORD})", script)
    return "".join(shlex.split(evaluated[1])) if evaluated else script


def cwd_files_in(script: str) -> list[str]:
    """The script ends by noting the working folder in a file. If it cannot, the client reports a failure."""
    ending = re.search(rf"pwd -P >\|? ?({_SHELL_WORD})\s*\Z", script[-4096:])
    paths = shlex.split(ending[1]) if ending else []
    return [path for path in paths if re.search(r"claude-\w+-cwd\Z", path)]

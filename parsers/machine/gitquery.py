"""Ask git a question in a way that runs nothing of the repository's and changes nothing in it."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterable, Mapping, Sequence

_SAFE_SETTINGS = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("diff.autoRefreshIndex", "false"),
    ("diff.ignoreSubmodules", "dirty"),
    ("log.showSignature", "false"),
    ("protocol.allow", "never"),
]
_SAFE_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "LC_ALL": "C"}
# These compare the work tree with the index, which would run clean filters.
_READS_WORK_TREE = {"status", "diff", "ls-files", "diff-index", "diff-files"}
_KEPT_VARIABLES = {"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}


def query(
    folder: str, arguments: Sequence[str], environment: Mapping[str, str], index_file: str | None = None
) -> str | None:
    settings = list(_SAFE_SETTINGS)
    if _READS_WORK_TREE.intersection(arguments):
        location = [argument for argument in arguments[:2] if argument.startswith(("--git-dir=", "--work-tree="))]
        keys = query(folder, [*location, "config", "-z", "--name-only", "--get-regexp", r"^filter\."], environment)
        for driver in {key.rpartition(".")[0] for key in (keys or "").split("\0") if key}:
            settings += [(f"{driver}.clean", ""), (f"{driver}.process", ""), (f"{driver}.required", "false")]
    variables = {k: v for k, v in environment.items() if not k.startswith("GIT_") or k in _KEPT_VARIABLES}
    variables |= _SAFE_ENVIRONMENT | {"GIT_CONFIG_COUNT": str(len(settings))}
    variables |= {"GIT_INDEX_FILE": index_file} if index_file else {}
    for number, (key, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return _output(["git", "--no-pager", "-C", folder, *arguments], variables)


def _output(command: list[str], environment: Mapping[str, str]) -> str | None:
    """Spawned directly: importing `subprocess` costs more than the query."""
    reading, writing = os.pipe()
    plumbing = [
        (os.POSIX_SPAWN_DUP2, writing, 1),
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    with open(reading, "rb") as pipe:
        try:
            process = os.posix_spawnp(command[0], command, environment, file_actions=plumbing)
        except (FileNotFoundError, ValueError):
            return None  # without git, or with a NUL in an argument, the judged command fails too
        finally:
            os.close(writing)
        try:
            output = pipe.read()
        except BaseException:
            os.kill(process, signal.SIGKILL)
            raise
        finally:
            status = os.waitpid(process, 0)[1]
    return os.fsdecode(output) if status == 0 else None


def tree_in(listing: Iterable[str]) -> dict[str, str]:
    """Each path that `git ls-tree` lists, with its mode and the name of its contents."""
    entries = (line.partition("\t") for line in listing)
    return {path: head[:7] + head.rpartition(" ")[2] for head, _, path in entries}

"""The git commands that `restore` needs, each run once for any number of files."""

from __future__ import annotations

import os
import subprocess

from guard.changes import states
from guard.common.errors import GuardError

_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def _git(top: str, arguments: list[str], text: str, **variables: str) -> subprocess.CompletedProcess[bytes]:
    settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"]
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING} | variables
    command = ["git", "-C", top, *settings, *arguments]
    return subprocess.run(command, input=os.fsencode(text), env=environment, capture_output=True)


def _failure(done: subprocess.CompletedProcess[bytes]) -> GuardError:
    return GuardError("git says: " + os.fsdecode(done.stderr).strip().partition("\n")[0])


def _output(done: subprocess.CompletedProcess[bytes]) -> str:
    if done.returncode:
        raise _failure(done)
    return os.fsdecode(done.stdout)


def versions_in_git(top: str, versions: set[str]) -> set[str]:
    """Those whose contents git has."""
    names = "".join(f"{name}\n" for name in set(map(states.name_in, versions)) if name)
    lines = _output(_git(top, ["cat-file", "--batch-check"], names)).splitlines() if names else []
    present = {line.split()[0] for line in lines if line.split()[1] == "blob"}
    return {version for version in versions if states.name_in(version) in present}


def set_staged(top: str, versions: dict[str, str], name_length: int, **variables: str) -> None:
    """An absent version takes its path out of the index. Those go first, as they may be in another's way."""
    removal = f"0 {'0' * name_length}"
    lines = [f"{version or removal}\t{path}\0" for path, version in sorted(versions.items(), key=lambda item: item[1])]
    _output(_git(top, ["update-index", "-z", "--index-info"], "".join(lines), **variables))


def write_out(top: str, versions: dict[str, str], folder: str) -> None:
    """Into the folder, through the user's filters as a checkout would. A file that git cannot give is left out."""
    index = f"{folder}.index"
    set_staged(top, versions, 0, GIT_INDEX_FILE=index)
    done = _git(top, ["checkout-index", "--all", f"--prefix={folder}/"], "", GIT_INDEX_FILE=index)
    if done.returncode and b"No space left" in done.stderr:
        raise _failure(done)
    if done.returncode:
        _write_out_singly(top, list(versions), folder, index)


def _write_out_singly(top: str, paths: list[str], folder: str, index: str) -> None:
    """By halves, so that one damaged object or failing filter costs only its own file."""
    arguments = ["checkout-index", "--force", "-z", "--stdin", f"--prefix={folder}/"]
    if not _git(top, arguments, "\0".join(paths), GIT_INDEX_FILE=index).returncode:
        return
    if len(paths) > 1:
        _write_out_singly(top, paths[: len(paths) // 2], folder, index)
        _write_out_singly(top, paths[len(paths) // 2 :], folder, index)
    elif os.path.lexists(f"{folder}/{paths[0]}"):
        os.unlink(f"{folder}/{paths[0]}")

"""The git commands that an undo needs, each run once for any number of files."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Sequence

from guard.changes import states
from guard.changes.worktree import versions_in_tree
from guard.common import GuardError

_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def _git(top: str, arguments: list[str], text: str, **variables: str) -> subprocess.CompletedProcess[bytes]:
    settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"]
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATING} | variables
    command = ["git", "-C", top, *settings, *arguments]
    with tempfile.TemporaryFile() as given:  # a pipe would kill this process if git ended without reading it
        given.write(os.fsencode(text))
        given.seek(0)
        return subprocess.run(command, stdin=given, env=environment, capture_output=True)


def _failure(done: subprocess.CompletedProcess[bytes]) -> GuardError:
    return GuardError("git says: " + os.fsdecode(done.stderr).strip().partition("\n")[0])


def _output(done: subprocess.CompletedProcess[bytes]) -> str:
    if done.returncode:
        raise _failure(done)
    return os.fsdecode(done.stdout)


def _reading(alternates: Sequence[str]) -> dict[str, str]:
    """The variables with which git also finds objects in those folders."""
    quoted = ('"' + folder.replace("\\", "\\\\").replace('"', '\\"') + '"' for folder in alternates)
    return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": ":".join(quoted)}


def tree_of(git_folder: str, commit: str, alternates: Sequence[str]) -> dict[str, str]:
    """Each file's version in the commit. Empty if git cannot tell."""
    location = [f"--git-dir={git_folder}", "--work-tree=/"]  # a submodule's settings name a folder that may be gone
    done = _git("/", [*location, "ls-tree", "-r", "-z", commit], "", **_reading(alternates))
    return {} if done.returncode else versions_in_tree(os.fsdecode(done.stdout).split("\0")[:-1])


def versions_in_git(top: str, versions: set[str], alternates: Sequence[str] = ()) -> set[str]:
    """The versions whose contents git has."""
    names = "".join(f"{name}\n" for name in set(map(states.name_in, versions)) if name)
    lines = _git(top, ["cat-file", "--batch-check"], names, **_reading(alternates)).stdout.decode().splitlines()
    present = {line.split()[0] for line in lines if line.split()[1] == "blob"}
    return {version for version in versions if states.name_in(version) in present}


def blobs(top: str, names: list[str], alternates: Sequence[str]) -> dict[str, bytes]:
    """As git stores them, with no filter applied. A missing one is left out."""
    output = _git(top, ["cat-file", "--batch"], "".join(f"{name}\n" for name in names), **_reading(alternates)).stdout
    found, position = {}, 0
    while (end := output.find(b"\n", position)) >= 0:
        name, kind, *size = output[position:end].decode().split()
        position = end + 1
        if kind == "blob":
            found[name] = output[position : position + int(size[0])]
            position += int(size[0]) + 1
    return found


def recover_commit(top: str, commit: str, alternates: Sequence[str]) -> None:
    """Give the repository back what it has pruned of a commit and its history."""
    if not _git(top, ["rev-list", "--quiet", "--objects", commit, "--not", "--all"], "").returncode:
        return
    tips = _output(_git(top, ["for-each-ref", "--format=^%(objectname)"], ""))
    _pack(top, f"{commit}\n{tips}", alternates)


def recover_versions(top: str, versions: set[str], alternates: Sequence[str]) -> set[str]:
    """Give the repository back the contents that it has pruned. Returns the versions that it now has."""
    present = versions_in_git(top, versions, alternates)
    if pruned := present - versions_in_git(top, present):
        _pack(top, "".join(f"{states.name_in(version)}\n" for version in pruned), alternates)
    return present


def _pack(top: str, revisions: str, alternates: Sequence[str]) -> None:
    packs = _output(_git(top, ["rev-parse", "--git-path", "objects/pack"], "")).removesuffix("\n")
    _output(_git(top, ["pack-objects", "-q", "--revs", f"{packs}/pack"], revisions, **_reading(alternates)))


def create_ref(top: str, name: str, commit: str) -> None:
    """Fails if the name is taken."""
    _output(_git(top, ["update-ref", "-m", "writeguard undo", name, commit, ""], ""))


def store_stash(top: str, commit: str, message: str) -> None:
    _output(_git(top, ["stash", "store", "-q", "-m", message, commit], ""))


def set_staged(top: str, versions: dict[str, str], name_length: int, **variables: str) -> None:
    """An absent version takes its path out of the index. Removals go first, as they may be in another path's way."""
    removal = f"0 {'0' * name_length}"
    lines = [f"{version or removal}\t{path}\0" for path, version in sorted(versions.items(), key=lambda item: item[1])]
    _output(_git(top, ["update-index", "-z", "--index-info"], "".join(lines), **variables))


def write_out(top: str, versions: dict[str, str], folder: str, alternates: Sequence[str] = ()) -> None:
    """Write files into the folder through the user's filters, as a checkout would. What git cannot give is left out."""
    variables = _reading(alternates) | {"GIT_INDEX_FILE": f"{folder}.index"}
    set_staged(top, versions, 0, **variables)
    done = _git(top, ["checkout-index", "--all", f"--prefix={folder}/"], "", **variables)
    if done.returncode and b"No space left" in done.stderr:
        raise _failure(done)
    if done.returncode:
        _write_out_by_halves(top, list(versions), folder, variables)


def _write_out_by_halves(top: str, paths: list[str], folder: str, variables: dict[str, str]) -> None:
    """So that one damaged object or failing filter costs only its own file."""
    arguments = ["checkout-index", "--force", "-z", "--stdin", f"--prefix={folder}/"]
    if not _git(top, arguments, "\0".join(paths), **variables).returncode:
        return
    if len(paths) > 1:
        _write_out_by_halves(top, paths[: len(paths) // 2], folder, variables)
        _write_out_by_halves(top, paths[len(paths) // 2 :], folder, variables)
    elif os.path.lexists(f"{folder}/{paths[0]}"):
        os.unlink(f"{folder}/{paths[0]}")

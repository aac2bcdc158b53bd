"""Keep the state within its age and its size."""

from __future__ import annotations

import os
import time

from guard.state import store
from guard.state.places import (
    CHANGES,
    CONVERSATIONS,
    COPIES,
    REPLACED,
    SNAPSHOTS,
    make_private_folder,
    project_file,
    state_folder,
)

DAY = 86400
KEPT_DAYS = 30
SAFE_DAYS = 7  # for which a replaced file stays, whatever its size
MOST_BYTES = 500_000_000
REMOVING_SECONDS = 0.5  # in one event
_DISCARDED = "discarded"
_BLOCK = 4096

_OTHER_USE = "other-use"


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _last_change(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except FileNotFoundError:
        return time.time()


def is_older(path: str, days: float) -> bool:
    return _last_change(path) < time.time() - days * DAY


def on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK


def size_of(path: str) -> int:
    """What a file, or all that is in a folder, takes of the disk."""
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            return sum(size_of(entry.path) for entry in entries(path))
        return os.lstat(path).st_blocks * 512
    except OSError:
        return 0  # another process has just removed it


def _remove(path: str) -> None:
    """In one step, so that a folder of very many files can be emptied over several events."""
    make_private_folder(f"{state_folder()}/{_DISCARDED}")
    try:
        os.rename(path, f"{state_folder()}/{_DISCARDED}/{os.urandom(8).hex()}")
    except FileNotFoundError:
        pass  # another process was first


def _empty(folder: str, deadline: float) -> None:
    for entry in entries(folder):
        if time.monotonic() > deadline:
            return
        try:
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
                _empty(entry.path, deadline)
                os.rmdir(entry.path)
            else:
                os.unlink(entry.path)
        except OSError:
            pass  # it is tried again next time


def _empty_discarded() -> None:
    _empty(f"{state_folder()}/{_DISCARDED}", time.monotonic() + REMOVING_SECONDS)


def _in_each_project(name: str) -> list[str]:
    projects = entries(f"{state_folder()}/projects")
    return [entry.path for project in projects for entry in entries(f"{project.path}/{name}")]


def forget_old_conversations() -> None:
    for name in ("conversations", "launches", "withheld"):
        for entry in entries(f"{state_folder()}/{name}"):
            if is_older(entry.path, KEPT_DAYS):
                _remove(entry.path)
    _empty_discarded()


def room_for_copies(root: str) -> int:
    """All but the project's own copies count as they were at its last prompt."""
    others: int = store.read_or_forget(project_file(root, _OTHER_USE)).get("bytes", 0)
    return MOST_BYTES - others - size_of(project_file(root, COPIES))


def make_room(root: str) -> None:
    """Remove what is past its age. Then, while the state is over half its cap, remove the oldest that may go."""
    copies = project_file(root, COPIES)
    _forget_old(os.path.dirname(copies))
    used = _counted_size()
    if used > MOST_BYTES // 2:
        for path in sorted(_dispensable(os.path.dirname(copies)), key=_last_change):
            used -= size_of(path)
            _remove(path)
            if used <= MOST_BYTES // 2:
                break
    _empty_discarded()
    store.write(project_file(root, _OTHER_USE), {"bytes": max(used - size_of(copies), 0)})


def _forget_old(own_project: str) -> None:
    for path in _in_each_project(REPLACED) + _in_each_project(CONVERSATIONS):
        if is_older(path, KEPT_DAYS):
            _remove(path)
    for project in entries(f"{state_folder()}/projects"):
        if project.path != own_project and is_older(project.path, KEPT_DAYS):
            for name in (COPIES, SNAPSHOTS, CHANGES):
                if is_older(f"{project.path}/{name}", KEPT_DAYS):
                    _remove(f"{project.path}/{name}")


def _counted_size() -> int:
    """Without what was replaced lately, since one huge file among that would leave no room for any copy."""
    size = sum(size_of(entry.path) for entry in entries(state_folder()) if entry.name not in ("projects", _DISCARDED))
    for project in entries(f"{state_folder()}/projects"):
        size += sum(size_of(entry.path) for entry in entries(project.path) if entry.name != REPLACED)
    return size + sum(size_of(path) for path in _in_each_project(REPLACED) if is_older(path, SAFE_DAYS))


def _dispensable(own_project: str) -> list[str]:
    """Old replaced files, and the copies of idle projects in which no change waits to be restored."""
    paths = [path for path in _in_each_project(REPLACED) if is_older(path, SAFE_DAYS)]
    for project in entries(f"{state_folder()}/projects"):
        copies = f"{project.path}/{COPIES}"
        is_idle = project.path != own_project and is_older(f"{project.path}/{SNAPSHOTS}", 1)
        if is_idle and os.path.isdir(copies) and not os.path.exists(f"{project.path}/{CHANGES}"):
            paths.append(copies)
    return paths

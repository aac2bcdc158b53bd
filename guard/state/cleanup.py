"""Keep the state within its age and its size."""

from __future__ import annotations

import os
import stat
import time

from guard.state import (
    CONVERSATIONS,
    COPIES,
    CUT_SHORT,
    ENTRIES,
    JOURNAL,
    JOURNAL_COPIES,
    MIRRORS,
    PRUNED_OBJECTS,
    RECORDINGS,
    REPLACED,
    SNAPSHOTS,
    entries_in,
    make_private_folder,
    project_file,
    state_folder,
    store,
)

DAY = 86400
KEPT_DAYS = 30
SAFE_DAYS = 7  # for which the journal is kept unless the cap forbids, and a replaced file whatever its size
REMOVING_SECONDS = 0.5  # in one event

# In a project's folder:
_USAGE = "usage"  # a document with the project's size when it was last measured
_AGEING = (ENTRIES, JOURNAL_COPIES, PRUNED_OBJECTS)

_COMMAND_TEXTS = ("tickets", "attempts", "requests")  # in a conversation's folder
_DISCARDED = "discarded"


def _last_change(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except FileNotFoundError:
        return time.time()


def is_older(path: str, days: float) -> bool:
    return _last_change(path) < time.time() - days * DAY


def size_of(path: str, counted: set[int] | None = None) -> int:
    """What a file, or all that is in a folder, takes of the disk. A file with several links counts once."""
    counted = set() if counted is None else counted
    try:
        status = os.lstat(path)
    except OSError:
        return 0  # another process has just removed it
    if stat.S_ISDIR(status.st_mode):
        return sum(size_of(entry.path, counted) for entry in entries_in(path))
    if status.st_ino in counted:
        return 0
    counted.add(status.st_ino)
    return status.st_blocks * 512


def discard(path: str) -> None:
    """Remove a file. A folder is set aside in one step, since emptying it may take several events."""
    try:
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
            return
        make_private_folder(f"{state_folder()}/{_DISCARDED}")
        os.rename(path, f"{state_folder()}/{_DISCARDED}/{os.urandom(8).hex()}")
    except FileNotFoundError:
        pass  # another process was first


def _empty(folder: str, deadline: float) -> None:
    for entry in entries_in(folder):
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


def empty_discarded(seconds: float = REMOVING_SECONDS) -> None:
    _empty(f"{state_folder()}/{_DISCARDED}", time.monotonic() + seconds)


def _projects() -> list[str]:
    return [entry.path for entry in entries_in(f"{state_folder()}/projects")]


def _paths_in(project: str, *names: str) -> list[str]:
    return [entry.path for name in names for entry in entries_in(f"{project}/{name}")]


def forget_old_conversations() -> None:
    for name in ("conversations", "launches", "withheld"):
        for entry in entries_in(f"{state_folder()}/{name}"):
            if is_older(entry.path, KEPT_DAYS):
                discard(entry.path)
    empty_discarded()


def make_room(root: str) -> None:
    """Remove what is past its age. While the state is over half its cap, all that is older than a week may go."""
    own = _folder_of(root)
    for project in _projects():
        if project == own or is_older(f"{project}/{_USAGE}", 1):
            _forget_old(project, is_own=project == own)
    excess = _used(own) - store.MOST_BYTES // 2
    if excess > 0:
        _drop_oldest(excess, time.time() - SAFE_DAYS * DAY, own)
    empty_discarded()


def free_room(root: str, wanted: int, turn: int | None) -> int:
    """The bytes that new copies may take, once the oldest entries have made way for what is wanted.

    A copy for the journal names its turn, and displaces any earlier one. A snapshot's copies may never be needed, so
    they get half the cap at most, and displace nothing of the last hour.
    """
    own = _folder_of(root)
    share = store.MOST_BYTES if turn is not None else store.MOST_BYTES // 2 - size_of(f"{own}/{COPIES}")
    room = store.MOST_BYTES - _used(own)
    if room < wanted <= share:
        before = time.time() - 3600 if turn is None else turn / 10**9 - 0.01
        room += _drop_oldest(wanted - room + store.MOST_BYTES // 50, before, own)
    return min(room, share)


def _folder_of(root: str) -> str:
    return os.path.dirname(project_file(root, COPIES))


def _forget_old(project: str, is_own: bool) -> None:
    for path in _paths_in(project, REPLACED, CONVERSATIONS, RECORDINGS, *_AGEING):
        if is_older(path, KEPT_DAYS):
            discard(path)
    for path in _paths_in(project, MIRRORS):
        if is_older(path, SAFE_DAYS):
            discard(path)
    if not is_own:
        if is_older(f"{project}/{SNAPSHOTS}", KEPT_DAYS):
            discard(f"{project}/{COPIES}")
            discard(f"{project}/{SNAPSHOTS}")
        _measure(project)


def _measure(project: str) -> int:
    """Without what was replaced lately, since one huge file among that would leave no room for any copy."""
    paths = [f"{project}/{name}" for name in (COPIES, SNAPSHOTS, CONVERSATIONS, RECORDINGS, *_AGEING)]
    paths += [path for path in _paths_in(project, REPLACED) if is_older(path, SAFE_DAYS)]
    counted: set[int] = set()
    size = sum(size_of(path, counted) for path in paths)
    store.write(f"{project}/{_USAGE}", {"bytes": size})
    return size


def _used(own: str) -> int:
    """Other projects count as they were last measured."""
    size = sum(
        size_of(entry.path) for entry in entries_in(state_folder()) if entry.name not in ("projects", _DISCARDED)
    )
    others = [store.read_or_forget(f"{project}/{_USAGE}") for project in _projects() if project != own]
    return size + _measure(own) + sum(int(usage.get("bytes", 0)) for usage in others)


def _drop_oldest(wanted: int, before: float, own: str) -> int:
    """Remove the oldest of what was last needed before that time, in any project. Returns the bytes freed."""
    candidates = []
    for project in _projects():
        paths = _paths_in(project, *_AGEING)
        paths += [path for path in _paths_in(project, REPLACED) if is_older(path, SAFE_DAYS)]
        candidates += [(_last_change(path), path, project) for path in paths]
        if project != own and is_older(f"{project}/{SNAPSHOTS}", 1 / 24):
            candidates.append((0.0, f"{project}/{COPIES}", project))  # its next scan makes these again
    freed, changed = 0, set()
    for moment, path, project in sorted(candidates):
        if freed >= wanted or moment >= before:
            break
        is_shared = os.path.isfile(path) and os.lstat(path).st_nlink > 1
        freed += 0 if is_shared else size_of(path)
        discard(path)
        changed.add(project)
        if moment > time.time() - SAFE_DAYS * DAY and f"/{JOURNAL_COPIES}/" not in path:
            store.write(f"{project}/{CUT_SHORT}", {"until": moment, "is_told": False})
    for project in changed:
        _measure(project)
    return freed


def kept_copies(root: str | None) -> tuple[str, int]:
    """The folder that holds the copies of a project's files, secrets among them, and their size in bytes.

    With no root, those of all projects.
    """
    projects = [_folder_of(root)] if root else _projects()
    counted: set[int] = set()
    size = sum(size_of(f"{project}/{name}", counted) for project in projects for name in (COPIES, JOURNAL, REPLACED))
    return projects[0] if root else f"{state_folder()}/projects", size


def purge_copies(root: str | None) -> None:
    """Remove all that may hold a secret of a project, or of all projects: copies of files, and commands' texts."""
    for project in [_folder_of(root)] if root else _projects():
        sessions = [entry.name for entry in entries_in(f"{project if root else state_folder()}/{CONVERSATIONS}")]
        for name in (COPIES, JOURNAL, REPLACED, SNAPSHOTS, CONVERSATIONS, _USAGE):
            discard(f"{project}/{name}")
        for session in sessions:
            for name in _COMMAND_TEXTS:
                discard(f"{state_folder()}/conversations/{session}/{name}")
    discard(f"{state_folder()}/withheld")
    empty_discarded(seconds=float("inf"))

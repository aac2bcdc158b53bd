"""Where a new file came from. One that was moved into place may be the only copy of something."""

from __future__ import annotations

import ctypes
import filecmp
import os
import re
import stat
import struct
from collections import deque
from functools import cache, cached_property

from guard.changes import states
from guard.changes.history import Origin
from guard.changes.states import ABSENT, INODE, MODE, MODIFIED, REPOSITORY, SIZE, TICK, Signature
from guard.changes.survey import Difference, Survey, snapshot_file
from guard.changes.vault import LARGEST_FILE
from guard.state import cleanup, store

MOST_TRACKED = 20_000
MOST_IGNORED = 5000
_ARCHIVE = r"(?i)\.(?:tar(?:\.\w+)?|t[gx]z|tbz2?|zip|7z|rar|cpio)$"

# From <linux/stat.h> and <fcntl.h>.
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME = -100, 0x100, 0x800
_STATX_SIZE, _BTIME_OFFSET = 256, 80


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def birth_of(place: str) -> int | None:
    """In nanoseconds. None if the system does not tell."""
    if not hasattr(_c_library(), "statx"):
        seconds = getattr(os.lstat(place), "st_birthtime", None) if os.path.lexists(place) else None
        return None if seconds is None else int(seconds * 10**9)
    answer = ctypes.create_string_buffer(_STATX_SIZE)
    if _c_library().statx(_AT_FDCWD, os.fsencode(place), _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer):
        return None
    if not struct.unpack_from("I", answer)[0] & _STATX_BTIME:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", answer, _BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds)


def _has_other_name(place: str) -> bool:
    try:
        status = os.lstat(place)
    except OSError:
        return False
    return status.st_nlink > 1 and not stat.S_ISDIR(status.st_mode)


def holds_the_same(place: str, other: str) -> bool:
    try:
        return filecmp.cmp(place, other, shallow=False)
    except OSError:
        return False


def _words_in(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _by_size(signatures: dict[str, Signature]) -> dict[int, list[str]]:
    paths: dict[int, list[str]] = {}
    for path, signature in signatures.items():
        paths.setdefault(signature[SIZE], []).append(path)
    return paths


def _inventory_file(root: str, top: str) -> str:
    return f"{snapshot_file(root, top)}.inventory"


def take_inventory(root: str, survey: Survey) -> None:
    """The signatures that a snapshot lacks: of unchanged tracked files, of folders, and of what ignored ones hold."""
    tracked = survey.worktree.listing("ls-files", "-z")[:MOST_TRACKED]
    others = _within_ignored_folders(survey)
    for folder in set(map(os.path.dirname, [*tracked, *survey.files])):
        while folder and folder not in others:
            others[folder] = survey.worktree.signature(folder)
            folder = os.path.dirname(folder)
    signatures = {path: states.signature_of(f"{survey.top}/{path}") for path in tracked}
    store.write(_inventory_file(root, survey.top), {"tracked": signatures, "others": others})


def _within_ignored_folders(survey: Survey) -> dict[str, Signature]:
    """The shallowest first, and only some of each folder, so that one of dependencies does not crowd out the rest."""
    signatures: dict[str, Signature] = {}
    folders = deque(path.rstrip("/") for path in survey.new["ignored"] if path.endswith("/"))
    while folders and len(signatures) < MOST_IGNORED:
        folder = folders.popleft()
        if not os.access(f"{survey.top}/{folder}", os.R_OK):
            continue
        for entry in cleanup.entries(f"{survey.top}/{folder}")[: MOST_IGNORED // 5]:
            signatures[f"{folder}/{entry.name}"] = states.signature_of(entry.path)
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}/{entry.name}")
    return signatures


class Origins:
    def __init__(self, root: str, survey: Survey) -> None:
        self._survey = survey
        self._differences = {difference.path: difference for difference in survey.differences}
        inventory = store.read_or_forget(_inventory_file(root, survey.top))
        self._tracked: dict[str, Signature] = inventory.get("tracked", {})
        self._others: dict[str, Signature] = inventory.get("others", {})
        self._others |= {path.rstrip("/"): signature for path, signature in survey.old["ignored"].items()}
        for difference in survey.differences:
            self._fill_in(difference)
        earlier = [*self._others.items(), *((d.path, d.before.signature) for d in survey.differences)]
        self._earlier: dict[str, Signature] = {path: signature for path, signature in earlier if signature}
        self._renamed_folders: dict[str, list[str] | None] = {}
        self._by_inode = {signature[INODE]: path for path, signature in self._earlier.items()}
        self._by_version = {d.before.version: d.path for d in survey.differences if d.after.version == ABSENT}

    def _fill_in(self, difference: Difference) -> None:
        """Git knows neither the permissions nor the inode of a file that was as committed."""
        before, signature = difference.before, self._tracked.get(difference.path)
        if before.signature or not signature:
            return
        is_program = bool(signature[MODE] & stat.S_IXUSR)
        is_file = before.version.startswith(states.PROGRAM_MODE if is_program else states.FILE_MODE)
        # `git mv` also rewrites a submodule's links to its git folder, which renaming it back would not mend.
        is_submodule = before.version == REPOSITORY and difference.after.staged == REPOSITORY
        if is_file or is_submodule:
            before.signature = signature

    def of(self, path: str) -> Origin | None:
        """None for a file that was written where it is, or of which only a stashed version was lost."""
        difference = self._differences.get(path)
        if difference is None:
            return None
        before, after = difference.before, difference.after
        if after.version in (ABSENT, before.version) or not after.signature:
            return None
        if before.signature and before.signature[INODE] == after.signature[INODE] and self._is_old(path):
            return None
        if source := self._renamed_from(difference):
            return self._origin(source, difference, is_rename=True)
        if before.version != ABSENT and after.signature[MODIFIED] + TICK >= self._survey.old["time"]:
            return None
        if source := self._perhaps_made_from(difference) or self._perhaps_holds(difference):
            return self._origin(source, difference, is_rename=False)
        if self._is_old(path) and not _has_other_name(self._place(path)):
            return Origin(None)  # it was moved here from somewhere unknown
        return None

    def lost_folders(self, path: str) -> dict[str, int]:
        """The permissions of each folder above the path that is there no more."""
        lost = {}
        while path := os.path.dirname(path):
            place, earlier = self._place(path), self._others.get(path)
            if os.path.isdir(place) and not os.path.islink(place):
                break
            if earlier and stat.S_ISDIR(earlier[MODE]):
                lost[path] = stat.S_IMODE(earlier[MODE])
        return lost

    def _place(self, path: str) -> str:
        return f"{self._survey.top}/{path}"

    def _origin(self, source: str, difference: Difference, is_rename: bool) -> Origin:
        origin = Origin(source, is_rename, folders=self._renamed_folder(difference.path) if is_rename else None)
        if source in self._differences:
            before = self._differences[source].before
            origin.staged, origin.is_committed = before.staged, before.head == difference.after.version
        return origin

    def _is_old(self, path: str) -> bool:
        """Whether the file existed, somewhere, at the last look."""
        signature = self._survey.worktree.signature(path)
        moment = birth_of(self._place(path))
        if moment is None and signature:
            moment = signature[MODIFIED]
        return moment is not None and moment + TICK < self._survey.old["time"]

    def _renamed_from(self, difference: Difference) -> str | None:
        path, after = difference.path, difference.after
        source = self._by_inode.get(after.signature[INODE], "")
        is_unchanged = bool(source) and states.is_same_file(self._earlier[source], after.signature)
        # The number of a removed file's inode is soon given to a new one.
        if source and self._has_left(source) and (is_unchanged or self._is_old(path)):
            return source
        for version in (after.version, after.staged):
            if states.name_in(version) and after.signature[SIZE] and version in self._by_version:
                return self._by_version[version]
        for source in self._gone_by_size.get(after.signature[SIZE], []):
            if self._earlier[source][MODIFIED] == after.signature[MODIFIED]:
                return source
        folders = self._renamed_folder(path)
        if folders and self._is_old(path):
            return folders[1] + path.removeprefix(folders[0])
        return None

    def _has_left(self, path: str) -> bool:
        return self._survey.worktree.signature(path)[INODE:] != self._earlier[path][INODE:]

    def _renamed_folder(self, path: str) -> list[str] | None:
        """The outermost folder above the path that had another name: that which it has, and that which it had."""
        folder = os.path.dirname(path)
        if not folder:
            return None
        if folder not in self._renamed_folders:
            self._renamed_folders[folder] = self._renamed_folder(folder) or self._own_rename(folder)
        return self._renamed_folders[folder]

    def _own_rename(self, folder: str) -> list[str] | None:
        signature = self._survey.worktree.signature(folder)
        source = self._by_inode.get(signature[INODE]) if signature else None
        if not source or not stat.S_ISDIR(self._earlier[source][MODE]):
            return None
        return [folder, source] if self._has_left(source) and self._is_old(folder) else None

    @cached_property
    def _gone(self) -> list[str]:
        """The files that are gone, and that git does not have."""
        paths = [path for path, signature in self._earlier.items() if stat.S_ISREG(signature[MODE])]
        paths = [path for path in paths if path not in self._tracked]
        return [path for path in paths if self._earlier[path][SIZE] and not os.path.lexists(self._place(path))]

    @cached_property
    def _gone_by_size(self) -> dict[int, list[str]]:
        return _by_size({path: self._earlier[path] for path in self._gone})

    @cached_property
    def _gone_by_name(self) -> dict[str, str]:
        return {os.path.basename(path): path for path in self._gone}

    def _perhaps_made_from(self, difference: Difference) -> str | None:
        """As by `gzip FILE`, or by a copy and a removal. A source whose contents are known would have matched."""
        for source in self._gone_by_size.get(difference.after.signature[SIZE], []):
            if source not in self._differences or not states.name_in(self._differences[source].before.version):
                return source
        name = os.path.basename(difference.path)
        while name := name.rpartition(".")[0]:
            if name in self._gone_by_name:
                return self._gone_by_name[name]
        return None

    @cached_property
    def _irreplaceable(self) -> dict[str, Signature]:
        """The files of which neither git nor the vault had a copy, but for those in ignored folders."""
        old, known = self._survey.old["ignored"], self._survey.known
        unread = {path: state.signature for path, state in known.items() if not states.name_in(state.version)}
        files = (old | unread).items()
        return {path: found for path, found in files if found and stat.S_ISREG(found[MODE]) and found[SIZE]}

    @cached_property
    def _irreplaceable_by_size(self) -> dict[int, list[str]]:
        return _by_size(self._irreplaceable)

    @cached_property
    def _lost_by_stem(self) -> dict[str, str]:
        """Those irreplaceable files that are gone, by the first word of their name."""
        lost = [path for path in self._gone if path in self._irreplaceable]
        return {"".join(_words_in(os.path.basename(path))[:1]): path for path in lost}

    def _perhaps_holds(self, difference: Difference) -> str | None:
        """An irreplaceable file that was copied to here, or moved and then edited, or packed into this one."""
        path, after = difference.path, difference.after
        for source in self._irreplaceable_by_size.get(after.signature[SIZE], []):
            if source != path and self._may_be_copy(path, source):
                return source
        for word in _words_in(os.path.basename(path)):
            if word in self._lost_by_stem:
                return self._lost_by_stem[word]
        if after.version == REPOSITORY:
            return next(iter(self._lost_by_stem.values()), None)
        return next(iter(self._gone), None) if re.search(_ARCHIVE, path) else None

    def _may_be_copy(self, path: str, source: str) -> bool:
        """They are of one size. A source that has been overwritten, or is large, cannot be compared."""
        earlier = self._irreplaceable[source]
        if earlier[SIZE] > LARGEST_FILE or not states.is_same_file(earlier, self._survey.worktree.signature(source)):
            return True
        return holds_the_same(self._place(path), self._place(source))

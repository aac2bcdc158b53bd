"""Keep what a call removes from a git folder: pruned objects, a worktree's records, or the whole repository.

The journal leaves committed contents to git, so it must outlast a call that rewrites history and prunes it. Git never
changes an object, a ref or its index in place, so a hard link is as good as a copy, and takes no room.
"""

from __future__ import annotations

import os
import time

from guard.changes import states
from guard.changes.copies import LARGEST_FILE, link_or_copy
from guard.state import (
    MIRRORS,
    PRUNED_OBJECTS,
    cleanup,
    entries_in,
    file_name_for,
    make_private_folder,
    project_file,
    store,
)

LINKING_SECONDS = 1.5  # before one call; the rest is linked before the next
LARGEST_COPIED = LARGEST_FILE // 2  # of a git folder that cannot be linked, as from another file system


class GitMirror:
    """Hard links to all of one git folder, which last from an unfenced opaque call until the end of the turn."""

    def __init__(self, root: str, git_folder: str, owner: str = "") -> None:
        self._root = root
        self._git_folder = git_folder
        self.folder = project_file(root, f"{MIRRORS}/{file_name_for(git_folder)}{owner}")

    def refresh(self) -> None:
        """A folder of objects that has not changed since the last complete refresh is passed over."""
        make_private_folder(self.folder)
        os.utime(self.folder)
        if not self._can_link() and cleanup.size_of(self._git_folder) > LARGEST_COPIED:
            return
        began, is_there = time.time_ns(), os.path.isdir(f"{self.folder}/objects")
        deadline, pending = time.monotonic() + LINKING_SECONDS, [""]
        complete_at = store.read_or_forget(f"{self.folder}.complete").get("time", 0) if is_there else 0
        for above in pending:
            if time.monotonic() > deadline:
                return
            is_of_objects = above.startswith("/objects/") and above.count("/") == 2
            signature = states.signature_of(self._git_folder + above) if is_of_objects else []
            if not signature or signature[states.CHANGED] + states.TICK >= complete_at:
                pending += self._refresh_folder(above)
        store.write(f"{self.folder}.complete", {"time": began})

    def _can_link(self) -> bool:
        trial = f"{self.folder}/trial.lock"
        try:
            os.link(f"{self._git_folder}/HEAD", trial)
            os.unlink(trial)
        except OSError:
            return False
        return True

    def _refresh_folder(self, above: str) -> list[str]:
        """Returns the folders in it. Objects that git has removed stay."""
        source, target = self._git_folder + above, self.folder + above
        os.makedirs(target, 0o700, exist_ok=True)
        mirrored = {entry.name: entry for entry in entries_in(target)}
        folders = []
        for entry in entries_in(source):
            known = mirrored.pop(entry.name, None)
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{above}/{entry.name}")
            elif not _is_transient(entry.name) and not (known and _is_current(known, entry)):
                _mirror_file(entry.path, f"{target}/{entry.name}")
        if "/objects/" not in f"{above}/":
            for entry in mirrored.values():
                cleanup.discard(entry.path)
        return sorted(folders, key=lambda folder: not folder.endswith("/pack"))

    def take(self, git_folder: str) -> str:
        """Move the mirror of a lost git folder, which may be a worktree's, among the replaced files.

        Returns its new path, or "" if there is no such mirror.
        """
        from guard.changes.replaced import Replaced

        mirror = self.folder + git_folder[len(self._git_folder) :]
        if not os.path.exists(f"{mirror}/HEAD"):
            return ""
        if os.path.isdir(f"{mirror}/objects"):
            os.makedirs(f"{mirror}/refs", exist_ok=True)  # git needs it, though it may hold no file
        return Replaced(self._root).take(mirror, as_place=git_folder)

    def release(self) -> None:
        """Drop the mirror, but for the objects that git no longer has."""
        kept = project_file(self._root, f"{PRUNED_OBJECTS}/{time.time_ns()}")
        for folder in entries_in(f"{self.folder}/objects"):
            present = {entry.name for entry in entries_in(f"{self._git_folder}/objects/{folder.name}")}
            for entry in entries_in(folder.path):
                if entry.name not in present and folder.name != "info":
                    make_private_folder(f"{kept}/{folder.name}")
                    os.rename(entry.path, f"{kept}/{folder.name}/{entry.name}")
        cleanup.discard(f"{self.folder}.complete")
        cleanup.discard(self.folder)


class RemovedGitFiles:
    """The mirrors that the fence's supervisor builds, from each file just before it is removed."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._mirrors: dict[str, GitMirror] = {}
        self._lost_heads: list[tuple[str, str]] = []

    def keep(self, git_folder: str, place: str) -> None:
        folder, name = os.path.split(place)
        if _is_transient(name) or not os.path.isfile(place) or os.path.exists(f"{place}.lock"):
            return  # git replaces a file by renaming its lock over it
        if git_folder not in self._mirrors:
            self._mirrors[git_folder] = GitMirror(self._root, git_folder, f".{os.getpid()}")
        target = self._mirrors[git_folder].folder + place[len(git_folder) :]
        make_private_folder(os.path.dirname(target))
        _mirror_file(place, target)
        if name == "HEAD" and (folder == git_folder or folder.split("/")[-2] in ("worktrees", "modules")):
            self._lost_heads.append((git_folder, folder))

    def take_lost_folders(self) -> list[tuple[str, str]]:
        """Each git folder that was removed, with where it is kept. Of the rest, only objects are kept."""
        taken = [(lost, self._mirrors[git_folder].take(lost)) for git_folder, lost in sorted(self._lost_heads)]
        for mirror in self._mirrors.values():
            mirror.release()
        return [(lost, kept_at) for lost, kept_at in taken if kept_at]


def kept_object_folders(root: str) -> list[str]:
    """Where objects that the project's repositories have lost may still be, for git to read as alternates."""
    folders = [entry.path for entry in entries_in(project_file(root, PRUNED_OBJECTS))]
    folders += [f"{entry.path}/objects" for entry in entries_in(project_file(root, MIRRORS))]
    return list(filter(os.path.isdir, folders))


def _is_transient(name: str) -> bool:
    return name.endswith((".lock", ".pid", ".ipc")) or name.startswith(("tmp_", ".tmp"))


def _is_current(mirrored: os.DirEntry[str], original: os.DirEntry[str]) -> bool:
    if mirrored.inode() == original.inode():
        return True
    copy, source = states.signature_of(mirrored.path), states.signature_of(original.path)
    return bool(copy and source) and copy[states.CHANGED] > source[states.CHANGED] + states.TICK


def _mirror_file(source: str, target: str) -> None:
    try:
        if os.path.lexists(target):
            os.unlink(target)
        if os.path.islink(source):
            os.symlink(os.readlink(source), target)
        elif os.path.getsize(source) <= LARGEST_FILE:
            link_or_copy(source, target)
        else:
            os.link(source, target)
    except OSError:
        pass  # git has just removed it, or it can be neither linked nor copied

"""Put reported files back as they were, keeping what that replaces."""

from __future__ import annotations

import os
import shutil
import stat
import time

from guard.diff import vault
from guard.diff.accounted import account_for
from guard.diff.baseline import Baseline
from guard.diff.worktree import ABSENT, LINK_MODE, Worktree
from guard.errors import GuardError
from guard.state import store
from guard.state.places import make_private_folder, project_file


class Restorable:
    def __init__(self, top: str, path: str, original: str, reported: str, mode: int | None) -> None:
        self.worktree = Worktree(top)
        self.path = path
        self.place = f"{top}/{path}"
        self.original = original
        self.reported = reported
        self.mode = mode

    @property
    def current(self) -> str:
        return self.worktree.version(self.path, len((self.original or self.reported).partition(" ")[2]))


def note_restorable(baseline: Baseline, changes: dict[str, str]) -> None:
    top = baseline.worktree.top
    with store.Changing(project_file(baseline.boundary.policy.root, "restorable")) as document:
        files = document.setdefault("files", {})
        for path, version in changes.items():
            signature = baseline.document["files"].get(path, {}).get("signature")
            entry = {
                "top": top,
                "path": path,
                "original": baseline.original(path),
                "mode": signature[0] if signature else None,
            }
            earlier = files.get(f"{top}/{path}")
            # If an earlier turn's damage was never undone, the text from before that is the one to go back to.
            files[f"{top}/{path}"] = (earlier if earlier and earlier["reported"] == entry["original"] else entry) | {
                "reported": version
            }


def restorable_files(root: str) -> list[Restorable]:
    entries = store.read(project_file(root, "restorable")).get("files", {}).values()
    files = [Restorable(**entry) for entry in entries if os.path.isdir(entry["top"])]
    return sorted((file for file in files if file.current != file.original), key=lambda file: file.place)


def new_backup_folder(root: str) -> str:
    return project_file(root, f"replaced/{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")


def restore(root: str, file: Restorable, backup_folder: str) -> None:
    contents = vault.read(root, file.original)
    mode, _, name = file.original.partition(" ")
    if contents is None and file.original != ABSENT:
        text = (
            file.worktree.ask(
                "cat-file", *(["blob"] if mode == LINK_MODE else ["--filters", f"--path={file.path}"]), name
            )
            if mode.isdigit()
            else None
        )
        if text is None:
            raise GuardError("no copy of it was kept")
        contents = os.fsencode(text)
    folder = os.path.dirname(file.place)
    if os.path.realpath(folder) != folder:
        raise GuardError("its folder has become a link; put that right first")
    if os.path.lexists(file.place):
        make_private_folder(os.path.dirname(f"{backup_folder}/{file.path}"))
        shutil.move(file.place, f"{backup_folder}/{file.path}")
    if contents is not None:
        os.makedirs(folder, exist_ok=True)
        if mode == LINK_MODE:
            os.symlink(contents, file.place)
        else:
            store.replace_file(file.place, contents, stat.S_IMODE(file.mode or int(mode, 8)))
    with store.Changing(project_file(root, "restorable")) as document:
        document.get("files", {}).pop(file.place, None)
    account_for(root, file.worktree, [file.path])

"""Copies of files that git does not have, kept under the name that it would give them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from guard.state import store
from guard.state.cleanup import KEPT_DAYS
from guard.state.places import make_private_folder, project_file


def _path(root: str, version: str) -> str | None:
    mode, _, name = version.partition(" ")
    return project_file(root, f"copies/{name}") if mode.isdigit() and name else None


def has(root: str, version: str) -> bool:
    """Asking counts as a use, which keeps the copy from expiring."""
    path = _path(root, version)
    if path is None or not os.path.exists(path):
        return False
    os.utime(path)
    return True


def keep(root: str, version: str, contents: Iterable[bytes]) -> None:
    if (path := _path(root, version)) and not has(root, version):
        make_private_folder(os.path.dirname(path))
        store.replace_file(path, b"".join(contents))


def read(root: str, version: str) -> bytes | None:
    if not has(root, version):
        return None
    with open(_path(root, version) or "", "rb") as file:
        return file.read()


def forget_unused(root: str) -> None:
    folder = project_file(root, "copies")
    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        if entry.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
            os.unlink(entry.path)

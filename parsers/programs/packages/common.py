"""What package managers share: adding and removing change the manifest; installing and running tasks are opaque."""

from __future__ import annotations

import posixpath

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import Status
from parsers.text import holes


def nearest_folder_with(files: Files, name: str, default: str = "") -> str:
    folder = files.cwd
    while holes.is_definite(folder) and folder != "/":
        if files.node(f"{folder}/{name}").exists:
            return folder
        folder = posixpath.dirname(folder)
    return default or files.cwd


def write_manifests(files: Files, manifest: str, locks: list[str], changes_manifest: bool = True) -> None:
    """In a workspace the lock file lies above the manifest."""
    folder = nearest_folder_with(files, manifest)
    if changes_manifest:
        files.write(f"{folder}/{manifest}")
    for lock in locks:
        files.write(f"{nearest_folder_with(files.inside(folder), lock, folder)}/{lock}")


def other_packages(call: Call) -> Status:
    command, *rest = call.arguments or [""]
    if command == "exec" and rest:
        return call.run(rest)
    manifest, lock = ("Gemfile", "Gemfile.lock") if call.name == "bundle" else ("composer.json", "composer.lock")
    if command in ("add", "remove", "require", "update", "lock") and "--dry-run" not in rest and rest[:1] != ["global"]:
        write_manifests(call.files, manifest, [lock], changes_manifest=command not in ("update", "lock"))
    return call.opaque(f"{call.name} {command}")

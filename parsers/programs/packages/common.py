"""What package managers share: adding and removing change the manifest; installing and running tasks are opaque."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import Status
from parsers.programs.configuration import nearest_folder_with
from parsers.programs.options import Options, Syntax

_LEADING = Syntax("-d|--working-dir= -q|--quiet -n|--no-interaction", stops=True)
_FOLDER = Syntax("-d|--working-dir=")
_MANIFESTS = {"bundle": ("Gemfile", "Gemfile.lock"), "composer": ("composer.json", "composer.lock")}


def project_folder(files: Files, manifest: str) -> str:
    """The folder of the nearest manifest, or the working folder if there is none yet."""
    return nearest_folder_with(files, manifest) or files.cwd


def write_manifest(files: Files, manifest: str) -> None:
    files.write(f"{project_folder(files, manifest)}/{manifest}")


def write_lock(files: Files, manifest: str, lock: str) -> None:
    """A lock file lies beside the manifest, or in a workspace above it."""
    write_manifest(files.inside(project_folder(files, manifest)), lock)


def start_project(files: Files, folder: str, manifest: str) -> None:
    """In a folder that exists, which files come besides the manifest differs by version, and is left opaque."""
    if not files.is_folder(folder):
        files.fill(folder)
    elif not files.node(f"{folder}/{manifest}").exists:
        files.write(f"{folder}/{manifest}")


@_LEADING.for_each_reading
def other_packages(call: Call, leading: Options) -> Status:
    command, *rest = leading.operands or [""]
    if command == "exec" and rest:
        return call.run(rest)
    if "--dry-run" not in rest and rest[:1] != ["global"]:
        manifest, lock = _MANIFESTS[call.name]
        files = call.files.inside(_FOLDER.scan(call.arguments).value("-d") or ".")
        if command in ("add", "remove", "require"):
            write_manifest(files, manifest)
        if command in ("add", "remove", "require", "update", "lock"):
            write_lock(files, manifest, lock)
    return call.opaque(f"{call.name} {command}")

"""The commands of npm, pnpm, yarn and bun that change a manifest, a lock file or the settings."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options
from parsers.programs.packages.common import write_lock, write_manifest
from parsers.programs.tasks.lifecycle import Lifecycle
from parsers.programs.tasks.managers import IN_ANY_ORDER, Manager
from parsers.programs.tasks.workspaces import selected_folders
from parsers.text import holes

_LOCKS = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
_CHANGES = set("a add remove rm r un uninstall unlink update udpate up upgrade".split())
_QUERIES = set("view info show ls list outdated why explain whoami search help root bin prefix ping owner".split())


def manage(call: Call, manager: Manager, command: str) -> Status:
    options = IN_ANY_ORDER[manager.program].scan(call.arguments)
    label = f"{call.name} {command}".strip()
    files = call.files.named(label).inside(options.value("-C") or ".")
    if command in _QUERIES or _is_on(options, "--dry-run") or (options.has("--help") and command in _CHANGES):
        return UNDECIDED
    lifecycle = Lifecycle(call, manager, command, options)
    if not (_is_on(options, "--global") or _is_on(options, "--no-save")) and command != "global":
        _write_project_files(files, manager, options)
    if manager in (Manager.NPM, Manager.PNPM) and options.operands[:2] in (["config", "set"], ["config", "delete"]):
        is_local = options.value("--location") == "project"
        files.write(".npmrc" if is_local else f"{call.variable('HOME')}/.npmrc")
    status = call.world.opaque(label, cwd=files.cwd)
    lifecycle.run()
    return status


def _is_on(options: Options, name: str) -> bool:
    """A later option can take a flag back, and so can the value `false`."""
    opposite = f"--{name[5:]}" if name.startswith("--no-") else f"--no-{name[2:]}"
    is_denied = options.value(name) == "false" or "false" in options.operands
    return options.has(name) and options.last_of(name, opposite) != opposite and not is_denied


def _write_project_files(files: Files, manager: Manager, options: Options) -> None:
    command, *operands = options.operands or [""]
    if _changes_dependencies(command, operands):
        _write_manifests(files, manager, options)
        _write_lock(files, manager, options)
    elif _edits_manifest(command, operands):
        _write_manifests(files, manager, options)
    elif options.has("--package-lock-only", "--lockfile-only") and not options.has("--frozen-lockfile"):
        _write_lock(files, manager, options)
    elif command == "init" and not operands:
        files.write("package.json")
    elif command == "pack":
        files.write(f"{options.value('--pack-destination') or '.'}/{holes.NAME}.tgz")


def _changes_dependencies(command: str, operands: list[str]) -> bool:
    """npm takes any unique start of a command's name."""
    if command and ("install".startswith(command) or command in ("isntall", "it")):
        return bool(operands)
    is_abbreviated = len(command) > 2 and any(name.startswith(command) for name in _CHANGES)
    return is_abbreviated or command in _CHANGES or (command, operands) == ("audit", ["fix"])


def _edits_manifest(command: str, operands: list[str]) -> bool:
    if command == "pkg":
        return operands[:1] in (["set"], ["delete"], ["fix"])
    return command == "version" and bool(operands)


def _write_manifests(files: Files, manager: Manager, options: Options) -> None:
    for folder in selected_folders(files, manager, options):
        write_manifest(files.inside(folder), "package.json")


def _write_lock(files: Files, manager: Manager, options: Options) -> None:
    if not options.has("--no-package-lock"):
        write_lock(files, "package.json", _LOCKS[manager.program])

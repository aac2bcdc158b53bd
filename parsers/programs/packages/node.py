"""npm, pnpm, yarn and bun."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import nearest_folder_with, write_manifests
from parsers.text import holes

_NODE_OPTIONS = (
    "-C|--prefix|--dir|--cwd= --filter|-F= --workspace= --registry= --tag= --loglevel= --reporter= --cache= "
    "--pack-destination= --omit= --include= --location= --package= -c|--call= -g|--global "
)
_NODE = {
    name: Syntax(_NODE_OPTIONS + ("-w=" if name == "npm" else ""), stops=True)
    for name in ("npm", "pnpm", "yarn", "bun")
}
_NODE_LOCKS = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
_NODE_CHANGES = set("add remove rm r un uninstall unlink update up upgrade".split())
_NODE_QUERIES = set("view info show ls list outdated why explain whoami search help root bin prefix ping owner".split())


def bun_runs_code(arguments: list[str]) -> bool:
    options = _NODE["bun"].scan(arguments)
    first = "".join(options.operands[:1])
    return options.has("-e", "--eval", "-p", "--print") or first.endswith((".js", ".mjs", ".cjs", ".ts"))


def node_packages(call: Call) -> Status:
    from parsers.programs.runners.wrappers import run_package

    name, syntax = call.name, _NODE[call.name]
    leading = syntax.scan(call.arguments)
    command, *rest = leading.operands or [""]
    folder = leading.value("-C") or "."
    if command in ("exec", "dlx", "x"):
        return run_package(call, rest, _package_folder(call.files.inside(folder), name, leading))
    options = syntax.scan_through(call.arguments)
    files = call.files.named(f"{name} {command}").inside(options.value("-C") or ".")
    operands = options.operands[1:]
    if command in _NODE_QUERIES or options.has("--dry-run") or (options.has("--help") and command in _NODE_CHANGES):
        return UNDECIDED
    if not options.has("-g", "--no-save") and command != "global":
        _node_manifests(files, name, command, operands, options)
    if command == "config" and operands[:1] in (["set"], ["delete"]) and name in ("npm", "pnpm"):
        is_local = options.value("--location") == "project"
        files.write(".npmrc" if is_local else f"{call.variable('HOME')}/.npmrc")
    tool = rest if command == "run" and name in ("yarn", "bun") and rest else [command, *rest]
    if name != "npm" and _is_installed_tool(files, tool[0]):
        return call.run(tool, folder)
    return call.opaque(f"{name} {command}".strip())


def _package_folder(files: Files, manager: str, options: Options) -> str:
    """Where the workspace package that the options select lies."""
    selected = options.value("--filter", "--workspace", *["-w"] * (manager == "npm"))
    if selected is None and not options.has("-r", "--recursive"):
        return files.cwd
    if selected and files.node(f"{selected}/package.json").exists:
        return files.resolve(selected)
    is_known = selected and holes.is_known(selected + files.cwd)
    listing = is_known and files.world.machine.git(files.cwd, "ls-files", "-z", "--", ":/*/package.json")
    naming = rf'"name"\s*:\s*"(?:@[^/"]+/)?{re.escape(selected or "")}"'
    found = [path for path in (listing or "").split("\0")[:-1] if re.search(naming, files.read(path) or "")]
    return files.resolve(f"{found[0]}/..") if len(found) == 1 else files.world.unknown("the workspace package's folder")


def _is_installed_tool(files: Files, name: str) -> bool:
    """`pnpm prettier` runs the package's program, unless a script of the project has that name."""
    from parsers.programs.tables.rows import has_row

    manifest = files.read(f"{nearest_folder_with(files, 'package.json')}/package.json") or ""
    scripts = manifest.partition('"scripts"')[2].partition("}")[0]
    return has_row(files.world, name) and f'"{name}"' not in scripts


def _node_manifests(files: Files, name: str, command: str, operands: list[str], options: Options) -> None:
    locks = [] if options.has("--no-package-lock") else [_NODE_LOCKS[name]]
    if (
        command in _NODE_CHANGES
        or (command in ("install", "i") and operands)
        or (command, operands) == ("audit", ["fix"])
    ):
        folder = _package_folder(files, name, options)
        is_found = holes.is_known(folder)
        write_manifests(files.inside(folder) if is_found else files, "package.json", locks, changes_manifest=is_found)
    elif command == "version" and operands or command == "pkg" and operands[:1] in (["set"], ["delete"], ["fix"]):
        write_manifests(files, "package.json", [])
    elif options.has("--package-lock-only", "--lockfile-only"):
        write_manifests(files, "package.json", locks, changes_manifest=False)
    elif command == "init" and not operands:
        files.write("package.json")
    elif command == "pack":
        files.write(f"{options.value('--pack-destination') or '.'}/{holes.NAME}.tgz")

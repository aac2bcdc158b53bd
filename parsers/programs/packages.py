"""Package managers. Adding and removing change the manifest; installing and running tasks are opaque."""

from __future__ import annotations

import posixpath
import re

from parsers import holes
from parsers.call import Call
from parsers.files import Files
from parsers.programs.options import Options, Syntax
from parsers.world import UNDECIDED

_NODE_OPTIONS = (
    "-C|--prefix|--dir|--cwd= --filter|-F= --workspace= --registry= --tag= --loglevel= --reporter= --cache= "
    "--pack-destination= --omit= --include= --package= -c|--call= -g|--global "
)
_NODE = {
    name: Syntax(_NODE_OPTIONS + ("-w=" if name == "npm" else ""), stops=True)
    for name in ("npm", "pnpm", "yarn", "bun")
}
_NODE_LOCKS = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
_NODE_CHANGES = set("add remove rm r un uninstall unlink update up upgrade".split())
_NODE_QUERIES = set("view info show ls list outdated why explain whoami search help root bin prefix ping owner".split())
_UV_OPTIONS = (
    "--directory= --project= -p|--python= -w|--with= --with-requirements= --with-editable= --extra= "
    "--group= --package= "
    "--env-file= --index= --index-url= --default-index= --cache-dir= --config-file= --color= --optional= --name= "
    "--only-group= --no-group= --from= -o|--output-file|--out-dir= --script=? -r|--requirements= --format= --prompt="
)
_UV, _UV_REST = Syntax(_UV_OPTIONS, stops=True), Syntax(_UV_OPTIONS.replace("--script=?", "--script="))
_PYTHON_PROJECT = Syntax("-C|--directory= -P|--project= -o|--output= -G|--group= -f|--format=", stops=True)
_PYTHON_MANIFESTS = {
    "poetry": ("pyproject.toml", "poetry.lock"),
    "pdm": ("pyproject.toml", "pdm.lock"),
    "rye": ("pyproject.toml", "requirements.lock"),
    "pipenv": ("Pipfile", "Pipfile.lock"),
}
_PIP = Syntax("-t|--target= --prefix= --root= -d|--dest= -w|--wheel-dir= --log= --report= -r= -c= -e= -i= -f=")
_VENV = Syntax("-p|--python= --prompt=")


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


def _scan_through(syntax: Syntax, arguments: list[str]) -> Options:
    """Options and operands in any order, for a syntax that otherwise stops at the first operand."""
    whole = syntax.scan(arguments)
    rest, whole.operands = whole.operands[1:], whole.operands[:1]
    while rest:
        more = syntax.scan(rest)
        whole.found += more.found
        whole.operands += more.operands[:1]
        rest = more.operands[1:]
    return whole


def node_packages(call: Call) -> int:
    from parsers.programs.interpreters import node
    from parsers.programs.wrappers import run_package

    name, syntax = call.name, _NODE[call.name]
    leading = syntax.scan(call.arguments)
    command, *rest = leading.operands or [""]
    folder = leading.value("-C") or "."
    if name == "bun" and (
        leading.has("-e", "--eval", "-p", "--print") or command.endswith((".js", ".mjs", ".cjs", ".ts"))
    ):
        return node(call)
    if command in ("exec", "dlx", "x"):
        return run_package(call, rest, _package_folder(call.files.inside(folder), name, leading))
    options = _scan_through(syntax, call.arguments)
    files = call.files.named(f"{name} {command}").inside(options.value("-C") or ".")
    operands = options.operands[1:]
    if command in _NODE_QUERIES or options.has("--dry-run"):
        return UNDECIDED
    if not options.has("-g", "--no-save") and command != "global":
        _node_manifests(files, name, command, operands, options)
    if name != "npm" and _is_installed_tool(files, command):
        return call.run([command, *rest], folder)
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
    from parsers.programs.rows import has_row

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
    elif command == "init" and not operands:
        files.write("package.json")
    elif command == "pack":
        files.write(f"{options.value('--pack-destination') or '.'}/{holes.NAME}.tgz")


def uv(call: Call) -> int:
    leading = _UV.scan(call.arguments)
    command, *rest = leading.operands or [""]
    if command == "run" or (command, rest[:1]) == ("tool", ["run"]):
        options = _UV.scan(rest[command == "tool" :])
        argv = options.operands
        if options.has("-m", "--module") or (argv and (argv[0].endswith(".py") or argv[0] == "-")):
            argv = ["python", *["-m"] * options.has("-m", "--module"), *argv]
        argv[:1] = [program.partition("@")[0] for program in argv[:1]]
        return call.run(argv, options.value("--directory") or leading.value("--directory"))
    options = _UV_REST.scan(call.arguments)
    files = call.files.named(f"uv {command}").inside(options.value("--directory", "--project") or ".")
    operands = options.operands[1:]
    if options.has("--dry-run", "--check"):
        return UNDECIDED
    if command in ("add", "remove") and options.has("--script"):
        files.write(options.value("--script") or "")
    elif command in ("add", "remove", "lock") or (command == "version" and (operands or options.has("--bump"))):
        write_manifests(files, "pyproject.toml", [] if options.has("--frozen") else ["uv.lock"], command != "lock")
    elif command in ("venv", "init"):
        files.fill(operands[0] if operands else ".venv" if command == "venv" else ".")
    elif output := options.value("-o"):
        files.fill(output) if command == "build" else files.write(output)
    elif command == "format":
        return call.run(["ruff", "format"], files.cwd)
    elif command == "pip":
        return call.run(["pip", *rest], files.cwd)
    return call.opaque(f"uv {command}")


def python_projects(call: Call) -> int:
    leading = _PYTHON_PROJECT.scan(call.arguments)
    command, *rest = leading.operands or [""]
    if command == "run" and rest:
        return call.run(rest[rest[0] == "--" :], leading.value("-C"))
    options = _scan_through(_PYTHON_PROJECT, call.arguments)
    files = call.files.named(f"{call.name} {command}").inside(options.value("-C", "-P") or ".")
    if call.name in _PYTHON_MANIFESTS and not options.has("--dry-run", "--check"):
        manifest, lock = _PYTHON_MANIFESTS[call.name]
        is_change = command in ("add", "remove", "uninstall") or (command == "install" and options.operands[1:])
        if is_change or command in ("lock", "update"):
            write_manifests(files, manifest, [lock], bool(is_change))
        elif command == "init" or (command == "version" and options.operands[1:]):
            write_manifests(files, manifest, [])
        files.write(options.value("-o") or "" if command == "export" else "")
    return call.opaque(f"{call.name} {command}")


def pip(call: Call) -> int:
    options = _PIP.scan(call.arguments)
    command = "".join(options.operands[:1])
    for path in options.values("--log", "--report"):
        call.files.write("" if path == "-" else path)
    if command in ("list", "show", "freeze", "check", "index", "help") or options.has("--dry-run"):
        return UNDECIDED
    for folder in options.values("-t", "--prefix", "--root", "-d", "-w") or ["."] * (command in ("download", "wheel")):
        call.files.fill(folder)
    return call.opaque(f"pip {command}")


def other_packages(call: Call) -> int:
    command, *rest = call.arguments or [""]
    if command == "exec" and rest:
        return call.run(rest)
    manifest, lock = ("Gemfile", "Gemfile.lock") if call.name == "bundle" else ("composer.json", "composer.lock")
    if command in ("add", "remove", "require", "update", "lock") and "--dry-run" not in rest and rest[:1] != ["global"]:
        write_manifests(call.files, manifest, [lock], changes_manifest=command not in ("update", "lock"))
    return call.opaque(f"{call.name} {command}")


def virtualenv(call: Call) -> None:
    for folder in _VENV.scan(call.arguments).operands:
        call.files.fill(folder)

"""npm, pnpm, yarn and bun."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.programs.packages.common import write_manifests
from parsers.programs.tasks.lifecycle import planned_scripts
from parsers.programs.tasks.package_scripts import ScriptRun, selects_packages
from parsers.programs.tasks.recipes import Unreadable
from parsers.text import holes

_OPTIONS = (
    "-C|--prefix|--dir|--cwd= --filter|-F|--filter-prod= --registry= --tag= --loglevel= --reporter= --cache= "
    "--pack-destination= --omit= --include= --location= --package= -c|--call= -g|--global -r|--recursive "
    "--script-shell= --workspace-concurrency= --elide-lines= --env-file= --userconfig= "
)
_SYNTAX = {
    "npm": Syntax(_OPTIONS + "--workspace|-w= --workspaces|-ws|--ws --include-workspace-root|-iwr", stops=True),
    "pnpm": Syntax(_OPTIONS + "--workspace-root|-w", stops=True),
    "yarn": Syntax(_OPTIONS + "--workspace= --workspace-root|-T|--top-level", stops=True),
    "bun": Syntax(_OPTIONS.replace("-r|--recursive", "--preload="), stops=True),
}
_FOREACH = Syntax("--include= --exclude= --from= -j|--jobs= --since=? -n|--dry-run", stops=True)
_LOCKS = {"npm": "package-lock.json", "pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock"}
_CHANGES = set("add remove rm r un uninstall unlink update up upgrade".split())
_QUERIES = set("view info show ls list outdated why explain whoami search help root bin prefix ping owner".split())
_RUNS = ("run", "run-script", "rum", "urn")
_NPM_SHORTHANDS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}
# Any other word names a script.
_SHARED_COMMANDS = "add remove install init create link unlink publish audit outdated why info help exec "
_OWN_COMMANDS = {
    "pnpm": _SHARED_COMMANDS + "i rm un uninstall up update upgrade ln import rebuild rb prune fetch dedupe patch "
    "patch-commit patch-remove list ls ll licenses dlx env store root bin setup deploy doctor config c get set pack "
    "server self-update approve-builds version view search owner whoami login logout ping prefix pkg",
    "yarn": _SHARED_COMMANDS
    + "up upgrade upgrade-interactive autoclean bin cache check config dedupe dlx explain global "
    "import licenses list login logout node npm owner pack patch plugin policies rebuild set tag team unplug version "
    "versions workspace workspaces constraints",
    "bun": _SHARED_COMMANDS + "a i c rm update upgrade build test x pm patch repl ci",
}
_CODE_ENDINGS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")


def bun_runs_code(arguments: list[str]) -> bool:
    return _SYNTAX["bun"].scan(arguments).has("-e", "--eval", "-p", "--print")


def node_packages(call: Call) -> Status:
    name = call.name
    leading = _SYNTAX[name].scan(call.arguments)
    command, *rest = leading.operands or [""]
    if name == "yarn" and command in ("workspace", "workspaces") and rest[1:]:
        return _yarn_workspaces(call, leading, command, rest)
    if name == "pnpm" and command in ("recursive", "multi", "m") and rest:
        return call.run(["pnpm", "-r", *call.arguments[: -len(rest) - 1], *rest])
    if command in ("exec", "dlx", "x") and not (command == "x" and name in ("pnpm", "yarn")):
        return _execute(call, leading, rest)
    if _names_script(name, command):
        try:
            return _run_script(call, leading)
        except Unreadable:
            return call.opaque(f"{name} {command}")
    return _manage(call, command)


def _names_script(manager: str, command: str) -> bool:
    if manager == "npm":
        return command in _RUNS or command in _NPM_SHORTHANDS
    return bool(command) and command not in _OWN_COMMANDS[manager].split()


def _yarn_workspaces(call: Call, leading: Options, command: str, words: list[str]) -> Status:
    folder = leading.value("-C")
    if command == "workspace":
        return call.run(["yarn", f"--workspace={words[0]}", *words[1:]], folder)
    if words[0] == "run":
        return call.run(["yarn", "--workspaces", *words], folder)
    options = _FOREACH.scan(words[1:])
    if words[0] != "foreach" or options.has("--since", "--from", "-R", "--recursive", "-n", "--no-private"):
        return call.opaque("yarn workspaces")
    filters = [f"--filter={name}" for name in options.values("--include")]
    filters += [f"--filter=!{name}" for name in options.values("--exclude")]
    return call.run(["yarn", "--workspaces", *filters, *options.operands], folder)


def _execute(call: Call, options: Options, words: list[str]) -> Status:
    from parsers.programs.runners.wrappers import run_package

    statuses = [run_package(call, words, folder) for folder in _package_folders(call, options)]
    return statuses[0] if len(statuses) == 1 else UNDECIDED


def _package_folders(call: Call, options: Options) -> list[str]:
    """Where the packages that the options select lie."""
    run = ScriptRun(call, call.name, options)
    if not selects_packages(call.name, options):
        return [run.files.cwd]
    try:
        folders = [package.folder for package in run.packages()]
    except Unreadable:
        folders = []
    return folders or [call.world.unknown("the workspace package's folder")]


def _run_script(call: Call, leading: Options) -> Status:
    options, words = _script_and_arguments(call, leading)
    if not words or options.has("--help", "-h"):
        return UNDECIDED  # it lists the scripts
    if not holes.is_known(words[0]):
        raise Unreadable
    run = ScriptRun(call, call.name, options)
    if call.name == "bun" and words[0].endswith(_CODE_ENDINGS) and run.files.node(words[0]).exists:
        return call.run(["node", *words], run.files.cwd)
    try:
        packages = run.packages()
    except Unreadable:
        if call.name == "npm" or selects_packages(call.name, options):
            raise
        return _run_program(call, run.files, words)
    is_script = words[0].startswith("/") or any(words[0] in package.scripts for package in packages)
    if is_script or (call.name == "npm" and words[0] != "start") or options.has("--if-present"):
        if not is_script and call.world.disk.is_disturbed:
            raise Unreadable  # an earlier step may have added it
        return run.run(words[0], words[1:], packages)
    if call.name == "npm" or len(packages) != 1:
        raise Unreadable
    files = run.files.inside(packages[0].folder) if selects_packages(call.name, options) else run.files
    return _run_program(call, files, words)


def _script_and_arguments(call: Call, leading: Options) -> tuple[Options, list[str]]:
    """npm takes its options from anywhere before `--`. The others hand on all that follows the script's name."""
    syntax = _SYNTAX[call.name]
    if call.name == "npm":
        end = call.arguments.index("--") if "--" in call.arguments else len(call.arguments)
        options = syntax.scan_through(call.arguments[:end])
        command, *words = [*options.operands, *call.arguments[end + 1 :]]
        return options, words if command in _RUNS else [_NPM_SHORTHANDS.get(command, command), *words]
    words = leading.operands
    if words[0] in _RUNS[:2]:
        later = syntax.scan(words[1:])
        leading.found += later.found
        words = later.operands
    elif call.name == "pnpm" and words[0] in _NPM_SHORTHANDS:
        words = [_NPM_SHORTHANDS[words[0]], *words[1:]]
    if call.name != "pnpm" and words[1:2] == ["--"]:
        words = [words[0], *words[2:]]
    return leading, words


def _run_program(call: Call, files: Files, words: list[str]) -> Status:
    """Where no script has the name, a package's program or, for bun, a file may."""
    from parsers.programs.tables.rows import has_row

    if call.name == "bun":
        if words[0].endswith(_CODE_ENDINGS):
            return call.run(["node", *words], files.cwd)
        for ending in ("", *_CODE_ENDINGS):
            if files.node(words[0] + ending).exists and not files.is_folder(words[0] + ending):
                interpreter = "sh" if words[0].endswith(".sh") else "node"
                return call.run([interpreter, words[0] + ending, *words[1:]], files.cwd)
    if has_row(call.world, words[0]) or files.node(f"node_modules/.bin/{words[0]}").exists:
        return call.run(words, files.cwd)
    raise Unreadable


def _manage(call: Call, command: str) -> Status:
    name = call.name
    options = _SYNTAX[name].scan_through(call.arguments)
    files = call.files.named(f"{name} {command}").inside(options.value("-C") or ".")
    operands = options.operands[1:]
    if command in _QUERIES or options.has("--dry-run") or (options.has("--help") and command in _CHANGES):
        return UNDECIDED
    run_scripts = planned_scripts(call, command, options)
    if not options.has("-g", "--no-save") and command != "global":
        _write_manifests(call, files, command, operands, options)
    if command == "config" and operands[:1] in (["set"], ["delete"]) and name in ("npm", "pnpm"):
        is_local = options.value("--location") == "project"
        files.write(".npmrc" if is_local else f"{call.variable('HOME')}/.npmrc")
    status = call.opaque(f"{name} {command}".strip())
    run_scripts()
    return status


def _write_manifests(call: Call, files: Files, command: str, operands: list[str], options: Options) -> None:
    locks = [] if options.has("--no-package-lock") else [_LOCKS[call.name]]
    adds = command in ("install", "i") and operands
    edits = command == "pkg" and operands[:1] in (["set"], ["delete"], ["fix"])
    if command in _CHANGES or adds or (command, operands) == ("audit", ["fix"]):
        for folder in _package_folders(call, options):
            is_found = holes.is_known(folder)
            write_manifests(files.inside(folder) if is_found else files, "package.json", locks, is_found)
    elif edits or (command == "version" and operands):
        write_manifests(files, "package.json", [])
    elif options.has("--package-lock-only", "--lockfile-only"):
        write_manifests(files, "package.json", locks, changes_manifest=False)
    elif command == "init" and not operands:
        files.write("package.json")
    elif command == "pack":
        files.write(f"{options.value('--pack-destination') or '.'}/{holes.NAME}.tgz")

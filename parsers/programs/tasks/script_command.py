"""What `pnpm NAME` or `bun run NAME` starts: a script, a package's program, or a file."""

from __future__ import annotations

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options
from parsers.programs.tasks.managers import Manager
from parsers.programs.tasks.package_scripts import ScriptRun
from parsers.programs.tasks.recipes import Unreadable, common_status
from parsers.programs.tasks.workspaces import Package, Workspace, selects_packages
from parsers.text import globbing, holes

_RUNS = ("run", "run-script")
_NPM_RUNS = (*_RUNS, "rum", "urn")
_SHORTHANDS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop", "restart": "restart"}
# Any other word names a script.
_SHARED_COMMANDS = "add remove install init create link unlink publish audit outdated why info help exec "
_OWN_COMMANDS = {
    "pnpm": _SHARED_COMMANDS + "i rm un uninstall up update upgrade ln import rebuild rb prune fetch dedupe patch "
    "patch-commit patch-remove list ls ll licenses dlx env store root bin setup deploy doctor config c get set pack "
    "server self-update approve-builds version view search owner whoami login logout ping prefix pkg",
    "yarn": _SHARED_COMMANDS + "up upgrade upgrade-interactive autoclean bin cache check config dedupe dlx explain "
    "global import licenses list login logout node npm owner pack patch plugin policies rebuild set tag team unplug "
    "version versions workspace workspaces constraints",
    "bun": _SHARED_COMMANDS + "a i c rm update upgrade build test x pm patch repl ci",
}
_CODE_ENDINGS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")


def names_script(manager: Manager, leading: Options) -> bool:
    """`leading` holds the options before the command, and the rest as operands."""
    if not leading.operands:
        return False
    command = leading.operands[0]
    if manager is Manager.NPM:
        return command in _NPM_RUNS or command in _SHORTHANDS
    if manager is Manager.BUN and command in ("build", "test") and selects_packages(manager, leading):
        return True
    return command not in _OWN_COMMANDS[manager.program].split()


def run_named(call: Call, manager: Manager, leading: Options) -> Status:
    options, words = _npm_words(call) if manager is Manager.NPM else _other_words(manager, leading)
    if not words or options.has("--help", "-h"):
        return UNDECIDED  # it lists the scripts
    if not holes.is_known(words[0]):
        raise Unreadable
    run = ScriptRun(call, manager, options)
    if manager is Manager.NPM:
        return _run_script(run, words, run.packages())
    if manager is Manager.BUN and options.has("--parallel", "--sequential"):
        return _run_several(run, words)
    if manager is Manager.BUN and words[0].endswith(_CODE_ENDINGS) and run.files.node(words[0]).exists:
        return _run_program(run, run.files, words)
    return _run_script_or_program(run, words)


def _npm_words(call: Call) -> tuple[Options, list[str]]:
    """The options, and the script with its arguments. npm takes its options from anywhere before `--`."""
    end = call.arguments.index("--") if "--" in call.arguments else len(call.arguments)
    options = Manager.NPM.syntax.scan_through(call.arguments[:end])
    command, *words = [*options.operands, *call.arguments[end + 1 :]]
    if command in _SHORTHANDS:
        words.insert(0, _SHORTHANDS[command])
    return options, words


def _other_words(manager: Manager, options: Options) -> tuple[Options, list[str]]:
    """The others hand on all that follows the script's name."""
    words = options.operands
    if words[0] in _RUNS:
        later = manager.syntax.scan(words[1:])
        options.found += later.found
        words = later.operands
    elif manager is Manager.PNPM and words[0] in _SHORTHANDS:
        words = [_SHORTHANDS[words[0]], *words[1:]]
    if manager is not Manager.PNPM and words[1:2] == ["--"]:
        words = [words[0], *words[2:]]
    return options, words


def _has_script(run: ScriptRun, packages: list[Package], name: str) -> bool:
    return any(run.scripts_named(package, name) for package in packages)


def _run_script(run: ScriptRun, words: list[str], packages: list[Package]) -> Status:
    name, *arguments = words
    # It may start server.js; an earlier step may have added the script; or the name is the value of an unlisted option.
    may_run_something_else = name == "start" or run.files.disk.is_disturbed or bool(arguments)
    if may_run_something_else and not _has_script(run, packages, name):
        raise Unreadable
    return run.run(name, arguments, packages)


def _run_several(run: ScriptRun, patterns: list[str]) -> Status:
    statuses = []
    for pattern in patterns:
        for package in run.packages():
            names = [name for name in package.scripts if globbing.matches(pattern, name)]
            statuses += [run.run(name, [], [package]) for name in names] or [run.call.opaque(f"bun run {pattern}")]
    return common_status(statuses)


def _run_script_or_program(run: ScriptRun, words: list[str]) -> Status:
    is_selecting = selects_packages(run.manager, run.options)
    try:
        packages = run.packages()
    except Unreadable:
        if is_selecting:
            raise
        return _run_program(run, run.files, words)
    if _has_script(run, packages, words[0]) or run.options.has("--if-present"):
        return _run_script(run, words, packages)
    if run.manager is Manager.YARN_BERRY and ":" in words[0]:
        return _run_script(run, words, [_only_package_with(run, words[0])])
    if len(packages) != 1:
        raise Unreadable
    return _run_program(run, run.files.inside(packages[0].folder) if is_selecting else run.files, words)


def _only_package_with(run: ScriptRun, script: str) -> Package:
    """A script with a colon in its name can be run from anywhere in the workspace."""
    workspace = Workspace(run.files, run.manager)
    found = [package for package in (workspace.root_package(), *workspace.members) if script in package.scripts]
    if len(found) != 1:
        raise Unreadable
    return found[0]


def _run_program(run: ScriptRun, files: Files, words: list[str]) -> Status:
    from parsers.programs.tables.rows import has_row

    name, *arguments = words
    if run.manager is Manager.BUN and (path := _file_for_bun(files, name)):
        interpreter = "sh" if path.endswith(".sh") else "node"
        return run.call.run([interpreter, path, *arguments], files.cwd)
    if has_row(files.world, name) or files.node(f"node_modules/.bin/{name}").exists:
        return run.call.run(words, files.cwd)
    raise Unreadable


def _file_for_bun(files: Files, name: str) -> str | None:
    """The name may lack its ending, or be that of a folder with an index."""
    if name.endswith(_CODE_ENDINGS):
        return name
    stem = f"{name}/index" if files.is_folder(name) else name
    paths = [name, *(stem + ending for ending in _CODE_ENDINGS)]
    return next((path for path in paths if files.node(path).kind == FILE), None)

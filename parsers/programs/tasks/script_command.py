"""What `pnpm NAME` or `bun run NAME` starts: a script, a package's program, or a file."""

from __future__ import annotations

from functools import partial

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options
from parsers.programs.tasks.managers import NPM_IN_ANY_ORDER, Manager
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
    command, *rest = leading.operands
    if manager is Manager.NPM:
        return NPM_IN_ANY_ORDER.run_each_reading(call, call.arguments, partial(_run_for_npm, call))
    if command in _RUNS:
        return manager.syntax.run_each_reading(call, rest, partial(_run_after_subcommand, call, manager, leading))
    if manager is Manager.PNPM:
        command = _SHORTHANDS.get(command, command)
    return _run_words(call, manager, leading, [command, *rest])


def _run_for_npm(call: Call, options: Options) -> Status:
    command, *words = options.operands or [""]
    if command in _SHORTHANDS:
        words.insert(0, _SHORTHANDS[command])
    return _run_words(call, Manager.NPM, options, words)


def _run_after_subcommand(call: Call, manager: Manager, leading: Options, options: Options) -> Status:
    options.found[:0] = leading.found
    return _run_words(call, manager, options, options.operands)


def _run_words(call: Call, manager: Manager, options: Options, words: list[str]) -> Status:
    """`words` are a script's name and its arguments."""
    if manager not in (Manager.NPM, Manager.PNPM) and words[1:2] == ["--"]:
        words = [words[0], *words[2:]]
    try:
        return _run_readable(call, manager, options, words)
    except Unreadable:
        if not options.unknown:
            raise
        return UNDECIDED  # another reading of the options may name a script


def _run_readable(call: Call, manager: Manager, options: Options, words: list[str]) -> Status:
    if not words or options.has("--help", "-h"):
        return UNDECIDED  # the manager lists the scripts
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


def _has_script(run: ScriptRun, packages: list[Package], name: str) -> bool:
    return any(run.scripts_named(package, name) for package in packages)


def _run_script(run: ScriptRun, words: list[str], packages: list[Package]) -> Status:
    name, *arguments = words
    # npm may start server.js; an earlier step may have added the script; or the name is an unknown option's value.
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

"""The command line of mise."""

from __future__ import annotations

import posixpath
from functools import partial

from parsers.model.call import Call, Environment
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status, is_failure
from parsers.programs.configuration import folders_upwards
from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.mise.project import Folder, Project
from parsers.programs.tasks.mise.runner import Runner
from parsers.programs.tasks.mise.values import Values
from parsers.programs.tasks.recipes import SH, Unreadable, follow
from parsers.text import holes

_GLOBAL_OPTIONS = "-C|--cd= -E|--env= -j|--jobs= -h|--help -q|--quiet -v|--verbose -y|--yes --raw --silent "
_RUN = Syntax(
    _GLOBAL_OPTIONS + "-o|--output= -s|--shell= -t|--tool= --timeout= -n|--dry-run -f|--force --skip-deps|--no-deps",
    stops=True,
)
_EXEC = Syntax(_GLOBAL_OPTIONS + "-c|--command=")
_EDIT = Syntax(_GLOBAL_OPTIONS + "-E|-e|--env= --file|-p|--path= -g|--global -n|--dry-run --remove=")
_OWN_COMMANDS = frozenset(
    """
    activate alias b backends bin-paths cache cfg completion config current deactivate doctor dr e edit en env fmt
    generate gen g help i implode install install-into latest link list lock ls ls-remote mcp outdated p plugins prepare
    prune registry remove reshim rm search self-update settings sh shell shell-alias sync t tasks test-tool tool
    tool-alias tool-stub trust uninstall unuse up upgrade v version w watch where which
    """.split()
)


@_RUN.for_each_reading
def mise(call: Call, options: Options) -> Status:
    command, *rest = options.operands or [""]
    if command in ("tasks", "task") and rest[:1] == ["run"]:
        command, *rest = rest
    if command in ("run", "r"):
        return _RUN.run_each_reading(call, rest, partial(_run_named_tasks, call, options))
    if command in ("exec", "x"):
        return _EXEC.run_each_reading(call, call.arguments, partial(_execute, call))
    if command in ("set", "unset", "use", "u"):
        return _EDIT.run_each_reading(call, call.arguments, partial(_edit_config, call))
    if not command or command in _OWN_COMMANDS:
        return call.opaque(f"mise {command}".strip())
    return _run_tasks(call, options, options.operands)


def _run_named_tasks(call: Call, leading: Options, options: Options) -> Status:
    options.found[:0] = leading.found
    return _run_tasks(call, options, options.operands or ["default"])


def _files_for(call: Call, options: Options) -> Files:
    return call.files.inside(options.value("-C") or ".")


def _project(call: Call, options: Options) -> Project:
    environments = ",".join(options.values("-E")) or call.variable("MISE_ENV") or ""
    if not holes.is_known(environments):
        raise Unreadable
    return Project(_files_for(call, options), environments.replace(",", " ").split())


def _run_tasks(call: Call, options: Options, words: list[str]) -> Status:
    if options.has("-n", "-h"):
        return UNDECIDED
    if not holes.is_known(words[0]) or "--help" in words:  # mise may answer `--help` itself, or hand it on
        return call.opaque("mise run")

    def run_all() -> Status:
        runner = Runner(call, _project(call, options), options)
        statuses = [runner.run(task, {}) for task in _separate_tasks(words) if task]
        return next(filter(is_failure, statuses), UNDECIDED)

    return follow(call, "mise run", run_all)


def _separate_tasks(words: list[str]) -> list[list[str]]:
    tasks: list[list[str]] = [[]]
    for word in words:
        if word == ":::":
            tasks.append([])
        elif word != "--":
            tasks[-1].append(word)
    return tasks


def _execute(call: Call, options: Options) -> Status:
    """The tools' versions come first, and the command after `--`."""
    if code := options.value("-c"):
        argv = [*SH, code]
    elif options.separator is not None:
        argv = options.operands[options.separator :]
    else:
        return call.opaque("mise exec")
    try:
        environment: Environment = Values(call, _project(call, options)).environment_for(" ".join(argv))
    except Unreadable:
        environment = {}
    return call.run(argv, options.value("-C"), environment)


def _edit_config(call: Call, options: Options) -> Status:
    command, *operands = options.operands or [""]
    is_change = any("=" in word for word in operands) if command == "set" else bool(operands)
    if is_change and not options.has("-n", "-h"):
        files = _files_for(call, options).named(f"mise {command}")
        files.write(_edited_file(files, options, home=call.variable("HOME") or "/"))
    return call.opaque(f"mise {command}")


def _edited_file(files: Files, options: Options, home: str) -> str:
    """Unless an option says otherwise, the weakest file in the nearest folder of the project that has one."""
    if path := options.value("--file"):
        return posixpath.join(path, "mise.toml") if files.is_folder(path) else path
    if options.has("-g"):
        return f"{home}/.config/mise/config.toml"
    if environment := options.value("-E"):
        return f"mise.{environment}.toml"
    for folder in folders_upwards(files.cwd):
        if folder != home and (paths := Folder(files, folder).config_files()):
            return paths[-1]
    return "mise.toml"

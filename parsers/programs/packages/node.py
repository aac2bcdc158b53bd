"""npm, pnpm, yarn and bun: which kind of command a call is."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs.options import Options
from parsers.programs.tasks.managers import Manager, manager_of
from parsers.programs.tasks.package_scripts import berry_shell
from parsers.programs.tasks.recipes import SH, Unreadable, common_status
from parsers.programs.tasks.script_command import names_script, run_named
from parsers.programs.tasks.workspaces import selected_folders

_STARTS_PROJECT = {"npm": ("create", "init", "innit"), "pnpm": ("create",), "yarn": ("create",), "bun": ("create", "c")}


def bun_runs_code(arguments: list[str]) -> bool:
    return Manager.BUN.syntax.scan(arguments).has("-e", "--eval", "-p", "--print")


def node_packages(call: Call) -> Status:
    manager = manager_of(call)

    def run(leading: Options) -> Status:
        try:
            return _run_command(call, manager, leading)
        except Unreadable:
            return call.opaque(" ".join([call.name, *leading.operands[:1]]))

    return manager.syntax.run_each_reading(call, call.arguments, run)


def _run_command(call: Call, manager: Manager, leading: Options) -> Status:
    """`leading` holds the options before the command, and the rest as operands."""
    command, *rest = leading.operands or [""]
    folder = leading.value("-C") or "."
    if call.name == "yarn" and command in ("workspace", "workspaces") and rest[1:]:
        from parsers.programs.tasks.yarn_workspaces import in_workspaces

        return in_workspaces(call, manager, call.files.inside(folder), leading.operands)
    if manager is Manager.YARN_BERRY and "/" in command and call.files.inside(folder).is_folder(command):
        return call.run(["yarn", *rest], f"{folder}/{command}")
    if manager is Manager.PNPM and command in ("recursive", "multi", "m") and rest:
        return call.run(["pnpm", "-r", *call.arguments[: -len(leading.operands)], *rest])
    if command in ("exec", "dlx") or (command == "x" and manager in (Manager.NPM, Manager.BUN)):
        return _execute(call, manager, leading)
    if command in _STARTS_PROJECT[call.name] and (words := manager.syntax.scan(rest).operands):
        return _run_starter(call, words, folder)
    if names_script(manager, leading):
        return run_named(call, manager, leading)
    from parsers.programs.packages.node_manifests import manage

    return manage(call, manager, command)


def _run_starter(call: Call, words: list[str], folder: str) -> Status:
    """`npm create vite` runs the package create-vite, and `npm create @a/b` runs @a/create-b."""
    from parsers.programs.runners.wrappers import run_package

    name = words[0].rpartition("/")[2]
    return run_package(call, ["create" if name.startswith("@") else f"create-{name}", *words[1:]], folder)


def _execute(call: Call, manager: Manager, options: Options) -> Status:
    """Run a program or a line of shell, in each package that the options select."""
    from parsers.programs.runners.wrappers import run_package

    words = options.operands[1:]
    if manager is Manager.NPM:
        options.found += manager.syntax.scan(words).found
    files = call.files.inside(options.value("-C") or ".")
    folders = selected_folders(files, manager, options) or [call.world.unknown("the workspace package's folder")]
    if shell := _shell_for(manager, options):
        return common_status([call.run(shell, folder) for folder in folders])
    return common_status([run_package(call, words, folder) for folder in folders])


def _shell_for(manager: Manager, options: Options) -> list[str] | None:
    """The command that runs the words after `exec`, where they are a line of shell."""
    command, *words = options.operands
    if command != "exec" or not words:
        return None
    if manager is Manager.YARN_BERRY:
        return berry_shell(words[0], words[1:])
    if manager is Manager.BUN or options.has("--shell-mode"):
        return [*SH, " ".join(words)]
    return None

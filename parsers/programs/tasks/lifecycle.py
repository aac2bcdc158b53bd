"""The project's own scripts that a package manager runs as part of `install`, `pack` and `version`."""

from __future__ import annotations

from collections.abc import Callable

from parsers.model.call import Call
from parsers.programs.options import Options
from parsers.programs.tasks.package_scripts import ScriptRun
from parsers.programs.tasks.recipes import Unreadable
from parsers.text import holes

_INSTALL = {
    "npm": "preinstall install postinstall prepublish preprepare prepare postprepare",
    "pnpm": "preinstall install postinstall preprepare prepare postprepare",
    "yarn": "preinstall install postinstall prepublish prepare",
    "bun": "preinstall install postinstall preprepare prepare postprepare",
}
_PACK = {"npm": "prepack prepare postpack", "pnpm": "prepack prepare postpack", "yarn": "prepack postpack"}
_VERSION = dict.fromkeys(("npm", "pnpm", "yarn"), "preversion version postversion")
_WITHOUT_SCRIPTS = ("-g", "-h", "--help", "-v", "--version", "--package-lock-only", "--lockfile-only")


def planned_scripts(call: Call, command: str, options: Options) -> Callable[[], None]:
    """Read them before the command changes the manifest. The result runs them, after its own work."""
    names = _script_names(call.name, command, options)
    run = ScriptRun(call, call.name, options)
    try:
        packages = run.packages() if names else []
    except Unreadable:
        packages = []
    if command == "version":
        run.new_version = holes.NAME

    def run_scripts() -> None:
        for package in packages:
            run.run_lifecycle(package, names)

    return run_scripts


def _script_names(manager: str, command: str, options: Options) -> list[str]:
    has_operands = len(options.operands) > 1
    if options.has(*_WITHOUT_SCRIPTS):
        return []
    if command in ("install", "i", "ci") or (manager, command) == ("yarn", ""):
        return [] if has_operands and manager != "bun" else _INSTALL[manager].split()
    if command == "pack" and not has_operands:
        return _PACK.get(manager, "").split()
    if command == "version" and (has_operands or options.has("--new-version", "--major", "--minor", "--patch")):
        return _VERSION.get(manager, "").split()
    return []

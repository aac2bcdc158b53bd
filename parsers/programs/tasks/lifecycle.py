"""The project's own scripts that a package manager runs as part of `install`, `pack` and `version`."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.programs.options import Options
from parsers.programs.tasks.managers import Manager
from parsers.programs.tasks.package_scripts import ScriptRun
from parsers.programs.tasks.recipes import Unreadable
from parsers.text import holes

# Which of them yarn berry runs depends on its own records.
_INSTALL = {
    Manager.NPM: "preinstall install postinstall prepublish preprepare prepare postprepare",
    Manager.PNPM: "preinstall install postinstall preprepare prepare postprepare",
    Manager.YARN_CLASSIC: "preinstall install postinstall prepublish prepare",
    Manager.BUN: "preinstall install postinstall preprepare prepare postprepare",
}
_PACK = {
    Manager.NPM: "prepack prepare postpack",
    Manager.PNPM: "prepack prepare postpack",
    Manager.YARN_CLASSIC: "prepack postpack",
}
_VERSION = dict.fromkeys((Manager.NPM, Manager.PNPM, Manager.YARN_CLASSIC), "preversion version postversion")
_WITHOUT_SCRIPTS = ("-g", "-h", "--help", "-v", "--version", "--package-lock-only", "--lockfile-only")


class Lifecycle:
    """Make it before the command changes the manifest, which is unknown from then on, and run it afterwards."""

    def __init__(self, call: Call, manager: Manager, command: str, options: Options) -> None:
        self._names = _script_names(manager, command, options)
        self._run = ScriptRun(call, manager, options)
        if command == "version":
            self._run.new_version = holes.NAME
        try:
            self._packages = self._run.packages() if self._names else []
        except Unreadable:
            self._packages = []

    def run(self) -> None:
        for package in self._packages:
            self._run.run_lifecycle(package, self._names)


def _script_names(manager: Manager, command: str, options: Options) -> list[str]:
    has_operands = len(options.operands) > 1
    if options.has(*_WITHOUT_SCRIPTS):
        return []
    installs = command in ("install", "i", "ci") or (manager is Manager.YARN_CLASSIC and not command)
    if installs and (manager is Manager.BUN or not has_operands):
        return _INSTALL.get(manager, "").split()
    if command == "pack" and not has_operands:
        return _PACK.get(manager, "").split()
    if command == "version" and (has_operands or options.has("--new-version", "--major", "--minor", "--patch")):
        return _VERSION.get(manager, "").split()
    return []

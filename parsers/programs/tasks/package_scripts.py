"""Run the scripts of a `package.json` as each manager does: with their hooks, shell and variables."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.world import FAILED, OK, Status
from parsers.programs.configuration import folders_upwards, nearest_folder_with, table_in, text_in, text_of
from parsers.programs.options import Options
from parsers.programs.tasks.managers import Manager
from parsers.programs.tasks.recipes import SH, Unreadable, common_status, until_failure, with_arguments
from parsers.programs.tasks.workspaces import Package, selected_packages

_BERRY_BUILTINS = 'run() { yarn run "$@"; }\n'


class ScriptRun:
    """One call of a manager that runs scripts in some packages."""

    def __init__(self, call: Call, manager: Manager, options: Options) -> None:
        self.call = call
        self.manager = manager
        self.options = options
        self.files = call.files.inside(options.value("-C") or ".")
        self.new_version: str | None = None  # where the command changes the packages' own

    def packages(self) -> list[Package]:
        return selected_packages(self.files, self.manager, self.options)

    def run(self, name: str, arguments: list[str], packages: list[Package]) -> Status:
        statuses = [
            self._run_with_hooks(package, script, arguments)
            for package in packages
            for script in self.scripts_named(package, name)
        ]
        if not statuses:
            return OK if self.options.has("--if-present") else FAILED
        return common_status(statuses)

    def run_lifecycle(self, package: Package, names: list[str]) -> None:
        """Run those of the scripts that the package has, up to the first that fails."""
        present = [name for name in names if name in package.scripts]
        if present and self._setting(package, "ignore-scripts") != "true":
            until_failure(self._run_script(package, name, []) for name in present)

    def scripts_named(self, package: Package, name: str) -> list[str]:
        if name in package.scripts:
            return [name]
        if self.manager is Manager.PNPM and re.fullmatch("/.+/", name):
            from parsers.text.posix_regex import compile_safely

            if (regex := compile_safely(name[1:-1])) is None:
                raise Unreadable
            return list(filter(regex.search, package.scripts))
        if self.manager is Manager.NPM and name == "restart":
            return [script for script in ("stop", "start") if script in package.scripts]
        return []

    def _run_with_hooks(self, package: Package, name: str, arguments: list[str]) -> Status:
        scripts = [script for script in (f"pre{name}", name, f"post{name}") if script in package.scripts]
        if scripts != [name] and not self._runs_hooks(package):
            scripts = [name]
        return until_failure(self._run_script(package, each, arguments if each == name else []) for each in scripts)

    def _runs_hooks(self, package: Package) -> bool:
        """Whether `prex` and `postx` run around `x`."""
        if self.manager is Manager.NPM:
            return self._setting(package, "ignore-scripts") != "true"
        if self.manager is Manager.PNPM:
            return self._setting(package, "enable-pre-post-scripts") != "false"
        return self.manager in (Manager.YARN_CLASSIC, Manager.BUN)

    def _setting(self, package: Package, key: str) -> str | None:
        """From the command line, the environment or an `.npmrc`."""
        if self.options.has(f"--{key}"):
            return self.options.value(f"--{key}") or "true"
        variable = _variable_for(key)
        if value := self.call.variable(variable) or self.call.variable(variable.upper()):
            return value
        for folder in (*folders_upwards(package.folder), self.call.variable("HOME") or "/"):
            if line := re.search(rf"(?m)^\s*{key}\s*=\s*(\S+)", text_of(self.files, f"{folder}/.npmrc") or ""):
                return line[1]
        return None

    def _run_script(self, package: Package, name: str, arguments: list[str]) -> Status:
        argv = self._command(package.scripts[name], arguments)
        variables = self._variables(package, name)
        label = f"node --run {name}" if self.manager is Manager.NODE else f"{self.manager.program} run {name}"
        return self.call.world.reading_recipe(label, lambda: self.call.run(argv, package.folder, variables))

    def _command(self, code: str, arguments: list[str]) -> list[str]:
        if self.manager is Manager.YARN_BERRY:
            return berry_shell(code, arguments)
        shell = self.options.value("--script-shell") or ("bash" if self.manager is Manager.BUN else "sh")
        return [shell, "-c", with_arguments(code, arguments)]

    def _variables(self, package: Package, name: str) -> dict[str, str]:
        """Managers set many variables. One that is not worked out is unknown, not empty."""
        mentioned = re.findall(r"\b(?:npm_|PNPM_|PROJECT_CWD)\w*", package.scripts[name])
        variables = {variable: self.call.world.unknown(f"${variable}") for variable in mentioned}
        variables["npm_lifecycle_event"] = name
        variables["npm_execpath"] = self.manager.program
        variables["npm_package_name"] = package.name
        variables["npm_package_version"] = self.new_version or text_in(package.manifest, "version")
        for key, value in table_in(package.manifest, "config").items():
            if isinstance(value, str):
                variables[f"npm_package_config_{key}"] = value
        return variables | self._variables_of_manager()

    def _variables_of_manager(self) -> dict[str, str]:
        if self.manager is Manager.BUN:
            return {}
        variables = {"INIT_CWD": self.call.cwd}
        if self.manager is Manager.YARN_BERRY and (root := nearest_folder_with(self.files, "yarn.lock")):
            variables["PROJECT_CWD"] = root
        if self.manager is Manager.NPM:
            for option, value in self.options.found:
                if option.startswith("--") and option != "--workspace" and value is not None:
                    variables[_variable_for(option[2:])] = value
        return variables


def _variable_for(setting: str) -> str:
    return f"npm_config_{setting.replace('-', '_')}"


def berry_shell(code: str, arguments: list[str]) -> list[str]:
    """Yarn's own shell counts arguments from `$0`, and appends them only to code that does not use them."""
    if re.search(r"\$\{?[0-9]", code):
        return [*SH, _BERRY_BUILTINS + code, *arguments]
    if re.search(r"\$\{?[@*#]", code):
        return [*SH, _BERRY_BUILTINS + code, "yarn", *arguments]
    return [*SH, _BERRY_BUILTINS + with_arguments(code, arguments)]


def run_nearest(call: Call, program: str, name: str, arguments: list[str]) -> Status:
    manager = Manager(program)
    run = ScriptRun(call, manager, manager.syntax.scan([]))
    try:
        return run.run(name, arguments, run.packages())
    except Unreadable:
        return call.opaque()

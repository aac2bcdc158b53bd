"""The scripts of a `package.json`, as npm, pnpm, yarn, bun and npm-run-all run them."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import FAILED, OK, UNDECIDED, Status, is_failure
from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.recipes import SH, Unreadable, folders_upwards, table_in, with_arguments
from parsers.programs.tasks.workspaces import Package, Workspace, nearest_package
from parsers.text import holes

_RUN_ALL = Syntax("--max-parallel= --npm-path=")


class ScriptRun:
    """One call of a manager that runs a script in some packages."""

    def __init__(self, call: Call, manager: str, options: Options) -> None:
        self.call = call
        self.manager = manager
        self.options = options
        self.files = call.files.inside(options.value("-C") or ".")
        self.new_version: str | None = None  # where the command changes the packages' own

    def packages(self) -> list[Package]:
        options, manager = self.options, self.manager
        if not selects_packages(manager, options):
            return [nearest_package(self.files)]
        workspace = Workspace(self.files, manager)
        if names := options.values("--workspace"):
            chosen = [package for name in names for package in workspace.named(name)]
        elif options.has("--filter", "-r", "--workspaces"):
            chosen = workspace.filtered(options.values("--filter"), manager)
        else:
            chosen = []
        if options.has("--include-workspace-root", "--workspace-root"):
            chosen.insert(0, workspace.root_package())
        return chosen

    def run(self, name: str, arguments: list[str], packages: list[Package]) -> Status:
        statuses = [
            self._run_with_hooks(package, script, arguments)
            for package in packages
            for script in self._scripts_named(package, name)
        ]
        if not statuses:
            return OK if self.options.has("--if-present") else FAILED
        return statuses[0] if len(set(statuses)) == 1 else UNDECIDED

    def run_lifecycle(self, package: Package, names: list[str]) -> None:
        """Run those of the scripts that the package has, up to the first that fails."""
        present = [name for name in names if name in package.scripts]
        if not present or self._setting(package, "ignore-scripts") == "true":
            return
        if self.manager == "yarn" and _is_modern_yarn(self.files, package):
            return  # which of them it runs depends on its own records
        for name in present:
            if is_failure(self._run_script(package, name, [])):
                return

    def _scripts_named(self, package: Package, name: str) -> list[str]:
        if name in package.scripts:
            return [name]
        if self.manager == "pnpm" and len(name) > 2 and name[0] == name[-1] == "/":
            from parsers.text.posix_regex import compile_safely

            if (regex := compile_safely(name[1:-1])) is None:
                raise Unreadable
            return list(filter(regex.search, package.scripts))
        if self.manager == "npm" and name == "restart":
            return [script for script in ("stop", "start") if script in package.scripts]
        return []

    def _run_with_hooks(self, package: Package, name: str, arguments: list[str]) -> Status:
        steps = [(name, arguments)]
        if self._runs_hooks(package):
            steps = [(f"pre{name}", []), *steps, (f"post{name}", [])]
        status: Status = OK
        for script, words in steps:
            if script in package.scripts and not is_failure(status):
                outcome = self._run_script(package, script, words)
                status = outcome if status == OK or is_failure(outcome) else UNDECIDED
        return status

    def _runs_hooks(self, package: Package) -> bool:
        """Whether `prex` and `postx` run around `x`."""
        if not any(name.startswith(("pre", "post")) for name in package.scripts) or self.manager == "node":
            return False
        if self.manager == "yarn":
            return not _is_modern_yarn(self.files, package)
        if self.manager == "pnpm":
            return self._setting(package, "enable-pre-post-scripts") != "false"
        return self.manager != "npm" or self._setting(package, "ignore-scripts") != "true"

    def _setting(self, package: Package, key: str) -> str | None:
        """From the command line, the environment or an `.npmrc`."""
        if self.options.has(f"--{key}"):
            return self.options.value(f"--{key}") or "true"
        variable = f"npm_config_{key.replace('-', '_')}"
        if value := self.call.variable(variable) or self.call.variable(variable.upper()):
            return value
        for folder in (*folders_upwards(package.folder), self.call.variable("HOME") or "/"):
            if line := re.search(rf"(?m)^\s*{key}\s*=\s*(\S+)", self.files.read(f"{folder}/.npmrc") or ""):
                return line[1]
        return None

    def _run_script(self, package: Package, name: str, arguments: list[str]) -> Status:
        code = with_arguments(package.scripts[name], arguments)
        variables = self._variables(package, name)
        shell = self.options.value("--script-shell")
        argv = [shell, "-c", code] if shell else [*SH, code]
        label = f"node --run {name}" if self.manager == "node" else f"{self.manager} run {name}"
        return self.call.world.reading_recipe(label, lambda: self.call.run(argv, package.folder, variables))

    def _variables(self, package: Package, name: str) -> dict[str, str]:
        """Of the many that managers set, one that we do not work out is unknown, not empty."""
        mentioned = re.findall(r"\b(?:npm_|PNPM_|PROJECT_CWD)\w*", package.scripts[name])
        variables = {variable: self.call.world.unknown(f"${variable}") for variable in mentioned}
        variables |= {"npm_lifecycle_event": name, "npm_package_name": package.name, "npm_execpath": self.manager}
        variables["npm_package_version"] = self.new_version or str(package.manifest.get("version", ""))
        if self.manager != "bun":
            variables["INIT_CWD"] = self.call.cwd
        for key, value in table_in(package.manifest, "config").items():
            if isinstance(value, str):
                variables[f"npm_package_config_{key}"] = value
        for option, given in self.options.found:
            if self.manager == "npm" and option.startswith("--") and option != "--workspace" and given is not None:
                variables[f"npm_config_{option[2:].replace('-', '_')}"] = given
        return variables


def selects_packages(manager: str, options: Options) -> bool:
    if manager == "npm":
        return options.has("--workspace", "--workspaces")
    return options.has("--filter", "-r", "--workspace", "--workspaces", "--workspace-root")


def _is_modern_yarn(files: Files, package: Package) -> bool:
    if re.match(r"yarn@(?!1\.)", str(package.manifest.get("packageManager"))):
        return True
    return any(files.node(f"{folder}/.yarnrc.yml").exists for folder in folders_upwards(package.folder))


def run_nearest(call: Call, manager: str, name: str, arguments: list[str]) -> Status:
    run = ScriptRun(call, manager, Syntax("-C=").scan([]))
    try:
        return run.run(name, arguments, run.packages())
    except Unreadable:
        return call.opaque()


def run_all(call: Call) -> Status:
    """npm-run-all, run-s and run-p. In their patterns `:` parts a name as `/` parts a path."""
    options = _RUN_ALL.scan(call.arguments)
    try:
        scripts = nearest_package(call.files).scripts
    except Unreadable:
        return call.opaque()
    for task in options.operands[: options.separator]:
        pattern, *arguments = task.split() or [""]
        if re.search(r"[{}'\"?\[!]", task) or not holes.is_known(task):
            call.opaque()
            continue
        regex = re.escape(pattern).replace(r"\*\*", ".+").replace(r"\*", "[^:]*")
        for name in scripts:
            if re.fullmatch(regex, name):
                call.run(["npm", "run", name, *arguments])
    return UNDECIDED

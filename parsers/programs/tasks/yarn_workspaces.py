"""`yarn workspace` and `yarn workspaces`, which start yarn again in each package that they select."""

from __future__ import annotations

import posixpath

from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import Status
from parsers.programs.options import Options, Syntax
from parsers.programs.tasks.managers import Manager
from parsers.programs.tasks.recipes import Unreadable, common_status
from parsers.programs.tasks.script_command import names_script
from parsers.programs.tasks.workspaces import Package, Workspace, nearest_package
from parsers.text import globbing
from parsers.text.braces import brace_choices

_FOREACH = Syntax(
    "--include= --exclude= --from= -j|--jobs= --since=? -n|--dry-run -R|--recursive -A|--all -W|--worktree "
    "-p|--parallel -t|--topological --topological-dev -i|--interlaced -v|--verbose --no-private",
    stops=True,
)


def in_workspaces(call: Call, manager: Manager, files: Files, words: list[str]) -> Status:
    """`words` are at least three, and start with `workspace` or `workspaces`."""
    command, selector, *rest = words
    workspace = Workspace(files, manager)
    if command == "workspace":
        packages = [package for package in (workspace.root_package(), *workspace.members) if package.name == selector]
        return _run_in_each(call, packages, rest)
    if selector == "run":
        return _run_in_each(call, workspace.members, ["run", *rest])
    if selector == "foreach":
        return _FOREACH.run_each_reading(call, rest, lambda options: _foreach(call, workspace, options))
    raise Unreadable


def _run_in_each(call: Call, packages: list[Package], words: list[str]) -> Status:
    if not packages:
        raise Unreadable
    return common_status([call.run(["yarn", *words], package.folder) for package in packages])


def _foreach(call: Call, workspace: Workspace, options: Options) -> Status:
    if options.has("--since", "-n"):
        raise Unreadable
    packages = [package for package in _candidates(workspace, options) if _is_wanted(workspace, package, options)]
    if script := _script_in(options.operands):
        packages = [package for package in packages if script in package.scripts]
        if call.variable("npm_lifecycle_event") == script:  # a script does not start itself again
            packages = [package for package in packages if package.folder != call.cwd]
    return _run_in_each(call, packages, options.operands)


def _candidates(workspace: Workspace, options: Options) -> list[Package]:
    packages = [workspace.root_package(), *workspace.members]
    if patterns := options.values("--from"):
        packages = [package for package in packages if _matches(workspace, package, patterns)]
    elif options.has("-R"):
        packages = [nearest_package(workspace.files)]
    if options.has("-R"):
        packages += workspace.related(packages, Package.depends_on)
    return packages


def _is_wanted(workspace: Workspace, package: Package, options: Options) -> bool:
    if options.has("--no-private") and package.manifest.get("private"):
        return False
    if options.has("--include") and not _matches(workspace, package, options.values("--include")):
        return False
    return not _matches(workspace, package, options.values("--exclude"))


def _matches(workspace: Workspace, package: Package, patterns: list[str]) -> bool:
    names = (package.name, posixpath.relpath(package.folder, workspace.root))
    choices = [choice for pattern in patterns for choice in brace_choices(pattern)]
    return any(globbing.matches(choice, name) for choice in choices for name in names)


def _script_in(words: list[str]) -> str | None:
    options = Manager.YARN_BERRY.syntax.scan(words)
    if not names_script(Manager.YARN_BERRY, options):
        return None
    return next((word for word in options.operands if word != "run"), None)

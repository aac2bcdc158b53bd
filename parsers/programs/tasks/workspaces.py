"""A `package.json`, and the packages of a workspace that npm, pnpm, yarn or bun select."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.machine import is_within
from parsers.model.files import Files
from parsers.programs.configuration import folders_upwards, parse_json, table_in, text_in
from parsers.programs.options import Options
from parsers.programs.tasks.managers import Manager
from parsers.programs.tasks.recipes import Unreadable, read_recipes, read_table
from parsers.text import globbing, holes

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_FILTER = r"(?s)(?P<dependents>\.\.\.\^?)?(?P<packages>.*?)(?P<dependencies>\^?\.\.\.)?"


class Package:
    def __init__(self, files: Files, folder: str) -> None:
        self.folder = folder
        self.manifest = read_table(files, f"{folder}/package.json", parse_json)
        self.name = text_in(self.manifest, "name")
        scripts = table_in(self.manifest, "scripts")
        self.scripts = {name: code for name, code in scripts.items() if isinstance(code, str)}

    def depends_on(self, other: Package) -> bool:
        versions = (text_in(table_in(self.manifest, kind), other.name) for kind in _DEPENDENCIES)
        return any(version.startswith("workspace:") for version in versions)

    def is_needed_by(self, other: Package) -> bool:
        return other.depends_on(self)


def nearest_package(files: Files) -> Package:
    for folder in folders_upwards(files.cwd):
        if files.node(f"{folder}/package.json").exists is not False:
            return Package(files, folder)
    raise Unreadable


def selects_packages(manager: Manager, options: Options) -> bool:
    if options.value("--workspaces", "--recursive") == "false":
        return False
    if manager is Manager.NPM:
        return options.has("--workspace", "--workspaces")
    return options.has("--filter", "--recursive", "--workspaces", "--workspace-root")


def selected_packages(files: Files, manager: Manager, options: Options) -> list[Package]:
    """The packages that a manager's options select, or else the nearest."""
    if not selects_packages(manager, options):
        return [nearest_package(files)]
    if options.has("--resume-from"):
        raise Unreadable  # what is left depends on the order in which pnpm sorts them
    workspace = Workspace(files, manager)
    chosen = []
    if options.has("--include-workspace-root", "--workspace-root"):
        chosen.append(workspace.root_package())
    if selectors := options.values("--workspace"):
        chosen += [package for selector in selectors for package in workspace.named(selector)]
    elif options.has("--filter", "--recursive", "--workspaces"):
        chosen += workspace.filtered(options.values("--filter"))
    return chosen


def selected_folders(files: Files, manager: Manager, options: Options) -> list[str]:
    """Where a command that needs no package runs. There are none if the selection cannot be followed."""
    if not selects_packages(manager, options):
        return [files.cwd]
    try:
        return [package.folder for package in selected_packages(files, manager, options)]
    except Unreadable:
        return []


class Workspace:
    """The workspace around the working folder. `members` leaves its root out."""

    def __init__(self, files: Files, manager: Manager) -> None:
        self.files = files
        self.manager = manager
        self.root, folders = _find_members(files, manager)
        self.members = [Package(files, folder) for folder in folders]

    def root_package(self) -> Package:
        return Package(self.files, self.root)

    def named(self, selector: str) -> list[Package]:
        """As npm selects: by name, by folder, or by a folder above."""
        place = self.files.resolve(selector)
        return [package for package in self.members if package.name == selector or is_within(package.folder, place)]

    def filtered(self, filters: list[str]) -> list[Package]:
        """As pnpm and bun select. The root takes part only where a filter picks it alone."""
        wanted = [text for text in filters if not text.startswith("!")]
        unwanted = [text[1:] for text in filters if text.startswith("!")]
        chosen = self._passing_any(wanted) if wanted else self.members
        left_out = {package.folder for package in self._passing_any(unwanted)}
        return [package for package in chosen if package.folder not in left_out]

    def related(self, packages: list[Package], is_related: Callable[[Package, Package], bool]) -> list[Package]:
        """The other members that the relation leads to, in any number of steps."""
        found = {package.folder: package for package in packages}
        pending = list(packages)
        while pending:
            package = pending.pop()
            for other in self.members:
                if other.folder not in found and is_related(package, other):
                    found[other.folder] = other
                    pending.append(other)
        return [package for package in found.values() if package not in packages]

    def _passing_any(self, filters: list[str]) -> list[Package]:
        by_folder = {package.folder: package for text in filters for package in self._passing(text)}
        return list(by_folder.values())

    def _passing(self, text: str) -> list[Package]:
        """`a...` adds what a depends on, `...a` what depends on it, and `^` leaves a itself out."""
        parts = re.fullmatch(_FILTER, text)
        if parts is None or "[" in text or not holes.is_known(text):
            raise Unreadable  # such as the packages that changed since a commit
        selector = parts["packages"]
        named = self._in_folders(selector) if selector.startswith((".", "{")) else self._with_name(selector)
        relatives = []
        if parts["dependencies"]:
            relatives += self.related(named, Package.depends_on)
        if parts["dependents"]:
            relatives += self.related(named, Package.is_needed_by)
        return relatives if "^" in text else named + relatives

    def _in_folders(self, selector: str) -> list[Package]:
        pattern = posixpath.normpath(posixpath.join(globbing.quote(self.files.cwd), selector.strip("{}")))
        if globbing.unquote(pattern) == self.root:
            return [self.root_package()]
        return [package for package in self.members if globbing.matches(pattern, package.folder)]

    def _with_name(self, pattern: str) -> list[Package]:
        found = [package for package in self.members if globbing.matches(pattern, package.name)]
        if not found and self.manager is Manager.PNPM:
            found = [package for package in self.members if globbing.matches(f"@*/{pattern}", package.name)]
        if not found and (root := self.root_package()).name == pattern:
            return [root]
        return found


def _find_members(files: Files, manager: Manager) -> tuple[str, list[str]]:
    """The workspace's root, and the folders of its other packages."""
    from parsers.machine.workspaces.javascript import patterns_in_manifest, patterns_of_pnpm
    from parsers.machine.workspaces.tree import Malformed, Tree

    def read(path: str) -> str:
        return read_recipes(files, path) if files.node(path).exists else ""

    tree = Tree(read, lambda folder: files.disk.entries(files.resolve(folder)))
    for root in folders_upwards(files.cwd):
        try:
            if manager is Manager.PNPM:
                patterns = patterns_of_pnpm(tree, root, files.world.machine.cache_folder)
            else:
                patterns = patterns_in_manifest(tree, root)
        except Malformed as error:
            raise Unreadable from error
        if patterns:
            folders = map(files.resolve, tree.folders_matching(root, patterns))
            return root, [path for path in folders if path != root and files.node(f"{path}/package.json").exists]
    raise Unreadable

"""Every package of a project on the real disk."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice

from parsers.machine import FILE, Machine, plain_text, text_of
from parsers.machine.ignore_files import IgnoreFiles, ruling_of
from parsers.machine.workspaces.javascript import deno_packages, node_packages
from parsers.machine.workspaces.jvm import gradle_packages, maven_packages
from parsers.machine.workspaces.toml import cargo_packages, uv_packages
from parsers.machine.workspaces.tree import Tree

_DOTNET_PROJECTS = (".csproj", ".fsproj", ".vbproj")
_DEEPEST = 5  # how many folders down a module or project is looked for that no workspace file lists


class Package:
    """`folder` is from the project's root. `inner` are the folders of the workspace's other packages inside it."""

    def __init__(self, name: str, folder: str, inner: list[str]) -> None:
        self.name = name
        self.folder = folder
        self.inner = inner


def packages_in(machine: Machine, root: str, most_folders: int | None = None) -> list[Package]:
    """A workspace file is looked for at the root and one folder down, where a mixed project has its parts.

    `most_folders` bounds the search for modules and projects that no such file lists.
    """
    tree = Tree(lambda path: plain_text(text_of(path)), cache(machine.entries))
    tops = [root, *tree.subfolders(root)]
    kinds = (node_packages, deno_packages, uv_packages, cargo_packages, gradle_packages, maven_packages, _go_workspace)
    workspaces = [kind(tree, top) for top in tops for kind in kinds]
    folders = islice(_own_folders(tree, IgnoreFiles(machine, text_of), root), most_folders)
    manifests = [path for folder in folders for path in _manifests_in(tree, folder)]
    workspaces += [_go_modules(tree, manifests, tops), _dotnet_projects(manifests)]
    packages: dict[tuple[str, str], Package] = {}
    for workspace in workspaces:
        for package in _packages(root, workspace):
            packages.setdefault((package.folder, package.name), package)
    return [packages[key] for key in sorted(packages)]


def _packages(root: str, names: Mapping[str, object]) -> Iterator[Package]:
    named = {}
    for folder, name in names.items():
        place = f"{os.path.realpath(folder)}/"
        if isinstance(name, str) and name and place.startswith(f"{root}/"):
            named[place.removeprefix(f"{root}/")] = name
    for prefix, name in named.items():
        inner = [other.rstrip("/") for other in named if other.startswith(prefix) and other != prefix]
        yield Package(name, prefix.rstrip("/"), inner)


def _own_folders(tree: Tree, ignored: IgnoreFiles, root: str) -> Iterator[str]:
    """The folders outside what git ignores and Go's own test data, the shallowest first."""
    yield root
    pending = deque([(root, 1)])
    while pending:
        folder, depth = pending.popleft()
        for below in tree.subfolders(folder):
            if not below.endswith("/testdata") and not ruling_of(ignored.of_git(folder), below, is_folder=True):
                yield below
                if depth < _DEEPEST:
                    pending.append((below, depth + 1))


def _manifests_in(tree: Tree, folder: str) -> Iterator[str]:
    """The files of Go modules and .NET projects."""
    for name, kind in tree.entries(folder).items():
        if kind == FILE and (name == "go.mod" or name.endswith(_DOTNET_PROJECTS)):
            yield f"{folder}/{name}"


def _go_workspace(tree: Tree, top: str) -> dict[str, object]:
    text = re.sub(r"//.*", "", tree.read(f"{top}/go.work"))
    uses = re.findall(r"(?m)^\s*use\s*(\([^)]*\)|.+)", text)
    words = [word for use in uses for word in re.findall(r'"[^"]+"|`[^`]+`|[^\s()]+', use)]
    folders = [os.path.join(top, word.strip('"`')) for word in words]
    return {folder: _go_name(tree, folder) for folder in folders}


def _go_modules(tree: Tree, manifests: list[str], tops: list[str]) -> dict[str, object]:
    """The modules that lie under no `go.work`. A lone module at the root is the whole project, and no package."""
    covered = tuple(f"{top}/" for top in tops if tree.read(f"{top}/go.work"))
    folders = [os.path.dirname(path) for path in manifests if path.endswith("/go.mod") and not path.startswith(covered)]
    return {} if folders == tops[:1] else {folder: _go_name(tree, folder) for folder in folders}


def _go_name(tree: Tree, folder: str) -> str | None:
    module = re.search(r"""(?m)^\s*module[\s(]+["`]?([^\s"`)]+)""", tree.read(f"{folder}/go.mod"))
    return module[1] if module else None


def _dotnet_projects(manifests: list[str]) -> dict[str, object]:
    """A project is named after its project file, whether or not a solution lists it."""
    paths = [path for path in sorted(manifests, key=len, reverse=True) if path.endswith(_DOTNET_PROJECTS)]
    return {os.path.dirname(path): os.path.splitext(os.path.basename(path))[0] for path in paths}

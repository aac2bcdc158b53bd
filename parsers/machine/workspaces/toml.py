"""The workspaces that are declared in TOML: uv's and Cargo's."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from parsers.machine.workspaces.tree import Tree, member, strings

_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies")


def _parse(text: str) -> object:
    import tomllib

    return tomllib.loads(text)


def uv_packages(tree: Tree, top: str) -> dict[str, object]:
    workspace = tree.field(f"{top}/pyproject.toml", _parse, "tool", "uv", "workspace")
    if workspace is None:
        return {}
    exclusions = [f"!{pattern}" for pattern in strings(member(workspace, "exclude"))]
    folders = [top, *tree.folders_matching(top, strings(member(workspace, "members")) + exclusions)]
    return {folder: tree.field(f"{folder}/pyproject.toml", _parse, "project", "name") for folder in folders}


def cargo_packages(tree: Tree, top: str) -> dict[str, object]:
    """The listed members, and the crates below the top that any of them depends on by path."""
    workspace = tree.field(f"{top}/Cargo.toml", _parse, "workspace")
    listed = strings(member(workspace, "members"))
    named = {posixpath.normpath(f"{top}/{pattern}") for pattern in listed}  # no exclusion takes a named member out
    excluded = tuple(f"{folder}/" for folder in tree.folders_matching(top, strings(member(workspace, "exclude"))))
    packages: dict[str, object] = {}
    pending = [top, *tree.folders_matching(top, listed)]
    while pending:
        folder = pending.pop()
        if folder in packages or (f"{folder}/".startswith(excluded) and folder not in named):
            continue
        manifest = tree.parsed(f"{folder}/Cargo.toml", _parse)
        packages[folder] = member(manifest, "package", "name")
        reached = (posixpath.normpath(posixpath.join(folder, path)) for path in _dependency_paths(manifest))
        pending += [other for other in reached if other.startswith(f"{top}/")]
    return packages if workspace is not None or len(packages) > 1 else {}


def _dependency_paths(manifest: object) -> Iterator[str]:
    sections = (manifest, member(manifest, "workspace"), *_values(member(manifest, "target")))
    tables = [member(section, kind) for section in sections for kind in _DEPENDENCIES]
    for table in tables + _values(member(manifest, "patch")):
        yield from strings([member(dependency, "path") for dependency in _values(table)])


def _values(table: object) -> list[object]:
    return list(table.values()) if isinstance(table, dict) else []

"""The workspaces of npm, pnpm, yarn, bun and Deno."""

from __future__ import annotations

import json
import posixpath

from parsers.machine.cache import cached
from parsers.machine.workspaces.tree import Tree, member, strings

_DENO_FILES = ("deno.json", "deno.jsonc")


def patterns_in_manifest(tree: Tree, top: str) -> list[str]:
    listed = tree.field(f"{top}/package.json", json.loads, "workspaces")
    return strings(listed) or strings(member(listed, "packages"))


def patterns_of_pnpm(tree: Tree, top: str, cache_folder: str | None = None) -> list[str]:
    """The patterns are cached, because the YAML library takes longer to load than all else that a call needs."""
    path = f"{top}/pnpm-workspace.yaml"
    if not (text := tree.read(path)):
        return []
    key = ascii(text).encode()
    return cached(cache_folder, "pnpm-workspace", key, lambda: strings(tree.field(path, _parse_yaml, "packages")))


def _parse_yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def node_packages(tree: Tree, top: str) -> dict[str, object]:
    folders = tree.folders_matching(top, patterns_of_pnpm(tree, top) or patterns_in_manifest(tree, top))
    return {folder: _node_name(tree, folder) for folder in folders}


def _node_name(tree: Tree, folder: str) -> object:
    return tree.field(f"{folder}/package.json", json.loads, "name")


def deno_packages(tree: Tree, top: str) -> dict[str, object]:
    """A member need not have a name, and then goes by that of its folder."""
    listed = _deno_field(tree, top, "workspace")
    packages: dict[str, object] = {}
    for folder in tree.folders_matching(top, strings(listed) or strings(member(listed, "members"))):
        if any(tree.read(f"{folder}/{name}") for name in (*_DENO_FILES, "package.json")):
            name = _deno_field(tree, folder, "name") or _node_name(tree, folder)
            packages[folder] = name or posixpath.basename(folder)
    return {top: _deno_field(tree, top, "name"), **packages} if packages else {}


def _deno_field(tree: Tree, folder: str, key: str) -> object:
    from parsers.text.comments import as_plain_json

    values = (tree.field(f"{folder}/{name}", lambda text: json.loads(as_plain_json(text)), key) for name in _DENO_FILES)
    return next(filter(None, values), None)

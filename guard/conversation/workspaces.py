"""The packages of a project's workspaces: npm, pnpm, yarn, bun, uv, Cargo and go.work."""

from __future__ import annotations

import glob
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator

from guard.common.errors import GuardError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOT_ENTERED = {"node_modules", "target", "vendor", "__pycache__"}


class Package:
    """`folder` is from the project's root. `inner` are the other packages' folders, for one at a workspace's top."""

    def __init__(self, name: str, folder: str, inner: list[str]) -> None:
        self.name = name
        self.folder = folder
        self.inner = inner


def packages_in(root: str) -> list[Package]:
    """A workspace is looked for at the root and one folder down, where a project in several languages has its parts."""
    packages = {}
    for top in (root, *_subfolders(root)):
        for members, name_in in _KINDS:
            for package in _workspace(root, top, members(top), name_in):
                packages[package.folder, package.name] = package
    return [packages[key] for key in sorted(packages)]


def _workspace(root: str, top: str, members: list[str], name_in: Callable[[str], object]) -> Iterator[Package]:
    named = {}
    for folder in map(os.path.realpath, members):
        name = name_in(folder)
        if isinstance(name, str) and name and f"{folder}/".startswith(f"{root}/"):
            named[folder[len(root) + 1 :]] = name
    top = top[len(root) + 1 :]
    for folder, name in named.items():
        inner = [other for other in named if other != top] if folder == top else []
        yield Package(name, folder, inner)


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except PermissionError:
        return []
    return [f"{folder}/{name}" for name in sorted(names) if name not in _NOT_ENTERED and not name.startswith(".")]


def _matching(top: str, patterns: Iterable[str]) -> set[str]:
    return {os.path.normpath(folder) for pattern in patterns for folder in _expanded(top, pattern.split("/"))}


def _expanded(folder: str, parts: list[str]) -> Iterator[str]:
    """Unlike glob's own `**`, this stays out of installed packages."""
    if not parts:
        yield folder
        return
    part, rest = parts[0] or ".", parts[1:]
    if part == "**":
        yield from _expanded(folder, rest)
        for below in _subfolders(folder):
            yield from _expanded(below, parts)
        return
    for name in glob.glob(part, root_dir=folder):
        if name != "node_modules" and os.path.isdir(f"{folder}/{name}"):
            yield from _expanded(f"{folder}/{name}", rest)


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def _field(path: str, load: Callable[[str], object], *keys: str) -> Any:
    """None if the file or the field is missing."""
    text = _text(path)
    if keys[-1] not in text:  # which spares loading a parser
        return None
    try:
        value = load(text)
    except ValueError as error:
        raise GuardError(f"the workspace's packages cannot be listed, because {path} is malformed: {error}") from error
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _toml(text: str) -> object:
    import tomllib

    return tomllib.loads(text)


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _node_members(top: str) -> list[str]:
    listed = _field(f"{top}/pnpm-workspace.yaml", _yaml, "packages")
    if listed is None:
        listed = _field(f"{top}/package.json", json.loads, "workspaces")
    if isinstance(listed, dict):
        listed = listed.get("packages")
    patterns = [choice for pattern in _strings(listed) for choice in _brace_choices(pattern)]
    included = _matching(top, (pattern for pattern in patterns if not pattern.startswith("!")))
    return sorted(included - _matching(top, (pattern[1:] for pattern in patterns if pattern.startswith("!"))))


def _brace_choices(pattern: str) -> list[str]:
    from parsers.text.braces import brace_choices

    return brace_choices(pattern) if "{" in pattern else [pattern]


def _toml_members(top: str, manifest: str, *keys: str) -> list[str]:
    table = _field(f"{top}/{manifest}", _toml, *keys)
    if not isinstance(table, dict):
        return []
    members = _matching(top, _strings(table.get("members"))) - _matching(top, _strings(table.get("exclude")))
    return sorted({top, *members})


def _go_members(top: str) -> list[str]:
    text = re.sub(r"//.*", "", _text(f"{top}/go.work"))
    uses = re.findall(r"(?m)^\s*use\s*(\([^)]*\)|.+)", text)
    words = [word for use in uses for word in re.findall(r'"[^"]+"|`[^`]+`|[^\s()]+', use)]
    return [os.path.join(top, word.strip('"`')) for word in words]


def _go_name(folder: str) -> str | None:
    module = re.search(r"""(?m)^\s*module\s+["`]?([^\s"`]+)""", _text(f"{folder}/go.mod"))
    return module[1] if module else None


def _node_name(folder: str) -> object:
    return _field(f"{folder}/package.json", json.loads, "name")


def _uv_members(top: str) -> list[str]:
    return _toml_members(top, "pyproject.toml", "tool", "uv", "workspace")


def _uv_name(folder: str) -> object:
    return _field(f"{folder}/pyproject.toml", _toml, "project", "name")


def _cargo_members(top: str) -> list[str]:
    return _toml_members(top, "Cargo.toml", "workspace")


def _cargo_name(folder: str) -> object:
    return _field(f"{folder}/Cargo.toml", _toml, "package", "name")


# For each kind of workspace: its members' folders, and the name of the package in a folder.
_KINDS: tuple[tuple[Callable[[str], list[str]], Callable[[str], object]], ...] = (
    (_node_members, _node_name),
    (_uv_members, _uv_name),
    (_cargo_members, _cargo_name),
    (_go_members, _go_name),
)

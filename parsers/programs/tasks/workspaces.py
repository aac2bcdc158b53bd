"""A `package.json`, and the packages of a workspace that npm, pnpm, yarn or bun select."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator

from parsers.machine import FOLDER
from parsers.model import globs
from parsers.model.disk import is_within
from parsers.model.files import Files
from parsers.programs.tasks.recipes import Unreadable, folders_upwards, read_recipes, table_in, texts_in
from parsers.text import globbing, holes

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


class Package:
    def __init__(self, files: Files, folder: str) -> None:
        try:
            manifest = json.loads(read_recipes(files, f"{folder}/package.json"))
        except ValueError as error:
            raise Unreadable from error
        if not isinstance(manifest, dict):
            raise Unreadable
        self.folder = folder
        self.manifest = manifest
        self.name = str(manifest.get("name", ""))
        self.scripts = {name: code for name, code in table_in(manifest, "scripts").items() if isinstance(code, str)}

    def depends_on(self, other: Package) -> bool:
        versions = (table_in(self.manifest, kind).get(other.name) for kind in _DEPENDENCIES)
        return any(str(version).startswith("workspace:") for version in versions)


def nearest_package(files: Files) -> Package:
    for folder in folders_upwards(files.cwd):
        if files.node(f"{folder}/package.json").exists is not False:
            return Package(files, folder)
    raise Unreadable


class Workspace:
    """The one around the working folder. `members` leaves its root out."""

    def __init__(self, files: Files, manager: str) -> None:
        self.files = files
        for folder in folders_upwards(files.cwd):
            if patterns := _patterns_in(files, folder, manager):
                self.root = folder
                self.members = [Package(files, member) for member in _member_folders(files.inside(folder), patterns)]
                return
        raise Unreadable

    def root_package(self) -> Package:
        return Package(self.files, self.root)

    def named(self, selector: str) -> list[Package]:
        """As npm selects: by name, by folder, or by a folder above."""
        place = self.files.resolve(selector)
        return [package for package in self.members if package.name == selector or is_within(package.folder, place)]

    def filtered(self, filters: list[str], manager: str) -> list[Package]:
        """As pnpm and bun select. The root takes part only where a filter picks it alone."""
        wanted = [text for text in filters if not text.startswith("!")]
        chosen = [package for text in wanted for package in self._with_relatives(text, manager)]
        unwanted = {
            p.folder for text in filters if text.startswith("!") for p in self._with_relatives(text[1:], manager)
        }
        by_folder = {package.folder: package for package in (chosen if wanted else self.members)}
        return [package for folder, package in by_folder.items() if folder not in unwanted]

    def _with_relatives(self, text: str, manager: str) -> list[Package]:
        """`a...` adds what a depends on, `...a` what depends on it, and `^` leaves a itself out."""
        parts = re.fullmatch(r"(\.\.\.\^?)?(.*?)(\^?\.\.\.)?", text, re.DOTALL)
        if parts is None or "[" in text or not holes.is_known(text):
            raise Unreadable  # such as the packages that changed since a commit
        core = self._matching(parts[2], manager)
        found = list(core)
        for package in found:  # which grows
            for other in self.members:
                is_related = (parts[3] and package.depends_on(other)) or (parts[1] and other.depends_on(package))
                if is_related and other not in found:
                    found.append(other)
        return found[len(core) :] if "^" in text else found

    def _matching(self, text: str, manager: str) -> list[Package]:
        if text.startswith((".", "{")):
            pattern = posixpath.normpath(posixpath.join(globbing.quote(self.files.cwd), text.strip("{}")))
            if globbing.unquote(pattern) == self.root:
                return [self.root_package()]
            return [package for package in self.members if globbing.matches(pattern, package.folder)]
        found = [package for package in self.members if globbing.matches(text, package.name)]
        if not found and manager == "pnpm":
            found = [package for package in self.members if globbing.matches(f"@*/{text}", package.name)]
        if not found and (root := self.root_package()).name == text:
            return [root]
        return found


def _patterns_in(files: Files, folder: str, manager: str) -> list[str]:
    if manager == "pnpm":
        return _pnpm_patterns(files, f"{folder}/pnpm-workspace.yaml")
    if not files.node(f"{folder}/package.json").exists:
        return []
    listed = Package(files, folder).manifest.get("workspaces")
    return texts_in(listed.get("packages") if isinstance(listed, dict) else listed)


def _pnpm_patterns(files: Files, path: str) -> list[str]:
    if not files.node(path).exists:
        return []
    import yaml

    try:
        settings = yaml.safe_load(read_recipes(files, path))
    except yaml.YAMLError as error:
        raise Unreadable from error
    return texts_in(settings.get("packages")) if isinstance(settings, dict) else []


def _member_folders(files: Files, patterns: list[str]) -> list[str]:
    folders: dict[str, None] = {}
    for pattern in patterns:
        matches = list(_folders_matching(files, pattern.removeprefix("!").rstrip("/")))
        if pattern.startswith("!"):
            folders = {folder: None for folder in folders if folder not in matches}
        else:
            folders |= dict.fromkeys(matches)
    return [folder for folder in folders if folder != files.cwd and files.node(f"{folder}/package.json").exists]


def _folders_matching(files: Files, pattern: str) -> Iterator[str]:
    """Unlike a shell's `**`, this stays out of installed packages."""
    from parsers.text.braces import brace_choices

    for choice in brace_choices(pattern):
        start, deep, rest = choice.partition("**")
        if not deep:
            yield from map(files.resolve, globs.expand(files, choice))
            continue
        for top in map(files.resolve, globs.expand(files, start or ".")):
            below = [path for path, kind in files.disk.walk(top, _may_hold_packages) if kind == FOLDER]
            ending = rest.replace("/**", "*")
            yield from (
                path for path in (top, *below) if _may_hold_packages(path) and globbing.matches(f"*{ending}", path)
            )


def _may_hold_packages(folder: str) -> bool:
    name = posixpath.basename(folder)
    return name != "node_modules" and not name.startswith(".")

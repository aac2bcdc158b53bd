"""The projects of a Gradle build, and the modules of a Maven build."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.machine.workspaces.tree import Tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_STRING = r"""["']([^"'\n]*)["']"""
_STRING_OR_COMMENT = r"""(?s)("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|//[^\n]*|/\*.*?\*/"""
# The arguments of `include` stand in brackets, or in Groovy on lines that end in a comma.
_INCLUDE = r"\binclude(?:\s*\(([^)]*)\)|[ \t]+((?:[^\n;]*,\s*)*[^\n;]*))"
_PROJECT = rf"\b(?:project|findProject)\(\s*{_STRING}\s*\)\??"
_TOP_VARIABLE = r"^\$\{?(?:rootDir|settingsDir|rootProject\.projectDir)\}?/"


def gradle_packages(tree: Tree, top: str) -> dict[str, object]:
    """A project is named by its path without the first colon, as in `core:data`. Included builds count too."""
    packages: dict[str, object] = {}
    pending = [top]
    while pending:
        build = pending.pop()
        text = tree.read(f"{build}/settings.gradle.kts") or tree.read(f"{build}/settings.gradle")
        if build in packages or not text:
            continue
        text = re.sub(_STRING_OR_COMMENT, lambda found: found[1] or "", text)
        named = re.search(rf"\brootProject\.name\s*=\s*{_STRING}", text)
        packages |= _gradle_projects(tree, build, text)
        packages[build] = named[1] if named and "$" not in named[1] else posixpath.basename(build)
        pending += [_place(build, path) for path in re.findall(rf"\bincludeBuild[\s(]+{_STRING}", text)]
    return packages if len(packages) > 1 else {}


def _gradle_projects(tree: Tree, build: str, settings: str) -> dict[str, object]:
    arguments = ["".join(forms) for forms in re.findall(_INCLUDE, settings)]
    paths = [path.strip(":") for text in arguments for path in re.findall(_STRING, text) if "$" not in path]
    moves = re.findall(rf"{_PROJECT}\.projectDir\s*=[^\n\"']*{_STRING}", settings)
    moved = {path.strip(":"): folder for path, folder in moves}
    renamings = re.findall(rf"{_PROJECT}\.name\s*=\s*{_STRING}", settings)
    names = {path.strip(":"): ":".join([*path.strip(":").split(":")[:-1], name]) for path, name in renamings}
    folders = {_place(build, moved.get(path) or path.replace(":", "/")): names.get(path, path) for path in paths}
    projects: dict[str, object] = {folder: path for folder, path in folders.items() if tree.entries(folder)}
    is_computed = any("$" in text or re.sub(_STRING, "", text).strip(", \n\t") for text in arguments)
    if is_computed or len(projects) < len(folders):  # the settings are a program, so look where its projects are
        for folder in _folders_with_build_file(tree, build):
            projects.setdefault(folder, folder.removeprefix(f"{build}/").replace("/", ":"))
    return projects


def _folders_with_build_file(tree: Tree, top: str) -> Iterator[str]:
    for folder in tree.subfolders(top):
        names = tree.entries(folder)
        is_other_build = any(name.startswith("settings.gradle") for name in names)
        if not is_other_build and posixpath.basename(folder) not in ("src", "build"):
            if any(name.endswith((".gradle", ".gradle.kts")) for name in names) and "wrapper" not in names:
                yield folder
            yield from _folders_with_build_file(tree, folder)


def _place(build: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(build, re.sub(_TOP_VARIABLE, "", path)))


def maven_packages(tree: Tree, top: str) -> dict[str, object]:
    """The modules of every profile, at any depth, each named by its `artifactId`."""
    packages: dict[str, object] = {}
    pending = [f"{top}/pom.xml"] if re.search("<modules|<subprojects", tree.read(f"{top}/pom.xml")) else []
    while pending:
        path = pending.pop()
        folder = posixpath.dirname(path)
        if folder in packages or (project := tree.parsed(path, _parse_xml)) is None:
            continue
        packages[folder] = project.findtext("{*}artifactId", "").strip()
        for section in (project, *project.findall("{*}profiles/{*}profile")):
            for module in section.findall("{*}modules/{*}module") + section.findall("{*}subprojects/{*}subproject"):
                place = posixpath.normpath(posixpath.join(folder, (module.text or "").strip()))
                pending.append(place if place.endswith(".xml") else f"{place}/pom.xml")
    return packages


def _parse_xml(text: str) -> Element:
    from xml.etree.ElementTree import fromstring

    text = re.sub(r"&(?!(?:amp|lt|gt|quot|apos);)[A-Za-z]\w*;", "", text)  # Maven also knows HTML's entities
    return fromstring(text.encode(errors="replace").decode().lstrip())  # a file in Latin-1 has undecoded bytes

"""pathlib."""

from __future__ import annotations

import posixpath

from parsers.inline.engine.values import (
    Method,
    PathValue,
    Unknown,
    Unordered,
    truth,
)
from parsers.inline.python.data import Arguments, absolute, expand_user, name_matches, walk
from parsers.inline.python.files import open_file
from parsers.machine import FILE, FOLDER, LINK
from parsers.model import transfer
from parsers.model.transfer import parent_of
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

# On an object of unknown type, these names mean that it is a path.
PATH_WRITERS = set("write_text write_bytes touch mkdir rmdir unlink chmod lchmod symlink_to hardlink_to".split())


def path_attribute(path: PathValue, name: str) -> Value:
    text = path.text
    last = transfer.base_name(text)
    if name == "parent":
        return PathValue(parent_of(text) or ".")
    if name == "parents" and holes.is_definite(text):
        return [
            PathValue(text.rsplit("/", count)[0] or "/" if count <= text.count("/") else ".")
            for count in range(1, text.count("/") + 2)
        ]
    if name in ("stem", "suffix"):
        return posixpath.splitext(last)[name == "suffix"] if holes.is_definite(last) else holes.NAME
    if name == "parts":
        return [part for part in text.split("/") if part not in ("", ".")] if holes.is_known(text) else Unknown()
    return last if name == "name" else text if name == "path" else Method(path, name)


def path_method(library: Library, path: str, given: Arguments) -> Value:
    name, files = given.name, library.files
    if name == "open":
        return open_file(library, path, given.text(0, "mode", "r"))
    if name in ("read_text", "read_bytes"):
        return library.read(path)
    if name in ("exists", "is_file", "is_dir", "is_symlink"):
        return library.exists(path, {"is_file": FILE, "is_dir": FOLDER, "is_symlink": LINK}.get(name, ""))
    if name in ("glob", "rglob", "iterdir"):
        from parsers.text.globbing import quote

        pattern = {"glob": "", "rglob": "**/", "iterdir": "*"}[name] + given.text(0, "pattern")
        found = library.glob(pattern if path == "." else f"{quote(path)}/{pattern}", ["globstar", "dotglob"])
        return Unordered(PathValue(library.text_of(match).rstrip("/")) for match in found)
    if name in ("is_relative_to", "match") and holes.is_known(path + given.text(0)):
        parts, wanted = (posixpath.normpath(text).split("/") for text in (path, given.text(0)))
        if name == "is_relative_to":
            return Unknown() if ".." in path + given.text(0) else wanted == ["."] or parts[: len(wanted)] == wanted
        return len(wanted) <= len(parts) and all(map(name_matches, parts[::-1], wanted[::-1]))
    if name == "walk":
        return walk(library, path, PathValue)
    if name in ("rename", "replace", "move", "copy", "move_into", "copy_into"):
        target = (
            transfer.landing(files, path, given.text(0, "target"), True) if "_" in name else given.text(0, "target")
        )
        if name.startswith("copy"):
            transfer.copy(files, path, target, recursive=True)
        else:
            transfer.move(files, path, target)
        return PathValue(target)
    if name in PATH_WRITERS:
        return _write_path(library, path, given)
    derived = _derived_path(library, path, given)
    return Unknown() if derived is None else derived if name in ("as_posix", "__str__") else PathValue(derived)


def _write_path(library: Library, path: str, given: Arguments) -> None:
    name, files = given.name, library.files
    if name.startswith("write_"):
        library.write_text(path, given.get(0, "data"))
    elif name == "touch":
        files.touch(path)
    elif name == "mkdir":
        files.make_folder(path, parents=truth(given.get(1, "parents")) is not False)
    elif name in ("unlink", "rmdir"):
        files.remove(path, folders=name == "rmdir")
    elif name == "symlink_to":
        files.make_link(given.text(0, "target"), path)
    elif name == "hardlink_to":
        transfer.hard_link(files, given.text(0, "target"), path)
    else:
        files.change_metadata(path)


def _derived_path(library: Library, path: str, given: Arguments) -> str | None:
    name, argument = given.name, given.text(0)
    stem, suffix = posixpath.splitext(path)
    if name in ("with_name", "with_stem"):
        return posixpath.join(parent_of(path), transfer.base_name(argument) + suffix * (name == "with_stem"))
    if name == "joinpath":
        return posixpath.join(path, *map(library.text_of, given.positional))
    if name == "relative_to":
        return holes.open_hole(path + argument) or posixpath.relpath(
            absolute(library, path), absolute(library, argument)
        )
    if name in ("resolve", "absolute"):
        return library.files.resolve(path) if name == "resolve" else posixpath.join(library.files.cwd, path)
    return {
        "with_suffix": stem + argument,
        "expanduser": expand_user(library, path),
        "as_posix": path,
        "__str__": path,
    }.get(name)

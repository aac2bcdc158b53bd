"""pathlib."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers.inline.common import changes, paths, walk
from parsers.inline.engine.library import Arguments, Library, by_name
from parsers.inline.engine.values import Method, PathValue, Unknown, Unordered, Value
from parsers.machine import FILE, FOLDER, LINK
from parsers.model import transfer
from parsers.model.transfer import base_name, parent_of
from parsers.text import globbing, holes

PathMethod = Callable[[Library, str, Arguments], Value]
_GLOB_PREFIXES = {"glob": "", "rglob": "**/", "iterdir": "*"}


def path_attribute(path: PathValue, name: str) -> Value:
    text = path.text
    match name:
        case "path":  # of an entry from `os.scandir`
            return text
        case "name":
            return base_name(text)
        case "stem":
            return paths.stem_and_suffix(text)[0]
        case "suffix":
            return paths.stem_and_suffix(text)[1]
        case "parent":
            return PathValue(parent_of(text) or ".")
        case "parents" if holes.is_definite(text):
            return _parents(text)
        case "parts" if holes.is_known(text):
            return [part for part in text.split("/") if part not in ("", ".")]
        case "parts":
            return Unknown()
    return Method(path, name)


def _parents(path: str) -> list[Value]:
    parents: list[Value] = []
    while "/" in path:
        path = path.rpartition("/")[0]
        parents.append(PathValue(path or "/"))
    return [*parents, PathValue(".")]


def path_method(library: Library, path: str, given: Arguments) -> Value:
    if derive := _DERIVERS.get(given.name):
        return PathValue(derive(library, path, given))
    method = WRITERS.get(given.name) or _OTHER_METHODS.get(given.name)
    return method(library, path, given) if method else Unknown()


def _glob(library: Library, path: str, given: Arguments) -> Value:
    pattern = _GLOB_PREFIXES[given.name] + given.text(0, "pattern")
    if path != ".":
        pattern = f"{globbing.quote(path)}/{pattern}"
    found = library.glob(pattern, ["globstar", "dotglob"])
    return Unordered(PathValue(library.text_of(match).rstrip("/")) for match in found)


def _parts(path: str) -> list[str]:
    return posixpath.normpath(path).split("/")


def _is_relative_to(library: Library, path: str, given: Arguments) -> Value:
    other = given.text(0)
    if not holes.is_known(path + other) or ".." in path + other:
        return Unknown()
    wanted = _parts(other)
    return wanted == ["."] or _parts(path)[: len(wanted)] == wanted


def _matches(library: Library, path: str, given: Arguments) -> Value:
    if not holes.is_known(path + given.text(0)):
        return Unknown()
    parts, wanted = _parts(path), _parts(given.text(0))
    return len(wanted) <= len(parts) and all(map(paths.name_matches, reversed(parts), reversed(wanted)))


def _transfer(library: Library, path: str, given: Arguments) -> Value:
    target = given.text(0, "target")
    if given.name.endswith("_into"):
        target = transfer.landing(library.files, path, target, is_folder=True)
    if given.name.startswith("copy"):
        changes.copy_tree(library, path, target)
    else:
        changes.rename(library, path, target)
    return PathValue(target)


def _make_folder(library: Library, path: str, given: Arguments) -> None:
    is_there = library.files.is_folder(path) and library.files.node(path).exists
    if is_there and library.truth(given.get(2, "exist_ok")):
        return
    if library.truth(given.get(1, "parents")) is False:
        changes.make_folder(library, path)
    else:
        changes.make_folders(library, path)


def _with_name(path: str, name: str) -> str:
    return posixpath.join(parent_of(path), base_name(name))


# On an object of unknown type, the names of these two tables mean that it is a path.
WRITERS: dict[str, PathMethod] = by_name(
    {
        "write_text write_bytes": lambda lib, path, given: changes.write_text(lib, path, given.get(0, "data")),
        "touch": lambda lib, path, given: changes.touch(lib, path),
        "mkdir": _make_folder,
        "rmdir": lambda lib, path, given: changes.remove_folder(lib, path),
        "unlink": lambda lib, path, given: changes.remove_file(lib, path),
        "chmod lchmod": lambda lib, path, given: changes.change_metadata(lib, path),
        "symlink_to": lambda lib, path, given: changes.symlink(lib, given.text(0, "target"), path),
        "hardlink_to": lambda lib, path, given: changes.hard_link(lib, given.text(0, "target"), path),
    }
)
TELLING_DERIVERS: dict[str, PathMethod] = {
    "with_suffix": lambda lib, path, given: posixpath.splitext(path)[0] + given.text(0),
    "with_name": lambda lib, path, given: _with_name(path, given.text(0)),
    "with_stem": lambda lib, path, given: _with_name(path, given.text(0)) + posixpath.splitext(path)[1],
    "joinpath": lambda lib, path, given: posixpath.join(path, *given.texts()),
    "expanduser": lambda lib, path, given: paths.expand_user(lib, path),
    "absolute": lambda lib, path, given: posixpath.join(lib.files.cwd, path),
}
_DERIVERS: dict[str, PathMethod] = TELLING_DERIVERS | {
    "resolve": lambda lib, path, given: lib.files.resolve(path),
    "relative_to": lambda lib, path, given: paths.relative(lib, path, given.text(0)),
}
_OTHER_METHODS: dict[str, PathMethod] = by_name(
    {
        "as_posix __str__": lambda lib, path, given: path,
        "open": lambda lib, path, given: changes.open_with_mode(lib, path, given.text(0, "mode", "r")),
        "read_text read_bytes": lambda lib, path, given: lib.read(path),
        "exists": lambda lib, path, given: lib.exists(path),
        "is_file": lambda lib, path, given: lib.exists(path, FILE),
        "is_dir": lambda lib, path, given: lib.exists(path, FOLDER),
        "is_symlink": lambda lib, path, given: lib.exists(path, LINK),
        "is_relative_to": _is_relative_to,
        "match": _matches,
        "glob rglob iterdir": _glob,
        "walk": lambda lib, path, given: walk.by_folder(lib, path, PathValue),
        "rename replace move copy move_into copy_into": _transfer,
    }
)

"""Python's functions that work out paths or look at the disk."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.inline.common import paths, walk
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import PathValue, Unordered, Value
from parsers.machine import FILE, FOLDER, LINK
from parsers.model.transfer import base_name, parent_of
from parsers.text import holes


def _on_path(look: Callable[[Library, str], Value]) -> Model:
    return lambda library, given: look(library, given.text(0, "path", "."))


def _glob(library: Library, given: Arguments) -> Value:
    options = ["globstar"] if given.may_be_set("recursive") else []
    return library.glob(given.text(0, "pathname"), options, given.keyword_text("root_dir", "."))


def _split_extension(library: Library, path: str) -> Value:
    if holes.is_definite(posixpath.basename(path)):
        return list(posixpath.splitext(path))
    return [path, holes.NAME]


def _expand_variables(library: Library, path: str) -> str:
    return re.sub(r"\$\{?(\w+)\}?", lambda match: library.text_of(library.variable(match[1], match[0])), path)


def _scan(library: Library, folder: str) -> Value:
    return Unordered(PathValue(posixpath.join(folder, name)) for name in library.names_in(folder))


def _path(library: Library, given: Arguments) -> Value:
    text = posixpath.join("", *given.texts())
    return PathValue(text.rstrip("/") or text or ".")


FUNCTIONS: dict[str, Model] = by_name(
    {
        "os.getcwd": lambda lib, given: lib.files.cwd,
        "tempfile.gettempdir": lambda lib, given: lib.temporary_folder(),
        "os.path.join": lambda lib, given: posixpath.join("", *given.texts()),
        "os.path.relpath": lambda lib, given: paths.relative(lib, given.text(0), given.text(1, "start", ".")),
        "os.path.dirname": _on_path(lambda lib, path: parent_of(path)),
        "os.path.basename": _on_path(lambda lib, path: base_name(path)),
        "os.path.split": _on_path(lambda lib, path: [parent_of(path), base_name(path)]),
        "os.path.splitext": _on_path(_split_extension),
        "os.path.abspath": _on_path(paths.absolute),
        "os.path.normpath": _on_path(lambda lib, path: paths.normalised(path)),
        "os.path.realpath": _on_path(lambda lib, path: lib.files.resolve(path)),
        "os.path.expanduser": _on_path(paths.expand_user),
        "os.path.expandvars": _on_path(_expand_variables),
        "os.path.exists": _on_path(lambda lib, path: lib.exists(path)),
        "os.path.isfile": _on_path(lambda lib, path: lib.exists(path, FILE)),
        "os.path.isdir": _on_path(lambda lib, path: lib.exists(path, FOLDER)),
        "os.path.islink": _on_path(lambda lib, path: lib.exists(path, LINK)),
        "os.listdir": _on_path(lambda lib, path: lib.names_in(path)),
        "os.scandir": _on_path(_scan),
        "os.walk": _on_path(walk.by_folder),
        "glob.glob glob.iglob": _glob,
        "pathlib.Path pathlib.PosixPath pathlib.PurePath pathlib.PurePosixPath": _path,
        "pathlib.Path.cwd": lambda lib, given: PathValue(lib.files.cwd),
        "pathlib.Path.home": lambda lib, given: PathValue(paths.expand_user(lib, "~")),
    }
)

"""`Pathname`. Most of its methods are a function of `File`, `Dir` or `FileUtils` with the path put in."""

from __future__ import annotations

import posixpath

from parsers.inline.common import changes, paths
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.values import PathValue, Unknown, Unordered, Value
from parsers.inline.ruby import files
from parsers.inline.ruby.messages import FunctionModel, Message, MethodModel, send
from parsers.inline.ruby.sequences import each
from parsers.model.transfer import parent_of
from parsers.text import holes

# On an object of unknown type, these names mean that it is a path.
TELLING_METHODS = set("unlink rmtree rmdir mkpath mkdir binwrite make_symlink make_link chmod".split())
_PATH_FIRST = {
    name: f"File.{name}"
    for name in "open sysopen write binwrite truncate rename read binread readlines exist? file? directory? symlink? "
    "extname".split()
}
_PATH_FIRST |= {"each_line": "File.foreach", "mkdir": "Dir.mkdir", "rmdir": "Dir.rmdir"}
_PATH_FIRST |= {"mkpath": "FileUtils.mkpath", "rmtree": "FileUtils.rmtree"}
_PATH_LAST = {name: f"File.{name}" for name in ("chmod", "lchmod", "chown", "lchown", "utime")}
_PATH_LAST |= {"make_symlink": "File.symlink", "make_link": "File.link"}
_GIVE_A_PATH = {name: f"File.{name}" for name in ("dirname", "basename", "expand_path", "realpath", "realdirpath")}
_READERS = files.READERS | set("to_sym inspect hash each_filename ascend descend split opendir <=>".split())


def _as_function(library: Library, name: str, arguments: list[Value], given: Message) -> Value:
    return files.FUNCTIONS[name](library, Message(library, name, arguments, given.block).with_keywords())


def call_method(library: Library, path: str, given: Message) -> Value:
    name = given.name
    if name in _PATH_FIRST:
        return _as_function(library, _PATH_FIRST[name], [path, *given.positional], given)
    if name in _PATH_LAST:
        return _as_function(library, _PATH_LAST[name], [*given.positional, path], given)
    if name in _GIVE_A_PATH:
        return PathValue(library.text_of(_as_function(library, _GIVE_A_PATH[name], [path, *given.positional], given)))
    if name in _METHODS:
        return _METHODS[name](library, path, given)
    if name in _READERS or name.endswith("?"):
        return given.escape()
    return library.cannot_tell(f"Pathname#{name}, which is not understood")


def _join(library: Library, path: str, given: Message) -> Value:
    """Ruby takes `..` off the text, without asking the disk."""
    for part in given.texts():
        while part.partition("/")[0] == ".." and _ends_in_name(path):
            path, part = posixpath.dirname(path), part.partition("/")[2]
        if part:
            path = part if path == "." else posixpath.join(path, part)
    return PathValue(path or ".")


def _ends_in_name(path: str) -> bool:
    return holes.is_known(path) and posixpath.basename(path) not in ("", ".", "..")


def _as_paths(library: Library, found: list[Value], folder: str, given: Message) -> Value:
    start = "" if folder == "." else folder
    return each(library, Unordered(PathValue(posixpath.join(start, library.text_of(item))) for item in found), given)


def _children(library: Library, path: str, given: Message) -> Value:
    has_folder = given.name not in ("entries", "each_entry") and given.get(0) is not False
    return _as_paths(library, library.names_in(path), path if has_folder else ".", given)


def _find(library: Library, path: str, given: Message) -> Value:
    found: list[Value] = Unordered()
    visit = found.append if given.block is None else given.run_block
    files.find(library, [path], lambda item: visit(PathValue(library.text_of(item))))
    return found


def _substituted(library: Library, path: str, given: Message) -> Value:
    return PathValue(library.text_of(send(library, path, "sub", given.positional, given.block)))


_METHODS: dict[str, MethodModel] = by_name(
    {
        "to_s to_path": lambda lib, path, given: path,
        "dup clone": lambda lib, path, given: PathValue(path),
        "+ / join": _join,
        "parent": lambda lib, path, given: PathValue(parent_of(path) or "."),
        "cleanpath": lambda lib, path, given: PathValue(paths.normalised(path)),
        "relative_path_from": lambda lib, path, given: PathValue(paths.relative(lib, path, given.text(0))),
        "sub_ext": lambda lib, path, given: PathValue(posixpath.splitext(path)[0] + given.text(0)),
        "sub": _substituted,
        "readlink": lambda lib, path, given: PathValue(lib.text_of(Unknown("readlink"))),
        "unlink delete": lambda lib, path, given: changes.remove_entry(lib, path),
        "children each_child entries each_entry": _children,
        "glob": lambda lib, path, given: _as_paths(lib, files.glob(lib, given.with_keywords(), path), path, given),
        "find": _find,
    }
)
FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "Pathname.new Kernel.Pathname": lambda lib, given: PathValue(given.text(0)),
        "Pathname.pwd Pathname.getwd": lambda lib, given: PathValue(lib.files.cwd),
        "Pathname.glob": lambda lib, given: _as_paths(lib, files.glob(lib, given), ".", given),
    }
)

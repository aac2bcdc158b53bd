"""`open`, and the functions of `os` and `shutil` that change single paths."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.inline.common import changes
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import (
    Resource,
    Unknown,
    Value,
)
from parsers.model import transfer

_WRITING_WORDS = (
    r"write_|unlink|remove|rename|os\.replace|rmtree|rmdir|mkdir|makedirs|shutil|subprocess|system|popen|touch|chmod|"
    r"chown|truncate|symlink|save|to_csv|extract|(?:copy|move)(?:_into)?\([^)]"
)
_OPTIONS_OF_OPEN = {"file", "mode", "buffering", "encoding", "errors", "newline"}


def may_write(code: str) -> bool:
    """A guess from the text alone, for code that does not parse."""
    return bool(re.search(rf"""{_WRITING_WORDS}|(?:open|File)\(.*['"][rbt]*[wax+][bt+]*[:'"]""", code))


def _path(library: Library, given: Arguments, index: int, names: str, folder_names: str) -> str:
    """An argument that is a path. The keywords in `folder_names` may give the descriptor of the folder it is in."""
    value, folder = given.get(index, names), given.keyword(folder_names)
    if isinstance(value, Resource):
        return value.path
    if folder is None:
        return given.text(index, names)
    base = folder.path if isinstance(folder, Resource) else library.text_of(Unknown("dir_fd"))
    return posixpath.join(base, given.text(index, names))


def first_path(library: Library, given: Arguments) -> str:
    return _path(library, given, 0, "path name src filename", "dir_fd src_dir_fd")


def second_path(library: Library, given: Arguments) -> str:
    return _path(library, given, 1, "dst", "dir_fd dst_dir_fd")


def _on_path(change: Callable[[Library, str], object]) -> Model:
    return lambda library, given: change(library, first_path(library, given))


def _on_two_paths(change: Callable[[Library, str, str], object], enters_folder: bool = False) -> Model:
    def model(library: Library, given: Arguments) -> Value:
        source, destination = first_path(library, given), second_path(library, given)
        if enters_folder:
            destination = transfer.landing(library.files, source, destination)
        change(library, source, destination)
        return destination

    return model


def open_file(library: Library, given: Arguments) -> Resource:
    if not _OPTIONS_OF_OPEN.issuperset(given.keywords):
        library.may_fail_here()
    target = given.get(0, "file filename name", Resource())
    if isinstance(target, Resource):
        return target
    if isinstance(target, int):
        return Resource()
    return changes.open_with_mode(library, library.text_of(target), given.text(1, "mode", "r"))


def _make_folders(library: Library, given: Arguments) -> None:
    if library.truth(given.get(2, "exist_ok")):
        changes.ensure_folder(library, first_path(library, given))
    else:
        changes.make_folders(library, first_path(library, given))


def _rename_into_new_folder(library: Library, source: str, destination: str) -> None:
    library.files.make_folder(posixpath.dirname(destination.rstrip("/")))
    changes.rename(library, source, destination)


FUNCTIONS: dict[str, Model] = by_name(
    {
        "open io.open": open_file,
        "os.fdopen": lambda lib, given: given.get(0) if isinstance(given.get(0), Resource) else Resource(),
        "os.open": lambda lib, given: changes.open_with_flags(lib, first_path(lib, given), given.get(1, "flags")),
        "os.remove os.unlink": _on_path(changes.remove_file),
        "os.rmdir": _on_path(changes.remove_folder),
        "os.removedirs": _on_path(changes.remove_folders),
        "shutil.rmtree": _on_path(changes.remove_tree),
        "os.mkdir": _on_path(changes.make_folder),
        "os.makedirs": _make_folders,
        "os.truncate os.mkfifo os.mknod": _on_path(changes.write),
        "os.chmod os.chown os.utime os.setxattr os.removexattr os.fchmod shutil.chown": _on_path(
            changes.change_metadata
        ),
        "os.lchown os.lchmod": _on_path(changes.change_link_metadata),
        "shutil.copymode shutil.copystat": lambda lib, given: changes.change_metadata(lib, second_path(lib, given)),
        "os.symlink": lambda lib, given: changes.symlink(lib, given.text(0, "src"), second_path(lib, given)),
        "os.link": _on_two_paths(changes.hard_link),
        "os.rename os.replace": _on_two_paths(changes.rename),
        "os.renames": _on_two_paths(_rename_into_new_folder),
        "shutil.move": _on_two_paths(changes.rename, enters_folder=True),
        "shutil.copy shutil.copy2": _on_two_paths(changes.copy_file, enters_folder=True),
        "shutil.copyfile": _on_two_paths(changes.copy_file),
        "os.chdir": _on_path(Library.change_folder),
    }
)

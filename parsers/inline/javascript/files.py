"""The functions of Node, Bun and Deno that write files or start programs. Their names here lack `Sync`."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers.inline.common import changes
from parsers.inline.engine import children
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import Function, Reader, Unknown, Value
from parsers.inline.javascript.data import settings_of


def _is_recursive(library: Library, given: Arguments) -> bool:
    return library.truth(settings_of(given).get("recursive")) is not False


def _on_path(change: Callable[[Library, str], object]) -> Model:
    return lambda library, given: change(library, given.text(0))


def _on_two_paths(change: Callable[[Library, str, str], object]) -> Model:
    return lambda library, given: change(library, given.text(0), given.text(1))


def _write(library: Library, given: Arguments) -> None:
    flag = library.text_of(settings_of(given).get("flag", ""))
    if "x" in flag:
        library.expect_absent(given.text(0))
    appends = given.name.endswith("appendFile") or flag.startswith("a")
    changes.write_text(library, given.text(0), given.get(1, default=Unknown()), appends)


def _write_with_folders(library: Library, given: Arguments) -> None:
    library.files.make_folder(posixpath.dirname(given.text(0)))
    changes.write(library, given.text(0))


def _write_unknown_text(library: Library, given: Arguments) -> Value:
    changes.write_text(library, given.text(0), Unknown())
    return Unknown()


def _open(library: Library, given: Arguments) -> Value:
    if isinstance(given.get(1), int):
        return changes.open_with_flags(library, given.text(0), given.get(1))
    mode = "r" if isinstance(given.get(1), Function) else given.text(1, default="r")
    if mode in ("r", "rs"):
        library.expect_present(given.text(0))
        return Reader(given.text(0))
    library.may_fail_here()
    writer = library.open_for_writing(given.text(0))
    library.write_to(writer, Unknown())
    return writer


def _remove(library: Library, given: Arguments) -> None:
    if _is_recursive(library, given) or given.name in ("fs.remove", "fs.emptyDir"):
        changes.remove_tree(library, given.text(0))
    elif given.name == "fs.rm":
        changes.remove_file(library, given.text(0))
    elif given.name == "fs.rmdir":
        changes.remove_folder(library, given.text(0))
    else:
        changes.remove_entry(library, given.text(0))


def _make_folder(library: Library, given: Arguments) -> Value:
    path = given.text(0)
    if given.name.endswith(".mkdir") and not _is_recursive(library, given):
        changes.make_folder(library, path)
    else:
        changes.ensure_folder(library, path)
    return path


def _make_temporary_folder(library: Library, given: Arguments) -> Value:
    path = given.text(0) + library.world.fresh_name()
    changes.make_folder(library, path)
    return path


def _copy(library: Library, given: Arguments) -> None:
    source, destination = given.text(0), given.text(1)
    library.files.make_folder(posixpath.dirname(destination.rstrip("/")))
    if given.name == "fs.copy" or _is_recursive(library, given):
        changes.copy_tree(library, source, destination)
    else:
        changes.copy_file(library, source, destination)


def start_program(library: Library, given: Arguments) -> Value:
    settings, command, listed = settings_of(given), given.get(0), given.get(1)
    is_line = given.name.endswith((".exec", ".$"))
    if not is_line and not isinstance(command, list):
        has_arguments = listed is not None and not isinstance(listed, dict | Function)
        command = [command, *library.items_of(listed)] if has_arguments else [command]
        if library.truth(settings.get("shell")):
            command = " ".join(map(library.text_of, command))
    return children.start(library, command, settings.get("cwd"), settings.get("input"), settings.get("env"))


# The functions of `fs`, `fs-extra` and `Deno`.
FUNCTIONS: dict[str, Model] = by_name(
    {
        "writeFile writeTextFile appendFile": _write,
        "outputFile outputJson outputJSON ensureFile createFile": _write_with_folders,
        "writeJson writeJSON createWriteStream truncate create": _write_unknown_text,
        "open": _open,
        "unlink": _on_path(changes.remove_file),
        "rm rmdir remove emptyDir": _remove,
        "mkdir mkdirp mkdirs ensureDir": _make_folder,
        "mkdtemp": _make_temporary_folder,
        "chmod chown utimes utime": _on_path(changes.change_metadata),
        "lchown lutimes": _on_path(changes.change_link_metadata),
        "copyFile": _on_two_paths(changes.copy_file),
        "cp copy": _copy,
        "rename move": _on_two_paths(changes.rename),
        "symlink ensureSymlink": _on_two_paths(changes.symlink),
        "link ensureLink": _on_two_paths(changes.hard_link),
    }
)

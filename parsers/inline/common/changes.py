"""The system calls that change files. Each notes where it may fail, since the code may then end or go another way."""

from __future__ import annotations

import os

from parsers.inline.engine.process import Process
from parsers.inline.engine.values import Reader, Resource, Value
from parsers.machine import FILE, FOLDER, LINK
from parsers.model import Stream, transfer
from parsers.text import holes

_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def open_with_mode(process: Process, path: str, mode: str) -> Resource:
    """The mode is C's, and may go on after `:` or `|` with an encoding or a compression."""
    letters = mode.partition(":")[0].partition("|")[0]
    if holes.is_known(mode) and not set(letters) & set("wax+"):
        process.expect_present(path, FILE)
        return Reader(path)
    if "x" in letters:
        process.expect_absent(path)
    if "+" in letters:
        write(process, path)
        return Resource(path)
    writer: Resource = process.change(lambda: process.open_for_writing(path, appends="a" in letters))
    return writer


def open_with_flags(process: Process, path: str, flags: Value) -> Resource:
    process.may_fail_here()
    if not isinstance(flags, int) or flags & _WRITING_FLAGS:
        process.files.write(path)
    return Resource(path)


def write(process: Process, path: str) -> None:
    """Write text that is not known."""
    if process.files.node(path).exists is not True:
        process.may_fail_here()
    process.change(lambda: process.files.write(path))


def write_text(process: Process, path: str, text: Value, appends: bool = False) -> None:
    if not isinstance(text, str):
        process.may_fail_here()  # most libraries refuse it before they open the file
    process.change(lambda: process.files.write(path, appends, content=Stream(process.text_of(text))))


def touch(process: Process, path: str) -> None:
    process.change(lambda: process.files.touch(path))


def remove_file(process: Process, path: str) -> None:
    process.change(lambda: process.files.remove(path))


def remove_folder(process: Process, path: str) -> None:
    """Remove a folder that is empty."""
    _expect_real_folder(process, path)
    remove_entry(process, path)


def remove_folders(process: Process, path: str) -> None:
    """Remove a folder, and each parent that is then empty."""
    path = path.rstrip("/")
    while path.strip("/"):
        remove_folder(process, path)
        if not holes.is_known(path) or process.files.node(path).exists:
            return
        path = os.path.dirname(path)


def remove_entry(process: Process, path: str) -> None:
    """A file, or an empty folder."""
    process.change(lambda: process.files.remove(path, folders=True))


def remove_tree(process: Process, path: str) -> None:
    _expect_real_folder(process, path)  # libraries differ on whether they take anything else
    process.change(lambda: process.files.remove(path, recursive=True))


def _expect_real_folder(process: Process, path: str) -> None:
    """The kernel removes a folder neither through a link nor by the name `.` or `..`."""
    path = path.rstrip("/") or path
    if os.path.basename(path) in (".", "..") or process.files.node(path, follow=False).kind != FOLDER:
        process.may_fail_here()


def make_folder(process: Process, path: str) -> None:
    process.change(lambda: process.files.make_folder(path, parents=False))


def make_folders(process: Process, path: str) -> None:
    process.change(lambda: process.files.make_folder(path))


def ensure_folder(process: Process, path: str) -> None:
    """Make a folder, which is no error if it is there already."""
    if not (process.files.is_folder(path) and process.files.node(path).exists):
        make_folders(process, path)


def change_metadata(process: Process, path: str) -> None:
    process.expect_present(path)
    process.files.change_metadata(path)


def change_link_metadata(process: Process, path: str) -> None:
    process.may_fail_here()
    process.files.change_metadata(path, follow=False)


def rename(process: Process, source: str, destination: str) -> None:
    process.change(lambda: transfer.move(process.files, source, destination))


def copy_file(process: Process, source: str, destination: str) -> None:
    process.expect_present(source, FILE)
    if process.files.resolve(source) == process.files.resolve(destination):
        process.may_fail_here()
    process.change(lambda: transfer.copy(process.files, source, destination))


def copy_tree(process: Process, source: str, destination: str, follows: bool | None = None) -> None:
    process.expect_present(source, FOLDER)
    process.expect_absent(destination)
    process.change(lambda: transfer.copy(process.files, source, destination, True, follows))


def symlink(process: Process, target: str, path: str) -> None:
    process.expect_absent(path)
    process.change(lambda: process.files.make_link(target, path))


def hard_link(process: Process, source: str, path: str) -> None:
    if process.exists(source, FILE) is not True or process.exists(source, LINK) is not False:
        process.may_fail_here()
    process.expect_absent(path)
    process.change(lambda: transfer.hard_link(process.files, source, path))

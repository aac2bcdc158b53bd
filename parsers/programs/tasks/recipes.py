"""What task runners share: finding their files, and running a recipe's text."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence

from parsers.machine import FILE
from parsers.model.call import Call, Environment
from parsers.model.disk import Node
from parsers.model.files import Files
from parsers.model.streams import Stream
from parsers.model.world import UNDECIDED, Status
from parsers.programs.runners.scripts import LONGEST_SCRIPT
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SH = ("sh", "-c")


class Unreadable(Exception):
    """A file of recipes cannot be followed, so what the runner does is opaque."""


def follow(call: Call, name: str, action: Callable[[], Status]) -> Status:
    """Read a runner's files as a script is read: past a limit, or where they cannot be followed, the rest is opaque."""
    try:
        return call.world.reading_script(name, action, UNDECIDED)
    except Unreadable:
        return call.opaque(name)


def folders_upwards(folder: str) -> Iterator[str]:
    while holes.is_definite(folder):
        yield folder
        if folder == "/":
            return
        folder = posixpath.dirname(folder)


def read_recipes(files: Files, path: str) -> str:
    text = files.read(path)
    if text is None or len(text) > LONGEST_SCRIPT or holes.open_hole(text):
        raise Unreadable
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def table_in(table: object, key: str) -> dict[str, Any]:
    """A member of a JSON or TOML table that should be a table itself."""
    value = table.get(key) if isinstance(table, dict) else None
    return value if isinstance(value, dict) else {}


def texts_in(value: object) -> list[str]:
    """A setting that may be one text or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def with_arguments(code: str, arguments: Sequence[str]) -> str:
    if not arguments:
        return code
    from shlex import join

    return f"{code.rstrip()} {join(arguments)}"


def run_as_file(
    call: Call, interpreter: Sequence[str], code: str, arguments: Sequence[str], cwd: str, environment: Environment
) -> Status:
    """The runner saves the recipe in a temporary file of its own, for the interpreter."""
    path = f"/{call.world.fresh_name()}"
    call.world.disk.put(path, Node(FILE, content=Stream(code)))
    return call.run([*interpreter, path, *arguments], cwd, environment)


class Captures:
    """Commands whose output becomes a value. Working the output out may be slow, so that waits until it is used."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._outputs: dict[str, Stream] = {}

    def start(self, shell: Sequence[str], code: str, cwd: str) -> Stream:
        if code not in self._outputs:
            call = self._call
            output = self._outputs[code] = Stream("", call.world.disk.branch)
            Call(call.world, [call.path], cwd, call.environment, {1: output}).run([*shell, code])
        return self._outputs[code]

    def text(self, shell: Sequence[str], code: str, cwd: str) -> str:
        text = self._call.world.bounded(self.start(shell, code, cwd).text, code)
        return text.rstrip("\n")

"""What task runners share: reading their files, and running a recipe's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from parsers.machine import FILE
from parsers.model import Stream
from parsers.model.call import Call, Environment
from parsers.model.disk import Node
from parsers.model.files import Files
from parsers.model.world import OK, UNDECIDED, Status, is_failure
from parsers.programs.configuration import Table, text_of
from parsers.programs.runners.scripts import LONGEST_SCRIPT
from parsers.text import holes

SH = ("sh", "-c")


class Unreadable(Exception):
    """A file of recipes cannot be followed, so what the runner does is opaque."""


def follow(call: Call, name: str, action: Callable[[], Status]) -> Status:
    """Read a runner's files as a script is read: past a limit, or where they cannot be followed, the rest is opaque."""
    try:
        return call.world.reading_script(name, action, UNDECIDED)
    except Unreadable:
        return call.opaque(name)


def read_recipes(files: Files, path: str) -> str:
    text = text_of(files, path)
    if text is None or len(text) > LONGEST_SCRIPT or holes.open_hole(text):
        raise Unreadable
    return text


def read_table(files: Files, path: str, parse: Callable[[str], Table | None]) -> Table:
    table = parse(read_recipes(files, path))
    if table is None:
        raise Unreadable
    return table


def until_failure(statuses: Iterable[Status]) -> Status:
    """Take steps in turn, as `&&` does. Each step runs when its status is asked for, so hand in a generator."""
    overall: Status = OK
    for status in statuses:
        if is_failure(status):
            return status
        if status != OK and overall is not UNDECIDED:
            overall = status
    return overall


def common_status(statuses: Sequence[Status]) -> Status:
    """The status of steps that all run, whatever becomes of the others."""
    return statuses[0] if len(set(statuses)) == 1 else UNDECIDED


def split_words(text: str) -> list[str]:
    """As a shell would, but with no expansion."""
    import shlex

    try:
        return shlex.split(text)
    except ValueError as error:
        raise Unreadable from error


def split_assignments(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The leading `NAME=VALUE` words, and the rest."""
    variables = {}
    rest = list(words)
    while rest and re.match(r"[A-Za-z_][\w-]*=", rest[0]):
        name, _, value = rest.pop(0).partition("=")
        variables[name] = value
    return variables, rest


def quoted(words: Sequence[str]) -> str:
    """For a shell."""
    import shlex

    return shlex.join(words)


def with_arguments(code: str, arguments: Sequence[str]) -> str:
    return f"{code.rstrip()} {quoted(arguments)}" if arguments else code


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

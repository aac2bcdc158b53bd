"""Shells, and scripts that are run by their path."""

from __future__ import annotations

from collections.abc import Callable

from parsers.machine import FILE
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import UNDECIDED, Status
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")
    Other = TypeVar("Other")

LONGEST_SCRIPT = 200_000  # characters; a longer one is a program, and opaque


def read_script(files: Files, path: str, run: Callable[[str], Result], otherwise: Other) -> Result | Other:
    """Run a script's text. One that this command wrote counts as inline code; of any other, only definite writes."""
    world, code = files.world, files.read(path)
    if code is not None and "\0" not in code:
        if files.node(path).content or files.stream_at(files.resolve(path)):
            return run(code)
        if len(code) <= LONGEST_SCRIPT:
            return world.reading_script(path, lambda: run(code), otherwise)
    world.opaque(path)
    return otherwise


def run_from_input(call: Call, run: Callable[[str], Status]) -> Status:
    stream = call.descriptors.get(0)
    call.descriptors = {number: other for number, other in call.descriptors.items() if number != 0}
    if stream and stream.path:
        return read_script(call.files, stream.path, run, UNDECIDED)
    return run(stream.text()) if stream else call.opaque()


def run_executable(call: Call) -> Status | None:
    """None unless the program is a script that can be read."""
    path = _find_program(call)
    if path is None or _is_too_long(call, path):
        return None
    code = call.files.read(path)
    if code is None or "\0" in code or holes.open_hole(code[:1]):
        return None
    return call.run([*(interpreter_of(code) or ["bash"]), path, *call.arguments])


def is_compiled(call: Call) -> bool:
    """Whether the program is installed, and too long for a script."""
    path = _find_program(call)
    return path is not None and _is_too_long(call, path)


def _is_too_long(call: Call, path: str) -> bool:
    status = call.world.machine.status(call.files.resolve(path))
    return status is not None and status.st_size > LONGEST_SCRIPT


def interpreter_of(code: str) -> list[str]:
    """From a first line such as `#!/usr/bin/env bash`."""
    return code[2:].partition("\n")[0].split() if code.startswith("#!") else []


def _find_program(call: Call) -> str | None:
    places = [call.path]
    if "/" not in call.path:
        places = [f"{folder or '.'}/{call.path}" for folder in (call.variable("PATH") or "").split(":")]
    return next((place for place in places if call.files.node(place).kind == FILE), None)

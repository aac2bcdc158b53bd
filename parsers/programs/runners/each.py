"""Running a command for each item of a list, as xargs, fd and parallel do."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable

from parsers import effects, limits
from parsers.model import Stream
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.text import holes


def run_each(call: Call, program: str, commands: Callable[[], Iterable[list[str]]], fallback: list[str]) -> Status:
    """A command that only reads is not worked out unless its output is needed. `fallback` ends in an unknown item."""
    world = call.world

    def run() -> Stream:
        output = Stream("", world.disk.branch)
        runner = Call(world, [call.path], call.cwd, call.environment, {1: output})
        try:
            for argv in commands():
                if not world.can_unroll:
                    raise limits.LimitExceeded(str(limits.STEPS))
                _run_once(runner, argv)
        except limits.LimitExceeded as error:
            runner.run([*fallback, world.unknown(f"`{call.name}` is {error}", effects.LIMIT)])
        return output

    if world.only_reads(program):
        call.print(lambda: run().text())
    else:
        call.print(run().text)
    return UNDECIDED


def _run_once(runner: Call, argv: list[str]) -> None:
    if holes.any_may_be_absent(argv) or any(holes.MAYBE in word for word in argv):
        present = [word.replace(holes.MAYBE, "") if holes.MAYBE in word else word for word in argv]
        runner.world.may_be_skipped(lambda: runner.run(present))
    else:
        runner.run(argv)


def with_path(command: list[str], path: str) -> list[str]:
    """In the placeholders that fd and parallel share, or else at the end."""
    stem, name = posixpath.splitext(path)[0], posixpath.basename(path)
    values = {
        "{}": path,
        "{.}": stem,
        "{/}": name,
        "{//}": posixpath.dirname(path) or ".",
        "{/.}": posixpath.basename(stem),
    }
    filled = [re.sub(r"\{(?:\.|/|//|/\.)?\}", lambda match: values[match[0]], word) for word in command]
    return filled if filled != command else [*command, path]

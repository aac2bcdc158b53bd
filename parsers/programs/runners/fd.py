"""fd, which finds files and may run a command on each."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.machine import FILE, FOLDER, LINK
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.ignoring import glob_filter, walk_unignored
from parsers.programs.operands import split_at
from parsers.programs.options import Options, Syntax
from parsers.programs.runners.each import run_each, with_path
from parsers.text import globbing, holes
from parsers.text.posix_regex import compile_safely

_FD = Syntax(
    "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -g|--glob -H|--hidden -I|--no-ignore -0|--print0 "
    "-u|--unrestricted --min-depth= -S|--size= --changed-within= --changed-before= -j|--threads= -c|--color="
)
_KINDS = {"f": FILE, "d": FOLDER, "l": LINK}


def fd(call: Call) -> Status:
    before, rest = split_at(call.arguments, "-x", "-X", "--exec", "--exec-batch")
    command, after = split_at(rest, ";")
    options = _FD.scan(before + after)
    if not command:
        call.print_lines(lambda: _Search(call, options).paths(), "\0" if options.has("-0") else "\n")
        return UNDECIDED

    def commands() -> Iterator[list[str]]:
        for path in _Search(call, options).paths():
            yield with_path(command, path)

    return run_each(call, command[0], commands, command)


class _Search:
    def __init__(self, call: Call, options: Options) -> None:
        self.call = call
        self.options = options
        pattern, *self.starts = options.operands or [""]
        if options.has("-g"):
            pattern = rf"\A{globbing.to_regex(pattern)}\Z"
        self.regex = compile_safely(pattern, re.IGNORECASE)
        self.is_excluded = glob_filter(options.values("-E"))
        self.suffixes = tuple(f".{ending.lstrip('.').lower()}" for ending in options.values("-e"))
        kinds = [_KINDS.get(name[:1]) for name in options.values("-t")]
        self.kinds = [] if None in kinds else kinds  # a kind that is not modelled may be any

    def paths(self) -> list[str]:
        """Each marked as possibly absent: the order is not fixed, and rarer filters are not modelled."""
        return [path for start in self.starts or [""] for path in self._paths_below(start)]

    def _paths_below(self, start: str) -> Iterator[str]:
        folder = self.call.files.resolve(start or ".")
        if not holes.is_definite(folder):
            yield posixpath.join(start, holes.DEEP)
            return
        honours_git = not self.options.has("-I", "-u")
        for place, kind in walk_unignored(self.call.world, folder, self._skips, honours_git):
            if self._matches(place, kind):
                yield holes.MAYBE + posixpath.join(start, place[len(folder) :].lstrip("/"))

    def _skips(self, place: str, kind: str) -> bool:
        is_hidden = posixpath.basename(place).startswith(".") and not self.options.has("-H", "-u")
        return is_hidden or self.is_excluded(posixpath.relpath(place, self.call.cwd))

    def _matches(self, place: str, kind: str) -> bool:
        if self.kinds and kind not in self.kinds:
            return False
        if self.suffixes and not place.lower().endswith(self.suffixes):
            return False
        subject = place if self.options.has("-p", "--full-path") else posixpath.basename(place)
        return self.regex is None or self.regex.search(subject) is not None

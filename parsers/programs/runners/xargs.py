"""xargs."""

from __future__ import annotations

import re
from collections.abc import Iterable

from parsers import effects, limits
from parsers.model import lines_of
from parsers.model.call import Call
from parsers.model.world import Status
from parsers.programs import split_at
from parsers.programs.options import Options, Syntax
from parsers.programs.runners.each import run_each
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_XARGS = Syntax(
    "-0|--null -d|--delimiter= -a|--arg-file= -I= -J= -i|--replace=? -n|--max-args= -L= -l|--max-lines=? -E= "
    "-e|--eof=? -P|--max-procs= -s|--max-chars= -R= -S= -r|--no-run-if-empty --process-slot-var= "
    "-t|--verbose -p|--interactive -o|--open-tty -x|--exit --show-limits",
    abbreviates=True,
    stops=True,
)
_MOST_ARGUMENTS = 5000
_QUOTED = r"""'[^']*'|"[^"]*"|\\."""


def xargs(call: Call) -> Status:
    options = _XARGS.scan_strictly(call.files, call.arguments)
    template = _Template(options)

    def commands() -> Iterable[list[str]]:
        lines = _items(call.input(options.value("-a") or "-"), options, template.is_by_line)
        return map(template.filled, _batches(lines, options, template.is_by_line))

    fallback = template.command
    if template.marker:
        fallback = template.filled([call.world.unknown(f"`xargs` is {limits.STEPS}", effects.LIMIT)])
    return run_each(call, template.command[0], commands, fallback)


class _Template:
    """The command, and where the items go in it."""

    def __init__(self, options: Options) -> None:
        self.command = options.operands or ["echo"]
        self.marker = options.value("-I", "-J", "-i") or ""
        if options.has("-i") and not self.marker:
            self.marker = "{}"
        self.inserts_all = options.has("-J")  # BSD's: in place of the first argument that is the marker
        self.is_by_line = bool(self.marker) and not self.inserts_all

    def filled(self, items: list[str]) -> list[str]:
        command = self.command
        if self.is_by_line:
            return [word.replace(self.marker, items[0]) for word in command]
        if len(items) > 1:  # an only item is there whenever the command runs
            items = [holes.as_argument(item) for item in items]
        if self.inserts_all and self.marker in command[1:]:
            before, after = split_at(command[1:], self.marker)
            return [command[0], *before, *items, *after]
        return [*command, *items]


def _batches(lines: list[list[str]], options: Options, is_by_line: bool) -> list[list[str]]:
    """The items of each run."""
    items = [item for line in lines for item in line]
    if is_by_line:
        return [[item] for item in items]
    if options.has("-L", "-l"):
        return [line for line in lines if line]
    if not items:
        return [] if options.has("-r", "-J") else [[]]
    size = options.number("-n") or _MOST_ARGUMENTS
    return [items[at : at + size] for at in range(0, len(items), size)]


def _items(text: str, options: Options, is_by_line: bool) -> list[list[str]]:
    """The items of each input line."""
    if options.has("-0", "-d"):
        delimiter = decode_escapes(options.value("-d") or "\0")[0]
        return [[_without_assumed_newline(item)] for item in lines_of(text, delimiter)]
    return [_words(line, is_by_line) for line in lines_of(text)]


def _without_assumed_newline(item: str) -> str:
    """Unknown output is given a final newline, which need not be there."""
    return item.removesuffix("\n") if holes.open_hole(item[-2:]) else item


def _words(line: str, is_by_line: bool) -> list[str]:
    if is_by_line and line.strip():
        return [re.sub(_QUOTED, _unquoted, line.lstrip())]
    return [re.sub(_QUOTED, _unquoted, word) for word in re.findall(rf"(?:{_QUOTED}|[^ \t])+", line)]


def _unquoted(quoted: re.Match[str]) -> str:
    text = quoted[0]
    return text[1:] if text.startswith("\\") else text[1:-1]

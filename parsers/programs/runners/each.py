"""Programs that run a command for each item of a list."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable

from parsers import effects, limits
from parsers.machine import FILE, FOLDER, LINK
from parsers.model.call import Call
from parsers.model.streams import Stream, lines_of
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Options, Syntax
from parsers.text import holes
from parsers.text.escapes import decode_escapes

_XARGS = Syntax(
    "-0|--null -d|--delimiter= -a|--arg-file= -I= -J= -i|--replace=? -n|--max-args= -L= -l|--max-lines=? "
    "-E= -e|--eof=? "
    "-P|--max-procs= -s|--max-chars= -R= -S= -r|--no-run-if-empty --process-slot-var=",
    abbreviates=True,
    stops=True,
)
_FD = Syntax(
    "-e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -g|--glob -H|--hidden -I|--no-ignore -0|--print0 "
    "-u|--unrestricted --min-depth= -S|--size= --changed-within= --changed-before= -j|--threads= -c|--color="
)
_PARALLEL = Syntax("-j|--jobs= -P= -n= -N= -a|--arg-file= -0|--null --joblog= --timeout= --delay= --halt=", stops=True)
_MOST_ARGUMENTS = 5000


def _run_each(call: Call, program: str, commands: Callable[[], Iterable[list[str]]], fallback: list[str]) -> Status:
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

    call.print((lambda: run().text()) if world.only_reads(program) else run().text)
    return UNDECIDED


def _run_once(runner: Call, argv: list[str]) -> None:
    if holes.any_may_be_absent(argv) or any(holes.MAYBE in word for word in argv):
        present = [word.replace(holes.MAYBE, "") if holes.MAYBE in word else word for word in argv]
        runner.world.may_be_skipped(lambda: runner.run(present))
    else:
        runner.run(argv)


def xargs(call: Call) -> Status:
    options = _XARGS.scan(call.arguments)
    command = options.operands or ["echo"]
    marker = options.value("-I", "-J", "-i") or ("{}" if options.has("-i") else "")
    inserts_all = options.has("-J")  # BSD's: in place of the first argument that is the marker

    def with_items(items: list[str]) -> list[str]:
        if marker and not inserts_all:
            return [word.replace(marker, items[0]) for word in command]
        if len(items) > 1:  # an only item is there whenever the command runs
            items = [holes.as_argument(item) for item in items]
        if inserts_all and marker in command[1:]:
            at = command.index(marker, 1)
            return [*command[:at], *items, *command[at + 1 :]]
        return [*command, *items]

    def commands() -> Iterable[list[str]]:
        is_by_line = bool(marker) and not inserts_all
        lines = _xargs_items(call.input(options.value("-a") or "-"), options, is_by_line)
        return map(with_items, _batches(lines, options, is_by_line))

    fallback = command
    if marker:
        fallback = with_items([call.world.unknown(f"`xargs` is {limits.STEPS}", effects.LIMIT)])
    return _run_each(call, command[0], commands, fallback)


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


def _xargs_items(text: str, options: Options, is_by_line: bool) -> list[list[str]]:
    """The items of each input line."""
    if options.has("-0", "-d"):
        delimiter = decode_escapes(options.value("-d") or "\0")[0]
        return [[item.removesuffix("\n") if holes.open_hole(item[-2:]) else item] for item in lines_of(text, delimiter)]
    quoted = r"""'[^']*'|"[^"]*"|\\."""
    groups = []
    for line in lines_of(text):
        words = [line.lstrip()] if is_by_line and line.strip() else re.findall(rf"(?:{quoted}|[^ \t])+", line)
        groups.append([re.sub(quoted, lambda m: m[0][1:] if m[0][0] == "\\" else m[0][1:-1], word) for word in words])
    return groups


def _filled(command: list[str], path: str) -> list[str]:
    """The placeholders that fd and parallel share."""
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


def fd(call: Call) -> Status:
    arguments = call.arguments
    at = next((i for i, a in enumerate(arguments) if a in ("-x", "-X", "--exec", "--exec-batch")), len(arguments))
    command = arguments[at + 1 :]
    end = command.index(";") if ";" in command else len(command)
    options, command = _FD.scan(arguments[:at] + command[end + 1 :]), command[:end]
    if not command:
        call.print_lines(lambda: _fd_paths(call, options), "\0" if options.has("-0") else "\n")
        return UNDECIDED
    return _run_each(call, command[0], lambda: (_filled(command, path) for path in _fd_paths(call, options)), command)


def _fd_paths(call: Call, options: Options) -> list[str]:
    """Each marked as possibly absent: the order is not fixed, and rarer filters are not modelled."""
    from parsers.programs.ignoring import glob_filter, walk_unignored
    from parsers.text import globbing
    from parsers.text.posix_regex import compile_safely

    pattern, *starts = options.operands or [""]
    regex = compile_safely(rf"\A{globbing.to_regex(pattern)}\Z" if options.has("-g") else pattern, re.IGNORECASE)
    excluded = glob_filter(options.values("-E"))
    suffixes = tuple(f".{ending.lstrip('.').lower()}" for ending in options.values("-e"))
    kinds = [{"f": FILE, "d": FOLDER, "l": LINK}.get(name[:1]) for name in options.values("-t")]

    def skips(place: str, kind: str) -> bool:
        is_hidden = posixpath.basename(place).startswith(".") and not options.has("-H", "-u")
        return is_hidden or excluded(posixpath.relpath(place, call.cwd))

    paths = []
    for start in starts or [""]:
        folder = call.files.resolve(start or ".")
        if not holes.is_definite(folder):
            paths.append(posixpath.join(start, holes.DEEP))
            continue
        for place, kind in walk_unignored(call.world, folder, skips, not options.has("-I", "-u")):
            subject = place if options.has("-p", "--full-path") else posixpath.basename(place)
            is_kind = (not kinds or None in kinds or kind in kinds) and place.lower().endswith(suffixes or "")
            if is_kind and (regex is None or regex.search(subject)):
                paths.append(holes.MAYBE + posixpath.join(start, place[len(folder) :].lstrip("/")))
    return paths


def parallel(call: Call) -> Status:
    from shlex import quote

    options = _PARALLEL.scan(call.arguments)
    words = options.operands
    at = words.index(":::") if ":::" in words else len(words)
    for log in options.values("--joblog"):
        call.files.write(log)

    def commands() -> Iterable[list[str]]:
        items = words[at + 1 :] or lines_of(call.input(options.value("-a") or "-"), "\0" if options.has("-0") else "\n")
        for item in items:
            yield ["sh", "-c", " ".join(_filled(words[:at], quote(item))) if at else item]

    return _run_each(call, "sh", commands, words[:at])

"""The one option scanner: clusters, attached values, `--`, long options and their abbreviations.

An option that a syntax does not list may take a value, and may change what the program does. Every caller must widen
its answer after one: with `scan_strictly`, with `run_each_reading`, or by looking at `Options.unknown` itself.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from parsers.machine import FILE, MACOS, RUNNING_PLATFORM
from parsers.model.call import Call
from parsers.model.files import Files
from parsers.model.world import Status
from parsers.text import holes

DIGIT_OPTIONS = " -9|-8|-7|-6|-5|-4|-3|-2|-1|-0 "  # as in `gzip -9` and `grep -3`
_MOST_DOUBTS = 32  # unknown options that may have a value; each adds two readings
# How a specification marks an option's values.
_NO_VALUE, _ONE_VALUE, _ATTACHED_VALUE, _TWO_VALUES = "", "=", "=?", "=="
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin")
# Homebrew's packages of GNU programs, where that is not coreutils.
_PACKAGES = {"sed": "gnu-sed", "tar": "gnu-tar", "find": "findutils", "xargs": "findutils", "grep": "grep"}


class _Option:
    __slots__ = ("arity", "name")

    def __init__(self, name: str, arity: str = _NO_VALUE) -> None:
        self.name = name  # its first spelling
        self.arity = arity


class Options:
    """One reading of a command line. An option can be asked for by any of its spellings."""

    __slots__ = ("_known", "doubtful", "doubts", "found", "operands", "positions", "separator", "unknown")

    def __init__(self, known: dict[str, _Option]) -> None:
        self._known = known
        self.found: list[tuple[str, str | None]] = []  # each under its first spelling
        self.operands: list[str] = []
        self.positions: list[int] = []  # of the operands, among the arguments of one `scan`
        self.separator: int | None = None  # how many operands stand before `--`
        self.unknown: list[str] = []  # the options that the syntax does not list; they are in `found` too
        self.doubts = 0  # how many of those may or may not take a value
        self.doubtful: set[int] = set()  # the positions of the operands that may be such values

    def refuse_unknown(self, files: Files) -> None:
        """After an unknown option, record an unresolved write, and drop the operands that are likely its values."""
        if not self.unknown:
            return
        note_unknown_option(files, self.unknown[0])
        option = files.world.describe(self.unknown[0])
        files.world.unresolved(f"the option `{option}`, which writeguard does not know", files.via)
        for index, position in reversed(list(enumerate(self.positions))):
            if position in self.doubtful and files.node(self.operands[index]).exists is False:
                del self.operands[index], self.positions[index]

    def _matching(self, spellings: Sequence[str]) -> list[tuple[str, str | None]]:
        if not self.found:
            return []
        wanted = {self._known[spelling].name if spelling in self._known else spelling for spelling in spellings}
        return [(name, value) for name, value in self.found if name in wanted]

    def has(self, *spellings: str) -> bool:
        for spelling in spellings if self.found else ():
            wanted = self._known[spelling].name if spelling in self._known else spelling
            for name, _ in self.found:
                if name == wanted:
                    return True
        return False

    def has_only(self, *spellings: str) -> bool:
        """Whether no other option was given."""
        return len(self._matching(spellings)) == len(self.found)

    def values(self, *spellings: str) -> list[str]:
        return [value for _, value in self._matching(spellings) if value is not None]

    def value(self, *spellings: str) -> str | None:
        values = self.found and self.values(*spellings)
        return values[-1] if values else None

    def number(self, *spellings: str) -> int | None:
        text = self.value(*spellings) or ""
        return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None

    def last_of(self, *spellings: str) -> str:
        names = [name for name, _ in self._matching(spellings)]
        return names[-1] if names else ""


class Syntax:
    """A program's options, such as "-t|--target= -i|--in-place=? --arg== -r".

    `=` takes a value, `=?` only an attached one, and `==` two. Of an option that is listed twice the later counts.
    `abbreviates` accepts unique prefixes of long options, as GNU programs and git do. `stops` ends the options at the
    first operand. Without `clusters`, `-abc` is one option, and the same as `--abc`.
    """

    __slots__ = ("_known", "_specification", "abbreviates", "clusters", "stops")

    def __init__(
        self, specification: str, abbreviates: bool = False, stops: bool = False, clusters: bool = True
    ) -> None:
        self._specification = specification
        self.abbreviates = abbreviates
        self.stops = stops
        self.clusters = clusters
        self._known: dict[str, _Option] = {}

    @property
    def known(self) -> dict[str, _Option]:
        """Each spelling with its option. The specification is read at the first scan, to keep start-up short."""
        if not self._known:
            self._known = _read_specification(self._specification)
        return self._known

    def scan(self, arguments: Sequence[str]) -> Options:
        """The reading in which no unknown option takes a value."""
        return _Scan(self, arguments, self.abbreviates, valued=range(0)).run()

    def scan_strictly(self, files: Files, arguments: Sequence[str]) -> Options:
        """Scan for a writer whose options are all listed. After any other, its targets are unresolved."""
        options = self.scan(arguments)
        options.refuse_unknown(files)
        return options

    def readings(self, arguments: Sequence[str]) -> Iterator[Options]:
        """Yield the reading of `scan`, then those in which unknown options are abbreviations or take values.

        Values go to the first few unknown options, or to the last few. That puts each operand in every place that it
        can have, counted from either end, with a number of readings that grows only in step with the options.
        """
        plain = self.scan(arguments)
        yield plain
        if not plain.unknown:
            return
        if not self.abbreviates:
            expanded = _Scan(self, arguments, abbreviates=True, valued=range(0)).run()
            if expanded.unknown != plain.unknown:
                yield expanded
                yield from self._readings_with_values(arguments, expanded, abbreviates=True)
        yield from self._readings_with_values(arguments, plain, self.abbreviates)

    def _readings_with_values(self, arguments: Sequence[str], plain: Options, abbreviates: bool) -> Iterator[Options]:
        doubts, count = plain.doubts, 0
        while count < min(doubts, _MOST_DOUBTS):
            count += 1
            options = _Scan(self, arguments, abbreviates, valued=range(count)).run()
            doubts = options.doubts  # with `stops`, a value that is taken brings more options into sight
            yield options
        for first in range(1, min(plain.doubts, _MOST_DOUBTS)):
            yield _Scan(self, arguments, abbreviates, valued=range(first, sys.maxsize)).run()

    def run_each_reading(self, call: Call, arguments: Sequence[str], run: Callable[[Options], Status]) -> Status:
        """Apply a model of a program that has more options than are listed.

        After an unknown option the writes of every reading count, none surely happens, and the program is opaque.
        """
        readings = list(self.readings(arguments))
        if not readings[0].unknown:
            return run(readings[0])
        for options in readings:
            call.world.may_fail(partial(run, options))
            if options.doubts > _MOST_DOUBTS:
                options.refuse_unknown(call.files)
        return call.opaque()

    def for_each_reading(self, handler: Callable[[Call, Options], Status]) -> Callable[[Call], Status]:
        """Decorate a handler, so that `run_each_reading` applies it to the call's arguments."""
        return lambda call: self.run_each_reading(call, call.arguments, partial(handler, call))


class _Scan:
    """One pass over the arguments. `valued` says which of the unknown options that could take a value do so."""

    __slots__ = ("_abbreviates", "_count", "_known", "_options", "_pending", "_syntax", "_valued")

    def __init__(self, syntax: Syntax, arguments: Sequence[str], abbreviates: bool, valued: range) -> None:
        self._syntax = syntax
        self._known = syntax.known
        self._abbreviates = abbreviates
        self._valued = valued
        self._count = len(arguments)
        self._pending = list(reversed(arguments))
        self._options = Options(self._known)

    def run(self) -> Options:
        options, pending = self._options, self._pending
        while pending:
            argument = pending.pop()
            if argument == "--":
                options.separator = len(options.operands)
                break
            if not _looks_like_option(argument):
                options.operands.append(argument)
                options.positions.append(self._count - len(pending) - 1)
                if self._syntax.stops:
                    break
            elif self._is_one_option(argument):
                spelling, equals, attached = argument.partition("=")
                self._add(self._spelled_out(spelling), attached if equals else None)
            else:
                self._cluster(argument)
        options.operands += reversed(pending)
        options.positions += range(self._count - len(pending), self._count)
        return options

    def _is_one_option(self, argument: str) -> bool:
        if argument.startswith("--") or not self._syntax.clusters:
            return True
        spelling = argument.partition("=")[0]
        return len(spelling) > 2 and spelling in self._known

    def _spelled_out(self, spelling: str) -> str:
        if spelling in self._known:
            return spelling
        if not self._syntax.clusters and spelling.startswith("--"):
            spelling = spelling[1:]
        if self._abbreviates and spelling not in self._known:
            candidates = {option.name for known, option in self._known.items() if known.startswith(spelling)}
            if len(candidates) == 1:
                return candidates.pop()
        return spelling

    def _cluster(self, argument: str) -> None:
        for end, letter in enumerate(argument[1:], start=2):
            spelling, rest = f"-{letter}", argument[end:]
            if not rest:
                self._add(spelling, None)
            elif self._takes_rest_of_cluster(spelling):
                self._add(spelling, rest)
                return
            else:
                self._record(spelling, None)

    def _add(self, spelling: str, value: str | None) -> None:
        """Record an option that ends its word, with the values that follow it."""
        option, pending = self._known.get(spelling), self._pending
        if value is None and pending and self._takes_next_word(spelling):
            value = pending.pop()
        self._record(spelling, value)
        if option and option.arity == _TWO_VALUES and pending:
            self._record(spelling, pending.pop())

    def _record(self, spelling: str, value: str | None) -> None:
        option = self._known.get(spelling)
        if option is None:
            self._options.unknown.append(spelling)
        self._options.found.append((option.name if option else spelling, value))

    def _takes_rest_of_cluster(self, spelling: str) -> bool:
        if option := self._known.get(spelling):
            return option.arity != _NO_VALUE
        return self._settle_doubt()

    def _takes_next_word(self, spelling: str) -> bool:
        if option := self._known.get(spelling):
            return option.arity in (_ONE_VALUE, _TWO_VALUES)
        if _looks_like_option(self._pending[-1]) or spelling.startswith(("--no-", "-no-")):
            return False
        self._options.doubtful.add(self._count - len(self._pending))
        return self._settle_doubt()

    def _settle_doubt(self) -> bool:
        """Whether, in this reading, the unknown option at hand takes a value."""
        self._options.doubts += 1
        return self._options.doubts - 1 in self._valued


def note_unknown_option(files: Files, option: str) -> None:
    """Keep the option that widened an answer, so that a block can name it. A script's options are not the agent's."""
    noted, text = files.world.effects.unknown_options, files.world.describe(f"{files.via} {option}")
    if not files.world.script and text not in noted:
        noted.append(text)


def _looks_like_option(argument: str) -> bool:
    return len(argument) > 1 and argument[0] == "-"


@lru_cache(512)  # a table row or a git command makes its syntax anew for each call
def _read_specification(specification: str) -> dict[str, _Option]:
    known = {}
    for word in specification.split():
        spellings = word.rstrip(_ATTACHED_VALUE) or word
        option = _Option(spellings.partition("|")[0], word[len(spellings) :])
        for spelling in spellings.split("|"):
            known[spelling] = option
    return known


def gnu(specification: str) -> Syntax:
    return Syntax(f"--help --version {specification}", abbreviates=True)


def is_bsd(call: Call) -> bool:
    """Whether the call meets the program that macOS takes from BSD, and not GNU's of the same name."""
    if call.world.machine.platform != MACOS or call.is_bundled:
        return False
    if call.path.rpartition("/")[2] == f"g{call.name}":
        return False
    program = call.path if "/" in call.path else _first_on_path(call)
    # Nobody installs a second BSD program, so one outside the system's folders is taken to be GNU's.
    return program is None or _is_in_system_folder(program) or _is_in_system_folder(call.files.resolve(program))


def _is_in_system_folder(program: str) -> bool:
    return program.rpartition("/")[0].rstrip("/") in _SYSTEM_FOLDERS


def _first_on_path(call: Call) -> str | None:
    for folder in (call.variable("PATH") or "").split(":"):
        program = f"{folder or '.'}/{call.name}"
        if call.files.node(program).kind == FILE or _is_named_for_gnu(call, folder):
            return program
    return None


def _is_named_for_gnu(call: Call, folder: str) -> bool:
    """A folder that cannot be looked into, such as `$(brew --prefix gnu-sed)/libexec/gnubin`."""
    if not folder.rstrip("/").endswith("/gnubin"):
        return False
    is_out_of_sight = not holes.is_known(folder) or RUNNING_PLATFORM != MACOS
    return is_out_of_sight and _PACKAGES.get(call.name, "coreutils") in call.world.describe(folder)


class FlavouredSyntax:
    """GNU's options, and those that BSD's program reads in another way.

    One that means something else there is given a long name of its own, as in `--safely|-S`. GNU's other options stay
    in force, although BSD's program refuses them: a write that would merely fail still counts.
    """

    __slots__ = ("_bsd", "_gnu")

    def __init__(self, specification: str, bsd: str) -> None:
        self._gnu = gnu(specification)
        self._bsd = gnu(f"{specification} {bsd}")

    def scan(self, arguments: list[str], is_bsd: bool) -> Options:
        return (self._bsd if is_bsd else self._gnu).scan(arguments)

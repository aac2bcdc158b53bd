"""The one option scanner: clusters, attached values, `--`, long options and their abbreviations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

# How a specification marks an option's values.
_NO_VALUE, _ONE_VALUE, _ATTACHED_VALUE, _TWO_VALUES = "", "=", "=?", "=="


class _Option:
    __slots__ = ("arity", "name")

    def __init__(self, name: str, arity: str = _NO_VALUE) -> None:
        self.name = name  # its first spelling
        self.arity = arity


class Options:
    """What was found. An option can be asked for by any of its spellings."""

    __slots__ = ("_known", "found", "operands", "positions", "separator")

    def __init__(self, known: dict[str, _Option]) -> None:
        self._known = known
        self.found: list[tuple[str, str | None]] = []  # each under its first spelling
        self.operands: list[str] = []
        self.positions: list[int] = []  # of the operands, among the arguments of one `scan`
        self.separator: int | None = None  # how many operands stand before `--`

    def _matching(self, spellings: Sequence[str]) -> list[tuple[str, str | None]]:
        if not self.found:
            return []
        wanted = {self._known[spelling].name if spelling in self._known else spelling for spelling in spellings}
        return [(name, value) for name, value in self.found if name in wanted]

    def has(self, *spellings: str) -> bool:
        for spelling in spellings:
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
        values = self.values(*spellings)
        return values[-1] if values else None

    def number(self, *spellings: str) -> int | None:
        text = self.value(*spellings) or ""
        return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None

    def last_of(self, *spellings: str) -> str:
        names = [name for name, _ in self._matching(spellings)]
        return names[-1] if names else ""


class Syntax:
    """A program's options, such as "-t|--target= -i|--in-place=? --arg== -r".

    `=` takes a value, `=?` only an attached one, and `==` two. An option that is not listed takes none, and of one that
    is listed twice the later counts. `abbreviates` accepts unique prefixes of long options, as GNU programs and git do.
    `stops` ends the options at the first operand. Without `clusters`, `-abc` is one option, and the same as `--abc`.
    """

    __slots__ = ("_abbreviates", "_clusters", "_known", "_specification", "_stops")

    def __init__(
        self, specification: str, abbreviates: bool = False, stops: bool = False, clusters: bool = True
    ) -> None:
        self._specification = specification
        self._abbreviates = abbreviates
        self._stops = stops
        self._clusters = clusters
        self._known: dict[str, _Option] = {}  # read at the first scan, to keep start-up short

    def scan(self, arguments: Sequence[str]) -> Options:
        if not self._known:
            self._known = _read_specification(self._specification)
        options = Options(self._known)
        pending = list(reversed(arguments))
        while pending:
            argument = pending.pop()
            if argument == "--":
                options.separator = len(options.operands)
                break
            if len(argument) < 2 or argument[0] != "-":
                options.operands.append(argument)
                options.positions.append(len(arguments) - len(pending) - 1)
                if self._stops:
                    break
            elif self._is_one_option(argument):
                self._long(argument, pending, options)
            else:
                self._cluster(argument, pending, options)
        options.operands += reversed(pending)
        options.positions += range(len(arguments) - len(pending), len(arguments))
        return options

    def scan_through(self, arguments: Sequence[str]) -> Options:
        """Options and operands in any order, for a syntax that otherwise stops at the first operand."""
        whole = self.scan(arguments)
        rest = whole.operands[1:]
        whole.operands = whole.operands[:1]
        while rest:
            more = self.scan(rest)
            whole.found += more.found
            whole.operands += more.operands[:1]
            rest = more.operands[1:]
        return whole

    def _is_one_option(self, argument: str) -> bool:
        if argument.startswith("--") or not self._clusters:
            return True
        spelling = argument.partition("=")[0]
        return len(spelling) > 2 and spelling in self._known

    def _long(self, argument: str, pending: list[str], options: Options) -> None:
        spelling, equals, attached = argument.partition("=")
        self._add(self._spelled_out(spelling), attached if equals else None, pending, options)

    def _spelled_out(self, spelling: str) -> str:
        if spelling in self._known:
            return spelling
        if not self._clusters and spelling.startswith("--"):
            return spelling[1:]
        if self._abbreviates:
            candidates = {option.name for known, option in self._known.items() if known.startswith(spelling)}
            if len(candidates) == 1:
                return candidates.pop()
        return spelling

    def _cluster(self, argument: str, pending: list[str], options: Options) -> None:
        for end, letter in enumerate(argument[1:], start=2):
            spelling = f"-{letter}"
            if spelling in self._known and self._known[spelling].arity != _NO_VALUE:
                self._add(spelling, argument[end:] or None, pending, options)
                return
            self._add(spelling, None, pending, options)

    def _add(self, spelling: str, value: str | None, pending: list[str], options: Options) -> None:
        option = self._known.get(spelling) or _Option(spelling)
        if value is None and option.arity in (_ONE_VALUE, _TWO_VALUES) and pending:
            value = pending.pop()
        options.found.append((option.name, value))
        if option.arity == _TWO_VALUES and pending:
            options.found.append((option.name, pending.pop()))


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
    return Syntax(specification, abbreviates=True)

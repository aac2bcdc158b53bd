"""The one option scanner: clusters, attached values, `--`, long options and their abbreviations."""

from __future__ import annotations

from collections.abc import Sequence


class Options:
    """What was found. An option can be asked for by any of its spellings."""

    __slots__ = ("_names", "found", "operands", "separator")

    def __init__(self, names: dict[str, tuple[str, str]]) -> None:
        self._names = names
        self.found: list[tuple[str, str | None]] = []  # each under its first spelling
        self.operands: list[str] = []
        self.separator: int | None = None  # how many operands stand before `--`

    def _matching(self, spellings: Sequence[str]) -> list[tuple[str, str | None]]:
        if not self.found:
            return []
        wanted = {self._names[spelling][0] if spelling in self._names else spelling for spelling in spellings}
        return [item for item in self.found if item[0] in wanted]

    def has(self, *spellings: str) -> bool:
        return bool(self._matching(spellings))

    def values(self, *spellings: str) -> list[str]:
        return [value for _, value in self._matching(spellings) if value is not None]

    def value(self, *spellings: str) -> str | None:
        return next(reversed(self.values(*spellings)), None)

    def number(self, *spellings: str) -> int | None:
        text = self.value(*spellings) or ""
        return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None

    def last_of(self, *spellings: str) -> str:
        return next((name for name, _ in reversed(self._matching(spellings))), "")


class Syntax:
    """A program's options, such as "-t|--target= -i|--in-place=? --arg== -r".

    `=` takes a value, `=?` only an attached one, and `==` two. An option that is not listed takes none.
    `abbreviates` accepts unique prefixes of long options, as GNU programs and git do. `stops` ends the options at the
    first operand. Without `clusters`, `-abc` is one option, and the same as `--abc`.
    """

    __slots__ = ("_abbreviates", "_clusters", "_names", "_specification", "_stops")

    def __init__(
        self, specification: str, abbreviates: bool = False, stops: bool = False, clusters: bool = True
    ) -> None:
        self._specification = specification
        self._abbreviates = abbreviates
        self._stops = stops
        self._clusters = clusters
        self._names: dict[str, tuple[str, str]] = {}

    def scan(self, arguments: Sequence[str]) -> Options:
        for option in () if self._names else self._specification.split():
            spellings = option.rstrip("=?") or option
            for spelling in spellings.split("|"):
                self._names[spelling] = spellings.partition("|")[0], option[len(spellings) :]
        options, pending = Options(self._names), list(reversed(arguments))
        while pending:
            argument = pending.pop()
            if argument == "--":
                options.separator = len(options.operands)
                break
            if len(argument) < 2 or argument[0] != "-":
                options.operands.append(argument)
                if self._stops:
                    break
            elif (
                argument[1] == "-"
                or not self._clusters
                or (len(name := argument.partition("=")[0]) > 2 and name in self._names)
            ):
                self._long(argument, pending, options)
            else:
                self._cluster(argument, pending, options)
        options.operands += reversed(pending)
        return options

    def scan_through(self, arguments: Sequence[str]) -> Options:
        """Options and operands in any order, for a syntax that otherwise stops at the first operand."""
        whole = self.scan(arguments)
        rest, whole.operands = whole.operands[1:], whole.operands[:1]
        while rest:
            more = self.scan(rest)
            whole.found += more.found
            whole.operands += more.operands[:1]
            rest = more.operands[1:]
        return whole

    def _long(self, argument: str, pending: list[str], options: Options) -> None:
        spelling, equals, attached = argument.partition("=")
        if spelling not in self._names and not self._clusters and spelling.startswith("--"):
            spelling = spelling[1:]
        elif spelling not in self._names and self._abbreviates:
            candidates = {self._names[known][0] for known in self._names if known.startswith(spelling)}
            spelling = candidates.pop() if len(candidates) == 1 else spelling
        self._add(spelling, attached if equals else None, pending, options)

    def _cluster(self, argument: str, pending: list[str], options: Options) -> None:
        for index, letter in enumerate(argument[1:], start=2):
            if self._names.get(f"-{letter}", ("", ""))[1]:
                return self._add(f"-{letter}", argument[index:] or None, pending, options)
            self._add(f"-{letter}", None, pending, options)
        return None

    def _add(self, spelling: str, value: str | None, pending: list[str], options: Options) -> None:
        name, arity = self._names.get(spelling, (spelling, ""))
        if value is None and arity in ("=", "==") and pending:
            value = pending.pop()
        options.found.append((name, value))
        if arity == "==" and pending:
            options.found.append((name, pending.pop()))


def gnu(specification: str) -> Syntax:
    return Syntax(specification, abbreviates=True)

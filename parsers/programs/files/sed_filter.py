"""What sed prints, for a script that only substitutes, prints and deletes."""

from __future__ import annotations

import re

from parsers.model import lines_of
from parsers.programs.files.sed_script import Command, commands_of, substitution
from parsers.programs.output.lines import search
from parsers.text import holes
from parsers.text.posix_regex import compile_posix


class _Unknown(Exception):
    """The output cannot be worked out."""


def filtered(script: str, text: str, is_quiet: bool, is_extended: bool) -> list[str] | None:
    run = _Run(script, is_quiet, is_extended, has_line_numbers=holes.MAYBE not in text)
    printed = []
    try:
        for number, line in enumerate(lines_of(text), start=1):
            mark = holes.MAYBE if line.startswith(holes.MAYBE) else ""
            printed += [mark + result for result in run.results(line.removeprefix(mark), number)]
    except _Unknown:
        return None
    return printed


class _Run:
    def __init__(self, script: str, is_quiet: bool, is_extended: bool, has_line_numbers: bool) -> None:
        self.commands = list(commands_of(script))
        self.is_quiet = is_quiet
        self.is_extended = is_extended
        self.has_line_numbers = has_line_numbers

    def results(self, line: str, number: int) -> list[str]:
        if not holes.is_definite(line):
            raise _Unknown
        printed: list[str] = []
        for command in self.commands:
            if command.letter not in ("s", "p", "d"):
                raise _Unknown
            if not self._selects(command.address, line, number):
                continue
            if command.letter == "d":
                return printed
            if command.letter == "p":
                printed.append(line)
            elif (changed := self._substituted(command, line)) is not None:
                line = changed
                if "p" in command.flags:
                    printed.append(line)
        return printed if self.is_quiet else [*printed, line]

    def _selects(self, address: str, line: str, number: int) -> bool:
        if not address:
            return True
        span = re.fullmatch(r"([0-9]{1,9})(?:,([0-9]{1,9}|\$))?", address)
        if span and self.has_line_numbers:
            first = int(span[1])
            last = number if span[2] == "$" else int(span[2] or first)
            return first <= number <= max(last, first)
        if re.fullmatch("/[^/]+/", address):
            answer = search(compile_posix(address[1:-1], self.is_extended), line)
            if answer is not None:
                return answer
        raise _Unknown

    def _substituted(self, command: Command, line: str) -> str | None:
        """None if the pattern does not match."""
        edit = substitution(command.pattern, command.text, command.flags, self.is_extended)
        if edit is None or not set(command.flags) <= set("gpiI"):
            raise _Unknown
        result = edit.apply(line)
        # A pattern that asks for letters or digits may match the unknown part of the line.
        if result is None and not holes.is_known(line) and re.search(r"[\w\[]", command.pattern):
            raise _Unknown
        return result

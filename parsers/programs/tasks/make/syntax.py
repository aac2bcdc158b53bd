"""Take a makefile's lines apart, without working anything out."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from enum import Enum

_BRACKETS = {"(": re.compile("[()]"), "{": re.compile("[{}]")}
_MODIFIERS = r"((?:(?:export|override|private)\s+(?![:+?!]*=))*)(.*)"
_OPERATOR = r":{1,3}=|[+?!]?="


class Stop(Exception):
    """Make would end here with an error."""


class Origin(Enum):
    """In the words of `$(origin)`."""

    DEFAULT = "default"
    ENVIRONMENT = "environment"
    FILE = "file"
    COMMAND_LINE = "command line"
    OVERRIDE = "override"
    AUTOMATIC = "automatic"


class Assignment:
    def __init__(self, name: str, operator: str, text: str, origin: Origin = Origin.FILE) -> None:
        self.name = name
        self.operator = operator
        self.text = text
        self.origin = origin


def end_of_reference(text: str, start: int) -> int:
    """Just past the reference whose `$` stands at `start`."""
    opener = text[start + 1 : start + 2]
    if opener not in _BRACKETS:
        return start + 2
    depth = 0
    for bracket in _BRACKETS[opener].finditer(text, start):
        depth += 1 if bracket[0] == opener else -1
        if depth == 0:
            return bracket.end()
    raise Stop


def find_outside_references(text: str, characters: str) -> int | None:
    pattern = re.compile(f"[${characters}]")
    position = 0
    while found := pattern.search(text, position):
        if found[0] != "$":
            return found.start()
        position = end_of_reference(text, found.start())
    return None


def split_arguments(text: str, most: float = math.inf) -> list[str]:
    arguments: list[str] = []
    depth = start = 0
    for mark in re.finditer(r"[(){},]", text):
        if mark[0] in "({":
            depth += 1
        elif mark[0] in ")}":
            depth -= 1
        elif depth <= 0 and len(arguments) + 1 < most:
            arguments.append(text[start : mark.start()])
            start = mark.end()
    return [*arguments, text[start:]]


def logical_lines(text: str) -> Iterator[str]:
    """A line that ends in a backslash keeps it, and goes on."""
    pending = ""
    for line in text.split("\n"):
        if (len(line) - len(line.rstrip("\\"))) % 2:
            pending += line + "\n"
        else:
            yield pending + line
            pending = ""
    if pending:
        yield pending


def parse_assignment(line: str, origin: Origin = Origin.FILE) -> Assignment | None:
    at = find_outside_references(line, ":=")
    if at is None:
        return None
    if line[at] == "=" and line[at - 1 : at] in ("+", "?", "!"):
        at -= 1
    operator = re.compile(_OPERATOR).match(line, at)
    if operator is None:
        return None
    return Assignment(line[:at].strip(), operator[0], line[operator.end() :].lstrip(), origin)


def _joined(line: str) -> str:
    return re.sub(r"\s*\\\n\s*", " ", line)


def statement_in(line: str) -> str:
    """A logical line that is no part of a recipe, as one line and without its comment."""
    line = _joined(line)
    if "#" in line:
        comment = find_outside_references(line.replace("\\#", "__"), "#")
        line = line[:comment].replace("\\#", "#")
    return line.lstrip()


def split_modifiers(line: str) -> tuple[list[str], str]:
    parts = re.fullmatch(_MODIFIERS, line, re.DOTALL)
    return (parts[1].split(), parts[2]) if parts else ([], line)


def parse_definition(heading: str, lines: Iterator[str]) -> Assignment:
    """From `define NAME` to its `endef`."""
    name = heading.removeprefix("define").strip()
    assignment = parse_assignment(name) or Assignment(name, "=", "")
    body, depth = [], 1
    for line in lines:
        if re.match(r" *define\s", line):
            depth += 1
        elif re.match(r" *endef\b", line):
            depth -= 1
        if depth == 0:
            break
        body.append(_joined(line))
    assignment.text = "\n".join(body)
    return assignment

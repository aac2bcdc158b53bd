"""Regular expressions. They are run on known text, where that is sure to be quick."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers.inline.engine.values import Resource, Unknown, Value, is_known_text
from parsers.text import holes
from parsers.text.posix_regex import compile_safely

SHORT_TEXT = 500
LONGEST_TEXT = 200_000
MOST_MATCHES = 200
_CROSSES_LINES = r"\[\^|\\[SWD]|\(\?\w*s"


class Regex(Resource):
    def __init__(self, pattern: Value, flags: Value, is_global: bool = False) -> None:
        super().__init__()
        self.pattern = pattern
        self.is_global = is_global  # written with the flag `g`
        is_known = isinstance(pattern, str) and isinstance(flags, int)
        self._compiled = compile_safely(pattern, flags) if is_known else None

    def ready_for(self, text: Value) -> re.Pattern[str] | None:
        """None unless the pattern can be run on the text. Within short lines, a repeat cannot backtrack far."""
        regex = self._compiled
        if regex is None or not is_known_text(text) or len(text) > LONGEST_TEXT:
            return None
        if len(text) < SHORT_TEXT:
            return regex
        stays_in_lines = not regex.flags & re.DOTALL and not re.search(_CROSSES_LINES, regex.pattern)
        is_narrow = stays_in_lines and regex.pattern.count(".*") < 2 and max(map(len, text.split("\n"))) < SHORT_TEXT
        return regex if is_narrow else None

    def search(self, text: Value) -> Value:
        regex = self.ready_for(text)
        return as_match(regex.search(text)) if regex else Unknown()

    def substitute(self, text: Value, replace: Callable[[Match], str], is_global: bool) -> Value:
        regex = self.ready_for(text)
        if regex is None or len(regex.findall(text)) > MOST_MATCHES:
            return Unknown()
        return regex.sub(lambda match: replace(Match(match)), text, count=0 if is_global else 1)


class Match(Resource):
    def __init__(self, match: re.Match[str]) -> None:
        super().__init__()
        self.match = match

    def group(self, key: Value) -> Value:
        try:
            return self.match[key]
        except (IndexError, TypeError):
            return Unknown()


def as_match(match: re.Match[str] | None) -> Match | None:
    return Match(match) if match else None


def keeps_name(text: Value, replacement: Value) -> bool:
    """Whether the text is a partly known name, and is still a name after any part of it is replaced."""
    is_partly_known = isinstance(text, str) and not holes.is_known(text) and holes.is_name(text)
    return is_partly_known and is_known_text(replacement) and "/" not in replacement

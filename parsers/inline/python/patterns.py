"""The `re` module."""

from __future__ import annotations

import re

from parsers.inline.common.regexes import LONGEST_TEXT, MOST_MATCHES, Match, Regex, as_match, keeps_name
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import Unknown, Value, is_known_text, is_plain
from parsers.text import holes

# How many arguments each function takes between the pattern and the flags.
_BEFORE_FLAGS = {"compile": 0, "split": 2, "sub": 3, "subn": 3}
_BEFORE_FLAGS |= dict.fromkeys(("search", "match", "fullmatch", "findall", "finditer"), 1)
_MATCH_METHODS = ("group", "groups", "groupdict", "start", "end", "__getitem__")


def call_function(library: Library, given: Arguments) -> Value:
    name, pattern = given.name.removeprefix("re."), given.get(0, "pattern")
    if name == "escape":
        return re.escape(pattern) if is_known_text(pattern) else Unknown()
    if name not in _BEFORE_FLAGS:
        return library.interpreter.escape(given.all())
    flags_at = _BEFORE_FLAGS[name] + 1
    regex = pattern if isinstance(pattern, Regex) else Regex(pattern, given.get(flags_at, "flags", 0))
    if name == "compile":
        return regex
    keywords = {key: value for key, value in given.keywords.items() if key != "flags"}
    return regex_method(library, regex, Arguments(library, name, given.positional[1:flags_at], keywords))


def regex_method(library: Library, regex: Regex, given: Arguments) -> Value:
    if given.name == "sub" and keeps_name(given.get(1, "string"), given.get(0)):
        return holes.NAME
    if given.name in ("sub", "subn"):
        text, count = _substitute(library, regex, given)
        return text if given.name == "sub" else [text, count]
    text = given.get(0, "string")
    compiled = regex.ready_for(text)
    if compiled is None or len(given.all()) != 1:
        return library.interpreter.escape(given.all())
    if given.name in ("search", "match", "fullmatch"):
        return as_match(getattr(compiled, given.name)(text))
    if given.name not in ("findall", "finditer", "split"):
        return Unknown()
    found = list(getattr(compiled, given.name)(text))
    if len(found) > MOST_MATCHES:
        return Unknown()
    return [_as_value(item) for item in found]


def _as_value(result: Value) -> Value:
    if isinstance(result, re.Match):
        return Match(result)
    return list(result) if isinstance(result, tuple) else result


def _substitute(library: Library, regex: Regex, given: Arguments) -> tuple[Value, Value]:
    replacement, text, count = given.get(0, "repl"), given.get(1, "string"), given.get(2, "count", 0)
    compiled = regex.ready_for(text)
    if compiled is None or not isinstance(count, int):
        return library.interpreter.escape(given.all()), Unknown()
    matches = len(compiled.findall(text))
    if not matches:
        return text, 0
    if is_known_text(replacement) and matches * len(replacement) < LONGEST_TEXT:
        try:
            return compiled.subn(replacement, text, count)
        except (re.error, IndexError):
            pass
    return library.interpreter.escape([replacement]), min(matches, count or matches)


def match_method(library: Library, found: Match, given: Arguments) -> Value:
    if given.name not in _MATCH_METHODS or not is_plain(given.all()):
        return Unknown()
    try:
        return _as_value(getattr(found.match, given.name)(*given.positional))
    except (IndexError, TypeError):
        return Unknown()

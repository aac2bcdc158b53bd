"""Regular expressions in Python and JavaScript. They are run on known text, where that is sure to be quick."""

from __future__ import annotations

import re

from parsers.inline.engine.values import Resource, Unknown, is_plain
from parsers.inline.python.data import Arguments
from parsers.text import holes
from parsers.text.posix_regex import compile_safely

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

SHORT_TEXT = 500
LONGEST_TEXT = 200_000
MOST_MATCHES = 200
# The place of `flags` among each function's arguments, after the pattern.
_FLAGS_AT = {"compile": 0, "search": 1, "match": 1, "fullmatch": 1, "findall": 1, "finditer": 1, "split": 2}
_FLAGS_AT |= {"sub": 3, "subn": 3}
_CROSSES_LINES = r"\[\^|\\[SWD]|\(\?\w*s"


def make_regex(pattern: Value, flags: Value) -> Resource:
    regex = Resource("regex")
    is_known = isinstance(pattern, str) and isinstance(flags, int)
    regex.state = [compile_safely(pattern, flags) if is_known else None, ""]  # the second is for JavaScript's flags
    return regex


def call_function(library: Library, given: Arguments) -> Value:
    """A function of the `re` module."""
    name = given.name.removeprefix("re.")
    if name == "escape":
        return re.escape(text) if isinstance(text := given.get(0), str) and is_plain(text) else Unknown()
    if name not in _FLAGS_AT:
        return library.interpreter.escape(given.all())
    pattern, rest = given.get(0, "pattern"), given.positional[1 : _FLAGS_AT[name] + 1]
    regex = (
        pattern if isinstance(pattern, Resource) else make_regex(pattern, given.get(_FLAGS_AT[name] + 1, "flags", 0))
    )
    keywords = {key: value for key, value in given.keywords.items() if key != "flags"}
    return regex if name == "compile" else call_method(library, regex, Arguments(library, name, rest, keywords))


def call_method(library: Library, resource: Resource, given: Arguments) -> Value:
    if resource.kind == "match":
        return _match_method(resource.state[0], given)
    name, regex = given.name, resource.state[0] if resource.kind == "regex" else None
    text = given.get(name.startswith("sub"), "string")
    if name == "sub" and _keeps_name(given.get(0), text):
        return holes.NAME
    count = given.get(2, "count", 0) if name.startswith("sub") else 0
    is_plain_call = isinstance(count, int) and (name.startswith("sub") or len(given.all()) == 1)
    if regex is None or not is_plain_call or not _is_quick(regex, text):
        return library.interpreter.escape(given.all())
    if name in ("search", "match", "fullmatch"):
        return _wrapped(getattr(regex, name)(text))
    if name in ("sub", "subn"):
        return _substitute(library, regex, given.get(0, "repl"), text, count)[slice(None) if name == "subn" else 0]
    if name not in ("findall", "finditer", "split") or len(found := list(getattr(regex, name)(text))) > MOST_MATCHES:
        return Unknown()
    return [_wrapped(item) if name == "finditer" else list(item) if isinstance(item, tuple) else item for item in found]


def _keeps_name(replacement: Value, text: Value) -> bool:
    is_partly_known = isinstance(text, str) and not holes.is_known(text) and holes.is_name(text)
    return is_partly_known and isinstance(replacement, str) and is_plain(replacement) and "/" not in replacement


def _is_quick(regex: re.Pattern[str], text: Value) -> bool:
    """Within short lines, a repeat cannot backtrack far."""
    if not isinstance(text, str) or len(text) > LONGEST_TEXT or not holes.is_known(text):
        return False
    stays_in_lines = not regex.flags & re.DOTALL and not re.search(_CROSSES_LINES, regex.pattern)
    is_narrow = stays_in_lines and regex.pattern.count(".*") < 2 and max(map(len, text.split("\n"))) < SHORT_TEXT
    return len(text) < SHORT_TEXT or is_narrow


def _wrapped(match: re.Match[str] | None) -> Resource | None:
    if match is None:
        return None
    resource = Resource("match")
    resource.state = [match]
    return resource


def _match_method(match: re.Match[str], given: Arguments) -> Value:
    if given.name not in ("group", "groups", "groupdict", "start", "end") or not is_plain(given.all()):
        return Unknown()
    try:
        result = getattr(match, given.name)(*given.positional)
    except (IndexError, TypeError):
        return Unknown()
    return list(result) if isinstance(result, tuple) else result


def _substitute(library: Library, regex: re.Pattern[str], replacement: Value, text: str, count: int) -> list[Value]:
    matches = len(regex.findall(text))
    if not matches:
        return [text, 0]
    if isinstance(replacement, str) and is_plain(replacement) and matches * len(replacement) < LONGEST_TEXT:
        try:
            return list(regex.subn(replacement, text, count))
        except (re.error, IndexError):
            pass
    return [library.interpreter.escape([replacement]), min(matches, count or matches)]

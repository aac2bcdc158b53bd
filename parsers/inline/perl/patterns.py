"""Matching and substituting."""

from __future__ import annotations

import re

from parsers.inline.common import regexes
from parsers.inline.common.regexes import Match, Regex
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Unknown, Value, for_each_choice, is_known_text
from parsers.inline.perl.data import Several, any_list
from parsers.text import holes

LAST_MATCH = "<match>"
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


def compile_regex(library: Library, pattern: Value, letters: str = "") -> Regex:
    if isinstance(pattern, Regex):
        return pattern
    flags = regexes.flags_from(letters, _FLAGS)
    text = re.sub(r"\\Q(.*?)(?:\\E|$)", lambda quoted: re.escape(quoted[1]), library.text_of(pattern))
    return regexes.in_perl_dialect(text, flags, is_global="g" in letters)


def _remember(library: Library, found: Value) -> None:
    if found is not None:
        library.interpreter.globals.names[LAST_MATCH] = found


def group(library: Library, number: int) -> Value:
    found = library.interpreter.globals.names.get(LAST_MATCH)
    return for_each_choice([found], lambda one: one.group(number) if isinstance(one, Match) else Unknown())


def search(library: Library, subject: Value, pattern: Value, wants_list: bool) -> Value:
    regex = compile_regex(library, pattern)
    found = regex.search(library.text_of(subject))
    if regex.is_global and found is not None:  # it goes on from the last match, or gives them all
        found = Unknown()
    _remember(library, found)
    if isinstance(found, Match):
        return Several(list(found.match.groups()) or [1]) if wants_list else 1
    if found is None:
        return Several([])
    return any_list() if wants_list else found


def substitute(library: Library, subject: Value, regex: Regex, replacement: Value) -> Value:
    """`replacement` is a function, since it may read the groups of each match. Gives the new text."""

    def replace(found: Match) -> str:
        _remember(library, found)
        return library.text_of(library.interpreter.call(replacement, []))

    text = library.text_of(subject)
    result = regex.substitute(text, replace, regex.is_global)
    if not isinstance(result, Unknown):
        return result
    _remember(library, Unknown())
    inserted: list[Value] = []
    library.interpreter.repeat(lambda: inserted.append(library.interpreter.call(replacement, [])))
    return holes.NAME if regexes.keeps_name(text, inserted[-1] if inserted else None) else Unknown()


def split(library: Library, pattern: Value, text: str) -> Several:
    if pattern == " " and is_known_text(text):
        return Several(list(text.split()))
    regex = compile_regex(library, pattern).ready_for(text)
    if regex is None or regex.match(""):
        return any_list()
    fields: list[Value] = regex.split(text)
    while fields and not fields[-1]:
        fields.pop()
    return Several(fields)

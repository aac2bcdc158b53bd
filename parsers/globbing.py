"""Shell patterns: matching text, and expanding against the simulated disk. A backslash quotes a character."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from parsers import holes, limits
from parsers.files import Files
from parsers.machine import ABSENT, FOLDER, LINK

CHARACTER_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r\f\v",
    "upper": "A-Z",
    "word": r"\w",
    "xdigit": "0-9a-fA-F",
}
BRACKET = r"\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]\\])*\]"
_PIECE = rf"(?s)\\.|[?*+@!]\(|\*+(?!\()|{BRACKET}|."
_QUOTING = {ord(character): "\\" + character for character in "\\*?[]()|!@+^-"}


def quote(text: str) -> str:
    return text.translate(_QUOTING)


def unquote(pattern: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if "\\" in pattern else pattern


@lru_cache(256)
def has_wildcards(pattern: str) -> bool:
    if not any(character in pattern for character in "*?[("):
        return False
    return any(p[0] in "*?" or (len(p) > 1 and p[0] != "\\") for p in re.findall(_PIECE, pattern))


def bracket_to_regex(bracket: str) -> str:
    is_negated = bracket[1] in "!^"
    members = ""
    items = re.findall(r"(?s)\[:(\w+):\]|\\?(.)(?:-\\?(.))?", bracket[1 + is_negated : -1])
    for name, low, high in items:
        if name:
            members += CHARACTER_CLASSES.get(name, "")
        elif not high or low <= high:
            members += re.escape(low) + (f"-{re.escape(high)}" if high else "")
    if not members:
        return "." if is_negated else "(?!)"
    return f"[{'^' * is_negated}{members}]"


def to_regex(pattern: str) -> str:
    pieces = re.findall(_PIECE, pattern)
    if sum(piece[1:] == "(" and piece[0] != "\\" for piece in pieces) > pieces.count(")"):
        return re.escape(unquote(pattern))
    return _translate(pieces[::-1], inside_group=False)


def _translate(pending: list[str], inside_group: bool) -> str:
    regex = ""
    while pending:
        piece = pending.pop()
        if inside_group and piece in "|)":
            if piece == ")":
                break
            regex += "|"
        elif piece[1:] == "(" and piece[0] != "\\":
            group = f"(?:{_translate(pending, inside_group=True)})"
            if piece[0] == "!":
                rest = "" if inside_group else _translate(pending, inside_group=False)
                regex += rf"(?!{group}{rest}\Z).*{rest}"
            else:
                regex += group + piece[0].replace("@", "")
        elif piece[0] in "*?":
            regex += ".*" if piece[0] == "*" else "."
        else:
            regex += bracket_to_regex(piece) if piece[0] == "[" and len(piece) > 1 else re.escape(piece[-1])
    return regex


@lru_cache(256)
def matcher(pattern: str, ignores_case: bool = False) -> re.Pattern[str]:
    """For `fullmatch`. Between two stars the first fit is kept, which rules out exponential backtracking."""
    regex = to_regex(pattern)
    if "(" not in regex:
        first, *rest = re.split(r"(?<!\\)\.\*", regex)
        if rest:
            regex = first + "".join(f"(?>.*?{middle})" for middle in rest[:-1]) + f".*{rest[-1]}"
    return re.compile(regex, re.DOTALL | (re.IGNORECASE if ignores_case else 0))


def matches(pattern: str, text: str, ignores_case: bool = False) -> bool:
    return matcher(pattern, ignores_case).fullmatch(text) is not None


def expand(files: Files, pattern: str, options: Collection[str] = ()) -> list[str]:
    """The paths that match, sorted. `options` are bash's: dotglob, globstar and nocaseglob."""
    if holes.open_hole(pattern):
        return [unquote(pattern)]
    paths = [""]
    segments = pattern.split("/")
    for index, segment in enumerate(segments):
        ending = "/" if index < len(segments) - 1 else ""
        if has_wildcards(segment):
            found: list[str] = []
            for prefix in paths:
                found += _matches_in(files, prefix, segment, ending, options)
                limits.GLOB.check(len(found))
            paths = found
        else:
            paths = [prefix + unquote(segment) + ending for prefix in paths]
            if not ending:
                paths = [path for path in paths if files.node(path, follow=False).kind != ABSENT]
    return sorted(paths)


def _matches_in(files: Files, prefix: str, segment: str, ending: str, options: Collection[str]) -> Iterator[str]:
    folder = files.resolve(prefix or ".")
    is_deep = segment == "**" and "globstar" in options
    if not holes.is_definite(folder) or files.disk.node(folder).is_unlisted:
        yield (
            prefix
            + (holes.DEEP if is_deep else unquote(re.sub(rf"(?<!\\)(?:[*?]|{BRACKET})+", holes.NAME, segment)))
            + ending
        )
        return
    shows_hidden = "dotglob" in options or segment.startswith((".", "\\."))
    if is_deep:
        if ending or prefix:
            yield prefix
        for path, kind in files.disk.walk(folder, lambda path: shows_hidden or "/." not in path[len(folder) :]):
            if (shows_hidden or "/." not in path[len(folder) :]) and (kind == FOLDER or not ending):
                yield prefix + path[len(folder) :].lstrip("/") + ending
        return
    accepts = matcher(segment, "nocaseglob" in options).fullmatch
    for name, kind in files.disk.entries(folder).items():
        is_match = (shows_hidden or name[0] != ".") and (accepts(name) or not holes.is_known(name))
        if is_match and (not ending or kind == FOLDER or (kind == LINK and files.is_folder(prefix + name))):
            yield prefix + name + ending

"""Git's pathspecs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.text import globbing, holes


def selector(specs: list[str], root: str, cwd: str) -> Callable[[str], bool]:
    """Whether the pathspecs, as given in `cwd`, select a path that is relative to the root."""
    included: list[re.Pattern[str]] = []
    excluded: list[re.Pattern[str]] = []
    for spec in specs:
        magic = re.match(r":\(([^)]*)\)|:([/!^]*):?", spec)
        words = [*(magic[1] or "").split(","), *(magic[2] or "")] if magic else []
        base = root if "top" in words or "/" in words else cwd
        pattern = posixpath.relpath(posixpath.join(base, spec[magic.end() :] if magic else spec), root)
        is_exclusion = bool({"exclude", "!", "^"}.intersection(words))
        if holes.is_known(pattern) or not is_exclusion:
            (excluded if is_exclusion else included).append(_compile(pattern, words))
    return lambda path: (
        (not included or any(p.match(path) for p in included)) and not any(p.match(path) for p in excluded)
    )


def _compile(pattern: str, magic: list[str]) -> re.Pattern[str]:
    if pattern == ".":
        return re.compile("")
    pattern = "".join("*" if holes.is_hole(character) else character for character in pattern)
    wild = globbing.to_regex(pattern.replace("**/", "*") if "glob" in magic else pattern)
    if "glob" in magic and "**" not in pattern:
        wild = wild.replace(".*", "[^/]*")
    literal = re.escape(pattern) + r"(?:/|\Z)"
    return re.compile(
        literal if "literal" in magic else rf"{literal}|{wild}\Z",
        re.DOTALL | (re.IGNORECASE if "icase" in magic else 0),
    )

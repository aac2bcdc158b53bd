"""Git's pathspecs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.text import globbing, holes


def selector(specs: list[str], root: str, cwd: str, folds_case: bool = False) -> Callable[[str], bool]:
    """Whether the pathspecs, as given in `cwd`, select a path that is relative to the root."""
    included: list[re.Pattern[str]] = []
    excluded: list[re.Pattern[str]] = []
    for spec in specs:
        magic, rest = _without_magic(spec)
        if folds_case:
            magic.append("icase")
        base = root if "top" in magic or "/" in magic else cwd
        pattern = posixpath.relpath(posixpath.join(base, rest), root)
        if not {"exclude", "!", "^"}.intersection(magic):
            included.append(_compile(pattern, magic))
        elif holes.is_known(pattern):
            excluded.append(_compile(pattern, magic))

    def selects(path: str) -> bool:
        is_included = not included or any(pattern.match(path) for pattern in included)
        return is_included and not any(pattern.match(path) for pattern in excluded)

    return selects


def _without_magic(spec: str) -> tuple[list[str], str]:
    """The magic words or signs, as in `:(top,glob)` and `:!`, and the pattern after them."""
    if not spec.startswith(":"):
        return [], spec
    if long_form := re.match(r":\(([^)]*)\)", spec):
        return long_form[1].split(","), spec[long_form.end() :]
    rest = spec[1:].lstrip("/!^")
    return list(spec[1:].removesuffix(rest)), rest.removeprefix(":")


def _compile(pattern: str, magic: list[str]) -> re.Pattern[str]:
    if pattern == ".":
        return re.compile("")
    pattern = "".join("*" if holes.is_hole(character) else character for character in pattern)
    alternatives = [re.escape(pattern) + r"(?:/|\Z)"]  # the very file, or all below the folder
    if "literal" not in magic:
        alternatives.append(_as_wildcards(pattern, is_glob="glob" in magic) + r"\Z")
    flags = re.DOTALL | re.IGNORECASE if "icase" in magic else re.DOTALL
    return re.compile("|".join(alternatives), flags)


def _as_wildcards(pattern: str, is_glob: bool) -> str:
    """A star matches slashes too, except in a glob."""
    if not is_glob:
        return globbing.to_regex(pattern)
    if "**" in pattern:
        return globbing.to_regex(pattern.replace("**/", "*"))
    return globbing.to_regex(pattern).replace(".*", "[^/]*")

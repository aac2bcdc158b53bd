"""Filename generation as zsh does it."""

from __future__ import annotations

import re

from parsers import effects, limits
from parsers.model import globs
from parsers.model.files import Files
from parsers.shell.zsh import patterns
from parsers.shell.zsh.patterns import PathTranslation, Translation, Unmodelled
from parsers.shell.zsh.qualifiers import Qualifiers
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

_LAST_GROUP = r"(?s)((?:\\.|[^\\])+?)\(((?:\\.|[^()|\\])*)\)"
_CODE_QUALIFIER = r"e\W|\+[a-zA-Z_]"
_GROUP_WITH_DOT = r"(?:^|(?<=/))\(((?:[^()|]*\|)*\.[^()]*)\)"


def generate(expander: Expanding, pattern: str) -> list[str]:
    """The pattern is spelled as `patterns.spelled` gives it. Raises Unmodelled."""
    world, options = expander.world, expander.state.options
    as_written = globbing.unquote(pattern)
    if holes.open_hole(pattern):
        return [as_written]
    pattern, qualifier_text = _without_qualifiers(pattern, options)
    if not qualifier_text.startswith(":") and re.search(_CODE_QUALIFIER, qualifier_text.partition(":s")[0]):
        world.unresolved(f"the code in the glob qualifier of {as_written} is not read", "", effects.UNSUPPORTED)
    qualifiers = Qualifiers(qualifier_text)
    files = Files(world, expander.state.cwd, "")
    try:
        found = qualifiers.selected(files, _matches(files, pattern, options, "D" in qualifiers.switches))
        paths = qualifiers.modified(files, found)
    except limits.LimitExceeded as error:
        return [world.unknown(f"{as_written} is {error}", effects.LIMIT)]
    paths = globs.with_doubts_marked(files, paths)
    if paths and any(holes.is_definite(path) and files.node(path, follow=False).exists for path in found):
        return paths
    if "nullglob" in options or "N" in qualifiers.switches:
        return paths if paths or _is_sure(files, pattern) else [globbing.unquote(pattern)]
    if "nomatch" not in options:  # without a match, the pattern stands for itself
        return [*paths, holes.MAYBE + as_written] if paths else [as_written]
    # By default zsh stops here. But many profiles set NULL_GLOB, which drops the word, or NO_NOMATCH, which keeps it.
    files.disk.branch += (world.serial(),)
    world.likely_failures += 1
    return paths if found else [holes.MAYBE + as_written]


def _is_sure(files: Files, pattern: str) -> bool:
    """Whether what was not found is surely not there."""
    return holes.is_definite(pattern + files.cwd) and not files.disk.is_disturbed


def _without_qualifiers(pattern: str, options: frozenset[str]) -> tuple[str, str]:
    match = re.fullmatch(_LAST_GROUP, pattern) if pattern.endswith(")") else None
    if match is None:
        return pattern, ""
    if "extendedglob" in options and match[2].startswith("#q"):
        return match[1], match[2][2:]
    is_pattern = "extendedglob" in options and (match[2].startswith("#") or "~" in patterns.tokens_of(match[2]))
    return (match[1], match[2]) if "bareglobqual" in options and not is_pattern else (pattern, "")


def _matches(files: Files, pattern: str, options: frozenset[str], shows_hidden: bool) -> list[str]:
    """The paths that a pattern without qualifiers matches, sorted."""
    is_extended = "extendedglob" in options
    search = {"globstar"} | (options & {"dotglob", "nocaseglob"})
    if shows_hidden:
        search.add("dotglob")
    exclusions: list[str] = []
    if is_extended:
        pattern, exclusions = patterns.without_exclusions(pattern.replace("(*/)#", "**/"))
    paths = set()
    for choice in _with_dots_in_front(pattern):
        paths.update(globs.expand(files, PathTranslation(choice, is_extended).whole(), search))
    for exclusion in exclusions:
        excluded = Translation(exclusion, is_extended).whole()
        paths = {path for path in paths if not (holes.is_known(path) and globbing.matches(excluded, path))}
    return sorted(paths - {""})


def _with_dots_in_front(pattern: str) -> list[str]:
    """`(.a|b)` matches a hidden name, though it does not start with a dot, so each choice is searched by itself."""
    group = re.search(_GROUP_WITH_DOT, pattern)
    if group is None:
        if re.search(r"(?:^|/)\([^/]*(?<=[(|])\.", pattern):
            raise Unmodelled
        return [pattern]
    choices = []
    for choice in group[1].split("|"):
        choices += _with_dots_in_front(pattern[: group.start()] + choice + pattern[group.end() :])
        limits.BRACES.check(len(choices))
    return choices

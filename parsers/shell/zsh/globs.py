"""Filename generation as zsh does it."""

from __future__ import annotations

import re
from functools import partial

from parsers import effects, limits
from parsers.model import globs
from parsers.model.files import Files
from parsers.shell import variables
from parsers.shell.state import NoMatch
from parsers.shell.syntax.tree import ShellSyntaxError
from parsers.shell.zsh import patterns
from parsers.shell.zsh.patterns import PathTranslation, Translation, Unmodelled
from parsers.shell.zsh.qualifiers import Qualifiers, code_in
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

_LAST_GROUP = r"(?s)((?:\\.|[^\\])+?)\(((?:\\.|[^()|\\])*)\)"
_GROUP_WITH_DOT = r"(?:^|(?<=/))\(((?:[^()|]*\|)*\.[^()]*)\)"


def generate(expander: Expanding, pattern: str) -> list[str]:
    """The pattern is spelled as `patterns.spelled` gives it. Raises NoMatch or Unmodelled."""
    world, options = expander.world, expander.state.options
    as_written = globbing.unquote(pattern)
    if holes.open_hole(pattern):
        return [as_written]
    pattern, qualifier_text = without_qualifiers(pattern, options)
    _run_code_in(expander, qualifier_text)
    qualifiers = Qualifiers(qualifier_text)
    if qualifiers.span and "ksharrays" in options:
        raise Unmodelled
    files = Files(world, expander.state.cwd, "")
    try:
        found = qualifiers.selected(files, matches(files, pattern, options, "D" in qualifiers.switches))
        paths = qualifiers.arranged(files, found, "markdirs" in options) if found else []
    except limits.LimitExceeded as error:
        return [world.unknown(f"{as_written} is {error}", effects.LIMIT)]
    paths = globs.with_doubts_marked(files, paths)
    if paths and any(holes.is_definite(path) and files.node(path, follow=False).exists for path in found):
        return paths
    if "nullglob" in options or "N" in qualifiers.switches:
        return paths if paths or _is_sure(files, pattern) else [globbing.unquote(pattern)]
    if "nomatch" not in options:  # without a match, the pattern stands for itself
        return [*paths, holes.MAYBE + as_written] if paths else [as_written]
    if not found and _is_sure(files, pattern):
        raise NoMatch(pattern)
    files.disk.branch += (world.serial(),)  # the command may not run
    world.likely_failures += 1
    return paths if found else [globbing.unquote(pattern)]


def _is_sure(files: Files, pattern: str) -> bool:
    """Whether what was not found is surely not there."""
    return holes.is_definite(pattern + files.cwd) and not files.disk.is_disturbed


def without_qualifiers(pattern: str, options: frozenset[str]) -> tuple[str, str]:
    match = re.fullmatch(_LAST_GROUP, pattern) if pattern.endswith(")") else None
    if match is None:
        return pattern, ""
    if "extendedglob" in options and match[2].startswith("#q"):
        return match[1], match[2][2:]
    is_pattern = "extendedglob" in options and (match[2].startswith("#") or "~" in patterns.tokens_of(match[2]))
    return (match[1], match[2]) if "bareglobqual" in options and not is_pattern else (pattern, "")


def _run_code_in(expander: Expanding, qualifiers: str) -> None:
    """It runs for each path, which it finds in REPLY, and may pick or change it at will."""
    if qualifiers.startswith(":") or not re.search(r"e\W|\+[a-zA-Z_]", qualifiers.partition(":s")[0]):
        return
    world, evaluator = expander.world, expander.evaluator
    for code in code_in(qualifiers):
        inner = expander.state.copy()
        variables.store(world, inner, "REPLY", world.unknown("$REPLY in a glob qualifier"))
        try:
            command = evaluator.parse(code)
        except ShellSyntaxError as error:
            world.unresolved(str(error), "", effects.SYNTAX)
        else:
            world.under_condition(True, partial(evaluator.run_apart, command, inner))


def matches(files: Files, pattern: str, options: frozenset[str], shows_hidden: bool = False) -> list[str]:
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

"""Lists of gitignore-style patterns, in which the last match wins."""

from __future__ import annotations

import re
from collections.abc import Sequence

from parsers.text import holes

# As pathspec compiled it: the pattern's text, whether it includes, its regular expression, and its line in the policy.
RuleData = tuple[str, bool, str, int]
# What stands in for a hole when asking whether a pattern matches whatever it may be. Only wildcards match these.
_STAND_INS = ("\U000f0000", "\U000f0000" * 300)


class BadPattern(ValueError):
    pass


def normalised(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def escaped(path: str) -> str:
    """A pattern that matches just this path."""
    return re.sub(r"([\\*?\[\]]| $)", r"\\\1", path)


def compile_rule(text: str, line: int = 0) -> RuleData:
    import warnings

    from pathspec import PathSpec

    from parsers.text.globbing import CHARACTER_CLASSES

    text = re.sub(r"^(!?)\./", r"\1/", normalised(text))
    body = text.removeprefix("!")
    if problem := _problem_with(body):
        raise BadPattern(problem)
    # pathspec knows no POSIX classes, and reads `a/**/` as `a/`.
    spelled = re.sub(r"\[:(\w+):\]", lambda match: CHARACTER_CLASSES.get(match[1], match[0]), body)
    try:
        with warnings.catch_warnings(action="ignore"):
            (pattern,) = PathSpec.from_lines(
                "gitignore", [re.sub(r"(?<=/)\*\*/$", "*/", re.sub(r"^(?=[#!])", r"\\", spelled))], backend="simple"
            ).patterns
    except (ValueError, re.error) as error:
        raise BadPattern(str(error)) from error
    assert pattern.regex is not None
    regex: str = pattern.regex.pattern
    # A name may hold a newline, and a negated class must not match a slash.
    regex = re.sub(r"\$(?=\)?$)", r"\\Z", re.sub(r"(?<!\\)\[\^(?!/\])", "(?!/)[^", regex))
    return text, body == text, regex, line


def _problem_with(body: str) -> str:
    if not body.strip("/ ") or body == ".":
        return 'it names nothing; "**" is the pattern for everything'
    if body.startswith("#"):
        return "it would be a comment; write \\# for a name that starts with #"
    if re.search(r"\\[\w.]", re.sub(r"\\\\", "", body)):
        return "folders are separated by /, not by a backslash"
    if body.startswith("~/") or ".." in body.split("/"):
        return "it leaves the project; such places go under `outside`"
    if "//" in body or "/./" in body or "\0" in body:
        return "it has an empty or a `.` part, and would match nothing"
    return ""


class Rule:
    __slots__ = ("_flags", "_regex", "_source", "includes", "line", "text")

    def __init__(self, data: RuleData, ignores_case: bool) -> None:
        self.text, self.includes, self._source, self.line = data
        self._flags = re.DOTALL | (re.IGNORECASE if ignores_case else 0)
        self._regex: re.Pattern[str] | None = None

    def matches(self, path: str) -> bool:
        """The path itself; a folder ends in a slash."""
        self._regex = self._regex or re.compile(self._source, self._flags)
        return self._regex.search(path) is not None

    def covers(self, path: str) -> bool:
        """The path or a folder above it."""
        return self.matches(path) or any(self.matches(path[: slash.end()]) for slash in re.finditer("/", path))

    def may_cover(self, template: str) -> bool:
        """Some path that the partly known one can stand for."""
        from guard.policy.overlap import may_overlap

        return may_overlap(self.text.removeprefix("!"), template, ignores_case=bool(self._flags & re.IGNORECASE))

    @property
    def is_anchored(self) -> bool:
        body = self.text.removeprefix("!")
        return "/" in body.rstrip("/") and not body.lstrip("/").startswith("**")

    @property
    def literal_prefix(self) -> str:
        """The path, from the root, that the pattern spells out before its first wildcard."""
        parts = self.text.removeprefix("!").strip("/").split("/") if self.is_anchored else []
        count = next((index for index, part in enumerate(parts) if re.search(r"(?<!\\)[*?\[]", part)), len(parts))
        return re.sub(r"\\(.)", r"\1", "/".join(parts[:count]))


class Patterns:
    """Paths are relative, normalised, and end in a slash if they are folders."""

    __slots__ = ("_by_folder", "rules")

    def __init__(self, rules: Sequence[RuleData], ignores_case: bool = False) -> None:
        self.rules = [Rule(data, ignores_case) for data in rules]
        self._by_folder = {"": -1}

    def _last_match(self, path: str) -> int:
        folder = path[: path.rstrip("/").rfind("/") + 1]
        if folder not in self._by_folder:
            for slash in re.finditer("/", folder):  # from the top, so that a deep path does not recurse
                if folder[: slash.end()] not in self._by_folder:
                    self._by_folder[folder[: slash.end()]] = self._last_match(folder[: slash.end()])
        inherited = self._by_folder[folder]
        return next((i for i in range(len(self.rules) - 1, inherited, -1) if self.rules[i].matches(path)), inherited)

    def deciding(self, path: str, least: bool = True) -> Rule | None:
        """The last rule that matches.

        A partly known path may be decided by several. With `least`, a rule that includes it is returned only if all
        that it can stand for is included. Without, one is returned if anything that it can stand for is.
        """
        if not self.rules:
            return None
        if holes.is_known(path):
            index = self._last_match(path)
            return self.rules[index] if index >= 0 else None
        instances = [_instance(path, stand_in, depth) for stand_in in _STAND_INS for depth in (1, 9)]
        for rule in reversed(self.rules):
            if all(map(rule.covers, instances)) or (rule.includes != least and rule.may_cover(path)):
                return rule
        return None

    def includes(self, path: str, least: bool = True) -> bool:
        rule = self.deciding(path, least)
        return rule is not None and rule.includes


def _instance(template: str, stand_in: str, depth: int) -> str:
    below = "/".join([stand_in[:20]] * depth)
    return "".join(below if c == holes.DEEP else stand_in if holes.is_hole(c) else c for c in template)

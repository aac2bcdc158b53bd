"""Lists of gitignore-style patterns, in which the last match wins, and the ruling on a path that they lead to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from parsers.text import holes

# A compiled pattern: its text, whether it includes, its regular expression, and its line in the policy.
RuleData = tuple[str, bool, str, int]
# A rule of a loaded policy. After its data come its origin, its baseline's mode, its exceptions, and whether it
# lapses in tool output. `Rule` explains each.
MergedRule = tuple[RuleData, str, str, list[RuleData], bool]
# What stands in for a hole when asking whether a pattern matches whatever it may be. Only wildcards match these.
ANY_NAME = "\U000f0000"
_STAND_INS = (ANY_NAME, ANY_NAME * 300)
# The names of built-in rules.
FORMATTED, GENERATED, SCRATCH = "formatted", "generated", "scratch"
ALWAYS_PROTECTED, BRANCH_MOVES, REQUIRE_SCOPE = "always protected", "branch_moves", "require_scope"
HOOK_MANAGER, UNGUARDED, OWN_CLONE = "hook manager", "no policy", "own clone"
MODES = ("warn", "ask", "deny")  # from the softest


def normalised(text: str) -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def escaped(path: str) -> str:
    """A pattern that matches just this path."""
    return re.sub(r"([\\*?\[\]]| $)", r"\\\1", path)


def subject_of(path: str, is_folder: bool) -> str:
    """Spell a path as patterns expect it, with a final slash for a folder."""
    return f"{path}/" if is_folder else path


def known_folder(template: str) -> str:
    """The deepest folder above a path whose name is wholly known."""
    folder = template.rstrip("/").rpartition("/")[0]
    while not holes.is_known(folder):
        folder = folder.rpartition("/")[0]
    return folder


class Rule:
    # A rule that a preset or a baseline adds overrides these four.
    origin = ""  # the preset or the baseline, in words
    baseline_mode = ""  # the mode of the baseline that it comes from
    _exceptions: Sequence[RuleData] = ()
    lapses_in_output = False  # a secret's or a preset's name, such as `*.pem`, means nothing inside tool output

    def __init__(self, data: RuleData, ignores_case: bool) -> None:
        self.text, self.includes, self._source, self.line = data
        self._ignores_case = ignores_case
        self._regex: re.Pattern[str] | None = None
        self._needle: str | None = None

    @classmethod
    def from_merged(cls, merged: MergedRule, ignores_case: bool) -> Rule:
        rule = cls(merged[0], ignores_case)
        _, rule.origin, rule.baseline_mode, rule._exceptions, rule.lapses_in_output = merged
        return rule

    @cached_property
    def exceptions(self) -> list[Rule]:
        """The rule does not hold where one of these does."""
        return [Rule(data, self._ignores_case) for data in self._exceptions]

    @property
    def place(self) -> str:
        """Where the rule was written, for a message."""
        return self.origin or f"line {self.line}"

    @property
    def preset(self) -> str:
        """The name of the preset that the rule comes from, if any."""
        return self.origin.split()[1] if self.origin.startswith("preset ") else ""

    def is_excepted(self, path: str) -> bool:
        """Whether an exception covers the path, or all that a partly known one can stand for."""
        if holes.is_known(path):
            return any(exception.covers(path) for exception in self.exceptions)
        return any(exception.covers_all(path) for exception in self.exceptions)

    def matches(self, path: str) -> bool:
        """The path itself; a folder ends in a slash."""
        if self._regex is None:
            if path.replace(ANY_NAME, "").isascii() and self.needle not in path.lower():
                return False  # which saves compiling most of a long policy
            self._regex = re.compile(self._source, re.DOTALL | (re.IGNORECASE if self._ignores_case else 0))
        return self._regex.search(path) is not None

    @property
    def needle(self) -> str:
        """Lower-case text that every matching path holds. It may be empty."""
        if self._needle is None:
            body = self.text.removeprefix("!").partition("\\")[0]
            if "[" in body:
                body = f"{body.partition('[')[0]}*{body.rpartition(']')[2] if ']' in body else ''}"
            pieces = body.replace("?", "*").replace("/", "*").split("*")
            self._needle = max(pieces, key=len).strip().lower() if body.isascii() else ""
        return self._needle

    def covers(self, path: str) -> bool:
        """The path or a folder above it."""
        return self.matches(path) or any(self.matches(path[: slash.end()]) for slash in re.finditer("/", path))

    def covers_all(self, template: str) -> bool:
        """Every path that the partly known one can stand for."""
        if self.has_negated_class:  # which matches a stand-in, and yet not every name
            return self.covers(f"{known_folder(template)}/")
        instances = (_instance(template, stand_in, depth) for stand_in in _STAND_INS for depth in (1, 9))
        return all(map(self.covers, instances))

    def may_cover(self, template: str) -> bool:
        """Some path that the partly known one can stand for."""
        if template.endswith(f"/{holes.DEEP}") and "/" not in self.text.rstrip("/"):
            return True  # a bare name may lie in any folder
        start = self.literal_prefix.partition("/")[0].lower()
        first = template.partition("/")[0].lower()
        if start and start != first and f"{start}{first}".isascii():
            return False  # which spares most anchored rules the search
        from guard.policy.overlap import may_overlap

        return may_overlap(self.text.removeprefix("!"), template, ignores_case=self._ignores_case)

    def leads_to(self, folder: str) -> bool:
        """Whether the folder lies on the way to what an anchored pattern names."""
        names = folder.strip("/").split("/")
        parts = self.text.removeprefix("!").strip("/").split("/")
        if not self.is_anchored or (len(parts) <= len(names) and "**" not in parts):
            return False
        from parsers.text.globbing import matches

        reach = parts[: parts.index("**")] if "**" in parts else parts
        return all(matches(part, name) for part, name in zip(reach, names, strict=False))

    @property
    def has_negated_class(self) -> bool:
        return "[!" in self.text or "[^" in self.text

    @property
    def is_everything(self) -> bool:
        return self.text in ("*", "**", "/*", "/**", "**/*")

    @property
    def is_anchored(self) -> bool:
        body = self.text.removeprefix("!")
        return "/" in body.rstrip("/") and not body.lstrip("/").startswith("**")

    @cached_property
    def literal_prefix(self) -> str:
        """The path, from the root, that the pattern spells out before its first wildcard."""
        parts = self.text.removeprefix("!").strip("/").split("/") if self.is_anchored else []
        count = next((index for index, part in enumerate(parts) if re.search(r"(?<!\\)[*?\[]", part)), len(parts))
        return re.sub(r"\\(.)", r"\1", "/".join(parts[:count]))


class Patterns:
    """Paths are relative, normalised, and end in a slash if they are folders."""

    __slots__ = ("_by_folder", "_needles", "ignores_case", "rules")

    def __init__(self, rules: Sequence[RuleData], ignores_case: bool = False) -> None:
        self.rules = [Rule(data, ignores_case) for data in rules]
        self.ignores_case = ignores_case
        self._by_folder = {"": 0}
        self._needles: list[tuple[int, str]] | None = None

    @classmethod
    def from_merged(cls, rules: Sequence[MergedRule], ignores_case: bool) -> Patterns:
        patterns = cls((), ignores_case)
        patterns.rules = [Rule.from_merged(rule, ignores_case) for rule in rules]
        return patterns

    def without_lapsing(self, includes: bool) -> Patterns:
        """Return a copy without the rules of this sign that lapse in tool output."""
        patterns = Patterns((), self.ignores_case)
        patterns.rules = [rule for rule in self.rules if not (rule.lapses_in_output and rule.includes == includes)]
        return patterns

    def _last_match(self, path: str) -> int:
        """The number, from 1, of the last rule that matches the path or a folder above it. 0 if none does."""
        folder = path[: path.rstrip("/").rfind("/") + 1]
        if folder not in self._by_folder:
            above = ""
            for name in folder.split("/")[:-1]:  # from the top, so that a deep path does not recurse
                step = f"{above}{name}/"
                if step not in self._by_folder:
                    self._by_folder[step] = self._later_match(step, self._by_folder[above])
                above = step
        return self._later_match(path, self._by_folder[folder])

    def _later_match(self, path: str, inherited: int) -> int:
        if self._needles is None:
            self._needles = [(number, rule.needle) for number, rule in enumerate(self.rules, 1)][::-1]
        folded, is_ascii = path.lower(), path.replace(ANY_NAME, "").isascii()
        for number, needle in self._needles:  # which spares most rules a call, and so the fence most of its time here
            if number <= inherited:
                break
            if (needle in folded or not is_ascii) and self.rules[number - 1].matches(path):
                return number
        return inherited

    def deciding(self, path: str, least: bool = True) -> Rule | None:
        """The last rule that matches.

        A partly known path may be decided by several. With `least`, a rule that includes it is returned only if all
        that it can stand for is included. Without, one is returned if anything that it can stand for is.
        """
        if not self.rules:
            return None
        if holes.is_known(path):
            number = self._last_match(path)
            if number and self.rules[number - 1].is_excepted(path):
                earlier = reversed(self.rules[: number - 1])
                return next((rule for rule in earlier if rule.covers(path) and not rule.is_excepted(path)), None)
            return self.rules[number - 1] if number else None
        for rule in reversed(self.rules):
            holds = rule.covers_all(path) or (rule.includes != least and rule.may_cover(path))
            if holds and not rule.is_excepted(path):
                return rule
        return None

    def deciding_by_place(self, template: str) -> Rule | None:
        """As `deciding`, but taking unknown names not to be those that an unanchored `!` pattern singles out."""
        for rule in reversed(self.rules):
            holds = rule.covers_all(template) or (not rule.includes and rule.is_anchored and rule.may_cover(template))
            if holds and not rule.is_excepted(template):
                return rule
        return None

    def includes(self, path: str, least: bool = True) -> bool:
        rule = self.deciding(path, least)
        return rule is not None and rule.includes

    def leads_to(self, folder: str) -> bool:
        """Whether the folder must be made on the way to something that is included."""
        return any(rule.includes and rule.leads_to(folder) for rule in self.rules)


def _instance(template: str, stand_in: str, depth: int) -> str:
    below = "/".join([stand_in[:20]] * depth)
    return "".join(stand_in if holes.is_hole(c) else c for c in template.replace(holes.DEEP, below))


class Ruling:
    """The answer about one path.

    `rule` is the pattern that decided, or the name of a built-in rule, or None if nothing matched.
    """

    __slots__ = ("is_allowed", "is_frozen", "is_protected", "mode", "reason", "root", "rule", "scope")

    def __init__(self, is_allowed: bool, rule: str | None, reason: str = "", is_protected: bool = False) -> None:
        self.is_allowed = is_allowed
        self.rule = rule
        self.reason = reason
        self.is_protected = is_protected
        self.is_frozen = False
        self.scope = ""  # the scope that admits the path, if only a scope does
        self.root = ""  # the other repository whose policy refuses the path
        self.mode = ""  # replaces the policy's mode, for a refusal by a baseline or another repository


def always_protected(reason: str) -> Ruling:
    return Ruling(False, ALWAYS_PROTECTED, f"{ALWAYS_PROTECTED}: {reason}", is_protected=True)


def refusal_by(rule: Rule, verb: str, text: str = "") -> Ruling:
    """`text` spells the pattern as its author wrote it, where the rule's own text differs."""
    ruling = Ruling(False, text or rule.text, f"{verb} by `{text or rule.text}` ({rule.place})")
    ruling.mode = rule.baseline_mode
    return ruling

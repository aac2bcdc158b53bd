"""From the words that are given for a scope to a pin. A word that names nothing is an error."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

from guard.common import GuardError, environment
from guard.conversation import new_places, router
from guard.conversation.new_places import WILDCARD
from guard.conversation.workspaces import Package, packages_in
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from guard.policy.pattern_syntax import BadPattern, compile_rule
from guard.policy.patterns import Patterns, RuleData, escaped
from guard.policy.pin import NONE, Pin, read_only_pin, rule_for_path

MOST_SUGGESTIONS = 3


class UnknownScope(GuardError):
    pass


def pin_named(policy: Policy, cwd: str, words: Sequence[str], source: str) -> Pin:
    """Each word is a named scope, a workspace package, a path or a pattern; `!` before one takes it out again.

    `source` says who gave the words.
    """
    if list(words) == [NONE] and NONE not in policy.scopes:
        return read_only_pin()
    namer = _Namer(policy, cwd, source)
    labels, scopes, places, exclusions = [], [], [], []
    for word in words:
        is_exclusion = word.startswith("!")
        label, rules = namer.find(word.removeprefix("!"), may_be_new=not is_exclusion)
        labels.append(f"!{label}" if is_exclusion else label)
        if is_exclusion:
            exclusions += _negated(rules or _rules_of(policy.scopes[label].allow))
        elif rules:
            places.append(rules)
        else:
            scopes.append(label)
    if exclusions:
        places += _spelled_out(policy, scopes) if scopes or places else [[rule_for_path("", is_folder=True)]]
        scopes = []
    return Pin(list(dict.fromkeys(labels)), scopes, _in_order(places, exclusions), policy.ignores_case)


def _rules_of(patterns: Patterns) -> list[RuleData]:
    return [compile_rule(rule.text) for rule in patterns.rules]


def _negated(rules: list[RuleData]) -> list[RuleData]:
    return [(f"!{text}", False, regex, line) for text, includes, regex, line in rules if includes]


def _spelled_out(policy: Policy, scopes: list[str]) -> list[list[RuleData]]:
    """Named scopes as places, so that an exclusion can cut into them."""
    shared = [rule for rule in _rules_of(policy.allow) if rule[1]]
    return [[*_rules_of(policy.scopes[name].allow), *shared] for name in scopes]


def _in_order(places: list[list[RuleData]], exclusions: list[RuleData]) -> list[RuleData]:
    """The last rule that matches wins, so an exclusion follows all but the places that are named inside it."""
    # A package at a workspace's top excludes the others, which a later rule may then open again.
    rules = [rule for own in sorted(places, key=len, reverse=True) for rule in own]
    folders = tuple(text[1:] for text, *_ in exclusions if text.endswith("/"))
    inner = [rule for rule in rules if any(rule[0].startswith(folder) and rule[0] != folder for folder in folders)]
    deeper = [rule for rule in exclusions if any(rule[0][1:].startswith(text) for text, *_ in inner)]
    return [*rules, *exclusions, *inner, *deeper]


def split_names(arguments: Sequence[str]) -> list[str]:
    """On a command line, commas separate names, unless they are part of a path."""
    names = []
    for argument in arguments:
        if os.path.exists(argument):
            names.append(argument)
        else:
            names += [name.strip() for name in argument.split(",")]
    return names


def rules_for_package(package: Package) -> list[RuleData]:
    inner = [rule_for_path(folder, is_folder=True, includes=False) for folder in package.inner]
    return [rule_for_path(package.folder, is_folder=True), *inner]


class _Namer:
    def __init__(self, policy: Policy, cwd: str, source: str) -> None:
        self._policy = policy
        self._boundary = Boundary(policy, cwd)
        self._home = self._boundary.home
        self._cwd = cwd
        self._source = source

    @cached_property
    def _packages(self) -> list[Package]:
        return packages_in(self._home)

    def find(self, word: str, may_be_new: bool) -> tuple[str, list[RuleData]]:
        """The label, and the places that it opens; none for a named scope."""
        if word in self._policy.scopes:
            return word, []
        path = self._existing_path(word)
        if path and ("/" in word or word in (".", "..")):
            return self._path(word, path)
        if packages := [package for package in self._packages if package.name == word]:
            return self._package(word, packages)
        if path:
            return self._path(word, path)
        if word and re.search(WILDCARD, new_places.split_at_missing(self._home, self._from_root(word))[1][0]):
            return self._pattern(word)
        return self._spelled_otherwise(word) or self._new_place(word, may_be_new)

    def _candidates(self, word: str) -> list[str]:
        """A path starts at the root, unless it starts with a dot. Failing that, it starts at the working folder."""
        text = environment.expand_home(word)
        from_root, from_here = f"{self._home}/{text}", os.path.join(self._cwd, text)
        is_from_here = text.partition("/")[0] in (".", "..") or self._boundary.relative(text) is not None
        return [from_here] if is_from_here or word.startswith("~/") else [from_root, from_here]

    def _existing_path(self, word: str) -> str | None:
        return next((os.path.realpath(path) for path in self._candidates(word) if word and os.path.exists(path)), None)

    def _from_root(self, word: str) -> str:
        """For a word that names nothing on the disk: the reading of it of which the most exists."""
        paths = [self._boundary.relative(os.path.realpath(path)) for path in self._candidates(word)]
        if paths[0] is None:
            raise self._outside(word)
        spelled = word.strip("/").count("/")
        rooted = [path for path in paths if path is not None]
        return next(
            (path for path in rooted if len(new_places.split_at_missing(self._home, path)[1]) <= spelled), rooted[0]
        )

    def _outside(self, word: str) -> UnknownScope:
        return UnknownScope(f"{self._source} names {word}, which lies outside the project; a pin only narrows")

    def _path(self, word: str, path: str) -> tuple[str, list[RuleData]]:
        inside = self._boundary.relative(path)
        if inside is None:
            raise self._outside(word)
        return inside or ".", [rule_for_path(inside, os.path.isdir(path))]

    def _package(self, word: str, packages: list[Package]) -> tuple[str, list[RuleData]]:
        folders = list(dict.fromkeys(package.folder or "." for package in packages))
        if len(folders) > 1:
            raise UnknownScope(
                f"{self._source} names {word}, which is the name of the packages in {' and '.join(folders)}; "
                "give the path instead"
            )
        return packages[0].name, rules_for_package(packages[0])

    def _pattern(self, word: str) -> tuple[str, list[RuleData]]:
        """As in the policy, a pattern with no folder in it holds at any depth."""
        folder, names = new_places.split_at_missing(self._home, self._from_root(word))
        if not word.startswith("./") and (others := new_places.misspelt_last_name(self._home, word)):
            raise self._unknown(word, others)
        label = os.path.join(folder, *names) + "/" * word.endswith("/")
        text = os.path.join("/", escaped(folder), *names) + "/" * word.endswith("/")
        try:
            return label, [compile_rule(text if "/" in word.rstrip("/") else word)]
        except BadPattern as error:
            raise UnknownScope(f"{self._source} names {word!r}, which is a bad pattern: {error}") from error

    def _spelled_otherwise(self, word: str) -> tuple[str, list[RuleData]] | None:
        """Case, accents and the marks between words may differ."""
        plain = router.words(word)
        scopes = [name for name in self._policy.scopes if router.words(name) == plain]
        if len(scopes) == 1:
            return scopes[0], []
        packages = [package for package in self._packages if router.words(package.name) == plain]
        return self._package(word, packages) if packages and not scopes else None

    def _new_place(self, word: str, may_be_new: bool) -> tuple[str, list[RuleData]]:
        """A path that is still to be made must look like one, and unlike a slip for one that exists."""
        has_wildcard, is_folder = bool(re.search(WILDCARD, word)), word.endswith("/")
        is_spelled_out = word.startswith("./")
        is_path = has_wildcard or is_folder or is_spelled_out or new_places.has_extension(word)
        if not may_be_new or re.search(r"^[@-]|[{}\0]", word):
            raise self._unknown(word, self._nearest(word))
        inside = self._from_root(word)
        way_on = f" For a new one, write ./{os.path.relpath(f'{self._home}/{inside}', self._cwd)}{'/' * is_folder}"
        if not is_path:  # such as a Makefile, or a misspelt folder
            raise self._unknown(word, self._nearest(word), way_on if word else "")
        is_insisted = is_spelled_out and (is_folder or new_places.has_extension(word))
        if not is_insisted and (others := new_places.lookalikes(self._home, inside, is_folder)):
            raise self._unknown(word, others, "" if is_spelled_out else way_on)
        return self._pattern(word) if has_wildcard else (inside, [rule_for_path(inside, is_folder)])

    def _unknown(self, word: str, nearest: list[str], way_on: str = "") -> UnknownScope:
        hint = "`writeguard scope list` shows the scopes and packages."
        if nearest:
            hint = f"Nearest: {', '.join(nearest[:MOST_SUGGESTIONS])}."
        return UnknownScope(
            f"{self._source} names {word!r}, which is no scope, workspace package or path here. {hint}{way_on}"
        )

    def _nearest(self, word: str) -> list[str]:
        names = [*self._policy.scopes, *(package.name for package in self._packages)]
        by_spelling: dict[str, list[str]] = {}
        for name in [*names, *new_places.folders_in(self._home)]:
            for spelling in dict.fromkeys([name, name.rpartition("/")[2]]):
                by_spelling.setdefault(spelling.casefold(), []).append(name)
        spellings = get_close_matches(word.strip("/").casefold(), by_spelling, MOST_SUGGESTIONS, cutoff=0.5)
        if word.casefold() in by_spelling:
            spellings = [word.casefold()]
        return list(dict.fromkeys(name for spelling in spellings for name in by_spelling[spelling]))

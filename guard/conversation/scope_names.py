"""From the words that a user gives for a scope to a pin. A word that names nothing is an error."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property

from guard.common import environment
from guard.common.errors import GuardError
from guard.conversation import router
from guard.conversation.workspaces import Package, packages_in
from guard.policy.boundary import Boundary
from guard.policy.model import Policy
from guard.policy.patterns import RuleData
from guard.policy.pin import Pin, rule_for_path

MOST_SUGGESTIONS = 3


class UnknownScope(GuardError):
    pass


def pin_named(policy: Policy, cwd: str, words: Sequence[str], source: str) -> Pin:
    """Each word is a named scope, or else a workspace package, or else a path. `source` says who gave them."""
    namer = _Namer(policy, cwd, source)
    labels, scopes, places = [], [], []
    for word in words:
        label, rules = namer.find(word)
        labels.append(label)
        if rules:
            places.append(rules)
        else:
            scopes.append(label)
    # A package at a workspace's top excludes the others, which a later rule may then open again.
    places.sort(key=len, reverse=True)
    return Pin(list(dict.fromkeys(labels)), scopes, [rule for rules in places for rule in rules], policy.ignores_case)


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
        self._cwd = cwd
        self._source = source

    @cached_property
    def _packages(self) -> list[Package]:
        return packages_in(self._boundary.home)

    def find(self, word: str) -> tuple[str, list[RuleData]]:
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
        return self._spelled_otherwise(word)

    def _existing_path(self, word: str) -> str | None:
        """From the root, unless it starts with a dot or exists only from the working folder."""
        text = environment.expand_home(word)
        from_root, from_here = f"{self._boundary.home}/{text}", os.path.join(self._cwd, text)
        is_from_here = text.partition("/")[0] in (".", "..") or self._boundary.relative(text) is not None
        candidates = [from_here] if is_from_here else [from_root, from_here]
        for path in candidates:
            if word and os.path.exists(path):
                return os.path.realpath(path)
        return None

    def _path(self, word: str, path: str) -> tuple[str, list[RuleData]]:
        inside = self._boundary.relative(path)
        if inside is None:
            raise UnknownScope(f"{self._source} names {word}, which lies outside the project; a pin only narrows")
        return inside or ".", [rule_for_path(inside, os.path.isdir(path))]

    def _package(self, word: str, packages: list[Package]) -> tuple[str, list[RuleData]]:
        folders = list(dict.fromkeys(package.folder or "." for package in packages))
        if len(folders) > 1:
            raise UnknownScope(
                f"{self._source} names {word}, which is the name of the packages in {' and '.join(folders)}; "
                "give the path instead"
            )
        return packages[0].name, rules_for_package(packages[0])

    def _spelled_otherwise(self, word: str) -> tuple[str, list[RuleData]]:
        """Case, accents and the marks between words may differ."""
        plain = router.words(word)
        scopes = [name for name in self._policy.scopes if router.words(name) == plain]
        if len(scopes) == 1:
            return scopes[0], []
        packages = [package for package in self._packages if router.words(package.name) == plain]
        if packages and not scopes:
            return self._package(word, packages)
        raise UnknownScope(
            f"{self._source} names {word!r}, which is no scope, workspace package or path here. {self._hint(word)}"
        )

    def _hint(self, word: str) -> str:
        from difflib import get_close_matches

        names = [*self._policy.scopes, *(package.name for package in self._packages), *self._paths_beside(word)]
        by_spelling: dict[str, list[str]] = {}
        for name in names:
            for spelling in (name, name.rpartition("/")[2]):
                by_spelling.setdefault(spelling.casefold(), []).append(name)
        spellings = get_close_matches(word.casefold(), by_spelling, MOST_SUGGESTIONS, cutoff=0.5)
        nearest = list(dict.fromkeys(name for spelling in spellings for name in by_spelling[spelling]))
        if not nearest:
            return "`writeguard scope list` shows the scopes and packages."
        return f"Nearest: {', '.join(nearest[:MOST_SUGGESTIONS])}."

    def _paths_beside(self, word: str) -> list[str]:
        """The packages' folders, and the folders in the deepest part of the word that exists."""
        home, parent = self._boundary.home, os.path.dirname(word.strip("/"))
        while parent and not os.path.isdir(f"{home}/{parent}"):
            parent = os.path.dirname(parent)
        with os.scandir(f"{home}/{parent}") as entries:
            folders = [os.path.join(parent, entry.name) for entry in entries if entry.is_dir() and entry.name != ".git"]
        return [*(package.folder for package in self._packages if package.folder), *sorted(folders)]

"""Guess which scope or workspace package a prompt is about."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from guard.conversation.workspaces import Package
from guard.policy.boundary import Boundary
from guard.policy.model import Scope

SHORT_KEYWORD = 3  # letters; a shorter one is often an ordinary word in some language


class Score:
    def __init__(self, scope: str) -> None:
        self.scope = scope
        self.mentions: list[str] = []  # of its name or its path
        self.keywords: dict[str, float] = {}

    @property
    def rank(self) -> tuple[bool, float]:
        """No number of keywords outweighs a name, and none decides between two scopes that are both named."""
        if self.mentions:
            return True, 0
        return False, sum(self.keywords.values())


def words(text: str) -> str:
    """Whole words, without case or accents, each between spaces."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " " + " ".join(re.findall(r"[^\W_]+(?:(?:\+\+|#)(?!\w))?", plain)) + " "


def sharing(scopes: Iterable[Scope]) -> Counter[str]:
    return Counter(keyword for scope in scopes for keyword in set(map(words, scope.keywords)))


def score(boundary: Boundary, packages: list[Package], prompt: str) -> list[Score]:
    """Score each scope and package against the prompt, the best first."""
    labels = {
        scope.name: [scope.name, *(rule.literal_prefix for rule in scope.allow.rules if rule.includes)]
        for scope in boundary.scopes
    }
    taken = {label for own in labels.values() for label in own} | boundary.policy.scopes.keys()
    for package in packages:
        if package.folder and taken.isdisjoint((package.name, package.folder)):  # a named scope stands for it
            labels[package.name] = [package.name, package.folder]
    scores = {name: Score(name) for name in labels}
    text = words(prompt)
    for name, label in _mentions(labels, text):
        scores[name].mentions.append(label)
    shared = sharing(boundary.scopes)
    for scope in boundary.scopes:
        for keyword in scope.keywords:
            plain = words(keyword)
            if plain.strip() and plain in text:
                weight = 0.5 if len(keyword) < SHORT_KEYWORD else 1
                scores[scope.name].keywords[keyword] = weight / shared[plain]
    return sorted(scores.values(), key=lambda entry: entry.rank, reverse=True)


def _mentions(labels: dict[str, list[str]], text: str) -> list[tuple[str, str]]:
    """The longest label first, and each is used up, so that `blog-seo` is not also a mention of `blog`."""
    by_words: dict[str, list[tuple[str, str]]] = {}
    for name, own in labels.items():
        for label in dict.fromkeys(own):
            by_words.setdefault(words(label), []).append((name, label))
    found = []
    for plain in sorted(by_words, key=len, reverse=True):
        if plain.strip() and plain in text:
            text = re.sub(f"(?<= ){re.escape(plain[1:])}", "| ", text)
            found += by_words[plain]
    return found


def leaders(scores: list[Score]) -> list[str]:
    """The best-scoring scopes: a single one is the guess, and several are a tie."""
    return [entry.scope for entry in scores if entry.rank == scores[0].rank and entry.rank > (False, 0)]

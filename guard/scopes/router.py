"""Guess which scope a prompt is about."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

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
        return bool(self.mentions), 0 if self.mentions else sum(self.keywords.values())


def words(text: str) -> str:
    """Whole words, without case or accents, each between spaces."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " " + " ".join(re.findall(r"[^\W_]+(?:(?:\+\+|#)(?!\w))?", plain)) + " "


def sharing(scopes: Iterable[Scope]) -> Counter[str]:
    return Counter(keyword for scope in scopes for keyword in set(map(words, scope.keywords)))


def score(scopes: list[Scope], prompt: str) -> list[Score]:
    """The best first."""
    text, scores, shared = words(prompt), {scope.name: Score(scope.name) for scope in scopes}, sharing(scopes)
    labels = [
        (label, s.name)
        for s in scopes
        for label in dict.fromkeys([s.name, *(r.literal_prefix for r in s.allow.rules if r.includes)])
    ]
    # The longest first, and each is used up, so that `blog-seo` is not also a mention of `blog`.
    rest = text
    for label in sorted({words(label) for label, _ in labels if words(label).strip()}, key=len, reverse=True):
        if label in rest:
            rest = re.sub(f"(?<= ){re.escape(label[1:])}", "| ", rest)
            for spelled, name in labels:
                scores[name].mentions += [spelled] * (words(spelled) == label)
    for scope in scopes:
        for keyword in scope.keywords:
            if words(keyword).strip() and words(keyword) in text:
                scores[scope.name].keywords[keyword] = (0.5 if len(keyword) < SHORT_KEYWORD else 1) / shared[
                    words(keyword)
                ]
    return sorted(scores.values(), key=lambda entry: entry.rank, reverse=True)


def leaders(scores: list[Score]) -> list[str]:
    """One is a guess, several are an ambiguity, and none means that nothing matched."""
    return [entry.scope for entry in scores if entry.rank == scores[0].rank and entry.rank > (False, 0)]

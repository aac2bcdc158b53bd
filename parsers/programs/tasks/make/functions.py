"""The functions of make that only work on text."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable


def stem_of(pattern: str, word: str) -> str | None:
    """What `%` stands for, if the pattern matches."""
    before, percent, after = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    if len(word) >= len(before) + len(after) and word.startswith(before) and word.endswith(after):
        return word[len(before) : len(word) - len(after)]
    return None


def patsubst(pattern: str, replacement: str, text: str) -> str:
    words = []
    for word in text.split():
        stem = stem_of(pattern.strip(), word)
        words.append(word if stem is None else replacement.strip().replace("%", stem, 1))
    return " ".join(words)


def _matches_any(patterns: str, word: str) -> bool:
    return any(stem_of(pattern, word) is not None for pattern in patterns.split())


def _word_list(first: str, last: str, text: str) -> str:
    if not (re.fullmatch(r"\s*[0-9]{1,9}\s*", first) and re.fullmatch(r"\s*[0-9]{1,9}\s*", last)):
        return ""
    return " ".join(text.split()[max(int(first) - 1, 0) : int(last)])


def _each(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: " ".join(filter(None, map(change, text.split())))


def _suffix(word: str) -> str:
    _, dot, ending = posixpath.basename(word).rpartition(".")
    return dot + ending if dot else ""


# Each function with its number of arguments.
TEXT_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text + new),
    "patsubst": (3, patsubst),
    "strip": (1, lambda text: " ".join(text.split())),
    "findstring": (2, lambda part, text: part if part in text else ""),
    "filter": (2, lambda patterns, text: " ".join(w for w in text.split() if _matches_any(patterns, w))),
    "filter-out": (2, lambda patterns, text: " ".join(w for w in text.split() if not _matches_any(patterns, w))),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "word": (2, lambda number, text: _word_list(number, number, text)),
    "wordlist": (3, _word_list),
    "words": (1, lambda text: str(len(text.split()))),
    "firstword": (1, lambda text: "".join(text.split()[:1])),
    "lastword": (1, lambda text: "".join(text.split()[-1:])),
    "dir": (1, _each(lambda word: word[: word.rfind("/") + 1] or "./")),
    "notdir": (1, _each(posixpath.basename)),
    "suffix": (1, _each(_suffix)),
    "basename": (1, _each(lambda word: word.removesuffix(_suffix(word)))),
    "addsuffix": (2, lambda suffix, text: " ".join(word + suffix.strip() for word in text.split())),
    "addprefix": (2, lambda prefix, text: " ".join(prefix.strip() + word for word in text.split())),
}

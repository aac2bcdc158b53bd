"""Matching regular expressions on lines that are only partly known."""

from __future__ import annotations

import re

from parsers.model.answers import Answer
from parsers.text import holes

LONGEST_LINE = 10_000  # past it, matching may take too long
NOT_AS_IN_PYTHON = r"\\[<>]|\\b\{|\[[^]]*(?:&&|--|~~)"  # in the expressions of Rust


def search(regex: re.Pattern[str] | None, line: str) -> Answer:
    """`regex` is None for one that is not understood."""
    if regex is None or len(line) > LONGEST_LINE or not holes.is_known(line):
        return None
    return regex.search(line) is not None

"""Matching regular expressions on lines that are only partly known."""

from __future__ import annotations

import re

from parsers.model.answers import Answer
from parsers.text import holes

LONGEST_LINE = 10_000  # past it, matching may take too long
_SAMPLE_NUMBERS = ("1", "2345678901")


def with_numbers(line: str, pattern: str) -> list[str] | None:
    """The line with samples for its unknown numbers, or None if the pattern may tell one number from another."""
    if holes.DIGITS not in line:
        return [line]
    if re.search(r"[\d{]", pattern.replace("0-9", "")):
        return None
    return [line.replace(holes.DIGITS, number) for number in _SAMPLE_NUMBERS]


def search(regex: re.Pattern[str] | None, line: str) -> Answer:
    """`regex` is None for one that is not understood."""
    if regex is None or len(line) > LONGEST_LINE:
        return None
    if holes.is_known(line):
        return regex.search(line) is not None
    samples = with_numbers(line, regex.pattern)
    if samples is None or not holes.is_known(samples[0]):
        return None
    answers = {regex.search(sample) is not None for sample in samples}
    return answers.pop() if len(answers) == 1 else None

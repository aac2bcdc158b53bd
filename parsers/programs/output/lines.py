"""Matching regular expressions on lines that are only partly known."""

from __future__ import annotations

import re

from parsers.model.answers import Answer
from parsers.text import holes

LONGEST_LINE = 10_000  # past it, matching may take too long
# An unknown size such as 4.0K. To other code it is a random name: the first past those that are handed out.
SIZE = chr(holes.FIRST_FRESH + holes.KIND_SIZE)
_SAMPLES = {
    holes.DIGITS: ["1", "2345678901"],
    SIZE: [number + unit for number in ("1", "2.3", "45", "678", "1009") for unit in ("", *"BkKMGTP")],
}


def with_numbers(line: str, pattern: str) -> list[str] | None:
    """The line with samples for its unknown numbers, or None if the pattern may tell one number from another."""
    if holes.DIGITS not in line and SIZE not in line:
        return [line]
    if re.search(r"[\d{]", pattern.replace("0-9", "")):
        return None
    lines = [line]
    for hole, samples in _SAMPLES.items():
        if hole in line:
            lines = [variant.replace(hole, sample) for variant in lines for sample in samples]
    return lines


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

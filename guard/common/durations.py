"""Lengths of time, as a user writes them."""

import re

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def seconds_in(text: str) -> float | None:
    """The length of a duration such as 30m or 1h30m, or None if the text is no duration."""
    if not re.fullmatch(r"(?:\d{1,9}(?:\.\d+)?[smhdw])+", text):
        return None
    return sum(float(number) * _SECONDS[unit] for number, unit in re.findall(r"([\d.]+)(\w)", text))

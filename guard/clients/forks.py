"""Find a fork's parent in its transcript, for the clients that name it nowhere else."""

import json


def opening_field(transcript: object, *keys: str) -> str:
    """A nested text in the transcript's first record. Empty if there is no such file or text."""
    try:
        with open(str(transcript), "rb") as lines:
            value = json.loads(lines.readline())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError):
        return ""
    return value if isinstance(value, str) else ""

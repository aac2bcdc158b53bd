"""What the readers of all clients' transcripts have in common."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
_OPENING_LINES = 200


@dataclass
class PastCall:
    """`tool` and `arguments` are as the client's hook would have been given them. `paths` are files that it names."""

    client: str  # a record of our own log may name none
    session: str
    identity: str
    start: str  # the folder in which its conversation began
    cwd: str
    tool: str
    arguments: Any
    paths: list[str]
    shell: str = ""  # the path or the name of the one that ran it, if the transcript says
    is_from_log: bool = False


class Reader:
    """Reads one file only, since a line may depend on those before it."""

    def calls_in(self, entry: Entry) -> Iterator[PastCall]:
        """Yield the calls in one line, or nothing if the line is another client's."""
        raise NotImplementedError

    @classmethod
    def files_of(cls, root: str) -> list[Path]:
        """The transcripts on this machine of conversations that began in the project, or below it."""
        raise NotImplementedError


def begins_within(file: Path, root: str) -> bool:
    with file.open("rb") as lines:
        for line in itertools.islice(lines, _OPENING_LINES):
            try:
                entry = json.loads(line)
                cwd = entry.get("cwd") or entry["payload"]["cwd"]
            except (ValueError, LookupError, TypeError, AttributeError):
                continue
            return f"{cwd}/".startswith(f"{root}/")
    return False

"""Text that flows through a pipe or into a file. It is worked out only if something reads it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from parsers import holes, limits

Chunk = str | Callable[[], str]
# The undecided choices that lead to a point in the command, each a unique number.
Branch = tuple[int, ...]
_identities = count()


def leads_to(earlier: Branch, later: Branch) -> bool:
    """Whether all that happened on the earlier branch has surely happened on the later one."""
    return len(earlier) <= len(later) and (not earlier or later[len(earlier) - 1] == earlier[-1])


def lines_of(text: str, separator: str = "\n") -> list[str]:
    lines = text.split(separator)
    return lines if lines[-1] else lines[:-1]


def doubted(text: str) -> str:
    """The same lines, each marked as possibly absent."""
    separator = "\0" if "\0" in text else "\n"
    lines = text.split(separator)
    return separator.join(holes.MAYBE + line.removeprefix(holes.MAYBE) if line else line for line in lines)


class Stream:
    __slots__ = ("_chunks", "_earlier", "branch", "identity", "path")

    def __init__(self, chunk: Chunk = "", branch: Branch = (), earlier: Stream | None = None) -> None:
        self._chunks = [chunk]
        self._earlier = earlier
        self.branch = branch
        self.identity = next(_identities)
        self.path: str | None = None  # the file behind it, which `/dev/fd/N` opens anew

    def write(self, chunk: Chunk, branch: Branch) -> None:
        if leads_to(branch, self.branch):
            self._chunks.append(chunk)
        else:
            self._chunks.append(lambda: doubted(chunk if isinstance(chunk, str) else chunk()))

    def text(self) -> str:
        # A loop, because a file appended to thousands of times makes a chain that long.
        chain: list[Stream] = [self]
        while chain[-1]._earlier:
            chain.append(chain[-1]._earlier)
        pieces, size = [], 0
        for stream in reversed(chain):
            for index, chunk in enumerate(stream._chunks):
                if not isinstance(chunk, str):
                    stream._chunks[index] = holes.MAYBE * 2  # unknown, should it turn out to read itself
                    chunk = stream._chunks[index] = chunk()
                pieces.append(chunk)
                size += len(chunk)
                limits.SIZE.check(size)
        return "".join(pieces)

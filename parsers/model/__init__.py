"""The simulated disk, and what a program or a language uses to change it.

A `Stream` is text that flows through a pipe or into a file. It is worked out only if something reads it.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from parsers import limits
from parsers.text import holes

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


def as_optional_lines(text: str) -> str:
    """Mark each line as possibly absent."""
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
            self._chunks.append(lambda: as_optional_lines(chunk if isinstance(chunk, str) else chunk()))

    def is_blank(self) -> bool:
        """Whether the stream surely holds only white space. Output that was put off is not worked out for this."""
        return self._earlier is None and all(isinstance(chunk, str) and not chunk.strip() for chunk in self._chunks)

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
                    chunk = stream._chunks[index] = limits.with_stack_room(chunk)
                pieces.append(chunk)
                size += len(chunk)
                limits.SIZE.check(size)
        return "".join(pieces)


class ClosedStream(Stream):
    """Stands for standard input, output or error after `>&-`. A command that uses it fails."""

    __slots__ = ()


class ForkingStream(Stream):
    """Keeps apart what is written on each side of the undecided choices."""

    __slots__ = ("_branches", "_command_start", "_is_tree", "_leaves")

    def __init__(self, branch: Branch) -> None:
        super().__init__("", branch)
        self._branches: list[tuple[Branch, Chunk]] = []
        self._leaves: dict[Branch, set[int]] = {branch: set()}  # each with the chunks that it lacks
        self._command_start = 0
        self._is_tree = True

    def write(self, chunk: Chunk, branch: Branch) -> None:
        super().write(chunk, branch)
        self._branches.append((branch, chunk))

    def start_command(self) -> None:
        self._command_start = len(self._branches)

    def fork(self, branch: Branch, succeeded: Branch, failed: Branch) -> None:
        """A command that fails is taken to have printed nothing."""
        self._is_tree &= branch in self._leaves
        lacking = self._leaves.pop(branch, set())
        self._leaves |= {succeeded: lacking, failed: {*lacking, *range(self._command_start, len(self._branches))}}

    def texts(self) -> list[str]:
        """The text of each way through, or one text for all if the ways cannot be told apart."""
        if not self._is_tree or not all(any(leads_to(b, leaf) for leaf in self._leaves) for b, _ in self._branches):
            return [self.text()]
        chunks = [(branch, chunk if isinstance(chunk, str) else chunk()) for branch, chunk in self._branches]
        return [
            "".join(text for at, (branch, text) in enumerate(chunks) if leads_to(branch, leaf) and at not in lacking)
            for leaf, lacking in self._leaves.items()
        ]

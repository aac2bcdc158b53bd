"""Bounds on the work one command may cause. Each lies far above real use."""

from __future__ import annotations

import sys
from collections.abc import Callable
from time import monotonic, process_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Value = TypeVar("Value")


class LimitExceeded(Exception):
    """The message names the limit."""


class Limit:
    __slots__ = ("most", "name", "unit")

    def __init__(self, name: str, most: int, unit: str) -> None:
        self.name = name
        self.most = most
        self.unit = unit

    def __str__(self) -> str:
        return f"past the {self.name} limit of {self.most:,} {self.unit}"

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise LimitExceeded(str(self))


SIZE = Limit("size", 4_000_000, "characters")
TOKENS = Limit("syntax size", 60_000, "words and operators")
NESTING = Limit("nesting", 64, "levels")
GROUPS = Limit("pattern nesting", 3, "groups")
BRACES = Limit("brace expansion", 10_000, "words")
GLOB = Limit("glob expansion", 20_000, "paths")
LOOP = Limit("loop unrolling", 5_000, "rounds")
COPIES = Limit("folder copying", 1_000, "copies within a copy")
STEPS = Limit("evaluation", 40_000, "steps")
WALK = Limit("tree walk", 2_000_000, "entries")
READ = Limit("file reading", 50_000_000, "bytes")
QUERIES = Limit("git query", 200, "queries")
WALK_TIME = Limit("tree walk time", 6, "seconds")  # a cold or remote disk must not run into the hook's deadline
TIME = Limit("time", 8, "seconds")  # for what the counts above do not catch; the hook's own deadline is 10
_SHORT_WALK = 2000  # entries
_MOST_STACKS = 16


class Stopwatch:
    """The lesser of wall and processor time, so that neither a busy machine nor a host's other threads count."""

    __slots__ = ("_processor_start", "_wall_start")

    def __init__(self) -> None:
        self._wall_start, self._processor_start = monotonic(), process_time()

    def is_past(self, seconds: float) -> bool:
        return monotonic() - self._wall_start > seconds and self.seconds > seconds

    @property
    def seconds(self) -> float:
        return min(monotonic() - self._wall_start, process_time() - self._processor_start)


class Budget:
    """The work that one reading of a command may still do. Every loop that the command can prolong spends from it."""

    __slots__ = ("_seconds", "_steps", "_stopwatch")

    def __init__(self, stopwatch: Stopwatch) -> None:
        self._stopwatch = stopwatch  # which all readings of a command share
        self._seconds: float = TIME.most
        self._steps = 0

    def spend(self) -> None:
        self._steps += 1
        if self._steps > STEPS.most:
            raise LimitExceeded(str(STEPS))
        if self._stopwatch.is_past(self._seconds):
            raise LimitExceeded(str(TIME))

    @property
    def is_half_left(self) -> bool:
        return self._steps < STEPS.most // 2

    def with_a_share(self, action: Callable[[], Value]) -> Value:
        """Run a part of the command so that, if it is stopped by a limit, there is room left for the rest."""
        seconds, steps = self._seconds, self._steps
        self._seconds = (self._stopwatch.seconds + seconds) / 2
        try:
            return action()
        except (LimitExceeded, RecursionError):
            self._steps = min(self._steps, steps + (STEPS.most - steps) * 3 // 4)
            raise
        finally:
            self._seconds = seconds


class WalkBudget:
    """The entries that walks may still list. After a walk that is too long, a few short ones are still allowed."""

    __slots__ = ("_entries", "_refills", "_seconds", "was_exceeded")

    def __init__(self) -> None:
        self._entries = WALK.most
        self.was_exceeded = False
        self._seconds: float = WALK_TIME.most
        self._refills = 5

    def shorten(self) -> None:
        self._entries = min(_SHORT_WALK, WALK.most)

    def spend(self, entries: int, seconds: float) -> None:
        self._entries -= entries
        self._seconds -= seconds
        if self._entries < 0 or self._seconds < 0:
            limit = WALK if self._entries < 0 else WALK_TIME
            self.was_exceeded = True
            if self._refills:
                self.shorten()
                self._seconds = 0.2
                self._refills -= 1
            raise LimitExceeded(str(limit))


def with_stack_room(action: Callable[[], Value]) -> Value:
    """Run one level of a recursion, on a fresh stack if this one is half full.

    Deep nesting needs more frames than Python allows, and the recursion limit is the host program's to set.
    """
    try:
        sys._getframe(sys.getrecursionlimit() // 2)
    except ValueError:
        is_deep = False
    else:
        is_deep = True
    return _on_fresh_stack(action) if is_deep else action()


def _on_fresh_stack(action: Callable[[], Value]) -> Value:
    """Each thread counts its own frames. This one waits meanwhile, so nothing runs side by side."""
    import threading

    results: list[Value] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(action())
        except BaseException as error:
            errors.append(error)

    stacks = getattr(threading.current_thread(), "stacks_below", 0) + 1
    if stacks > _MOST_STACKS:
        raise RecursionError
    thread = threading.Thread(target=run, daemon=True)
    thread.stacks_below = stacks  # type: ignore[attr-defined]
    thread.start()
    thread.join()
    if errors:
        raise errors[0]
    return results[0]

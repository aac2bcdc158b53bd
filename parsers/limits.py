"""Bounds on the work one command may cause. Each lies far above real use."""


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
BRACES = Limit("brace expansion", 10_000, "words")
GLOB = Limit("glob expansion", 20_000, "paths")
LOOP = Limit("loop unrolling", 5_000, "rounds")
STEPS = Limit("evaluation", 40_000, "steps")
WALK = Limit("tree walk", 200_000, "entries")
READ = Limit("file reading", 50_000_000, "bytes")
QUERIES = Limit("git query", 200, "queries")
WALK_TIME = Limit("tree walk time", 4, "seconds")  # a cold or remote disk must not run into the hook's deadline
_SHORT_WALK = 2000  # entries


class WalkBudget:
    """After a walk that is too long, a few short ones are still allowed, for the rest of the command."""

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
            limit, self.was_exceeded = WALK if self._entries < 0 else WALK_TIME, True
            if self._refills:
                self.shorten()
                self._seconds, self._refills = 0.2, self._refills - 1
            raise LimitExceeded(str(limit))

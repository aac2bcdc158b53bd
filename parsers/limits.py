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

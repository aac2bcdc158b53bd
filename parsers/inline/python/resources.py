"""The objects of Python's library that the models tell apart."""

from __future__ import annotations

from parsers.inline.engine.library import Arguments
from parsers.inline.engine.values import Resource, Value


class Archive(Resource):
    pass


class Database(Resource):
    pass


class TemporaryFolder(Resource):
    pass


class FolderChange(Resource):
    """`contextlib.chdir`."""


class Future(Resource):
    def __init__(self, outcome: Value) -> None:
        super().__init__()
        self.outcome = outcome


class IgnoredNames(Resource):
    def __init__(self, patterns: list[Value]) -> None:
        super().__init__()
        self.patterns = patterns


class ArgumentParser(Resource):
    def __init__(self) -> None:
        super().__init__()
        self.declared: list[Arguments] = []  # the calls of `add_argument`
        self.is_plain = True  # no other method has shaped it


class Suppressor(Resource):
    """`contextlib.suppress`."""


class Wrapper(Resource):
    """`contextlib.nullcontext`, or `contextlib.closing` if it closes what it holds."""

    def __init__(self, held: Value, closes: bool) -> None:
        super().__init__()
        self.held = held
        self.closes = closes

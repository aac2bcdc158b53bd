"""What the git steps of one command share."""

from __future__ import annotations

from collections.abc import Callable


class GitState:
    def __init__(self) -> None:
        self.bookkeeping: list[Callable[[], None]] = []  # earlier steps, until a later one depends on them
        self.settings: dict[str, str] = {}  # made by `git config`
        self.has_changed = False  # an earlier step has changed the index or a ref
        self.queries = 0

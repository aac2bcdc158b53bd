"""What an archive holds."""

from __future__ import annotations

from collections.abc import Callable

Member = tuple[str, bool, str]


class MadeArchives:
    """The members of the archives that earlier steps made, by the identity of each one's stream."""

    def __init__(self) -> None:
        self.by_stream: dict[int, Callable[[], list[Member] | None]] = {}

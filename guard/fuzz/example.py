"""One generated case."""

from dataclasses import dataclass


@dataclass(frozen=True)
class History:
    """The paths that each side of a repository changes. A leading `-` deletes the file."""

    main: tuple[str, ...] = ()
    side: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    staged: tuple[str, ...] = ()


@dataclass(frozen=True)
class Example:
    command: str
    tags: frozenset[str] = frozenset()  # its constructs and programs
    is_literal: bool = False  # one writer, straight-line, literal paths: the prediction must be exact
    history: History | None = None

    def around(self, command: str, tag: str, stays_literal: bool = False) -> "Example":
        return Example(command, self.tags | {tag}, self.is_literal and stays_literal, self.history)

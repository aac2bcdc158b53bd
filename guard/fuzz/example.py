"""One generated case."""

import shlex
from dataclasses import dataclass, replace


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
    tags: frozenset[str] = frozenset()  # the command's constructs and programs
    is_literal: bool = False  # one writer, straight-line, literal paths: the prediction must be exact
    history: History | None = None
    files: tuple[tuple[str, str], ...] = ()  # the name and text of each that is there before it runs
    paths: tuple[str, ...] = ()  # the paths that the command names

    def around(self, command: str, tag: str, stays_literal: bool = False) -> "Example":
        return replace(self, command=command, tags=self.tags | {tag}, is_literal=self.is_literal and stays_literal)

    def tested_afterwards(self, flag: str = "-e") -> "Example":
        """A test of each path shows where the analysis counted on a change that did not happen."""
        command = self.command
        for index, path in enumerate(dict.fromkeys(self.paths)):
            command += f"\nif [ {flag} {shlex.quote(path)} ]; then : > ~/is{index}; else : > ~/not{index}; fi"
        return self.around(command, "tested afterwards")

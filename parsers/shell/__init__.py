"""bash and zsh: text to syntax tree, then expansion and evaluation. A caller names which with a `Shell`."""

from __future__ import annotations


class Shell:
    """`name` is its program's. `settings` are the options that it is given, spelled as for its own `set -o`."""

    __slots__ = ("name", "settings")

    def __init__(self, name: str, settings: tuple[str, ...] = ()) -> None:
        self.name = name
        self.settings = settings


BASH = Shell("bash")
ZSH = Shell("zsh")
EITHER = (BASH, ZSH)  # for a shell that is not known: both readings count


def shell_at(path: str) -> Shell | None:
    """The shell that a path such as `/bin/zsh` or `/usr/bin/bash-5.2` runs, or None if it is neither."""
    program = path.rpartition("/")[2].removeprefix("-")  # a login shell's name starts with a dash
    name = program.removesuffix(".exe").rstrip("-.0123456789")
    return next((shell for shell in EITHER if shell.name == name), None)

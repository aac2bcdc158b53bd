"""Which dialect each shell speaks."""

from __future__ import annotations

from parsers.shell.bash import Bash, Dash, PosixShell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Dialect


def dialect_named(shell: str) -> Dialect:
    if shell == "bash":
        return Bash()
    if shell == "zsh":
        from parsers.shell.zsh.dialect import Zsh

        return Zsh()
    return Dash() if shell in ("dash", "ash") else PosixShell()

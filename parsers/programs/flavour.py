"""Whether a call meets GNU's program of its name, or the one that macOS takes from BSD."""

from __future__ import annotations

from parsers.machine import FILE, MACOS, RUNNING_PLATFORM
from parsers.model.call import Call
from parsers.programs.options import Options, gnu
from parsers.text import holes

_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin")
# Homebrew's packages of GNU programs, where that is not coreutils.
_PACKAGES = {"sed": "gnu-sed", "tar": "gnu-tar", "find": "findutils", "xargs": "findutils", "grep": "grep"}


def is_bsd(call: Call) -> bool:
    if call.world.machine.platform != MACOS or call.is_bundled:
        return False
    if call.path.rpartition("/")[2] == f"g{call.name}":
        return False
    program = call.path if "/" in call.path else _first_on_path(call)
    # Nobody installs a second BSD program, so one outside the system's folders is taken to be GNU's.
    return program is None or _is_in_system_folder(program) or _is_in_system_folder(call.files.resolve(program))


def _is_in_system_folder(program: str) -> bool:
    return program.rpartition("/")[0].rstrip("/") in _SYSTEM_FOLDERS


def _first_on_path(call: Call) -> str | None:
    for folder in (call.variable("PATH") or "").split(":"):
        program = f"{folder or '.'}/{call.name}"
        if call.files.node(program).kind == FILE or _is_named_for_gnu(call, folder):
            return program
    return None


def _is_named_for_gnu(call: Call, folder: str) -> bool:
    """A folder that cannot be looked into, such as `$(brew --prefix gnu-sed)/libexec/gnubin`."""
    if not folder.rstrip("/").endswith("/gnubin"):
        return False
    is_out_of_sight = not holes.is_known(folder) or RUNNING_PLATFORM != MACOS
    return is_out_of_sight and _PACKAGES.get(call.name, "coreutils") in call.world.describe(folder)


class FlavouredSyntax:
    """GNU's options, and those that BSD's program reads in another way.

    One that means something else there is given a long name of its own, as in `--safely|-S`. GNU's other options stay
    in force, although BSD's program refuses them: a write that would merely fail still counts.
    """

    __slots__ = ("_bsd", "_gnu")

    def __init__(self, specification: str, bsd: str) -> None:
        self._gnu = gnu(specification)
        self._bsd = gnu(f"{specification} {bsd}")

    def scan(self, arguments: list[str], is_bsd: bool) -> Options:
        return (self._bsd if is_bsd else self._gnu).scan(arguments)

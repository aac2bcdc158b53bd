"""cmake, whose `-E` commands stand for the usual file programs."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs.options import Syntax

_CMAKE = Syntax("-B= -S= -D= -G= -U= -C= -T= -A= -P= --preset= --build= --install= --prefix= --graphviz=")
_ENV = Syntax("--unset= --modify=", stops=True)
_COPY = Syntax("-t=")
# The command line that does the same, before the arguments.
_EQUIVALENTS = {
    "make_directory": ["mkdir", "-p"],
    "remove": ["rm"],
    "remove_directory": ["rm", "-rf"],
    "rm": ["rm"],
    "touch": ["touch"],
    "touch_nocreate": ["touch", "-c"],
    "create_symlink": ["ln", "-sfn"],
    "create_hardlink": ["ln", "-f"],
    "rename": ["mv", "-T"],
    "copy": ["cp"],
    "copy_if_different": ["cp"],
    "copy_if_newer": ["cp"],
    "cat": ["cat"],
    "echo": ["echo"],
    "echo_append": ["echo", "-n"],
    "sleep": ["sleep"],
    "true": ["true"],
    "false": ["false"],
}
_READS = ("capabilities", "compare_files", "environment")


def cmake(call: Call) -> Status:
    if call.arguments[:1] == ["-E"] and len(call.arguments) > 1:
        return _run_command(call, call.arguments[1], call.arguments[2:])
    options = _CMAKE.scan(call.arguments)
    for folder in options.values("-B", "--prefix"):
        call.files.fill(folder)
    call.files.write_if_named(options.value("--graphviz"))
    return call.opaque()


def _run_command(call: Call, command: str, arguments: list[str]) -> Status:
    if command in _EQUIVALENTS:
        return _run_equivalent(call, command, arguments)
    if command in _HANDLERS and arguments:
        return _HANDLERS[command](call, arguments)
    if command in _READS or command.endswith("sum"):
        return UNDECIDED
    return call.opaque(f"cmake -E {command}")


def _run_equivalent(call: Call, command: str, arguments: list[str]) -> Status:
    """Its writes carry the name that the command line has."""
    equivalent = call.child([*_EQUIVALENTS[command], *arguments])
    equivalent.files = equivalent.files.named(f"cmake -E {command}")
    return call.world.run_program(equivalent)


def _copy_directory(call: Call, arguments: list[str]) -> Status:
    """What is in each folder lands directly in the last."""
    options = _COPY.scan(arguments)
    folders = options.operands + options.values("-t")
    for source in folders[:-1]:
        call.files.make_folder(posixpath.dirname(folders[-1].rstrip("/")))
        transfer.copy(call.files, f"{source}/", folders[-1], recursive=True)
    return UNDECIDED


def _chdir(call: Call, arguments: list[str]) -> Status:
    return call.run(arguments[1:], cwd=arguments[0])


def _env(call: Call, arguments: list[str]) -> Status:
    options = _ENV.scan(arguments)
    unsetting = [f"--unset={name}" for name in options.values("--unset")]
    words = options.operands
    if "--" in words and all("=" in word for word in words[: words.index("--")]):
        words.remove("--")
    return call.run(["env", *unsetting, *words])


def _tar(call: Call, arguments: list[str]) -> Status:
    """The archive always comes second, with or without an `f`."""
    letters, *rest = arguments
    mode = next((letter for letter in "cxt" if letter in letters), "t")
    return call.run(["tar", f"-{mode}f", *rest])


_HANDLERS: dict[str, Callable[[Call, list[str]], Status]] = {
    "copy_directory": _copy_directory,
    "copy_directory_if_different": _copy_directory,
    "copy_directory_if_newer": _copy_directory,
    "chdir": _chdir,
    "env": _env,
    "time": Call.run,
    "tar": _tar,
}

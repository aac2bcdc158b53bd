"""cmake, whose `-E` commands stand for the usual file programs."""

from __future__ import annotations

from parsers.model.call import Call
from parsers.model.world import UNDECIDED, Status
from parsers.programs import split_at
from parsers.programs.options import Options, Syntax

_CMAKE = Syntax("-B= -S= -D= -G= -U= -C= -T= -A= -P= --preset= --build= --install= --prefix= --graphviz=")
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
    "copy_directory": ["cp", "-RT"],
    "copy_directory_if_different": ["cp", "-RT"],
}
_READS = ("capabilities", "compare_files", "environment", "cat", "echo", "echo_append", "sleep", "true", "false")


def cmake(call: Call) -> Status:
    leading, words = split_at(call.arguments, "-E")
    if words:
        status = _run_command(call, words[0], words[1:])
        return call.opaque() if leading else status
    return _CMAKE.run_each_reading(call, call.arguments, lambda options: _configure(call, options))


def _configure(call: Call, options: Options) -> Status:
    for folder in options.values("-B", "--prefix"):
        call.files.fill(folder)
    call.files.write_if_named(options.value("--graphviz"))
    return call.opaque()


def _run_command(call: Call, command: str, arguments: list[str]) -> Status:
    via = f"cmake -E {command}"
    if command in _EQUIVALENTS:
        equivalent = call.child([*_EQUIVALENTS[command], *arguments])
        equivalent.files = equivalent.files.named(via)
        return call.world.run_program(equivalent)
    if command == "chdir" and arguments and call.files.is_folder(arguments[0]):
        return call.run(arguments[1:], cwd=arguments[0])
    if command not in _READS and not command.endswith("sum"):
        call.world.unresolved("its arguments, which are not read; use the usual file programs", via)
    return UNDECIDED

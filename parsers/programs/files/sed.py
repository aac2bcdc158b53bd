"""sed: in-place edits with their backups, and the commands that write or run something."""

from __future__ import annotations

import re

from parsers.model.call import Call
from parsers.model.transfer import edit_in_place
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs import are_all_there
from parsers.programs.options import FlavouredSyntax, Options, is_bsd
from parsers.text import holes

_SED = FlavouredSyntax(
    "-i|-I|--in-place=? -e|--expression= -f|--file= -l|--line-length= -n|--quiet|--silent "
    "-E|-r|--regexp-extended --follow-symlinks --sandbox -s|--separate -z|--null-data|--zero-terminated "
    "-u|--unbuffered -b|--binary --posix --debug -a",
    bsd="-i|-I= -l",
)
_USUAL_SUFFIXES = ("", "''", '""', "bak", "orig", "backup")


def sed(call: Call) -> Status:
    options = _scan(call)
    options.refuse_unknown(call.files)
    script, paths = _script_and_files(call, options)
    if "w" in script or "W" in script or "e" in script:  # the letters of the commands that write or run something
        _run_commands(call, script)
    if options.has("-i"):
        return _edit(call, options, script, paths)
    call.print_lines(lambda: _output(call, options, script, paths))
    return UNDECIDED if paths else LIKELY


def _scan(call: Call) -> Options:
    if is_bsd(call):
        options = _SED.scan(call.arguments, is_bsd=True)
        # A script in the suffix's place was written for GNU's sed, which an alias may have put in the way.
        has_files = len(options.operands) > 1 or (options.operands and options.has("-e", "-f"))
        if not options.has("-i") or (has_files and re.fullmatch(r"""[^/\s;]*""", options.value("-i") or "")):
            return options
    return _SED.scan(_with_joined_suffix(call.arguments), is_bsd=False)


def _with_joined_suffix(arguments: list[str]) -> list[str]:
    """BSD's `-i SUFFIX` in GNU's spelling. No such word is a usable script, so the two cannot be confused."""
    for index, argument in enumerate(arguments[:-2]):
        following = arguments[index + 1]
        if _ends_in_in_place(argument) and _is_usual_suffix(following):
            has_script_before = any(word in ("-e", "-f") or not word.startswith("-") for word in arguments[:index])
            if not following or not has_script_before:
                return [*arguments[:index], argument + following, *arguments[index + 2 :]]
    return arguments


def _ends_in_in_place(argument: str) -> bool:
    return argument.startswith("-") and argument[1:].lstrip("nEarsuz") in ("i", "I")


def _is_usual_suffix(word: str) -> bool:
    return word in _USUAL_SUFFIXES or (word[0] in "._~" and re.fullmatch(r"[\w.~-]*", word) is not None)


def _script_and_files(call: Call, options: Options) -> tuple[str, list[str]]:
    if not options.has("-e", "-f"):
        return "".join(options.operands[:1]), options.operands[1:]
    pieces = []
    for name, value in options.found:
        if name == "-e" and value is not None:
            pieces.append(value)
        elif name == "-f" and value is not None:
            pieces.append(call.instructions(value))
    return "\n".join(pieces), options.operands


def _run_commands(call: Call, script: str) -> None:
    from parsers.programs.files.sed_script import commands_of

    for command in commands_of(script):
        call.files.named("sed w").write_if_named(command.file)
        if command.letter == "e" and command.text:
            call.run_shell(command.text)
        elif command.letter == "e" or (command.letter == "s" and "e" in command.flags):
            call.opaque("sed e")


def _edit(call: Call, options: Options, script: str, paths: list[str]) -> Status:
    files, suffix = call.files.named("sed -i"), options.value("-i") or ""
    call.print("")
    if not paths and holes.open_hole(script) and len(script) == 1:
        paths = [script]  # one unknown word may hold both script and files
    has_all_files = bool(paths) and are_all_there(files, paths)
    if suffix == "-e":  # BSD's sed took the option for the suffix, and its script is left among the files
        paths = [path for path in paths if files.node(path).exists is not False] or paths
    for path in paths:
        edit_in_place(files, files.resolve(path) if options.has("--follow-symlinks") else path, suffix)
    return LIKELY if has_all_files else UNDECIDED


def _output(call: Call, options: Options, script: str, paths: list[str]) -> list[str] | None:
    from parsers.programs.files.sed_filter import filtered
    from parsers.programs.output.filters import joined_input

    if not holes.is_known(script) or not options.has_only("-e", "-n", "-E"):
        return None
    return filtered(script, joined_input(call, paths), is_quiet=options.has("-n"), is_extended=options.has("-E"))

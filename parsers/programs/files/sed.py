"""sed: in-place edits with their backups, the commands that write, and simple scripts as filters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from parsers.model.call import Call
from parsers.model.transfer import edit_in_place
from parsers.model.world import LIKELY, UNDECIDED, Status
from parsers.programs.options import Options, gnu
from parsers.text import holes

_SED = gnu(
    "-i|-I|--in-place=? -e|--expression= -f|--file= -l|--line-length= -n|--quiet|--silent "
    "-E|-r|--regexp-extended --follow-symlinks --sandbox --separate --null-data --posix --debug"
)
_BSD_SUFFIX = r"""|''|""|[.~_-][\w.~-]*|bak|orig|backup"""


class _Command:
    __slots__ = ("address", "file", "letter", "parts")

    def __init__(self, address: str, letter: str, parts: list[str], file: str = "") -> None:
        self.address = address
        self.letter = letter
        self.parts = parts  # for `s`: the pattern, the replacement and the flags
        self.file = file


def sed(call: Call) -> Status:
    options = _SED.scan(_joined_suffix(call.arguments))
    paths = options.operands
    if options.has("-e", "-f"):
        script = "\n".join(
            v if n == "-e" else call.input(v) for n, v in options.found if n in ("-e", "-f") and v is not None
        )
    else:
        script, paths = "".join(paths[:1]), paths[1:]
    commands = list(_commands(script)) if re.search("[wWe]", script) else []
    for command in commands:
        if command.file:
            call.files.named("sed w").write(command.file)
        if command.letter == "e" and command.parts[0]:
            call.run_shell(command.parts[0])
        elif command.letter == "e" or (command.letter == "s" and "e" in command.parts[2]):
            call.opaque("sed e")
    if not options.has("-i"):
        call.print_lines(lambda: _filtered(call, options, script, paths))
        return LIKELY if not paths else UNDECIDED
    call.print("")
    if not paths and holes.open_hole(script) and len(script) == 1:
        paths = [script]  # one unknown word may hold both script and files
    status = LIKELY if all(call.files.node(path).exists for path in paths[:20]) else UNDECIDED
    for path in paths:
        place = call.files.resolve(path) if options.has("--follow-symlinks") else path
        edit_in_place(call.files.named("sed -i"), place, options.value("-i") or "")
    return status


def _joined_suffix(arguments: list[str]) -> list[str]:
    """BSD's `-i SUFFIX` in GNU's spelling. No such word is a usable script, so the two cannot be confused."""
    for index, argument in enumerate(arguments[:-2]):
        following = arguments[index + 1]
        if (
            re.fullmatch("-[nEarsuz]*[iI]", argument)
            and re.fullmatch(_BSD_SUFFIX, following)
            and not following.startswith("-")
        ):
            has_script_before = any(earlier in ("-e", "-f") or earlier[:1] != "-" for earlier in arguments[:index])
            if not following or not has_script_before:
                return [*arguments[:index], argument + following, *arguments[index + 2 :]]
    return arguments


def _commands(script: str) -> Iterator[_Command]:
    position = 0

    def take(pattern: str) -> str:
        nonlocal position
        match = re.compile(pattern).match(script, position)
        position = match.end() if match else position
        return match[0] if match else ""

    def delimited(delimiter: str, has_brackets: bool) -> str:
        bracket = r"\[\^?+\]?+(?>(?:\[:\w+:\]|[^\]\n])*)\]|" if has_brackets else ""
        text = take(rf"(?s)(?:\\.|{bracket}[^{re.escape(delimiter)}])*")
        take("(?s).")
        return text

    while take(r"[\s;]*") or position < len(script):
        start = position
        while True:
            if opener := take(r"/|\\."):
                delimited(opener[-1], has_brackets=True)
                take("[IM]*")
            elif not take(r"[\d$~+,! \t\U0010e000-\U0010ffff]+"):
                break
        address, letter = script[start:position].strip(), take("(?s).")
        if letter in ("s", "y") and (delimiter := take(".")):
            parts = [delimited(delimiter, letter == "s"), delimited(delimiter, False), take(r"[gpiImMe\d \t]*")]
            parts[:2] = [
                part.replace("\\" + delimiter, delimiter) if delimiter in "/#,:@" else part for part in parts[:2]
            ]
            yield _Command(address, letter, parts, take(r"w.*")[1:].lstrip())
        elif letter in ("a", "i", "c"):
            yield _Command(address, letter, [take(r"(?s)(?:\\.|[^\n])*")])
        elif letter and letter in "wWrRe#":
            rest = take(".*").lstrip()
            yield _Command(address, letter, [rest], rest if letter in "wW" else "")
        elif letter:
            yield _Command(address, letter, [take(r"[^;\n]*" if letter in ":btT" else r"[ \d]*")])


def _filtered(call: Call, options: Options, script: str, paths: list[str]) -> list[str] | None:
    """The output of a script that only substitutes, prints and deletes."""
    from parsers.programs.output.filters import joined_input, map_lines
    from parsers.text.posix_regex import compile_posix

    commands, text = list(_commands(script)), joined_input(call, paths)
    if not holes.is_known(script) or any(name not in ("-e", "-n", "-E") for name, _ in options.found):
        return None
    number = 0

    def selects(address: str, line: str) -> bool | None:
        if span := re.fullmatch(r"(\d+)(?:,(\d+|\$))?", address):
            last = number if span[2] == "$" else int(span[2] or span[1])
            return None if holes.MAYBE in text else int(span[1]) <= number <= max(last, int(span[1]))
        regex = compile_posix(address[1:-1], options.has("-E")) if re.fullmatch("/[^/]+/", address) else None
        return bool(regex.search(line)) if regex else None if address else True

    def change(line: str) -> list[str] | None:
        nonlocal number
        number += 1
        printed: list[str] = []
        for command in commands:
            is_selected = selects(command.address, line)
            if is_selected is None or command.letter not in ("s", "p", "d"):
                return None
            if is_selected and command.letter == "d":
                return printed
            prints = is_selected
            if is_selected and command.letter == "s":
                pattern, replacement, flags = command.parts
                regex = compile_posix(pattern, options.has("-E")) if pattern and set(flags) <= set("gp") else None
                if regex is None or any(
                    not c.isdigit() or int(c) > regex.groups for c in re.findall(r"\\(\w)", replacement)
                ):
                    return None
                line, count = regex.subn(partial(_replacement, replacement), line, count=0 if "g" in flags else 1)
                prints = bool(count) and "p" in flags
            printed += [line] * prints
        return printed + [line] * (not options.has("-n"))

    return map_lines(text, change)


def _replacement(template: str, match: re.Match[str]) -> str:
    def piece(found: re.Match[str]) -> str:
        return match[0] if found[0] == "&" else (match[int(found[1])] or "") if found[1].isdigit() else found[1]

    return re.sub(r"(?s)\\(.)|&", piece, template)

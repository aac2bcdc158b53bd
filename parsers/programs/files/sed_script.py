"""The commands of a sed script, and its substitutions, which tar has too."""

from __future__ import annotations

import re
from collections.abc import Iterator

_BRACKET = r"\[\^?+\]?+(?>(?:\[:\w+:\]|[^\]\n])*)\]"
_ADDRESS_PIECE = r"[\d$~+,! \t\U0010e000-\U0010ffff]+"


class Command:
    __slots__ = ("address", "file", "flags", "letter", "pattern", "text")

    def __init__(self, address: str, letter: str) -> None:
        self.address = address
        self.letter = letter
        self.pattern = ""  # of `s` and `y`
        self.text = ""  # the replacement, or what else follows the letter
        self.flags = ""
        self.file = ""  # the file that the command writes


def commands_of(script: str) -> Iterator[Command]:
    reader = _ScriptReader(script)
    while not reader.is_at_end():
        address = reader.address()
        if letter := reader.take("(?s)."):
            yield _read_command(reader, Command(address, letter))


def _read_command(reader: _ScriptReader, command: Command) -> Command:
    letter = command.letter
    if letter in "sy":
        command.pattern, command.text = reader.pattern_and_replacement(has_brackets=letter == "s")
        command.flags = reader.take(r"[gpiImMe\d \t]*")
        command.file = reader.take(r"w.*")[1:].lstrip()
    elif letter in "aic":
        command.text = reader.take(r"(?s)(?:\\.|[^\n])*")
    elif letter in "wW":
        command.file = reader.take(".*").lstrip()
    elif letter in "rRe#":
        command.text = reader.take(".*").lstrip()
    elif letter in ":btT":
        command.text = reader.take(r"[^;\n]*")
    else:
        command.text = reader.take(r"[ \d]*")
    return command


class _ScriptReader:
    def __init__(self, script: str) -> None:
        self._script = script
        self._position = 0

    def take(self, pattern: str) -> str:
        match = re.compile(pattern).match(self._script, self._position)
        if not match:
            return ""
        self._position = match.end()
        return match[0]

    def is_at_end(self) -> bool:
        """Skip the separators, and say whether the script ends there."""
        self.take(r"[\s;]*")
        return self._position >= len(self._script)

    def address(self) -> str:
        start = self._position
        while True:
            if opener := self.take(r"/|\\."):
                self._delimited(opener[-1], has_brackets=True)
                self.take("[IM]*")
            elif not self.take(_ADDRESS_PIECE):
                return self._script[start : self._position].strip()

    def pattern_and_replacement(self, has_brackets: bool = True) -> tuple[str, str]:
        delimiter = self.take(".")
        if not delimiter:
            return "", ""
        pattern = self._delimited(delimiter, has_brackets)
        replacement = self._delimited(delimiter, has_brackets=False)
        if delimiter not in "/#,:@":  # any other may mean something without its backslash
            return pattern, replacement
        return pattern.replace("\\" + delimiter, delimiter), replacement.replace("\\" + delimiter, delimiter)

    def _delimited(self, delimiter: str, has_brackets: bool) -> str:
        bracket = f"{_BRACKET}|" if has_brackets else ""
        text = self.take(rf"(?s)(?:\\.|{bracket}[^{re.escape(delimiter)}])*")
        self.take("(?s).")
        return text


class Substitution:
    __slots__ = ("_is_global", "_regex", "_template")

    def __init__(self, regex: re.Pattern[str], template: str, is_global: bool) -> None:
        self._regex = regex
        self._template = template
        self._is_global = is_global

    def apply(self, text: str) -> str | None:
        """None if the pattern does not match."""
        changed, count = self._regex.subn(self._replacement, text, count=0 if self._is_global else 1)
        return changed if count else None

    def _replacement(self, match: re.Match[str]) -> str:
        return "".join(_expanded(piece, match) for piece in re.findall(r"(?s)\\.|&|[^\\&]+|\\", self._template))


def _expanded(piece: str, match: re.Match[str]) -> str:
    if piece == "&":
        return match[0]
    if len(piece) != 2 or piece[0] != "\\":
        return piece
    return (match[int(piece[1])] or "") if piece[1].isdigit() else piece[1]


def substitution(pattern: str, replacement: str, flags: str, is_extended: bool) -> Substitution | None:
    """None if the edit cannot be worked out. Of the flags, only `g` and `i` count."""
    from parsers.text.posix_regex import compile_posix

    pattern = re.sub(r"\\(.)", lambda escape: "\t" if escape[1] == "t" else escape[0], pattern)
    regex = compile_posix(pattern, is_extended, re.IGNORECASE if "i" in flags.lower() else re.NOFLAG)
    if not pattern or regex is None:
        return None
    known_escapes = {f"\\{group}" for group in range(regex.groups + 1)}
    if not known_escapes.issuperset(re.findall(r"\\\w", replacement)):
        return None
    return Substitution(regex, replacement, is_global="g" in flags)

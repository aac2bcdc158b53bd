"""Keep secrets and file contents out of the log."""

from __future__ import annotations

import re
from collections.abc import Collection

from guard.audit.secrets import is_secret_name, spans_in
from guard.common import environment
from guard.policy.secrets import is_secret_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_COMMAND = 2000
MASK = "***"
SHORTEST_SECRET = 6  # that is also masked where it stands with no name
_READ = LONGEST_COMMAND * 2
_DOCUMENT = r"""(?<!<)<<(?!<)(-?)\s*\\?(?:'([^'\n]*)'|"([^"\n]*)"|([^\s;&|<>()]+))"""
_ARITHMETIC = r"\(\([^()]*\)\)"
# An interpreter that is the command itself, and that is given no script to run.
_RUNS_CODE = (
    r"(?:^|[;&|(]|\brun\s)\s*(?:\S*/bin/)?(?:python[\d.]*|node|perl|ruby|bash|sh|zsh)"
    r"(?:\s+--?[\w=-]+(?<![cem]))*(?:\s+-(?:\s[^|;&<>]*)?)?\s*$"
)
_NOT_A_FILE = r"\b(?:process|import\.meta)\.env\b"
_LEFT_OUT = "[contents left out]"
# Blanks, then an operator or a word with its quotes.
_TOKEN = r"""(?s)([^\S\n]*)(?:([;&|()<>\n]+)|(\[contents left out\]|(?:'[^']*'?|"(?:\\.|[^"])*"?|\\.|[^\s;&|()<>])+))"""
_HARMLESS_WORD = r"-\w?\w?|--[a-z-]*|[12]|\.env(?:\.[a-z]+)*|\[contents left out\]"


def masked(text: str, known: Collection[str] = ()) -> str:
    """Replace each secret with the mask. `known` are secrets to mask wherever they stand."""
    pieces, position = [], 0
    for start, end in sorted(spans_in(text)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    text = "".join([*pieces, text[position:]])
    for secret in sorted(known, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


def secrets_around(command: str) -> set[str]:
    """The values that a command names as secret, or takes from such variables. A path may repeat them."""
    text = command[:_READ]
    values = {text[start:end].strip("\"'") for start, end in spans_in(text)}
    if "$" in text or "env" in text.lower():
        values.update(value for name, value in environment.variables().items() if name in text and is_secret_name(name))
    return set(filter(_is_distinctive, values))


def _is_distinctive(value: str) -> bool:
    """A plain word, as in `token: string`, a variable or a path would be masked in many harmless places."""
    is_word = value.isalpha() and len(value) < 2 * SHORTEST_SECRET
    return len(value) >= SHORTEST_SECRET and not is_word and not value.startswith(("$", "/", "~", "."))


def masked_throughout(value: Any, known: Collection[str], root: str) -> Any:
    """Mask each text in a JSON value. The project's root stays, since paths are shown from it."""
    if isinstance(value, dict):
        return {key: masked_throughout(item, known, root) for key, item in value.items()}
    if isinstance(value, list):
        return [masked_throughout(item, known, root) for item in value]
    if not isinstance(value, str):
        return value
    start = root if value.startswith(root) else ""
    return start + masked(value[len(start) :][:_READ], known)


def loggable(command: str) -> tuple[str, bool]:
    """The command as the log keeps it, and whether that is too little to judge it again."""
    kept = _without_documents(command) if "<<" in command else command
    shown = masked(kept[:_READ], secrets_around(kept))
    if len(shown) > LONGEST_COMMAND or len(kept) > _READ:
        shown = f"{shown[:LONGEST_COMMAND]}… [cut from {len(command):,} characters]"
    return shown, shown != command


def outlined(command: str, targets: Collection[str]) -> str:
    """If the command deals with a file of secrets, keep only its programs, options and targets.

    Such a file's values can have any name and shape, so all other text in the command may be one.
    """
    named = (word for word in re.findall(r"[\w./-]+", re.sub(_NOT_A_FILE, "", command)) if "." in word or "/" in word)
    if not any(map(is_secret_file, [*targets, *named])):
        return command
    pieces, operator = [], ";"
    for gap, found_operator, word in re.findall(_TOKEN, _without_documents(command, keeps_code=False)):
        is_plain = re.fullmatch(r"[\w./~$-]+", word.strip("\"'"))
        is_target = any(f"/{target}".endswith(f"/{word.removeprefix('./')}") for target in targets)
        is_argument = operator in ("", "<<<") or operator.endswith(")")  # a substitution ends among the arguments
        is_kept = (is_plain and not is_argument) or is_target or re.fullmatch(_HARMLESS_WORD, word)
        name = re.match(r"""["']?[A-Z][A-Z_]*=(?=[^="'])""", word)
        pieces += [gap, found_operator or (word if is_kept else (name[0].lstrip("\"'") if name else "") + MASK)]
        operator = found_operator
    return "".join(pieces)


class _Document:
    def __init__(self, opening: re.Match[str]) -> None:
        self.delimiter = opening[2] or opening[3] or opening[4] or ""
        self.indentation = "\t" if opening[1] else ""
        self.is_code = bool(re.search(_RUNS_CODE, opening.string[: opening.start()]))


def _without_documents(command: str, keeps_code: bool = True) -> str:
    """A here-document is a file's contents, unless an interpreter runs it."""
    kept: list[str] = []
    awaited: list[_Document] = []
    for line in command.split("\n"):
        if not awaited:
            awaited = list(map(_Document, re.finditer(_DOCUMENT, re.sub(_ARITHMETIC, "0", line[:_READ]))))
        elif line.lstrip(awaited[0].indentation) == awaited[0].delimiter:
            del awaited[0]
        elif not (keeps_code and awaited[0].is_code):
            if kept[-1] != _LEFT_OUT:
                kept.append(_LEFT_OUT)
            continue
        kept.append(line)
    return "\n".join(kept)

"""The policy's patterns as Seatbelt filters.

Seatbelt's regular expressions are few: `(?:...)` silently never matches. So those of pathspec cannot be used.
"""

from __future__ import annotations

import re
import unicodedata

from guard.fence.seatbelt.filters import IS_FOLDER, NOTHING, Filter, all_of, any_of, negated, regex
from guard.policy.patterns import Patterns, compile_rule

ANY_FOLDERS, ANYTHING_BELOW = "(.*/)?", "(/.*)?"
_SPECIAL = "\\.^$*+?()[]{}|"
_PIECES = r"(?s)\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\*+|."
_PRINTABLE = [chr(code) for code in range(0x20, 0x7F) if chr(code) != "/"]
_NOT_PRINTABLE = "[^ -~]"


def quoted(text: str, folds_case: bool = False) -> str:
    """An expression for just this text, in either of the forms in which a Mac stores an accent."""
    return "".join(_character(character, folds_case) for character in unicodedata.normalize("NFC", text))


def _character(character: str, folds_case: bool) -> str:
    if character in _SPECIAL:
        return f"\\{character}"
    cases = {character}
    if folds_case:
        cases |= {other for other in (character.lower(), character.upper()) if len(other) == 1}
    forms = sorted(cases | {unicodedata.normalize("NFD", case) for case in cases})
    if len(forms) == 1:
        return character
    return f"[{''.join(forms)}]" if character.isascii() else f"({'|'.join(forms)})"


def _class(text: str, folds_case: bool) -> str:
    """The judge is asked about each character, so the two cannot read a class differently."""
    sample = Patterns([compile_rule(f"/x{text}x")], folds_case)
    candidates = dict.fromkeys([*_PRINTABLE, *(character for character in text if not character.isascii())])
    members = [character for character in candidates if sample.includes(f"x{character}x")]
    choices = [quoted(member, folds_case) for member in members if not (member.isascii() and member.isalnum())]
    if plain := "".join(member for member in members if member.isascii() and member.isalnum()):
        choices.append(f"[{plain}]")
    if text[1] in "!^":
        choices.append(_NOT_PRINTABLE)
    return f"({'|'.join(choices) or '//'})"  # no path has two slashes in a row


def _name(text: str, folds_case: bool) -> str:
    expression = ""
    for piece in re.findall(_PIECES, text):
        if piece[0] == "*":
            expression += "[^/]*"
        elif piece == "?":
            expression += "[^/]"
        elif piece[0] == "[" and len(piece) > 1:
            expression += _class(piece, folds_case)
        else:
            expression += quoted(piece[-1], folds_case)
    return expression


def covered_by(pattern: str, root: str, folds_case: bool) -> Filter:
    """The paths below the root that the pattern matches, with all that lies in them."""
    body = re.sub(r"(?<!\\) +$", "", pattern.removeprefix("!"))
    body = re.sub(r"(?<=/)\*\*/$", "*/", body)
    names = body.strip("/").split("/")
    is_folder_only = body.endswith("/")
    expression = f"^{quoted(root.rstrip('/'))}/"
    if "/" not in body.rstrip("/"):
        expression += ANY_FOLDERS
    while len(names) > 1 and names[-1] == "**":
        names.pop()
        is_folder_only = True
    for name in names[:-1]:
        expression += ANY_FOLDERS if name == "**" else f"{_name(name, folds_case)}/"
    expression += _name(names[-1], folds_case)
    if is_folder_only:
        return any_of([regex(f"{expression}/"), all_of([IS_FOLDER, regex(f"{expression}$")])])
    return regex(f"{expression}{ANYTHING_BELOW}$")


def included_by(patterns: Patterns, root: str, folds_case: bool) -> Filter:
    """The last rule that covers a path decides. Each rule is spelled once, to keep the profile small."""
    included = NOTHING
    for rule in patterns.rules:
        covered = covered_by(rule.text, root, folds_case)
        included = any_of([included, covered]) if rule.includes else all_of([included, negated(covered)])
    return included


def excluded_by(patterns: Patterns, root: str, folds_case: bool) -> Filter:
    """What any of the exclusions covers, even if a later rule includes it again."""
    return any_of(covered_by(rule.text, root, folds_case) for rule in patterns.rules if not rule.includes)

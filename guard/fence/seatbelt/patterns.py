"""The policy's patterns as Seatbelt filters.

Seatbelt's regular expressions are few: `(?:...)` silently never matches. So those of pathspec cannot be used.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from guard.fence.seatbelt.filters import IS_FOLDER, NOTHING, Filter, all_of, any_of, negated, regex
from guard.policy.pattern_syntax import compile_rule
from guard.policy.patterns import Patterns, Rule

ANY_FOLDERS, ANYTHING_BELOW = "(.*/)?", "(/.*)?"
_LONGEST_EXPRESSION = 950  # bytes, which leaves room for the ending within Seatbelt's 1,023
_INSTALLED_PACKAGES = ["node_modules/", "site-packages/"]  # where a name such as `*.pem` means nothing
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


def covered_by(texts: Iterable[str], root: str, folds_case: bool) -> Filter:
    """The paths below the root that any of the patterns matches, with all that lies in them."""
    groups: dict[tuple[bool, bool], list[str]] = {}
    for text in texts:
        body, is_anchored, is_folder_only = _translated(text, folds_case)
        groups.setdefault((is_anchored, is_folder_only), []).append(body)
    choices = []
    for (is_anchored, is_folder_only), bodies in groups.items():
        start = f"^{quoted(root.rstrip('/'))}/{'' if is_anchored else ANY_FOLDERS}"
        for expression in joined(start, bodies):
            if is_folder_only:
                choices += [regex(f"{expression}/"), all_of([IS_FOLDER, regex(f"{expression}$")])]
            else:
                choices.append(regex(f"{expression}{ANYTHING_BELOW}$"))
    return any_of(choices)


def joined(start: str, bodies: list[str]) -> Iterator[str]:
    """Yield few expressions that match `start` and then any of the bodies. Seatbelt limits each one's length."""
    room = _LONGEST_EXPRESSION - len(start.encode())
    chunks = [bodies[0]]
    for body in bodies[1:]:
        if len(f"{chunks[-1]}|{body}".encode()) > room:
            chunks.append(body)
        else:
            chunks[-1] += f"|{body}"
    return (f"{start}({chunk})" for chunk in chunks)


def _translated(pattern: str, folds_case: bool) -> tuple[str, bool, bool]:
    """Return the pattern's expression, whether it starts at the root, and whether it matches only folders."""
    body = re.sub(r"(?<!\\) +$", "", pattern.removeprefix("!"))
    body = re.sub(r"(?<=/)\*\*/$", "*/", body)
    names = body.strip("/").split("/")
    is_folder_only = body.endswith("/")
    while len(names) > 1 and names[-1] == "**":
        names.pop()
        is_folder_only = True
    folders = "".join(ANY_FOLDERS if name == "**" else f"{_name(name, folds_case)}/" for name in names[:-1])
    return folders + _name(names[-1], folds_case), "/" in body.rstrip("/"), is_folder_only


def held_by(rules: Iterable[Rule], root: str, folds_case: bool) -> Filter:
    """Where any of the rules holds: it covers the path, and none of its exceptions does."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for rule in rules:
        exceptions = [exception.text for exception in rule.exceptions]
        exceptions += _INSTALLED_PACKAGES if rule.lapses_in_output else []
        groups.setdefault(tuple(exceptions), []).append(rule.text)
    return any_of(
        all_of([covered_by(texts, root, folds_case), negated(covered_by(exceptions, root, folds_case))])
        for exceptions, texts in groups.items()
    )


def included_by(rules: Iterable[Rule], root: str, folds_case: bool) -> Filter:
    """The last rule that holds decides. Each rule is spelled once, to keep the profile small."""
    included = NOTHING
    for includes, run in groupby(rules, key=lambda rule: rule.includes):
        held = held_by(run, root, folds_case)
        included = any_of([included, held]) if includes else all_of([included, negated(held)])
    return included

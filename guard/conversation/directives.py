"""`@scope:` and `@grant:` in a prompt. What is quoted is mentioned, and not asked for."""

from __future__ import annotations

import re

SCOPE, GRANT = "scope", "grant"
_MENTION = r"(?i)(?<!\w)@(?:(?:scope|grant):|scopes:|scope[=：])"
_DIRECTIVE = r"""(?<![\w@"'])@(?P<kind>scope|grant):(?:"(?P<exact>[^"\n]+)"|(?P<word>[^\s`]*))"""
_MISSPELT_SCOPE = r"""(?<![\w@"'])@(?P<misspelt>scopes:|scope[=：])"""
_QUOTATIONS = (
    r"(?P<fence>```+|~~~+).*?(?:(?P=fence)|\Z)",
    r"(?P<ticks>``?)[^\n]*?(?P=ticks)",
    r"^[ \t]*>[^\n]*",
    r"<(?P<tag>[a-z][\w-]*)[^<>\n]*>.*?</(?P=tag)\b[^<>\n]*>",
    r'(?<![\w"])"(?:\\.|[^"\\])*"',
    r"(?<![\w'])'(?=\S)(?:[^'\n]|(?<=\w)'(?=\w))*'(?!\w)",
    r"“[^”]*”|„[^“”]*[“”]|«[^»]*»|‘[^’\n]*’",
    r"the user can instead reply with: [^\n]*",  # a block's own words, pasted
)
_CLOSING = {")": "(", "]": "[", "}": "{"}


class Directive:
    def __init__(self, kind: str, words: list[str]) -> None:
        self.kind = kind
        self.words = words


def directives_in(prompt: str) -> list[Directive]:
    if not re.search(_MENTION, prompt):
        return []
    found = []
    pattern = "|".join([_DIRECTIVE, _MISSPELT_SCOPE, *_QUOTATIONS])
    for match in re.finditer(pattern, prompt, re.IGNORECASE | re.MULTILINE | re.DOTALL):
        if match["misspelt"]:
            found.append(Directive(SCOPE, [""]))  # which is refused, so that the task does not run unpinned
        if not match["kind"]:
            continue
        words = [match["exact"]] if match["exact"] else _without_punctuation(match["word"]).split(",")
        directive = Directive(match["kind"].lower(), words)
        only_narrows = directive.kind == SCOPE and words != ["all"]
        if only_narrows or not _is_indented(prompt, match.start()):
            found.append(directive)
    return found


def has_quoted_directive(prompt: str) -> bool:
    return len(re.findall(_MENTION, prompt)) > len(directives_in(prompt))


def _is_indented(prompt: str, position: int) -> bool:
    """As pasted code or output is, below the first line."""
    start = prompt.rfind("\n", 0, position) + 1
    return bool(prompt[:start].strip()) and prompt.startswith(("    ", "\t"), start)


def _without_punctuation(word: str) -> str:
    """That of the sentence around it. A bracket that the word itself opens, as in `app/(shop)`, stays."""
    while word.strip(".") and not word.endswith("/.."):
        last = word[-1]
        is_stray_bracket = last in _CLOSING and word.count(last) > word.count(_CLOSING[last])
        if not (is_stray_bracket or last in ".,;:!?\"'”’»…。"):
            break
        word = word[:-1]
    return word

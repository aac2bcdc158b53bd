"""`@scope:`, `@grant:` and `@pause` in a prompt. What is quoted is mentioned, and not asked for."""

from __future__ import annotations

import re

SCOPE, GRANT, PAUSE = "scope", "grant", "pause"
_PAUSE = r"@pause(?![\w/@-]|\.\w)"
_MENTION = rf"(?i)(?<!\w)(?:@(?:(?:scope|grant):|scopes:|scope[=：])|{_PAUSE})"
_START = r"""(?<![\w@"'])"""
_DIRECTIVES = (
    rf"""{_START}@(?P<kind>scope|grant):(?:"(?P<exact>[^"\n]+)"|(?P<word>[^\s`]*))""",
    rf"{_START}(?<![/.])(?P<pause>{_PAUSE})(?:[:=](?P<length>[^\s`]*))?",
    rf"{_START}@(?P<misspelt>scopes:|scope[=：])",
)
_PASTE = r"(?is)<pasted_content\b[^<>\n]*>(.*?)(?:</pasted_content\b[^<>\n]*>|\Z)"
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
    def __init__(self, kind: str, words: list[str], opens_line: bool) -> None:
        self.kind = kind
        self.words = words
        self.opens_line = opens_line
        self.is_pasted = False

    @property
    def widens(self) -> bool:
        """True if it widens in any conversation. Any other typed `@scope:` widens only by replacing a pin."""
        if self.kind == PAUSE:
            return self.words != ["end"]
        return self.kind == GRANT or "all" in self.words


def directives_in(prompt: str) -> list[Directive]:
    """The directives that count: all that are typed, and from a paste those that can only narrow."""
    if not re.search(_MENTION, prompt):
        return []
    # Pastes are taken out first, or a quotation mark typed before one would pair with a mark inside it.
    in_pastes = [directive for text in re.findall(_PASTE, prompt) for directive in _unquoted(text)]
    pasted = [directive for directive in in_pastes if directive.kind == SCOPE and not directive.widens]
    for directive in pasted:
        directive.is_pasted = True
    return [*_unquoted(re.sub(_PASTE, "\n", prompt)), *pasted]


def _unquoted(text: str) -> list[Directive]:
    found = []
    for match in re.finditer("|".join([*_DIRECTIVES, *_QUOTATIONS]), text, re.IGNORECASE | re.MULTILINE | re.DOTALL):
        directive = _directive_at(text, match)
        if directive and not (directive.widens and _is_indented(text, match.start())):
            found.append(directive)
    return found


def _directive_at(prompt: str, match: re.Match[str]) -> Directive | None:
    before = prompt[: match.start()].rpartition("\n")[2]
    opens_line = not before.strip()
    if match["misspelt"]:
        return Directive(SCOPE, [""], opens_line)  # which is refused, so that the task does not run unpinned
    if match["pause"]:
        return Directive(PAUSE, [_without_punctuation(match["length"] or "").lower()], opens_line)
    if not match["kind"]:
        return None
    if match["exact"]:
        return Directive(match["kind"].lower(), [match["exact"]], opens_line)
    emphasis = before[len(before.rstrip("*")) :]  # whose other half is no wildcard
    words = _without_punctuation(_without_punctuation(match["word"]).removesuffix(emphasis)).split(",")
    return Directive(match["kind"].lower(), words, opens_line)


def has_quoted_directive(prompt: str) -> bool:
    return len(re.findall(_MENTION, prompt)) > len(directives_in(prompt))


def _is_indented(prompt: str, position: int) -> bool:
    """Whether the line is indented below the first one, as pasted code or output is."""
    start = prompt.rfind("\n", 0, position) + 1
    return bool(prompt[:start].strip()) and prompt.startswith(("    ", "\t"), start)


def _without_punctuation(word: str) -> str:
    """Drop the punctuation of the sentence around it. A bracket that it opens, as in `app/(shop)`, stays."""
    while word.strip(".") and not word.endswith("/.."):
        last = word[-1]
        is_stray_bracket = last in _CLOSING and word.count(last) > word.count(_CLOSING[last])
        if not (is_stray_bracket or last in ".,;:!?\"'”’»…。"):
            break
        word = word[:-1]
    return word

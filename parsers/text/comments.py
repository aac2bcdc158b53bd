"""JSON with comments, as Deno, Biome and some clients allow in their settings."""

import re

STRING_OR_COMMENT = r'(?s)"(?:[^"\\]|\\.)*"|(?P<comment>//[^\r\n]*|/\*.*?\*/)'


def without_comments(text: str) -> str:
    """Spaces take the comments' place, so that every position and line number stays."""

    def blank(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", match[0]) if match["comment"] else match[0]

    return re.sub(STRING_OR_COMMENT, blank, text)


def as_plain_json(text: str) -> str:
    """Without comments, and without the commas that VS Code allows before a closing bracket."""
    return re.sub(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])', lambda match: match[1] or " ", without_comments(text))

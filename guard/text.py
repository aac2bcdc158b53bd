"""Untrusted text, made safe to show."""


def printable(text: str, width: int = 0) -> str:
    """On one line, with control characters spelled out, and cut to the width if one is given."""
    if width and len(text) > width:
        text = text[: width - 1] + "…"
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"

"""Untrusted text, made safe to show."""


def printable(text: str, width: int = 0) -> str:
    """On one line, with control characters spelled out, and cut to the width if one is given."""
    if width and len(text) > width:
        text = text[: width - 1] + "…"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def printable_lines(lines: list[str]) -> str:
    return "\n".join(printable(line.strip()) for line in lines if line)


def joined(*texts: str) -> str:
    """The texts that are not empty, each starting a line."""
    return "\n".join(filter(None, texts))

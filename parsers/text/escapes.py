"""Backslash escapes, as `$'...'`, `printf` and `echo -e` read them."""

from __future__ import annotations

import os
import re

from parsers.text import holes

_SIMPLE = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))
_ESCAPE = r"(?s)\\(?:%s|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U([0-9a-fA-F]{1,8})|c(.)|(.))"


def decode_escapes(text: str, zero_led_octal: bool = False) -> str:
    if "\\" not in text:
        return text
    octal = "0([0-7]{0,3})" if zero_led_octal else "([0-7]{1,3})"
    # Escapes give bytes, and several of them may spell one character.
    decoded = re.sub(_ESCAPE % octal, _decode, text)
    return re.sub("[\udc80-\udcff]+", lambda found: holes.literal(os.fsdecode(os.fsencode(found[0]))), decoded)


def _decode(match: re.Match[str]) -> str:
    octal, byte, short, long, control, other = match.groups()
    if octal is not None or byte:
        return os.fsdecode(bytes([int(byte, 16) if byte else int(octal or "0", 8) & 0xFF]))
    if short or long:
        code = int(short or long, 16)
        return holes.literal(chr(code)) if code < 0xD800 or 0xE000 <= code < 0x110000 else "\ufffd"
    if control:
        return chr(ord(control.upper()[0]) & 0x1F)
    return _SIMPLE.get(other, match[0])

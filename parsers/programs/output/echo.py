"""echo, true and false."""

import re

from parsers.model.call import Call
from parsers.model.world import FAILED, OK, Status
from parsers.text import holes


def succeed(call: Call) -> Status:
    return OK


def fail(call: Call) -> Status:
    return FAILED


def echo(call: Call) -> Status:
    words, flags = list(call.arguments), ""
    while words and words[0].startswith("-") and re.fullmatch("-[neE]+", words[0]):
        flags += words.pop(0)
    text = " ".join(map(holes.as_field, words))
    if "n" not in flags:
        text += "\n"
    call.print(unescaped(text.partition("\\c")[0], zero_led_octal=True) if "e" in flags else text)
    return OK


def unescaped(text: str, zero_led_octal: bool = False) -> str:
    if "\\" not in text:
        return text
    from parsers.text.escapes import decode_escapes

    return decode_escapes(text, zero_led_octal=zero_led_octal)

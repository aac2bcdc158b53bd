"""One line of what `doctor` finds."""

from dataclasses import dataclass

OK, NOTE, FAIL = "ok", "note", "FAIL"


@dataclass(frozen=True)
class Check:
    level: str
    message: str
    fix: str = ""

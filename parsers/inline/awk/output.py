"""What a one-rule awk program prints, such as `!/vendor/ {print "rm " $2}`."""

from __future__ import annotations

import operator
import re

from parsers.model.streams import lines_of
from parsers.programs.output.filters import is_cut_exactly
from parsers.programs.output.printing import formatted
from parsers.text import holes
from parsers.text.escapes import decode_escapes
from parsers.text.posix_regex import compile_posix

_STRING = r'"(?:\\.|[^"\\])*"'
_REGEX = r"/((?:\\.|[^/\\])+)/"
_TERM = rf"{_STRING}|\$(?:\d{{1,3}}|NF)|NR|NF|\d{{1,9}}"
_RULE = rf"\s*((?>(?:{_STRING}|/(?:\\.|[^/\\])+/|[^{{}};])*))(?:\{{\s*(printf?)\s*((?>(?:{_TERM}|[\s,])*));?\s*\}})?\s*"
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"<=": operator.le, ">=": operator.ge}


def fields_of(line: str, separator: str | None) -> list[str]:
    return [line, *line.split(separator if separator != " " else None)]


def term_value(term: str, fields: list[str], number: int | None = None) -> str:
    if term[0] == '"':
        return decode_escapes(term[1:-1])
    if term[0] == "$":
        return fields[-1] if term == "$NF" else "".join(fields[int(term[1:]) :][:1])
    return {"NR": holes.DIGITS if number is None else str(number), "NF": str(len(fields) - 1)}.get(term, term)


def awk_output(code: str, separator: str | None, text: str) -> str | None:
    rule = re.fullmatch(_RULE, code)
    if not rule or len(separator or "") > 1 or re.search(r"BEGIN|END|getline|system", rule[1]):
        return None
    output = ""
    for number, marked in enumerate(lines_of(text), start=1):
        line = marked.removeprefix(holes.MAYBE)
        if not is_cut_exactly(line, separator or " "):
            return None
        fields, position = fields_of(line, separator), None if holes.MAYBE in text else number
        is_selected = _selects(rule[1].strip(), fields, position)
        if is_selected is False:
            continue
        items = [""]
        for term in re.findall(f"{_TERM}|,", rule[3] or "$0"):
            items[-1:] = [items[-1], ""] if term == "," else [items[-1] + term_value(term, fields, position)]
        printed = formatted(["--", *items]) if rule[2] == "printf" else " ".join(items) + "\n"
        if printed is None:
            return None
        output += holes.MAYBE * (is_selected is None or marked != line) + printed
    return output


def _selects(condition: str, fields: list[str], number: int | None) -> bool | None:
    if not condition or condition == "NF":
        return not condition or len(fields) > 1
    if search := re.fullmatch(rf"(?:(\$\d{{1,3}}|\$NF)\s*(!?)~\s*|(!?)\s*){_REGEX}", condition):
        subject, regex = term_value(search[1] or "$0", fields), compile_posix(search[4], is_extended=True)
        return (
            bool(regex.search(subject)) != bool(search[2] or search[3]) if regex and holes.is_known(subject) else None
        )
    if comparison := re.fullmatch(rf"({_TERM})\s*([=!<>]=|[<>])\s*({_TERM})", condition):
        sides = [term_value(term, fields, number) for term in (comparison[1], comparison[3])]
        if all(re.fullmatch("[0-9]{1,18}", side) for side in sides):
            return bool(_COMPARISONS[comparison[2]](*map(int, sides)))
        if '"' in condition and holes.is_known("".join(sides)):
            return bool(_COMPARISONS[comparison[2]](*sides))
    return None

"""What a one-rule awk program prints, such as `!/vendor/ {print "rm " $2}`."""

from __future__ import annotations

import operator
import re

from parsers.model import lines_of
from parsers.programs.output import lines
from parsers.programs.output.filters import is_cut_exactly
from parsers.programs.output.printers import formatted
from parsers.text import holes
from parsers.text.escapes import decode_escapes
from parsers.text.posix_regex import compile_posix

_STRING = r'"(?:\\.|[^"\\])*"'
_REGEX = r"/((?:\\.|[^/\\])+)/"
_FIELD = r"\$(?:\d{1,3}|NF|\(\s*NF\s*(?:-\s*\d{1,3}\s*)?\))"
_TERM = rf"{_STRING}|{_FIELD}|NR|NF|\d{{1,9}}"
_RULE = rf"\s*((?>(?:{_STRING}|/(?:\\.|[^/\\])+/|[^{{}};])*))(?:\{{\s*(printf?)\s*((?>(?:{_TERM}|[\s,])*));?\s*\}})?\s*"
_SETS_SEPARATOR = rf"\s*BEGIN\s*\{{\s*FS\s*=\s*({_STRING})[\s;]*\}}[\s;]*"
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt}
_COMPARISONS |= {"<=": operator.le, ">=": operator.ge}


def fields_of(line: str, separator: str | None) -> list[str]:
    return [line, *line.split(separator if separator != " " else None)]


def _exact_fields(line: str, separator: str | None) -> list[str] | None:
    """None if the separator is a regular expression, or an unknown piece of the line may hold it."""
    is_exact = len(separator or " ") == 1 and separator != "" and is_cut_exactly(line, separator or " ")
    return fields_of(line, separator) if is_exact else None


def term_value(term: str, fields: list[str], number: int | None = None) -> str:
    """`number` is that of the line, if it is known."""
    if term.startswith('"'):
        return decode_escapes(term[1:-1])
    if term.startswith("$") and "NF" in term:
        steps_back = int(re.sub(r"\D", "", term) or 0)
        return fields[-1 - steps_back] if steps_back < len(fields) else ""
    if term.startswith("$"):
        index = int(term[1:])
        return fields[index] if index < len(fields) else ""
    if term == "NR":
        return holes.DIGITS if number is None else str(number)
    return str(len(fields) - 1) if term == "NF" else term


def awk_output(code: str, separator: str | None, text: str) -> str | None:
    if setting := re.match(_SETS_SEPARATOR, code):
        separator, code = decode_escapes(setting[1][1:-1]), code[setting.end() :]
    rule = re.fullmatch(_RULE, code)
    if not code or not rule or re.search(r"BEGIN|END|getline|system", rule[1]):
        return None
    condition, statement, terms = rule.groups()
    has_line_numbers = holes.MAYBE not in text
    output = ""
    for count, marked in enumerate(lines_of(text), start=1):
        line = marked.removeprefix(holes.MAYBE)
        if (fields := _exact_fields(line, separator)) is None:
            return None
        number = count if has_line_numbers else None
        is_selected = _selects(condition.strip(), fields, number)
        if is_selected is False:
            continue
        printed = _printed(statement, terms or "$0", fields, number)
        if printed is None:
            return None
        is_sure = is_selected and marked == line
        output += printed if is_sure else holes.MAYBE + printed
    return output


def _printed(statement: str | None, terms: str, fields: list[str], number: int | None) -> str | None:
    items = [""]
    for term in re.findall(f"{_TERM}|,", terms):
        if term == ",":
            items.append("")
        else:
            items[-1] += term_value(term, fields, number)
    return formatted(["--", *items]) if statement == "printf" else " ".join(items) + "\n"


def _selects(condition: str, fields: list[str], number: int | None) -> bool | None:
    if not condition:
        return True
    if condition == "NF":
        return len(fields) > 1
    if search := re.fullmatch(rf"(?:({_FIELD})\s*(!?)~\s*|(!?)\s*){_REGEX}", condition):
        subject, regex = term_value(search[1] or "$0", fields), compile_posix(search[4], is_extended=True)
        is_found, is_negated = lines.search(regex, subject), bool(search[2] or search[3])
        return None if is_found is None else is_found != is_negated
    if comparison := re.fullmatch(rf"({_TERM})\s*([=!<>]=|[<>])\s*({_TERM})", condition):
        sides = [term_value(term, fields, number) for term in (comparison[1], comparison[3])]
        if all(re.fullmatch("[0-9]{1,18}", side) for side in sides):
            return bool(_COMPARISONS[comparison[2]](*map(int, sides)))
        if '"' in condition and holes.is_known("".join(sides)):
            return bool(_COMPARISONS[comparison[2]](*sides))
    return None

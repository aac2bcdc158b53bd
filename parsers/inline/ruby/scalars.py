"""The methods of Ruby's strings, symbols, numbers and regular expressions."""

from __future__ import annotations

import ast
import re
import shlex

from parsers.inline.common import strings
from parsers.inline.common.regexes import Match, Regex, keeps_name
from parsers.inline.engine import operators
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.values import Unknown, Value, is_known_text, list_like
from parsers.inline.ruby.messages import Message, MethodModel, remember_match
from parsers.inline.ruby.sequences import Range, each, part_of
from parsers.text import holes

_IN_PYTHON = {
    "strip": "strip",
    "lstrip": "lstrip",
    "rstrip": "rstrip",
    "downcase": "lower",
    "upcase": "upper",
    "capitalize": "capitalize",
    "delete_prefix": "removeprefix",
    "delete_suffix": "removesuffix",
    "split": "split",
    "partition": "partition",
    "rpartition": "rpartition",
}
_ARITHMETIC = {"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult(), "/": ast.FloorDiv(), "%": ast.Mod()}
_ARITHMETIC |= {"|": ast.BitOr(), "&": ast.BitAnd()}
_COMPARISONS = {"<": ast.Lt(), "<=": ast.LtE(), ">": ast.Gt(), ">=": ast.GtE()}


def _as_in_python(library: Library, text: str, given: Message) -> Value:
    result = strings.apply_method(library, text, _IN_PYTHON[given.name], given.positional[:1])
    while given.name == "split" and type(result) is list and result[-1:] == [""]:
        result.pop()
    return result if len(given.positional) < 2 else Unknown()


def _concatenate(library: Library, text: str, given: Message) -> Value:
    if not isinstance(given.get(0), str):
        library.may_fail_here()
    return text + "".join(given.texts())


def _chomp(library: Library, text: str, given: Message) -> Value:
    return text.removesuffix(given.text(0, default="\n"))


def lines_in(library: Library, text: str, given: Message) -> Value:
    keeps_ends = not library.truth(given.with_keywords().keyword("chomp"))
    return each(library, library.lines(text, keeps_ends), given)


def _has_affix(library: Library, text: str, given: Message) -> Value:
    name = "startswith" if given.name == "start_with?" else "endswith"
    return strings.apply_method(library, text, name, [given.positional])


def _as_regex(value: Value) -> Regex:
    if isinstance(value, Regex):
        return value
    return Regex(re.escape(value) if is_known_text(value) else Unknown(), 0)


def _substitute(library: Library, text: str, given: Message) -> Value:
    template = given.get(1)

    def replace(found: Match) -> str:
        remember_match(library, found)
        if given.block is not None:
            return library.text_of(given.run_block(found.group(0)))
        return re.sub(r"\\(\d|\\)", lambda field: _group_text(library, found, field[1]), library.text_of(template))

    if keeps_name(text, template):
        return holes.NAME
    result = _as_regex(given.get(0)).substitute(text, replace, is_global=given.name == "gsub")
    return given.escape() if isinstance(result, Unknown) else result


def _group_text(library: Library, found: Match, key: str) -> str:
    return library.text_of(found.group(int(key))) if key.isdigit() else key


def _search(library: Library, regex: Value, text: Value, given: Message) -> Value:
    found = remember_match(library, regex.search(text) if isinstance(regex, Regex) else Unknown())
    if given.block is not None:
        return given.escape()
    if isinstance(found, Match) and given.name != "match":
        return found.match.start() if given.name == "=~" else True
    return found


def _part(library: Library, text: str, given: Message) -> Value:
    index = given.get(0)
    if isinstance(index, Regex):
        found = index.search(text)
        return found.group(given.get(1, default=0)) if isinstance(found, Match) else found
    if isinstance(index, int) and len(given.positional) == 1:
        return library.interpreter.item(text, index)
    return part_of(text, given) if isinstance(index, int | Range) else Unknown()


def _to_integer(library: Library, text: str, given: Message) -> Value:
    return int(text) if re.fullmatch(r"-?[0-9]{1,12}", text) and not given.positional else holes.DIGITS


def _includes(library: Library, text: str, given: Message) -> Value:
    return given.get(0) in text if is_known_text(text) and is_known_text(given.get(0)) else Unknown()


def _padded(library: Library, text: str, given: Message) -> Value:
    return holes.NAME if holes.is_name(text) and given.get(1) == "0" else Unknown()


STRING_METHODS: dict[str, MethodModel] = dict.fromkeys(_IN_PYTHON, _as_in_python) | by_name(
    {
        "to_s to_str to_sym dup clone +@ -@ b encode force_encoding scrub": lambda lib, text, given: text,
        "+ << concat": _concatenate,
        "prepend": lambda lib, text, given: given.text(0) + text,
        "replace": lambda lib, text, given: given.text(0),
        "%": lambda lib, text, given: strings.interpolated(lib, text, given.get(0)),
        "chomp": _chomp,
        "lines each_line": lines_in,
        "start_with? end_with?": _has_affix,
        "include?": _includes,
        "empty?": lambda lib, text, given: not text if holes.is_known(text) else Unknown(),
        "size length": lambda lib, text, given: lib.length_of(text),
        "sub gsub": _substitute,
        "=~ match match?": lambda lib, text, given: _search(lib, given.get(0), text, given),
        "[] slice": _part,
        "to_i": _to_integer,
        "tr": lambda lib, text, given: strings.transliterated(text, given.text(0), given.text(1)),
        "rjust ljust": _padded,
        "shellescape": lambda lib, text, given: shlex.quote(text),
        "strftime": lambda lib, text, given: strings.date_text(given.text(0)),
    }
)
REGEX_METHODS: dict[str, MethodModel] = by_name(
    {"=~ === match match?": lambda lib, regex, given: _search(lib, regex, given.get(0), given)}
)
MATCH_METHODS: dict[str, MethodModel] = {
    "[]": lambda lib, found, given: found.group(given.get(0)),
    "to_s": lambda lib, found, given: found.group(0),
    "captures": lambda lib, found, given: list(found.match.groups()),
}


def _calculate(library: Library, number: Value, given: Message) -> Value:
    if not operators.is_number(given.get(0)):
        return Unknown()
    return operators.operate(library, _ARITHMETIC[given.name], number, given.get(0))


def _compare(library: Library, number: Value, given: Message) -> Value:
    return operators.compare(library, _COMPARISONS[given.name], number, given.get(0))


def _count(library: Library, number: Value, given: Message) -> Value:
    if given.name == "times":
        return each(library, Range(0, number, is_exclusive=True).items(), given)
    if given.name == "upto":
        return each(library, Range(number, given.get(0), is_exclusive=False).items(), given)
    numbers = Range(given.get(0), number, is_exclusive=False).items()
    return each(library, list_like(numbers, reversed(numbers)), given)


NUMBER_METHODS: dict[str, MethodModel] = (
    dict.fromkeys(_ARITHMETIC, _calculate)
    | dict.fromkeys(_COMPARISONS, _compare)
    | by_name(
        {
            "times upto downto": _count,
            "to_i round floor": lambda lib, number, given: number,
            "to_s": lambda lib, number, given: holes.NAME if given.positional else lib.text_of(number),
            "-@": lambda lib, number, given: -number if isinstance(number, int) else number,
            "succ next pred abs to_f **": lambda lib, number, given: holes.DIGITS,
        }
    )
)

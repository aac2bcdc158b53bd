"""argparse, as far as plain options and operands go. Any other attribute of its result is unknown."""

from __future__ import annotations

from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import Instance, Unknown, Value
from parsers.inline.python.resources import ArgumentParser
from parsers.programs.options import Options, Syntax
from parsers.text import holes


class _Declared:
    """One call of `add_argument`."""

    def __init__(self, given: Arguments) -> None:
        self.given = given
        self.names = given.texts() or ["?"]
        self.action = given.keyword_text("action")
        self.is_option = self.names[0].startswith("-")
        self.is_switch = self.action in ("store_true", "store_false", "count")

    def specification(self) -> str:
        spellings = "|".join(self.names)
        return spellings if self.is_switch else f"{spellings}="

    def destination(self) -> str:
        longest = next((name for name in self.names if name.startswith("--")), self.names[0])
        return self.given.keyword_text("dest", longest.lstrip("-").replace("-", "_"))

    def take_value(self, options: Options) -> Value:
        count = self.given.keyword("nargs")
        if self.is_switch:
            is_given = options.has(*self.names)
            return not is_given if self.action == "store_false" else is_given
        if self.action or (count and self.is_option):
            return Unknown()
        if self.is_option:
            value = options.value(*self.names)
            return self.given.keyword("default") if value is None else value
        if count in ("*", "+"):
            operands, options.operands = options.operands, []
            return operands or self.given.keyword("default", [])
        return options.operands.pop(0) if options.operands else self.given.keyword("default")


def parser_method(library: Library, parser: ArgumentParser, given: Arguments) -> Value:
    if given.name == "parse_args":
        is_readable = parser.is_plain and given.get(0) is None and not holes.open_hole("".join(library.argv))
        return _parse(library, parser) if is_readable else Unknown()
    if given.name.startswith("add_") and "group" in given.name:
        return parser
    if given.name == "add_argument":
        parser.declared.append(given)
    else:
        parser.is_plain = False
    return Unknown()


def _parse(library: Library, parser: ArgumentParser) -> Instance:
    declared = [_Declared(given) for given in parser.declared]
    specification = " ".join(argument.specification() for argument in declared if argument.is_option)
    options = Syntax(specification, abbreviates=True).scan(library.argv[1:])
    values = {}
    for argument in declared:
        value = argument.take_value(options)
        values[argument.destination()] = _converted(library, value, argument.given.keyword("type"))
    return Instance(values)


def _converted(library: Library, value: Value, convert: Value) -> Value:
    if convert and isinstance(value, list):
        return [library.interpreter.call(convert, [item]) for item in value]
    if convert and isinstance(value, str) and value != "-":
        return library.interpreter.call(convert, [value])
    return value

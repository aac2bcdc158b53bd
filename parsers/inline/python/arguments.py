"""argparse, as far as plain options and operands go. Any other attribute of its result is unknown."""

from __future__ import annotations

from parsers.inline.engine.values import (
    Instance,
    Resource,
    Unknown,
)
from parsers.inline.python.data import Arguments
from parsers.programs.options import Syntax
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value


def parser_method(library: Library, parser: Resource, given: Arguments) -> Value:

    if given.name == "add_argument":
        parser.state.append(given)
    elif given.name.startswith("add_") and "group" in given.name:
        return parser
    elif given.name != "parse_args":
        parser.state.append(None)
        return Unknown()
    if (
        given.name != "parse_args"
        or None in parser.state
        or given.get(0) is not None
        or holes.open_hole("".join(library.argv))
    ):
        return Unknown()
    spellings = [[library.text_of(name) for name in argument.positional] or ["?"] for argument in parser.state]
    switches = [argument.text(None, "action") in ("store_true", "store_false", "count") for argument in parser.state]
    syntax = " ".join(
        "|".join(names) + "=" * (not is_switch)
        for names, is_switch in zip(spellings, switches, strict=True)
        if names[0][:1] == "-"
    )
    options, values = Syntax(syntax, abbreviates=True).scan(library.argv[1:]), {}
    for argument, names, is_switch in zip(parser.state, spellings, switches, strict=True):
        count, action = argument.get(None, "nargs"), argument.text(None, "action")
        value: Value
        if is_switch:
            value = options.has(*names) != (action == "store_false")
        elif action or (count and names[0][:1] == "-"):
            value = Unknown()
        elif count in ("*", "+"):
            value, options.operands = options.operands or argument.get(None, "default", []), []
        else:
            value = (
                options.value(*names) if names[0][:1] == "-" else options.operands.pop(0) if options.operands else None
            )
            value = argument.get(None, "default") if value is None else value
        if (convert := argument.get(None, "type")) and isinstance(value, str | list) and value != "-":
            converted = [
                library.interpreter.call(convert, [item]) for item in ([value] if isinstance(value, str) else value)
            ]
            value = converted[0] if isinstance(value, str) else converted
        longest = next((name for name in names if name.startswith("--")), names[0])
        values[argument.text(None, "dest", longest.lstrip("-").replace("-", "_"))] = value
    return Instance(values)

"""Parameter expansion: all that bash's `${...}` can do."""

from __future__ import annotations

from parsers.shell import elements, pattern_edits, variables
from parsers.shell.syntax.tree import Parameter, Word
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

_ALL = ("@", "*")
_DEFAULTING = ("-", "=", "?", "+")


def expand_parameter(expander: Expanding, parameter: Parameter) -> str | list[str] | Word:
    """A text, the elements of `$@` or `${a[@]}`, or the operand that stands in for the value."""
    lists_names = parameter.operator == "*" or (parameter.prefix == "!" and parameter.operator == "@")
    if lists_names or not parameter.is_understood:
        return unknown(expander, parameter)
    selection = _selection(expander, parameter)
    if selection is None:
        return unknown(expander, parameter)
    items, whole = selection
    if parameter.prefix == "#":
        return _length(items, counts_items=whole is not None)
    if parameter.operator.endswith(_DEFAULTING):
        chosen = default(expander, parameter, items)
        if chosen is not None:
            return chosen
    elif parameter.operator == ":" and whole:
        items = slice_of(expander, parameter, items)
    elif parameter.operator:
        items = _transformed(expander, parameter, items)
    if whole is None:
        return "".join(items)
    if whole == "*" and parameter.quoted:
        return variables.text_of(expander.world, expander.state, "IFS")[:1].join(items)
    return items


def unknown(expander: Expanding, parameter: Parameter) -> str:
    expander.run_commands_in(parameter.operands)
    return expander.world.unknown(parameter.text)


def _selection(expander: Expanding, parameter: Parameter) -> tuple[list[str], str | None] | None:
    """The parameter's items (none if it is not set), and the `@` or `*` that asks for all of them."""
    name, index = parameter.name, parameter.index
    whole = index.text if index else name
    if whole in _ALL:
        array = variables.as_array(expander.lookup(name))
        return list(array if parameter.prefix == "!" else array.values()), whole
    if index:
        text = elements.element(expander, name, expander.key(name, expander.text(index)))
        if text and variables.is_wholly_unknown(text):
            text = expander.world.unknown(parameter.text)
    else:
        text = variables.scalar(expander.lookup(name))
    if parameter.prefix == "!":
        return _indirect(expander, name, text or "")
    return ([] if text is None else [text]), None


def _indirect(expander: Expanding, name: str, target: str) -> tuple[list[str], str | None] | None:
    """`${!name}`. Of a reference, it gives the name that is referred to."""
    referent = variables.referent(expander.state, name)
    if referent != name:
        return [referent], None
    if not (target.partition("[")[0].isidentifier() or target.isdigit()):
        return None
    value = expander.lookup(target)
    if target.endswith(("[@]", "[*]")):
        return list(variables.as_array(value).values()), target[-2]
    text = variables.scalar(value)
    return ([] if text is None else [text]), None


def _length(items: list[str], counts_items: bool) -> str:
    if not all(map(holes.is_known, items)):
        return holes.DIGITS
    return str(len(items) if counts_items else len("".join(items)))


def default(expander: Expanding, parameter: Parameter, items: list[str]) -> str | Word | None:
    """What `${name:-word}` and its like give. None when the parameter's own value is used."""
    text, operator, operand = "".join(items), parameter.operator, parameter.operands[0]
    if operator.endswith("?"):
        if not text or holes.may_be_empty(text):
            expander.world.likely_failures += 1
        return None
    if holes.may_be_empty(text):
        return unknown(expander, parameter)
    is_set = bool(text) if operator.startswith(":") else bool(items)
    if operator.endswith("+"):
        return operand if is_set else ""
    if is_set:
        return None
    if operator.endswith("-"):
        return operand
    expander.assign(parameter.name, expander.text(operand))
    return variables.scalar(expander.lookup(parameter.name)) or ""


def slice_of(expander: Expanding, parameter: Parameter, items: list[str]) -> list[str]:
    """`${array[@]:offset:length}`. The positional parameters count from `$0`."""
    if parameter.name in _ALL:
        items = [expander.state.parameters[0], *items]
    span = span_of(expander, parameter, len(items))
    if span is None or variables.has_doubtful_item(items):
        return [expander.world.unknown(parameter.text)]
    return items[span]


def span_of(expander: Expanding, parameter: Parameter, size: int) -> slice | None:
    start, *rest = (expander.number(operand) for operand in parameter.operands)
    if start is None or None in rest:
        return None
    if start < 0:
        start = size + start if size + start >= 0 else size
    length = rest[0] if rest else None
    return slice(start, length if length is None or length < 0 else start + length)


def substring(expander: Expanding, parameter: Parameter, text: str) -> str | None:
    span = span_of(expander, parameter, len(text))
    if not holes.is_known(text):
        return holes.NAME if holes.is_name(text) else None
    return None if span is None else text[span]


def _transformed(expander: Expanding, parameter: Parameter, items: list[str]) -> list[str]:
    operator, operands = parameter.operator, parameter.operands
    texts = list(map(holes.assume_present, items))
    if operator == ":":
        results = [substring(expander, parameter, text) for text in texts]
    elif operator == "@" and operands[0].text == "P":
        results = [_as_prompt(expander, text) for text in texts]
    elif operator[0] in "#%":
        pattern = expander.pattern(operands[0])
        results = [pattern_edits.trimmed(text, operator, pattern) for text in texts]
    elif operator[0] == "/":
        pattern = expander.pattern(operands[0])
        replacement = expander.pieces(operands[1]) if len(operands) > 1 else []
        results = [pattern_edits.replaced(text, operator, pattern, replacement) for text in texts]
    else:
        operation = operator + expander.text(operands[0])
        results = [_respelled(text, operation) for text in texts]
    return [expander.world.unknown(parameter.text) if result is None else result for result in results]


def _as_prompt(expander: Expanding, text: str) -> str | None:
    expanded = expander.expand_again(text)
    return None if "\\" in text else expanded


def _respelled(text: str, operation: str) -> str | None:
    if not holes.is_known(text):
        return holes.NAME if holes.is_name(text) else None
    if operation in ("^^", "@U"):
        return text.upper()
    if operation in (",,", "@L"):
        return text.lower()
    if operation in ("^", "@u"):
        return text[:1].upper() + text[1:]
    if operation == ",":
        return text[:1].lower() + text[1:]
    return pattern_edits.single_quoted(text) if operation == "@Q" else None

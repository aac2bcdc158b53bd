"""`name=value`, `name[index]+=value` and `name=(words)`, as bash performs them."""

from __future__ import annotations

import re

from parsers.shell import variables
from parsers.shell.elements import in_order
from parsers.shell.state import Attribute
from parsers.shell.syntax.tree import ArrayLiteral, Assignment, Parameter, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding


def perform(expander: Expanding, assignment: Assignment) -> bool:
    """Says whether the variable took the value."""
    name, word = assignment.name, assignment.value
    start_from_nothing(expander, assignment)
    if word.parts and isinstance(literal := word.parts[0], ArrayLiteral):
        earlier = variables.as_array(expander.lookup(name)) if assignment.appends else {}
        return expander.assign(name, filled(expander, name, earlier, literal.items))
    key = expander.key(name, expander.text(assignment.index)) if assignment.index else None
    text = expander.text(word, is_assignment=True)
    if assignment.appends:
        text = appended(expander, name, key, text)
    return expander.assign(name, text, key)


def start_from_nothing(expander: Expanding, assignment: Assignment) -> None:
    """`LIST="$LIST more"` is meant to, so the variable is not taken for one that only the agent's shell has."""
    name, parts = assignment.name, assignment.value.parts
    starts_with_itself = bool(parts) and isinstance(parts[0], Parameter) and parts[0].name == name
    if starts_with_itself and variables.is_unheard_of(expander.world, expander.state, name):
        variables.unset(expander.state, name)


def has_attribute(expander: Expanding, name: str, attribute: str) -> bool:
    state = expander.state
    return attribute in variables.attributes_of(expander.world, state, variables.referent(state, name))


def appended(expander: Expanding, name: str, key: str | None, text: str) -> str:
    earlier = variables.as_array(expander.lookup(name)).get("0" if key is None else key, "")
    if has_attribute(expander, name, Attribute.INTEGER):
        return f"{earlier or 0}+({text or 0})"
    return earlier + text


def names_key(item: Word) -> bool:
    """Whether the word in an array's parentheses is `[key]=value`."""
    return item.text.startswith("[") and re.match(r"(?s)\[.*\]\+?=", item.text) is not None


def filled(expander: Expanding, name: str, earlier: dict[str, str], items: list[Word]) -> dict[str, str]:
    array = dict(earlier)
    if has_attribute(expander, name, Attribute.ASSOCIATIVE) and not any(map(names_key, items)):
        texts = [expander.text(item) for item in items]
        return array | dict(zip(texts[::2], [*texts[1::2], ""], strict=False))
    position = max((int(key) + 1 for key in array if key.isascii() and key.isdigit()), default=0)
    for item in items:
        if names_key(item):
            key = _set_named(expander, name, array, item)
            position = int(key) + 1 if key.isascii() and key.isdigit() else position
            continue
        for value in expander.fields([item]):
            array[str(position)] = value
            position += 1
    is_indexed = not has_attribute(expander, name, Attribute.ASSOCIATIVE)
    return in_order(array) if is_indexed else array


def _set_named(expander: Expanding, name: str, array: dict[str, str], item: Word) -> str:
    subscript, operator, value = re.split(r"\](\+?=)", expander.text(item)[1:] + "]=", maxsplit=1)
    key = expander.key(name, subscript)
    earlier = array.get(key, "") if operator == "+=" else ""
    array[key] = earlier + value.removesuffix("]=")
    return key

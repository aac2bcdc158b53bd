"""The elements of arrays, and what a variable's attributes do to a value that it is given."""

from __future__ import annotations

from parsers.shell import variables
from parsers.shell.state import Attribute, Value
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding


def locate(expander: Expanding, spelled: str) -> tuple[str, str | None]:
    """The variable and key that a text such as `list[$i]` names. The shell expands the subscript only now."""
    name, bracket, subscript = spelled.partition("[")
    if not bracket or not subscript.endswith("]"):
        return spelled, None
    subscript = expander.expand_again(subscript[:-1])
    if len(subscript) > 1 and subscript[0] == subscript[-1] and subscript[0] in "'\"":
        subscript = subscript[1:-1]
    return variables.referent(expander.state, name), expander.key(name, subscript)


def read_element(expander: Expanding, spelled: str) -> Value:
    if spelled.endswith(("[@]", "[*]")):
        return expander.lookup(spelled[:-3])
    name, key = locate(expander, spelled)
    return None if key is None else element(expander, name, key)


def element(expander: Expanding, name: str, key: str) -> str | None:
    value = expander.lookup(name)
    array = variables.as_array(value)
    spelling = f"${{{name}[...]}}"
    if not (variables.has_exact_keys(array) and holes.is_known(key)):
        return holes.DIGITS if value == holes.DIGITS else expander.world.unknown(spelling)
    is_by_name = Attribute.ASSOCIATIVE in variables.attributes_of(expander.world, expander.state, name)
    if is_by_name or key not in array:
        return array.get(key)
    return variables.item_at(expander.world, list(array.values()), list(array).index(key), spelling)


def assign_with_attributes(expander: Expanding, name: str, value: Value, key: str | None) -> bool:
    world, state = expander.world, expander.state
    if key is None:
        name, key = locate(expander, name)
    attributes = variables.attributes_of(world, state, name)
    if Attribute.READONLY in attributes:
        return False
    current = variables.value_of(world, state, name)
    if isinstance(value, dict):
        value = {place: _converted(expander, name, attributes, item) for place, item in value.items()}
    elif value is not None:
        value = _converted(expander, name, attributes, value)
        if key is not None or isinstance(current, dict):
            value = variables.as_array(current) | {"0" if key is None else key: value}
    if isinstance(value, dict) and Attribute.ASSOCIATIVE not in attributes:
        value = in_order(value, is_unique=Attribute.UNIQUE in attributes)
    variables.store(world, state, name, value)
    return True


def in_order(array: dict[str, str], is_unique: bool = False) -> dict[str, str]:
    """An indexed array lists its elements by number, whenever they were set."""
    if is_unique:
        return variables.array_of(list(dict.fromkeys(array.values())))
    if all(key.isascii() and key.isdigit() for key in array):
        return dict(sorted(array.items(), key=lambda item: int(item[0])))
    return array


def _converted(expander: Expanding, name: str, attributes: frozenset[str], text: str) -> str:
    if Attribute.UNMODELLED in attributes:
        return expander.world.unknown(f"${name}, whose attributes are not followed")
    if Attribute.INTEGER in attributes:
        number = expander.calculate(text)
        return holes.DIGITS if number is None else str(number)
    if Attribute.LOWER_CASE in attributes:
        return text.lower()
    if Attribute.UPPER_CASE in attributes:
        return text.upper()
    if Attribute.CAPITALISED in attributes:
        return text.capitalize()
    return text

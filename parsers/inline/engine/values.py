"""The values of the abstract interpreter. Strings, numbers, lists and dictionaries stand for themselves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from parsers.model.streams import Stream

    Value = Any

MOST_CHOICES = 24


class Unknown:
    """`origin` is the dotted name that it came from, if any; `text` is how the code spelled it."""

    def __init__(self, text: str = "", origin: str = "") -> None:
        self.text = text
        self.origin = origin


class Either:
    def __init__(self, choices: list[Value]) -> None:
        self.choices = choices


class Reference:
    """A module, or something in one, by its dotted name."""

    def __init__(self, name: str) -> None:
        self.name = name


class PathValue:
    def __init__(self, text: str) -> None:
        self.text = text


class Resource:
    """An open file, archive, database or the like."""

    def __init__(self, kind: str, path: str = "", stream: Stream | None = None) -> None:
        self.kind = kind
        self.path = path
        self.stream = stream
        self.state: list[Value] = []


class Scope:
    def __init__(self, parent: Scope | None) -> None:
        self.parent = parent
        self.names: dict[str, Value] = {}
        self.module: str = parent.module if parent else ""  # the imported file that it belongs to
        self.outer_names: set[str] = set()  # declared global or nonlocal

    def holder(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.parent
        return scope


class Function:
    def __init__(self, node: Any, scope: Scope, defaults: dict[str, Value]) -> None:
        self.node = node
        self.scope = scope
        self.defaults = defaults
        self.binding = ""  # `property` or `classmethod`


class Instance:
    """An object or a class of the code's own. `parents` are where else its attributes are found."""

    def __init__(self, attributes: dict[str, Value], parents: Sequence[Value] = (), is_class: bool = False) -> None:
        self.attributes = attributes
        self.parents = parents
        self.is_class = is_class

    def find(self, name: str) -> Value:
        if name in self.attributes:
            return self.attributes[name]
        found = (parent.find(name) for parent in self.parents if isinstance(parent, Instance))
        return next((value for value in found if not isinstance(value, Unknown)), Unknown())


class Method:
    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver = receiver
        self.name = name


class Partial:
    def __init__(self, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> None:
        self.function = function
        self.arguments = arguments
        self.keywords = keywords


class Unordered(list["Value"]):
    """A list of which some items may be absent or stand for several, so that positions and length mean nothing."""


class Defaulting(dict["Value", "Value"]):
    """A `defaultdict`."""

    make: Value


class Stepwise:
    """Items that are worked out as a loop asks for them."""

    def __init__(self, items: Callable[[], Iterator[Value]]) -> None:
        self.items = items


def either(values: Sequence[Value]) -> Value:
    choices: list[Value] = []
    for value in values:
        for choice in value.choices if isinstance(value, Either) else [value]:
            if not any(is_same(choice, other) for other in choices):
                choices.append(choice)
            if len(choices) > MOST_CHOICES:
                return Unknown()
    return choices[0] if len(choices) == 1 else Either(choices) if choices else Unknown()


def is_same(one: Value, other: Value) -> bool:
    if one is other or (isinstance(one, Unknown) and isinstance(other, Unknown)):
        return True
    if isinstance(one, PathValue) and isinstance(other, PathValue):
        return one.text == other.text
    if isinstance(one, Either) and isinstance(other, Either):
        return len(one.choices) == len(other.choices) and all(map(is_same, one.choices, other.choices))
    return type(one) is type(other) and isinstance(one, str | int | float) and one == other


def for_each_choice(values: Sequence[Value], action: Callable[..., Value]) -> Value:
    """Apply the action to every combination of the values' choices."""
    if not any(isinstance(value, Either) for value in values):
        return action(*values)
    choices = [value.choices if isinstance(value, Either) else [value] for value in values]
    combinations = 1
    for index, options in enumerate(choices):
        combinations *= len(options)
        if combinations > MOST_CHOICES * 4:
            choices[index] = [Unknown()] if len(options) > 1 else options
    return either([action(*combination) for combination in product(*choices)])


def is_plain(value: Value) -> bool:
    """Whether it is wholly known, so that the language's own operations can be applied to it."""
    if isinstance(value, str):
        return holes.is_known(value)
    if isinstance(value, list | tuple):
        return type(value) is not Unordered and all(isinstance(item, str | int) and is_plain(item) for item in value)
    return value is None or isinstance(value, int | float)


def truth(value: Value) -> bool | None:
    if isinstance(value, Either):
        answers = {truth(choice) for choice in value.choices}
        return answers.pop() if len(answers) == 1 else None
    if isinstance(value, Unknown | Unordered | Reference | Method):
        return None
    if isinstance(value, str) and value and all(map(holes.is_hole, value)):
        return None
    return bool(value)

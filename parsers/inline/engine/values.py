"""The values of the abstract interpreter. Strings, numbers, lists and dictionaries stand for themselves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import product

from parsers.model import Stream
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Value: TypeAlias = Any
else:
    Value = object

MOST_CHOICES = 24
MOST_COMBINATIONS = 96
ANY_KEYWORD = "**"  # among a call's keywords, it stands for those whose names are not known


class Bytes(str):
    """Python's `bytes`, where they are sure to be. What is read or worked out is a plain `str` in either case."""


_EQUAL_BY_VALUE = {str, int, bool, float, Bytes}


class Unknown:
    """`origin` is the dotted name that it came from, if any; `text` is how the code spelled it."""

    def __init__(self, text: str = "", origin: str = "") -> None:
        self.text = text
        self.origin = origin


class Either:
    def __init__(self, choices: list[Value]) -> None:
        self.choices = choices


class Failure:
    """The outcome of a callback or an `async` function that surely ends in an error: a rejected promise."""

    def __init__(self, error: Value) -> None:
        self.error = error


class Reference:
    """A module, or something in one, by its dotted name."""

    def __init__(self, name: str) -> None:
        self.name = name


class PathValue:
    def __init__(self, text: str) -> None:
        self.text = text


class Resource:
    """An object of a library's. Unless a subclass says more, using it changes no file that was not judged already."""

    def __init__(self, path: str = "") -> None:
        self.path = path


class Reader(Resource):
    """A file that is open for reading. The path `-` is standard input."""


class TextReader(Resource):
    """Reads text that is in no file, such as a command's output."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


class Writer(Resource):
    def __init__(self, path: str, stream: Stream) -> None:
        super().__init__(path)
        self.stream = stream


class Moment(Resource):
    """A date and time."""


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


class Binding(Enum):
    """What a function of a class gives when it is looked up."""

    METHOD = "itself, with the object as its first argument"
    CLASS_METHOD = "itself, with the class as its first argument"
    PROPERTY = "its result"


class Function:
    def __init__(self, node: Value, scope: Scope, defaults: dict[str, Value]) -> None:
        self.node = node
        self.scope = scope
        self.defaults = defaults
        self.binding = Binding.METHOD
        self.may_hide_errors = False  # the function is asynchronous, or wrapped by code that we cannot see
        self.is_manager = False  # a generator under `contextlib.contextmanager`


class Native:
    """A function that a library makes and hands to the code, such as a promise's `resolve`."""

    def __init__(self, run: Callable[[list[Value]], Value]) -> None:
        self.run = run


class Instance:
    """An object or a class of the code's own. `parents` are where else its attributes are found."""

    def __init__(self, attributes: dict[str, Value], parents: Sequence[Value] = (), is_class: bool = False) -> None:
        self.attributes = attributes
        self.parents = list(parents)
        self.is_class = is_class

    def find(self, name: str) -> Value:
        if name in self.attributes:
            return self.attributes[name]
        for parent in self.parents:
            if isinstance(parent, Instance) and not isinstance(found := parent.find(name), Unknown):
                return found
        return Unknown()


class Method:
    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver = receiver
        self.name = name


class Partial:
    def __init__(self, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> None:
        self.function = function
        self.arguments = arguments
        self.keywords = keywords


class PendingManager(Partial):
    """The call of a generator under `contextlib.contextmanager`, which runs only once it is entered."""


class Unordered(list[Value]):
    """A list of which some items may be absent or stand for several, so that positions and length mean nothing."""


class Shuffled(list[Value]):
    """A list whose items are sure but whose order is not: a set, or what is made from one."""


class Defaulting(dict[Value, Value]):
    """A `defaultdict`."""

    make: Value


class Stepwise:
    """Items that are worked out as a loop asks for them."""

    def __init__(self, items: Callable[[], Iterator[Value]]) -> None:
        self.items = items


def choices_of(value: Value) -> list[Value]:
    return value.choices if isinstance(value, Either) else [value]


def either(values: Iterable[Value]) -> Value:
    """One value that stands for any of these."""
    distinct: dict[object, Value] = {}
    for value in values:
        for choice in choices_of(value):
            distinct.setdefault(_identity(choice), choice)
        if len(distinct) > MOST_CHOICES:
            return Unknown()
    choices = list(distinct.values())
    if not choices:
        return Unknown()
    return choices[0] if len(choices) == 1 else Either(choices)


def is_same(one: Value, other: Value) -> bool:
    return one is other or _identity(one) == _identity(other)


def _identity(value: Value) -> object:
    """Equal for values that count as the same."""
    kind = type(value)
    if kind is Unknown:
        return Unknown
    if kind in _EQUAL_BY_VALUE:
        return kind, value
    if kind is PathValue:
        return PathValue, value.text
    if kind is Either:
        return Either, *map(_identity, value.choices)
    return id(value)


def for_each_choice(values: Sequence[Value], action: Callable[..., Value]) -> Value:
    """Apply the action to every combination of the values' choices."""
    if Either not in map(type, values):
        return action(*values)
    columns = []
    combinations = 1
    for choices in map(choices_of, values):
        combinations *= len(choices)
        is_too_many = combinations > MOST_COMBINATIONS and len(choices) > 1
        columns.append([Unknown()] if is_too_many else choices)
    return either([action(*combination) for combination in product(*columns)])


def is_plain(value: Value) -> bool:
    """Whether the value is wholly known, so that the language's own operations can be applied to it."""
    if isinstance(value, str):
        return holes.is_known(value)
    if isinstance(value, list | tuple):
        return type(value) is not Unordered and all(isinstance(item, str | int) and is_plain(item) for item in value)
    return value is None or isinstance(value, int | float)


def is_known_text(value: Value) -> bool:
    return isinstance(value, str) and holes.is_known(value)


def has_positions(value: Value) -> bool:
    """Whether the value is a list or a text whose length and indexes can be relied on."""
    return type(value) is list or is_known_text(value)


def list_like(model: Value, items: Iterable[Value]) -> list[Value]:
    """The items, which were derived one by one from the model's, and are as sure of their places."""
    return type(model)(items) if isinstance(model, Unordered | Shuffled) else list(items)


def as_set(items: list[Value]) -> list[Value]:
    """Make a set, whose size is sure only if it is known which items are equal."""
    keys = [item.text if isinstance(item, PathValue) else item for item in items]
    if isinstance(items, Unordered) or not all(map(is_plain, keys)):
        return Unordered(items)
    distinct = {(type(item), repr(key)): item for item, key in zip(items, keys, strict=True)}
    return Shuffled(distinct.values())


def concatenated(parts: Sequence[list[Value]]) -> list[Value]:
    items: list[Value] = []
    for part in parts:
        if isinstance(part, Unordered) and not isinstance(items, Unordered):
            items = Unordered(items)
        elif isinstance(part, Shuffled) and type(items) is list:
            items = Shuffled(items)
        items += part
    return items


def as_value(answer: bool | None) -> Value:
    return Unknown() if answer is None else answer

"""A method call, which is all that Ruby code does."""

from __future__ import annotations

from collections.abc import Callable

from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import Either, Unknown, Value, list_like

# A method or a block takes one list of arguments. A method also takes these two keywords.
BLOCK = "<block>"
SELF = "self"
LAST_MATCH = "$~"


class Message(Arguments):
    def __init__(self, library: Library, name: str, positional: list[Value], block: Value = None) -> None:
        super().__init__(library, name, positional, {})
        self.block = block

    def with_keywords(self) -> Message:
        """The same, with a hash at the end taken as keywords."""
        if not self.positional or not isinstance(self.positional[-1], dict):
            return self
        message = Message(self._library, self.name, self.positional[:-1], self.block)
        message.keywords = self.positional[-1]
        return message

    def run_block(self, *arguments: Value) -> Value:
        return run_block(self._library, self.block, list(arguments))

    def to_block(self, value: Value) -> Value:
        """As `File.open` does: with a block, its result, and without one, the value."""
        return value if self.block is None else self.run_block(value)

    def paths(self, index: int) -> list[str]:
        """An argument that is one path or a list of them."""
        return paths_in(self._library, self.get(index, default=Unknown()))

    def escape(self) -> Value:
        return self._library.interpreter.escape([*self.all(), self.block])


FunctionModel = Callable[[Library, Message], Value]
MethodModel = Callable[[Library, Value, Message], Value]


def paths_in(library: Library, value: Value) -> list[str]:
    """Each path in nested lists."""
    if isinstance(value, Either):
        library.may_fail_here()  # a change to any one of them is not sure
        return [path for choice in value.choices for path in paths_in(library, choice)]
    if isinstance(value, list):
        return [path for item in value for path in paths_in(library, item)]
    return [library.text_of(value)]


def send(library: Library, receiver: Value, name: str, arguments: list[Value], block: Value = None) -> Value:
    def send_chosen(chosen: Value, *values: Value) -> Value:
        return library.call_method(chosen, name, list_like(arguments, [*values, *whole]), {BLOCK: block})

    # An item is set once, to any of the value's choices.
    whole = arguments[-1:] if name == "[]=" else []
    return library.interpreter.with_each_choice([receiver, *arguments[: len(arguments) - len(whole)]], send_chosen)


def run_block(library: Library, block: Value, arguments: list[Value]) -> Value:
    if isinstance(block, str) and arguments:  # as in `&:delete`
        return send(library, arguments[0], block, arguments[1:])
    return library.interpreter.call(block, [arguments])


def remember_match(library: Library, found: Value) -> Value:
    library.interpreter.globals.names[LAST_MATCH] = found
    return found

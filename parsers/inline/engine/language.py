"""What the interpreter asks of a language. The answers here are those that most languages share."""

from __future__ import annotations

from collections.abc import Callable

from parsers.inline.engine.process import Process
from parsers.inline.engine.values import (
    Either,
    Failure,
    Instance,
    Method,
    Reader,
    Reference,
    Stepwise,
    Unknown,
    Unordered,
    Value,
    choices_of,
    concatenated,
    either,
    is_known_text,
    is_plain,
)
from parsers.model import Branch, leads_to
from parsers.model.call import Call
from parsers.text import holes

LONGEST_SPELLED = 64  # characters of a string that is looped over
_OF_UNKNOWN_TRUTH = (Unknown, Reference, Method, Failure)


class Language(Process):
    environment_name = ""  # of the reference whose items are the environment's variables
    refuses_unset_variables = False  # as items of that reference
    refuses_surplus_arguments = False  # in a call of the code's own function
    methods_of_methods: tuple[str, ...] = ()  # such as JavaScript's `call`

    def __init__(self, call: Call, argv: list[str], language: str) -> None:
        super().__init__(call, argv, language)
        self.star_imports: list[str] = []
        # By identity, each list or dictionary whose size has changed, with the branches on which it did.
        self._resized: dict[int, tuple[Value, set[Branch]]] = {}
        # By identity, each list that is a `View` of another container.
        self.views: dict[int, tuple[Value, Value]] = {}
        self.stand_ins: set[tuple[int, int]] = set()  # a list's identity and a position; see `replace_some`

    def key_in(self, table: dict[Value, Value], key: Value) -> Value:
        """The form in which the table holds that key."""
        return key

    def global_name(self, name: str) -> Value:
        """A name that the code has not defined."""
        return self.reference(name)

    def reference(self, name: str) -> Value:
        return Reference(name)

    def imported(self, module: str) -> Instance | None:
        """Gives the module's names, if it is one of the project's own and can be read."""
        return None

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Call a `Reference`."""
        raise NotImplementedError

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        """Call a `Method`."""
        raise NotImplementedError

    def writes(self, function: Reference | Method) -> bool:
        """Whether calling it may write."""
        return False

    def attribute(self, owner: Value, name: str) -> Value:
        return Method(owner, name)

    def manage(self, manager: Value, body: Callable[[Value], None]) -> None:
        """Run a `with` statement. The body takes what `as` binds."""
        raise NotImplementedError

    def formatted(self, value: Value, specification: Value) -> Value:
        """A field of a formatted string."""
        return Unknown()

    def interpolated(self, template: str, operand: Value) -> Value:
        """The `%` operator on a string."""
        return Unknown()

    def item(self, name: str, key: Value) -> Value:
        """An item of a `Reference`."""
        if name == self.environment_name:
            return self._variable_as_item(key)
        if isinstance(key, str) and key.isidentifier():
            return self.reference(f"{name}.{key}")
        return Unknown()

    def _variable_as_item(self, name: Value) -> Value:
        choices = choices_of(self.variable(name, None))
        if None in choices and self.refuses_unset_variables:
            self.may_fail_here()
            return either(choice for choice in choices if choice is not None)
        return self.variable(name, Unknown())

    def store(self, name: str, key: Value, value: Value) -> None:
        if name == self.environment_name:
            self.set_variable(key, value)

    def truth(self, value: Value) -> bool | None:
        if isinstance(value, Either):
            answers = {self.truth(choice) for choice in value.choices}
            return answers.pop() if len(answers) == 1 else None
        if isinstance(value, _OF_UNKNOWN_TRUTH):
            return None
        return self.truth_of_known(value)

    def truth_of_known(self, value: Value) -> bool | None:
        if isinstance(value, list | dict) and not self.has_sure_size(value):
            return None
        if isinstance(value, str) and value and all(map(holes.is_hole, value)):
            return None
        return bool(value)

    def note_resizing(self, container: Value) -> None:
        """A container is changed in place, so it keeps what was done to it on a branch that may not be taken."""
        if branch := self.world.disk.branch:
            self._resized.setdefault(id(container), (container, set()))[1].add(branch)

    def has_sure_size(self, container: Value) -> bool:
        if isinstance(container, Unordered):
            return False
        if id(container) not in self._resized:
            return True
        _, branches = self._resized[id(container)]
        return all(leads_to(branch, self.world.disk.branch) for branch in branches)

    def extend(self, items: list[Value], more: list[Value]) -> None:
        self.note_resizing(items)
        if isinstance(more, Unordered):
            self.forget_size(items)
        items += more

    def replace_some(self, items: list[Value], value: Value) -> None:
        """Store a value at an unknown index. The value is kept at the list's end, and no position is sure."""
        self.stand_ins.add((id(items), len(items)))
        self.extend(items, Unordered([value]))

    def forget_size(self, container: Value) -> None:
        """Make the container's size unsure, as if it had changed on a branch that leads to no other."""
        nowhere = (self.world.serial(),)
        self._resized[id(container)] = (container, {nowhere})

    def length_of(self, value: Value) -> Value:
        if is_known_text(value) or (isinstance(value, list) and self.has_sure_size(value)):
            return len(value)
        return holes.DIGITS

    def items_of(self, value: Value) -> list[Value]:
        if isinstance(value, list):
            return concatenated([value])
        if isinstance(value, Either):
            return Unordered(item for choice in value.choices for item in self.items_of(choice))
        if isinstance(value, Reader):
            return self.lines(self.read(value.path), keeps_ends=True)
        if isinstance(value, Stepwise):
            return Unordered(value.items())
        if isinstance(value, dict):
            return list(value) if all(map(is_plain, value)) else Unordered(value)
        if is_known_text(value) and len(value) <= LONGEST_SPELLED:
            return list(value)
        return Unordered([Unknown(f"an item of {value.text}" if isinstance(value, Unknown) else "")])

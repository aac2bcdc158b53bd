"""Assignments and declarations as zsh performs them."""

from __future__ import annotations

from parsers.shell import assignments, variables
from parsers.shell.builtins.declarations import Declaration
from parsers.shell.state import Attribute
from parsers.shell.syntax.tree import ArrayLiteral, Assignment, Word
from parsers.shell.zsh import values
from parsers.shell.zsh.values import Unknown, countable, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding


def perform(expander: Expanding, assignment: Assignment) -> bool:
    name, parts = assignment.name, assignment.value.parts
    literal = parts[0] if parts and isinstance(parts[0], ArrayLiteral) else None
    if name == "mapfile" or assignments.has_attribute(expander, name, Attribute.ASSOCIATIVE):
        return _assign_to_table(expander, assignment, literal)
    sets_first_element = "ksharrays" in expander.state.options and not (literal or assignment.index)
    if sets_first_element or (literal and any(map(assignments.names_key, literal.items))):
        return assignments.perform(expander, assignment)
    assignments.start_from_nothing(expander, assignment)
    new: str | list[str] = expander.fields(literal.items) if literal else expander.text(assignment.value, True)
    if assignment.index:
        new = _with_element(expander, assignment, assignment.index, new)
    elif assignment.appends:
        new = _appended(expander, name, new)
    return expander.assign(name, new if isinstance(new, str) else variables.array_of(new))


def _assign_to_table(expander: Expanding, assignment: Assignment, literal: ArrayLiteral | None) -> bool:
    name = assignment.name
    if literal and not any(map(assignments.names_key, literal.items)):
        texts = expander.fields(literal.items)
        earlier = variables.as_array(expander.lookup(name)) if assignment.appends else {}
        return expander.assign(name, earlier | dict(zip(texts[::2], [*texts[1::2], *texts[-1:]], strict=False)))
    if literal or not assignment.index:
        return assignments.perform(expander, assignment)
    key, text = values.key_of(expander, assignment.index), expander.text(assignment.value, is_assignment=True)
    return expander.assign(name, assignments.appended(expander, name, key, text) if assignment.appends else text, key)


def _appended(expander: Expanding, name: str, new: str | list[str]) -> str | list[str]:
    """A string is added to an array as one more element."""
    earlier = values.words_of(expander.lookup(name))
    if isinstance(new, str) and not isinstance(earlier, list):
        return assignments.appended(expander, name, None, new)
    return listed(earlier) + listed(new)


def _with_element(expander: Expanding, assignment: Assignment, index: Word, new: str | list[str]) -> list[str]:
    """The array after `name[i]=text`. An assignment to a range, a search or a string's character makes it unknown."""
    earlier = values.words_of(expander.lookup(assignment.name))
    unknown = [expander.world.unknown(f"${assignment.name}, after an assignment to a part of it")]
    try:
        items = countable(listed(earlier))
        place, last = values.bounds_of(expander, expander.text(index))
    except Unknown:
        return unknown
    is_plain = last is None and index.text[:1] != "(" and not (assignment.appends or isinstance(earlier, str))
    if not (is_plain and isinstance(new, str) and 0 < place <= len(items) + 1):
        return unknown
    return [*items[: place - 1], new, *items[place:]]


class ZshDeclaration(Declaration):
    _implied = {"export": "xg", "readonly": "r", "integer": "i", "float": "F"}
    _attributes = {letter: letter for letter in "xrAinluU"} | dict.fromkeys("EFLRTZ", Attribute.UNMODELLED)
    _new_value = ""

    def _is_about_functions(self) -> bool:
        return "f" in self.on

    def _pass_function_on(self, name: str) -> None:
        if "x" not in self.on:  # zsh cannot export one
            super()._pass_function_on(name)

    def _is_global(self) -> bool:
        return super()._is_global() or ("x" in self.on and self.builtin != "local")

    def _reaches_past_locals(self) -> bool:
        """`-g` only means that no new local variable is made."""
        return False

    def _may_change(self, name: str, assignment: Assignment | None) -> bool:
        """A local variable may hide a read-only one, and an assignment to that raises its own error."""
        return True

    def _prepare(self, name: str) -> None:
        super()._prepare(name)
        value = variables.value_of(self.world, self.state, name)
        changes_value = any(letter in self.on for letter in "iluUEFLRTZ")
        if value and changes_value and not assignments.has_attribute(self.expander, name, Attribute.READONLY):
            self.expander.assign(name, value)

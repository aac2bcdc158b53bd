"""`declare`, `local`, `export` and their like."""

from __future__ import annotations

import re

from parsers.shell import variables
from parsers.shell.state import Attribute, Value, Variable
from parsers.shell.syntax import tree
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Expanding

_CASES = {Attribute.LOWER_CASE, Attribute.UPPER_CASE, Attribute.CAPITALISED}
_SPELLED = r"(?s)([A-Za-z_]\w*)(?:\[(.*?)\])?(?:(\+?=)(.*))?"


class Declaration:
    """One `declare`, `local`, `export` or `readonly`, as bash runs it."""

    _implied = {"export": "xg", "readonly": "rg"}  # the options that a builtin's name stands for
    _attributes = {letter: letter for letter in "xrAinluc"}
    _new_value: Value = None  # of a local variable that is given none

    def __init__(self, expander: Expanding, builtin: str) -> None:
        self.expander = expander
        self.world = expander.world
        self.state = expander.state
        self.builtin = builtin
        self.on = self._implied.get(builtin, "")  # the letters after `-`
        self.off = ""  # the option letters after `+`

    def run(self, words: list[tree.Word]) -> None:
        for word in words:
            if word.assignment:
                self._declare(word.assignment.name, word.assignment)
            else:
                for text in self.expander.fields([word]):
                    self._argument(text)

    def _argument(self, text: str) -> None:
        if text == "-":
            self.state.switch_option("localoptions", True)
        elif text == "-n" and self.builtin == "export":
            self.on, self.off = "g", "x"
        elif text.startswith("-"):
            self.on += text[1:]
        elif text.startswith("+"):
            self.off += text[1:]
        elif not holes.is_known(re.split(r"[=\[]", text)[0]):
            self.state.has_run_foreign_code = True
        elif self._is_about_functions():
            self._pass_function_on(text)
        elif "p" not in self.on and (spelled := re.fullmatch(_SPELLED, text)):
            self._declare(spelled[1], self._assignment_in(spelled))

    def _is_about_functions(self) -> bool:
        return "f" in self.on or "F" in self.on

    def _pass_function_on(self, name: str) -> None:
        if name not in self.state.functions or "f" not in self.on:
            return
        variable, value = variables.function_setting(self.world, self.state, name)
        if "x" in self.on:
            variables.inherit(self.state, {variable: value})
        else:
            self.state.print(f"{variable}={value}\n")  # in place of its definition

    def _assignment_in(self, spelled: re.Match[str]) -> tree.Assignment | None:
        """An assignment that was quoted or came from an expansion. Its subscript or array is still expanded."""
        name, subscript, operator, value = spelled.groups()
        if operator is None:
            return None
        index = None if subscript is None else _quoted(self.expander.expand_again(subscript))
        return tree.Assignment(name, index, operator == "+=", _quoted(value))

    def _with_array_read(self, assignment: tree.Assignment) -> tree.Assignment:
        """For an array, bash reads text in parentheses as its words, even if that came from an expansion."""
        value = assignment.value.parts[0]
        is_array = isinstance(variables.value_of(self.world, self.state, assignment.name), dict)
        if not is_array or assignment.index or not isinstance(value, tree.Literal):
            return assignment
        if not (value.text.startswith("(") and value.text.endswith(")")):
            return assignment
        operator = "+=" if assignment.appends else "="
        try:
            command = self.expander.evaluator.parse(assignment.name + operator + value.text)
        except tree.ShellSyntaxError:
            return assignment
        return command.assignments[0] if isinstance(command, tree.Simple) and command.assignments else assignment

    def _is_global(self) -> bool:
        return "g" in self.on or not self.state.hidden

    def _declare(self, name: str, assignment: tree.Assignment | None) -> None:
        """The value is expanded first, so `local v=$v` reads the outer variable."""
        assignment = assignment and self._expanded(assignment)
        reaches_past_locals = self._reaches_past_locals()
        if reaches_past_locals:
            variables.swap_with_global(self.state, name)
        if self._may_change(name, assignment):
            if not self._is_global():
                self._make_local(name)
            self._apply(name, assignment)
        if reaches_past_locals:
            variables.swap_with_global(self.state, name)

    def _make_local(self, name: str) -> None:
        world, state = self.world, self.state
        if "I" not in self.on and "localvar_inherit" not in state.options:
            variables.make_local(world, state, name, self._new_value)
            return
        value, attributes = variables.value_of(world, state, name), variables.attributes_of(world, state, name)
        variables.make_local(world, state, name)
        state.variables[name] = Variable(value, attributes - {Attribute.REFERENCE})

    def _reaches_past_locals(self) -> bool:
        return "g" in self.on and self.builtin not in self._implied

    def _may_change(self, name: str, assignment: tree.Assignment | None) -> bool:
        is_readonly = Attribute.READONLY in variables.attributes_of(self.world, self.state, name)
        if is_readonly and (assignment or not self._is_global()):
            self.world.likely_failures += 1
            return False
        return True

    def _expanded(self, assignment: tree.Assignment) -> tree.Assignment:
        from parsers.shell.assignments import names_key, start_from_nothing

        start_from_nothing(self.expander, assignment)
        word = assignment.value
        if not word.parts or not isinstance(literal := word.parts[0], tree.ArrayLiteral):
            value = _quoted(self.expander.text(word, is_assignment=True))
            return tree.Assignment(assignment.name, assignment.index, assignment.appends, value)
        items: list[tree.Word] = []
        for item in literal.items:
            items += [item] if names_key(item) else map(_quoted, self.expander.fields([item]))
        value = tree.Word([tree.ArrayLiteral(items)], word.text)
        return tree.Assignment(assignment.name, assignment.index, assignment.appends, value)

    def _apply(self, name: str, assignment: tree.Assignment | None) -> None:
        world, state = self.world, self.state
        added = {self._attributes[letter] for letter in self.on if letter in self._attributes}
        removed = {self._attributes[letter] for letter in self.off if letter in self._attributes} - {Attribute.READONLY}
        if added & _CASES:
            removed |= _CASES
        if Attribute.REFERENCE in added:
            removed.add(Attribute.REFERENCE)  # so that its new target is assigned to it, not through it
        elif Attribute.REFERENCE not in removed:
            name = variables.referent(state, name)
        later = added & {Attribute.READONLY, Attribute.REFERENCE}
        variables.change_attributes(world, state, name, added - later, removed)
        self._prepare(name)
        if assignment:
            self.expander.evaluator.dialect.assign(self.expander, self._with_array_read(assignment))
        variables.change_attributes(world, state, name, later, set())

    def _prepare(self, name: str) -> None:
        """Bring the value that the variable has in line with its new attributes."""
        if "a" in self.on or "A" in self.on:
            value = variables.value_of(self.world, self.state, name)
            variables.store(self.world, self.state, name, variables.as_array(value or None))


def _quoted(text: str) -> tree.Word:
    """A word that expands to the text. Its own spelling is hidden, so that it cannot pass for `[key]=value`."""
    return tree.Word([tree.Literal(text, True)], "")

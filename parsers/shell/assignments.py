"""Assignments, and the builtins that declare variables."""

from __future__ import annotations

import re

from parsers.shell import variables
from parsers.shell.expansion import Expander
from parsers.shell.syntax.tree import ArrayLiteral, Assignment, Literal, Parameter, Word
from parsers.text import holes

DECLARING = {"declare", "typeset", "local", "export", "readonly"}
_ATTRIBUTES = {"A": variables.ASSOCIATIVE, "i": variables.INTEGER, "n": variables.REFERENCE}


def perform(expander: Expander, assignment: Assignment) -> None:
    world, state, name, word = expander.world, expander.state, assignment.name, assignment.value
    first = word.parts[0] if word.parts else None
    if isinstance(first, Parameter) and first.name == name and variables.is_unheard_of(world, state, name):
        state.variables[name] = None  # `LIST="$LIST more"` starts from nothing
    current = variables.lookup(world, state, name) if assignment.appends or assignment.index else None
    array = dict(current) if isinstance(current, dict) else {} if current is None else {"0": current}
    if isinstance(first, ArrayLiteral):
        variables.assign(world, state, name, _filled(expander, name, array, first.items))
        return
    key = expander.key(name, assignment.index, array) if assignment.index else "0"
    earlier = array.get(key, "") if assignment.appends else ""
    if variables.INTEGER + name in state.options:
        number = expander.number(Word([Literal(f"{earlier or 0}+", True), *word.parts], word.text))
        text = holes.DIGITS if number is None else str(number)
    else:
        text = earlier + expander.text(word, is_assignment=True)
    variables.assign(world, state, name, array | {key: text} if assignment.index else text)


def _filled(expander: Expander, name: str, array: dict[str, str], items: list[Word]) -> dict[str, str]:
    position = max((int(key) + 1 for key in array if key.isdigit()), default=0)
    for item in items:
        if re.match(r"\[.*\]=", item.text):
            key, _, value = expander.text(item)[1:].partition("]=")
            array[key] = value
            position = int(key) + 1 if key.isascii() and key.isdigit() else position
        else:
            for value in expander.fields([item]):
                array[str(position)] = value
                position += 1
    return array


def declare(expander: Expander, builtin: str, words: list[Word], in_function: bool) -> None:
    flags = "x" if builtin == "export" else ""
    for word in words:
        if word.assignment:
            _declare(expander, builtin, flags, word.assignment.name, word.assignment, in_function)
            continue
        for text in expander.fields([word]):
            name, equals, value = text.partition("=")
            if text.startswith("-"):
                flags += text[1:]
            elif not holes.is_known(name):
                variables.forget_all(expander.state)
            elif "f" in flags and name in expander.state.functions:
                _pass_function_on(expander, name, is_exported="x" in flags)
            elif name.isidentifier() and not set(flags) & set("fFp"):
                assignment = Assignment(name, None, False, Word([Literal(value, True)], value)) if equals else None
                _declare(expander, builtin, flags, name, assignment, in_function)


def _pass_function_on(expander: Expander, name: str, is_exported: bool) -> None:
    state = expander.state
    variable, value = variables.function_setting(expander.world, state, name)
    if is_exported:
        state.variables[variable] = value
        state.exported |= {variable}
    elif 1 in state.descriptors:
        state.descriptors[1].write(f"{variable}={value}\n", state.branch)  # in place of its definition


def _declare(
    expander: Expander, builtin: str, flags: str, name: str, assignment: Assignment | None, in_function: bool
) -> None:
    world, state = expander.world, expander.state
    if builtin not in ("export", "readonly"):
        state.options -= {attribute + name for attribute in _ATTRIBUTES.values()}
        if in_function and "g" not in flags:
            state.shadowed += ((name, variables.lookup(world, state, name)),)
            if assignment is None:
                state.variables[name] = None
        state.options |= {_ATTRIBUTES[flag] + name for flag in flags if flag in "Ai"}
    if assignment:
        perform(expander, assignment)
    if isinstance(value := state.variables.get(name), str) and ("l" in flags or "u" in flags):
        state.variables[name] = value.lower() if "l" in flags else value.upper()
    if "n" in flags and builtin != "export":
        state.options |= {variables.REFERENCE + name}
    elif "x" in flags:
        state.exported = state.exported - {name} if "n" in flags else state.exported | {name}

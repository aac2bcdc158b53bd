"""Strings that change in place. They are values here, so the new text is put wherever the old one is held."""

from __future__ import annotations

from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Instance, Unknown, Value, choices_of, either

GIVE_THE_RECEIVER = ("to_s", "to_str", "+@", "force_encoding", "itself", "tap", "then")
_MUTATORS = {"<<", "concat", "prepend", "replace", "insert", "clear", "[]=", "setbyte", "bytesplice"}


def changes_a_string(method: str) -> bool:
    return method.endswith("!") or method in _MUTATORS


def after_change(library: Library, before: Value, method: str, result: Value) -> Value:
    """What the receiver of the method holds once it has given the result."""
    if not isinstance(before, str):
        return before
    if method in ("slice!", "[]=") or not isinstance(result, str):
        return Unknown()
    return result


def distinct_copy(text: str) -> str:
    """An equal string that is another object, as `dup` gives, or a `strip` that finds nothing to take."""
    return text[:1] + text[1:]


def change_aliases(library: Library, old: str, new: Value) -> None:
    """Each variable, item and field that holds this very string may now hold the new one."""
    if len(old) < 2:
        return  # Python has one object for all such strings, so their aliases cannot be told
    pending: list[Value] = [scope.names for scope in library.interpreter.live_scopes()]
    seen: set[int] = set()
    while pending:
        holder = pending.pop()
        if isinstance(holder, Instance):
            holder = holder.attributes
        if not isinstance(holder, list | dict) or id(holder) in seen:
            continue
        seen.add(id(holder))
        for key, value in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            for choice in choices_of(value):
                if choice is old:
                    holder[key] = either([value, new])
                elif not isinstance(choice, str):
                    pending.append(choice)

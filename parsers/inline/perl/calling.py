"""Calling subroutines and methods. The code's own are told apart by their last names, whatever their package."""

from __future__ import annotations

import os
import re

from parsers.inline.engine.library import Library
from parsers.inline.engine.values import (
    Function,
    Native,
    PathValue,
    Resource,
    Unknown,
    Value,
    either,
    list_like,
)
from parsers.inline.perl import builtins, files, handles, libraries, paths
from parsers.inline.perl.data import Invocation, any_list

_BUILT_IN = builtins.FUNCTIONS | handles.FUNCTIONS | files.FUNCTIONS | libraries.FUNCTIONS
_IMPORTED = files.MODULE_FUNCTIONS | paths.FUNCTIONS | builtins.MODULE_FUNCTIONS
_CLASS_METHODS = files.CLASS_METHODS | handles.CLASS_METHODS | paths.CLASS_METHODS
_CALLED_UNSEEN = r"DESTROY|AUTOLOAD|TIE[A-Z]+|STORE|FETCH|PRINTF?|WRITE|CLOSE"  # by Perl itself


def _key(name: str) -> str:
    return f"&{name.rpartition('::')[2]}"


def define(library: Library, name: str, function: Function) -> None:
    names = library.interpreter.globals.names
    names[_key(name)] = either([names[_key(name)], function]) if _key(name) in names else function
    if re.fullmatch(_CALLED_UNSEEN, name.rpartition("::")[2]):
        library.interpreter.call_at_exit(Native(lambda arguments: library.interpreter.escape([function])), [])


def _own(library: Library, name: str) -> Value:
    return library.interpreter.globals.names.get(_key(name))


def at_end(library: Library, function: Function) -> None:
    library.interpreter.call_at_exit(function, [[]])


def own_arguments(library: Library) -> Value:
    """What `shift` takes from by default."""
    scope = library.interpreter.scope.holder("@_")
    return scope.names["@_"] if scope else library.global_name("@ARGV")


def function_named(library: Library, name: str) -> Value:
    def run(arguments: list[Value]) -> Value:
        return call_function(library, name.removeprefix("CORE::"), library.items_of(arguments[0]), wants_list=True)

    return _own(library, name) or Native(run)


def call_code(library: Library, code: Value, arguments: Value) -> Value:
    def call(chosen: Value) -> Value:
        if isinstance(chosen, str):
            chosen = function_named(library, chosen)
        if isinstance(chosen, Unknown):
            return libraries.hand_over(library, Invocation(library, "", library.items_of(arguments), wants_list=True))
        return library.interpreter.call(chosen, [library.items_of(arguments)])

    return library.interpreter.with_each_choice([code], call)


def bareword(library: Library, word: str, wants_list: bool) -> Value:
    """A call without arguments, a handle, a constant or a string."""
    if _own(library, word) or word in _BUILT_IN or word.rpartition("::")[2] in _IMPORTED:
        return call_function(library, word, [], wants_list)
    if flag := re.fullmatch(r"(?:\w+::)?(O_[A-Z]+)", word):
        return getattr(os, flag[1], Unknown())
    return library.global_name(f"*{word}")


def call_function(library: Library, name: str, arguments: list[Value], wants_list: bool) -> Value:
    package, _, last = name.rpartition("::")
    own = _own(library, name)
    if own and name not in _BUILT_IN and not libraries.is_file_library(package):
        return call_code(library, own, arguments)
    model = _BUILT_IN.get(name) or _IMPORTED.get(last) or libraries.unmodelled
    if name.startswith("-"):
        model = files.test_file

    def call(*values: Value) -> Value:
        given = Invocation(library, last if last in _IMPORTED else name, list_like(arguments, values), wants_list)
        return model(library, given)

    return library.interpreter.with_each_choice(arguments, call)


def call_method(library: Library, invocant: Value, name: Value, arguments: list[Value], wants_list: bool) -> Value:
    def call(owner: Value, method: Value, *values: Value) -> Value:
        if isinstance(method, Function | Native):
            return call_code(library, method, [owner, *values])
        given = Invocation(library, library.text_of(method), list_like(arguments, values), wants_list)
        return _call_on(library, owner, given)

    return library.interpreter.with_each_choice([invocant, name, *arguments], call)


def _call_on(library: Library, owner: Value, given: Invocation) -> Value:
    if isinstance(owner, str) and (model := _CLASS_METHODS.get(f"{owner}->{given.name}")):
        return model(library, given)
    if isinstance(owner, str) and (libraries.is_file_library(owner) or owner.startswith("File::Spec")):
        return call_function(library, f"{owner}::{given.name}", given.positional, given.wants_list)
    if isinstance(owner, PathValue):
        return paths.call_method(library, owner.text, given)
    if isinstance(owner, Resource):
        return handles.call_method(library, owner, given)
    if own := _own(library, given.name):
        return call_code(library, own, list_like(given.positional, [owner, *given.positional]))
    if given.name in paths.TELLING_METHODS:
        return paths.call_method(library, library.text_of(owner), given)
    libraries.hand_over(library, given)
    return any_list() if given.wants_list else Unknown()

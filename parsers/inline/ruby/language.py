"""Ruby code: its entry point, and how a method call finds its model."""

from __future__ import annotations

import ast
import os
import re

from parsers.inline.common import strings
from parsers.inline.common.grammars import Names
from parsers.inline.common.regexes import Match, Regex
from parsers.inline.engine import operators, tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.process import STANDARD_INPUT
from parsers.inline.engine.values import (
    Function,
    Instance,
    Moment,
    Native,
    PathValue,
    Reader,
    Reference,
    Resource,
    Unknown,
    Value,
    for_each_choice,
    is_plain,
)
from parsers.inline.launching import INLINE_SCRIPT
from parsers.inline.ruby import files, kernel, mutation, objects, pathnames, scalars, sequences, streams
from parsers.inline.ruby.messages import BLOCK, LAST_MATCH, SELF, Message, MethodModel, run_block, send
from parsers.inline.ruby.sequences import Range
from parsers.inline.ruby.syntax import translate
from parsers.inline.ruby.words import may_write
from parsers.model.call import Call
from parsers.programs.options import Options
from parsers.text import holes

_FUNCTIONS = files.FUNCTIONS | pathnames.FUNCTIONS | kernel.FUNCTIONS
_MODULES = {name.partition(".")[0] for name in _FUNCTIONS}
_UTILITY = r"(?:rm|cp|mv|ln|mk|ch|copy|remove|link|install)[a-z]*_"
_OF_A_CLASS_BODY = ("include", "extend", "alias_method", "attr_reader", "attr_accessor", "private")
_CHANGE_A_COLLECTION = ("fill", "replace", "clear", "shift", "delete_if", "keep_if", "subtract")
_CONSTANTS: dict[str, Value] = {"File::SEPARATOR": "/", "File::NULL": "/dev/null", "$$": holes.DIGITS, "$/": "\n"}
_CONSTANTS |= {"File::FNM_DOTMATCH": files.DOT_MATCH, BLOCK: None}
_CORE_CLASSES: dict[str, type] = {"Integer": int, "Array": list, "Hash": dict, "String": str, "Symbol": str}
_ALIASES = {"$PROGRAM_NAME": "$0", "$*": "ARGV", "$<": "ARGF", "$stdin": "STDIN", "$stdout": "STDOUT", "$>": "STDOUT"}
_ALIASES |= {"$stderr": "STDERR", "FileUtils::Verbose": "FileUtils", "FileTest": "File"}


def run_ruby(call: Call, code: str, argv: list[str], options: Options) -> None:
    ruby = Ruby(call, code, argv)
    for name in options.values("-r"):
        kernel.require(ruby, Message(ruby, "Kernel.require", [name]))
    program = ruby.parse(code, {})
    if options.has("-n", "-p"):
        lines = tree.Apply(lambda library: ruby.lines(kernel.all_input(ruby), keeps_ends=not options.has("-l")))
        program = tree.as_expression(ast.For(tree.load("$_"), lines, [ast.Expr(program)], []))
    ruby.interpreter.run_program(program)


class Ruby(Library):
    def __init__(self, call: Call, code: str, argv: list[str]) -> None:
        super().__init__(call, tree.disguise_holes(code), argv, "ruby")
        self._mentions_pathnames = "Pathname" in code
        root_class = Instance({}, is_class=True)
        self.interpreter.globals.names |= {
            "Object": root_class,
            SELF: Instance({}, [root_class]),
            "ARGV": list(argv[1:]),
            "$0": "-e" if argv[0] == INLINE_SCRIPT else argv[0],
            "STDIN": Reader(STANDARD_INPUT),
            "STDOUT": Resource(),
            "STDERR": Resource(),
            LAST_MATCH: None,
        }

    def parse(self, code: str, visible: dict[str, str]) -> ast.expr:
        translated = translate(tree.disguise_holes(code).removeprefix("\ufeff"), Names(self.world.serial, visible))
        if translated is None:
            self.note_unparsed("Ruby", may_write(code))
            return tree.unknown()
        program, assigned_globals = translated
        for name in assigned_globals:
            if re.fullmatch(r"\$[a-z]\w*", name) and name not in _ALIASES:
                self.interpreter.globals.names.setdefault(name, None)
        return tree.Labelled("<program>", program)

    def global_name(self, name: str) -> Value:
        name = _ALIASES.get(name, name)
        if name in self.interpreter.globals.names:
            return self.interpreter.globals.names[name]
        if re.fullmatch(r"\$[1-9]", name):
            found = self.global_name(LAST_MATCH)
            return for_each_choice([found], lambda one: one.group(int(name[1])) if isinstance(one, Match) else one)
        is_known = name in _ALIASES.values() or name in _MODULES
        if not is_known or kernel.may_be_unloaded(self, name):
            self.may_fail_here()
        return self.reference(name) if name in _CONSTANTS or name[0].isupper() else Unknown()

    def reference(self, name: str) -> Value:
        if flag := re.fullmatch(r"(?:File|IO)::(?:Constants::)?([A-Z]+)", name):
            return _CONSTANTS.get(name, getattr(os, f"O_{flag[1]}", Unknown()))
        return _CONSTANTS.get(name, Reference(_ALIASES.get(name, name)))

    def truth_of_known(self, value: Value) -> bool | None:
        return value is not None and value is not False

    def text_of(self, value: Value) -> str:
        if value is None:
            return ""
        if isinstance(value, Resource) and value.path:
            return value.path
        if isinstance(value, Moment):
            return holes.NAME
        return str(value).lower() if isinstance(value, bool) else super().text_of(value)

    def items_of(self, value: Value) -> list[Value]:
        return value.items() if isinstance(value, Range) else super().items_of(value)

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        result = self._dispatch(receiver, Message(self, name, arguments, keywords.get(BLOCK)))
        if isinstance(receiver, str) and mutation.changes_a_string(name):
            mutation.change_aliases(self, receiver, mutation.after_change(self, receiver, name, result))
        elif isinstance(receiver, str) and result is receiver and name not in mutation.GIVE_THE_RECEIVER:
            return mutation.distinct_copy(receiver)
        return result

    def _dispatch(self, receiver: Value, given: Message) -> Value:
        name = given.name
        if isinstance(receiver, Instance) and (method := objects.find_method(receiver, name)):
            return objects.invoke(self, method, receiver, given)
        # The translation puts the result of `sub!` and its like back in the string's variable.
        plain_name = name.removesuffix("!") if isinstance(receiver, str) else name
        if model := _methods_of(receiver).get(plain_name):
            given.name = plain_name
            return model(self, receiver, given)
        if name in _OF_ANY_OBJECT:
            return _OF_ANY_OBJECT[name](self, receiver, given)
        if isinstance(receiver, str | list | dict | Unknown) and (method := objects.defined_anywhere(self, name)):
            self.interpreter.maybe(lambda: objects.invoke(self, method, receiver, given))
        return self._call_by_kind(receiver, given)

    def _call_by_kind(self, receiver: Value, given: Message) -> Value:
        match receiver:
            case Reference():
                return self._call_function(receiver.name, given)
            case Instance():
                return self._call_inherited(receiver, given)
            case PathValue():
                return pathnames.call_method(self, receiver.text, given)
            case Moment():
                return _time_method(receiver, given)
            case Resource():
                return streams.stream_method(self, receiver, given)
            case Range():
                return self.call_method(receiver.items(), given.name, given.positional, {BLOCK: given.block})
            case Function() | Native() if given.name in ("call", "[]", "yield", "==="):
                return run_block(self, receiver, given.positional)
            case None if given.name == "to_s":
                return ""
        return self._call_unknown(receiver, given)

    def _call_function(self, module: str, given: Message) -> Value:
        method = given.name
        given = given.with_keywords()
        given.name = f"{module}.{method}"
        if given.name in _FUNCTIONS:
            return _FUNCTIONS[given.name](self, given)
        if module in files.LIBRARIES and method not in files.READERS and not method.endswith("?"):
            return self.cannot_tell(f"{given.name}, which is not understood")
        return self._hand_over(given)

    def _call_inherited(self, owner: Instance, given: Message) -> Value:
        name = given.name
        if objects.name_of(owner) in files.LIBRARIES and name not in _OF_A_CLASS_BODY:  # it was opened again
            return self._call_function(objects.name_of(owner), given)
        if name == "new" and owner.is_class:
            return objects.instantiate(self, owner, given)
        if name in ("attr_reader", "attr_accessor"):
            return objects.declare_readers(self, owner, given)
        if name in ("include", "extend", "prepend"):
            return objects.include(self, owner, given)
        if name == "define_method" and given.block is not None:
            return objects.define(self, owner, given.text(0), objects.with_own_self(given.block))
        if name == "alias_method":
            return objects.define(self, owner, given.text(0), objects.as_method(self, owner, given.text(1)))
        if objects.has_reader(owner, name):
            return objects.instance_variable(self, owner, f"@{name}")
        if name == "[]=":  # of a `Struct`
            return objects.set_field(self, owner, given.get(0), given.get(1))
        if name.endswith("=") and objects.has_reader(owner, name[:-1]):
            return self.interpreter.store(owner, f"@{name[:-1]}", given.get(0))
        return self._call_without_receiver(owner, given)

    def _call_without_receiver(self, owner: Instance, given: Message) -> Value:
        name = given.name
        # Rake includes `FileUtils` for the code, so that one of its names is enough.
        if f"FileUtils.{name}" in _FUNCTIONS or (objects.includes(owner, "FileUtils") and re.match(_UTILITY, name)):
            return self._call_function("FileUtils", given)
        if f"Kernel.{name}" not in _FUNCTIONS and (fallback := objects.find_method(owner, "method_missing")):
            arguments = Message(self, name, [name, *given.positional], given.block)
            self.interpreter.maybe(lambda: objects.invoke(self, fallback, owner, arguments))
        return self._call_function("Kernel", given)

    def _call_unknown(self, receiver: Value, given: Message) -> Value:
        name = given.name
        is_telling = name in pathnames.TELLING_METHODS or (name == "delete" and not given.positional)
        may_be_path = self._mentions_pathnames and name in ("write", "rename", "open")
        if isinstance(receiver, Unknown) and (is_telling or may_be_path):
            return pathnames.call_method(self, self.text_of(receiver), given)
        if isinstance(receiver, Unknown) and f"FileUtils.{name}" in _FUNCTIONS and "_" in name:
            return self._call_function("FileUtils", given)
        if isinstance(receiver, list | dict) and (name.endswith(("!", "=")) or name in _CHANGE_A_COLLECTION):
            objects.spoil(self, receiver)
        return self._hand_over(given)

    def _hand_over(self, given: Message) -> Value:
        if isinstance(given.block, str):  # as in `&:delete`
            self.interpreter.maybe(lambda: given.run_block(Unknown("an argument of a block")))
        if isinstance(into := given.with_keywords().keyword("into"), dict):
            objects.spoil(self, into)
        return given.escape()


def _methods_of(receiver: Value) -> dict[str, MethodModel]:
    match receiver:
        case bool():
            return {}
        case int():
            return scalars.NUMBER_METHODS
        case float() | holes.DIGITS:
            return scalars.STRING_METHODS | scalars.NUMBER_METHODS
        case str():
            return scalars.STRING_METHODS
        case list():
            return sequences.ARRAY_METHODS
        case dict():
            return sequences.HASH_METHODS
        case Regex():
            return scalars.REGEX_METHODS
        case Match():
            return scalars.MATCH_METHODS
    return {}


def _time_method(moment: Moment, given: Message) -> Value:
    if given.name == "strftime":
        return strings.date_text(given.text(0))
    if given.name in ("to_i", "year", "month", "day"):
        return holes.DIGITS
    return holes.NAME if given.name in ("to_s", "iso8601") else moment


def _equals(library: Library, receiver: Value, given: Message) -> Value:
    other = None if given.name == "nil?" else given.get(0)
    if given.name == "===" and isinstance(receiver, Reference):
        return _is_instance(other, receiver.name)
    return operators.compare(library, ast.Eq(), receiver, other)


def _is_instance(value: Value, class_name: str) -> Value:
    """A string may stand for a symbol or a number that is not whole."""
    if class_name not in _CORE_CLASSES or not (isinstance(value, list | dict) or is_plain(value)):
        return Unknown()
    kind = _CORE_CLASSES[class_name]
    if type(value) is str and kind is str:
        return Unknown()
    return isinstance(value, kind) and not isinstance(value, bool)


def _send(library: Library, receiver: Value, given: Message) -> Value:
    name = given.text(0)
    if not holes.is_known(name):
        if isinstance(receiver, PathValue) or (isinstance(receiver, Reference) and receiver.name in files.LIBRARIES):
            return library.cannot_tell(name)
        library.world.opaque("ruby: send")
        return given.escape()
    return send(library, receiver, name, given.positional[1:], given.block)


def _set_instance_variable(library: Library, receiver: Value, given: Message) -> Value:
    if not isinstance(receiver, Instance):
        return given.escape()
    return objects.set_field(library, receiver, given.text(0).removeprefix("@"), given.get(1))


def _tap(library: Library, receiver: Value, given: Message) -> Value:
    given.to_block(receiver)
    return receiver


_OF_ANY_OBJECT: dict[str, MethodModel] = {
    **dict.fromkeys(("==", "===", "eql?", "nil?"), _equals),
    **dict.fromkeys(("send", "__send__", "public_send"), _send),
    **dict.fromkeys(("freeze", "itself", "to_proc", "tap"), _tap),
    "instance_variable_set": _set_instance_variable,
    "then": lambda lib, receiver, given: given.to_block(receiver),
    "method": lambda lib, receiver, given: objects.as_method(lib, receiver, given.text(0)),
}

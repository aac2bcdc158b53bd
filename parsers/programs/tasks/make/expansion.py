"""Make's variables, and the expansion of `$(...)`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping

from parsers import limits
from parsers.model import globs
from parsers.model.call import Call
from parsers.programs.tasks.make.functions import TEXT_FUNCTIONS, patsubst
from parsers.programs.tasks.make.syntax import Origin, Stop, end_of_reference, split_arguments
from parsers.programs.tasks.recipes import Captures
from parsers.text import holes

_DEFAULTS = {
    "SHELL": "/bin/sh",
    ".SHELLFLAGS": "-c",
    "RM": "rm -f",
    "CC": "cc",
    "CXX": "g++",
    "AR": "ar",
    "MAKE": "make",
}
_NOT_WORKED_OUT = r"MAKE_\w+|\.(?:VARIABLES|FEATURES|INCLUDE_DIRS|SHELLSTATUS)|(?:COMPILE|LINK)\..*|CPP|AS|LD|YACC|LEX"


class Variable:
    """The text of a recursive one is expanded at each use.

    `exact` works out the text of a simple one that holds the output of a command, should it ever be needed.
    """

    __slots__ = ("exact", "is_recursive", "origin", "text")

    def __init__(self, text: str, origin: Origin = Origin.AUTOMATIC, is_recursive: bool = False) -> None:
        self.text = text
        self.origin = origin
        self.is_recursive = is_recursive
        self.exact: Callable[[], str] | None = None


class Expander:
    def __init__(self, call: Call, cwd: str, evaluate: Callable[[str], None]) -> None:
        """`evaluate` reads text as part of the makefile, for `$(eval)`."""
        self.call = call
        self.world = call.world
        self.files = call.files.inside(cwd)
        self.variables: dict[str, Variable] = {}
        self.local: Mapping[str, Variable] = {}  # of a target, a loop or a `$(call)`
        self.may_lack_variables = False  # a part of the makefile could not be read
        self._evaluate = evaluate
        self._captures = Captures(call)
        self._skips_outputs = False  # `$(shell)` runs its command, but gives a hole in place of what it prints
        self._has_skipped_output = False

    def find(self, name: str) -> Variable | None:
        if variable := self.local.get(name) or self.variables.get(name):
            return variable
        if name not in ("SHELL", "MAKE") and (inherited := self.call.variable(name)) is not None:
            return Variable(inherited, Origin.ENVIRONMENT)
        if name in _DEFAULTS:
            return Variable(_DEFAULTS[name], Origin.DEFAULT)
        if self.may_lack_variables or not holes.is_known(name) or re.fullmatch(_NOT_WORKED_OUT, name):
            return Variable(self.world.unknown(f"$({name})"), Origin.DEFAULT)
        return None

    def value(self, name: str) -> str:
        variable = self.find(name)
        return "" if variable is None else self.value_of(variable)

    def value_of(self, variable: Variable) -> str:
        if variable.exact and self._skips_outputs:
            self._has_skipped_output = True
        elif variable.exact:
            exact, variable.exact = variable.exact, None
            variable.text = exact()
        if variable.is_recursive and "$" in variable.text:
            self.world.step()
            return self.world.nested(lambda: self.expand(variable.text))
        return variable.text

    def shell(self) -> list[str]:
        return [*self.value("SHELL").split(), *self.value(".SHELLFLAGS").split()]

    def simple_variable(self, compute: Callable[[], str], origin: Origin) -> Variable:
        """The text's commands run now. Their output may take a walk or a query, and is seldom needed."""
        outer = self._skips_outputs, self._has_skipped_output
        self._skips_outputs, self._has_skipped_output = True, False
        try:
            variable = Variable(compute(), origin)
            if self._has_skipped_output:
                variables = {**self.variables, **self.local}
                variable.exact = self.world.as_of_now(lambda: self._among(variables, compute))
        finally:
            self._skips_outputs, self._has_skipped_output = outer
        return variable

    def _among(self, variables: dict[str, Variable], compute: Callable[[], str]) -> str:
        outer = self.variables, self.local
        self.variables, self.local = variables, {}
        try:
            return compute()
        finally:
            self.variables, self.local = outer

    def expand_with(self, local: Mapping[str, Variable], text: str) -> str:
        self.world.step()
        outer = self.local
        self.local = {**outer, **local}
        try:
            return self.expand(text)
        finally:
            self.local = outer

    def expand(self, text: str) -> str:
        pieces, position, size = [], 0, 0
        while (start := text.find("$", position)) >= 0:
            pieces.append(text[position:start])
            position = end_of_reference(text, start)
            reference = text[start + 1 : position]
            if reference.startswith(("(", "{")):
                pieces.append(self._reference(reference[1:-1]))
            else:
                pieces.append("$" if reference == "$" else self.value(reference))
            size += len(pieces[-1])
            limits.SIZE.check(size)
        return "".join(pieces) + text[position:]

    def _reference(self, text: str) -> str:
        if text.isidentifier():
            return self.value(text)
        self.world.step()
        if function := re.match(r"([a-z-]+)[ \t\n]+", text):
            return self.world.nested(lambda: self._function(function[1], text[function.end() :]))
        name = self.expand(text)
        if substitution := re.fullmatch(r"([^:]*):([^=]*)=(.*)", name):
            name, old, new = substitution.groups()
            if "%" not in old:
                old, new = f"%{old}", f"%{new}"
            return self._on_known(patsubst, [old, new, self.value(name)])
        return self.value(name)

    def _on_known(self, function: Callable[..., str], arguments: list[str]) -> str:
        if holes.is_known("".join(arguments)):
            return function(*arguments)
        return self.world.unknown("a value in the makefile")

    def _function(self, name: str, text: str) -> str:
        if name in TEXT_FUNCTIONS:
            count, function = TEXT_FUNCTIONS[name]
            return self._on_known(function, [self.expand(argument) for argument in self._arguments(text, count)])
        if name in _SPECIAL_FUNCTIONS:
            return _SPECIAL_FUNCTIONS[name](self, text)
        self.world.may_be_skipped(lambda: self.expand(text))  # an argument may run a command
        return self.world.unknown(f"$({name} ...)")

    def _arguments(self, text: str, count: int) -> list[str]:
        arguments = split_arguments(text, count)
        if len(arguments) < count:
            raise Stop
        return arguments

    def _if(self, text: str) -> str:
        condition, then, otherwise = (*split_arguments(text, 3), "", "")[:3]
        answer = self.expand(condition).strip()
        if not holes.is_known(answer):
            return self.world.unknown(f"$(if {condition}, ...)")
        return self.expand(then if answer else otherwise)

    def _or(self, text: str) -> str:
        for argument in split_arguments(text):
            if value := self.expand(argument).strip():
                return self._on_known(str, [value])
        return ""

    def _foreach(self, text: str) -> str:
        name, items, body = self._arguments(text, 3)
        name = self.expand(name).strip()
        return " ".join(self.expand_with({name: Variable(item)}, body) for item in self.expand(items).split())

    def _call(self, text: str) -> str:
        name, *arguments = (self.expand(argument) for argument in split_arguments(text))
        numbered = {str(number): Variable("") for number in range(10)}  # an outer call's arguments are hidden
        numbered |= {str(number): Variable(argument) for number, argument in enumerate([name, *arguments])}
        return self.expand_with(numbered, f"$({name.strip()})")

    def _eval(self, text: str) -> str:
        outer, self._skips_outputs = self._skips_outputs, False
        try:
            self._evaluate(self.expand(text))
        finally:
            self._skips_outputs = outer
        return ""

    def _shell(self, text: str) -> str:
        code = self.expand(text)
        if self._skips_outputs:
            self._has_skipped_output = True
            self._captures.start(self.shell(), code, self.files.cwd)
            return self.world.unknown(f"$(shell {text})")
        output = self._captures.text(self.shell(), code, self.files.cwd)
        return self.world.unknown(f"$(shell {text})") if holes.MAYBE in output else output.replace("\n", " ")

    def _wildcard(self, text: str) -> str:
        def matching(patterns: str) -> str:
            return " ".join(path for pattern in patterns.split() for path in globs.expand(self.files, pattern))

        return self._on_known(matching, [self.expand(text)])

    def _abspath(self, text: str) -> str:
        def absolute(paths: str) -> str:
            return " ".join(posixpath.normpath(posixpath.join(self.files.cwd, path)) for path in paths.split())

        return self._on_known(absolute, [self.expand(text)])

    def _realpath(self, text: str) -> str:
        paths = self.expand(text).split()
        return " ".join(self.files.resolve(path) for path in paths if self.files.node(path).exists is not False)

    def _file(self, text: str) -> str:
        target = self.expand(split_arguments(text, 2)[0]).strip()
        if target.startswith("<"):
            return self.files.contents(target[1:].strip()).removesuffix("\n")
        self.files.write(target.lstrip(">").strip(), appends=target.startswith(">>"))
        return ""

    def _origin(self, text: str) -> str:
        variable = self.find(self.expand(text).strip())
        if variable is None:
            return "undefined"
        return variable.origin.value if holes.is_known(variable.text) else self.world.unknown(f"$(origin {text})")

    def _message(self, text: str) -> str:
        self.simple_variable(lambda: self.expand(text), Origin.AUTOMATIC)
        return ""

    def _error(self, text: str) -> str:
        if not self.world.open_conditions:
            raise Stop
        return ""


_SPECIAL_FUNCTIONS: dict[str, Callable[[Expander, str], str]] = {
    "if": Expander._if,
    "or": Expander._or,
    "foreach": Expander._foreach,
    "call": Expander._call,
    "eval": Expander._eval,
    "shell": Expander._shell,
    "wildcard": Expander._wildcard,
    "abspath": Expander._abspath,
    "realpath": Expander._realpath,
    "file": Expander._file,
    "origin": Expander._origin,
    "info": Expander._message,
    "warning": Expander._message,
    "error": Expander._error,
}

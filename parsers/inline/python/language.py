"""Python code: its entry point, and how names and calls find their models."""

from __future__ import annotations

import ast
import os
import re
import sys
import warnings
from functools import cached_property, partial

from parsers import effects
from parsers.inline.engine.expressions import disguise_holes
from parsers.inline.engine.interpreter import EXIT, Jump
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Instance, Method, PathValue, Reference, Resource, Unknown
from parsers.inline.python import data as python_data
from parsers.inline.python import files as python_files
from parsers.inline.python import objects as python_objects
from parsers.inline.python import paths as python_paths
from parsers.model.call import Call
from parsers.model.streams import Stream, as_optional_lines
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.values import Value

# Parts of the standard library that run code or write files in ways that are not modelled.
_OPAQUE_MODULES = set(
    "ctypes runpy pty pickle unittest doctest ensurepip distutils mailbox cProfile pdb code zipapp".split()
)
_OTHER_OUTPUT = (
    r"stdout|subprocess|os\.(?:system|exec|spawn|write)|pprint|logging|exec|eval|input|argparse|/dev/|while|try"
)
_ALIASES = {
    "builtins.": "",
    "__builtins__.": "",
    "posixpath.": "os.path.",
    "posix.": "os.",
    "pathlib.os.": "os.",
    "os.path.os.": "os.",
}
_CONSTANTS: dict[str, Value] = {
    "__name__": "__main__",
    "os.sep": "/",
    "os.path.sep": "/",
    "os.curdir": ".",
    "os.pardir": "..",
}
_CONSTANTS |= {"os.devnull": "/dev/null", "os.linesep": "\n", "sys.executable": "python3"}


def run_python(call: Call, code: str, argv: list[str]) -> None:
    python = Python(call, disguise_holes(code), argv, "python")
    python.printed = Stream("", call.world.disk.branch)
    python.run(code)
    call.print(lambda: _output(python, code))


def _output(python: Python, code: str) -> str | None:
    if not python.prints_plainly or not holes.is_known(code) or re.search(_OTHER_OUTPUT, code):
        return None
    text = python.printed.text()
    return as_optional_lines(text) if text.count("\n") > 1 else text  # a loop's order is not always known


class Python(Library):
    printed: Stream
    prints_plainly = True  # all its code was read

    def run(self, code: str) -> Value:
        try:
            with warnings.catch_warnings(action="ignore"):
                module = ast.parse(disguise_holes(code).removeprefix("\ufeff"))
        except (SyntaxError, ValueError, MemoryError) as error:
            return self._unparsed(code, error)
        if len(module.body) == 1 and isinstance(module.body[0], ast.Expr):
            module.body = [ast.Assign([ast.Name("_", ast.Store())], module.body[0].value)]
        self.interpreter.run_module(module.body)
        return self.interpreter.scope.names.get("_", Unknown())

    def _unparsed(self, code: str, error: Exception) -> Value:
        """The interpreter that runs it may be newer than ours, and accept it."""
        self.prints_plainly = False
        if python_files.may_write(code):
            self.world.unresolved(
                f"Python code that does not parse: {getattr(error, 'msg', error)}", "python", effects.DYNAMIC
            )
        else:
            self.world.opaque("python")
        return Unknown()

    def imported(self, module: str) -> Instance | None:
        top = module.partition(".")[0]
        if top not in sys.stdlib_module_names or top in _OPAQUE_MODULES:
            self.prints_plainly = False
            self.world.effects.imports.append(module)
            self.world.opaque(f"python: import {top or module}", disturbs=False)
        if top in sys.stdlib_module_names or not top:
            return None
        from parsers.inline.engine import modules

        folders = [*map(self.text_of, self._search_path), *(self.process.variable("PYTHONPATH") or "").split(":")]
        stem = module.replace(".", "/")
        paths = (os.path.join(folder, stem + ending) for folder in folders for ending in (".py", "/__init__.py"))
        return modules.load(self, paths, {"__name__": module}, self.run)

    @cached_property
    def _search_path(self) -> list[Value]:
        return ["" if self.argv[0] in ("-c", "-", "") else os.path.dirname(self.files.resolve(self.argv[0]))]

    def global_name(self, name: str) -> Value:
        if name == "__file__":
            return self.files.resolve(self.argv[0], follow=False) if self.argv[0] not in ("-c", "-", "") else Unknown()
        for module in self.star_imports:
            if f"{module}.{name}" in python_files.FUNCTIONS or f"{module}.{name}" in python_data.FUNCTIONS:
                return Reference(f"{module}.{name}")
        return self.reference(name)

    def reference(self, name: str) -> Value:
        for alias, real in _ALIASES.items():
            name = real + name[len(alias) :] if name.startswith(alias) else name
        if name == "sys.argv":
            return list(self.argv)
        if name == "sys.path":
            return self._search_path
        if name.startswith("re.") and name[3:].isupper():
            return int(getattr(re, name[3:], 0)) & ~re.DEBUG.value & ~re.LOCALE.value
        if name.startswith("os.O_"):
            return getattr(os, name[3:], 0)
        return _CONSTANTS.get(name, Reference(name))

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, PathValue):
            return python_paths.path_attribute(owner, name)
        if isinstance(owner, Resource) and name in ("name", "path") and owner.path:
            return owner.path
        if isinstance(owner, Resource) and owner.kind == "process" and name == "stdout":
            return owner.state[0]
        return owner if name == "hex" and isinstance(owner, str) else Method(owner, name)

    def writes(self, function: Reference | Method) -> bool:
        if isinstance(function, Method):
            return function.name in python_paths.PATH_WRITERS
        return function.name in python_files.FUNCTIONS or function.name.rpartition(".")[2] in python_paths.PATH_WRITERS

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if model := python_files.FUNCTIONS.get(name) or python_data.FUNCTIONS.get(name):
            return model(self, python_data.Arguments(self, name, arguments, keywords))
        if name == "print" and "file" not in keywords:
            self.printed.write(partial(self._line, arguments, keywords), self.world.disk.branch)
        if name.startswith("re."):
            from parsers.inline.engine import regexes

            return regexes.call_function(self, python_data.Arguments(self, name, arguments, keywords))
        if name in ("exit", "quit", "sys.exit", "os._exit"):
            raise Jump(EXIT)
        owner, _, method = name.rpartition(".")
        if owner in ("pathlib.Path", "str") and arguments:
            return self.call_method(arguments[0], method, arguments[1:], keywords)
        if owner in ("sys.stdin", "sys.stdin.buffer"):
            return self.call_method(Resource("reader", "-"), method, arguments, keywords)
        return self.call_method(Unknown(origin=owner), method, arguments, keywords)

    def _line(self, arguments: list[Value], keywords: dict[str, Value]) -> str:
        separator, ending = (self.text_of(keywords.get(*setting)) for setting in (("sep", " "), ("end", "\n")))
        return separator.join(map(self.text_of, arguments)) + ending

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        return python_objects.call_method(self, receiver, python_data.Arguments(self, name, arguments, keywords))

"""Python code: its entry point, and how names and calls find their models."""

from __future__ import annotations

import ast
import os
import sys
import warnings

from parsers import effects
from parsers.call import Call
from parsers.inline import python_data, python_files, python_objects, python_paths
from parsers.inline.expressions import disguise_holes
from parsers.inline.interpreter import EXIT, Jump
from parsers.inline.library import Library
from parsers.inline.values import Method, PathValue, Reference, Resource, Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.values import Value

# Parts of the standard library that run code or write files in ways that are not modelled.
_OPAQUE_MODULES = set(
    "ctypes runpy pty pickle unittest doctest ensurepip distutils mailbox cProfile pdb code zipapp".split()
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
    Python(call, disguise_holes(code), argv, "python").run(code)


class Python(Library):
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
        if python_files.may_write(code):
            self.world.unresolved(
                f"Python code that does not parse: {getattr(error, 'msg', error)}", "python", effects.DYNAMIC
            )
        else:
            self.world.opaque("python")
        return Unknown()

    def imported(self, module: str) -> None:
        top = module.partition(".")[0]
        if top not in sys.stdlib_module_names or top in _OPAQUE_MODULES:
            self.world.effects.imports.append(module)
            self.world.opaque(f"python: import {top or module}", disturbs=False)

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
        if name in ("exit", "quit", "sys.exit", "os._exit"):
            raise Jump(EXIT)
        owner, _, method = name.rpartition(".")
        if owner in ("pathlib.Path", "str") and arguments:
            return self.call_method(arguments[0], method, arguments[1:], keywords)
        if owner in ("sys.stdin", "sys.stdin.buffer"):
            return self.call_method(Resource("reader", "-"), method, arguments, keywords)
        return self.call_method(Unknown(origin=owner), method, arguments, keywords)

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        return python_objects.call_method(self, receiver, python_data.Arguments(self, name, arguments, keywords))

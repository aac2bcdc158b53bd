"""Python code: its entry point, and how names and calls find their models."""

from __future__ import annotations

import _ast as ast
import os
import re
import sys
from collections.abc import Callable
from functools import cache, cached_property

from parsers import effects
from parsers.inline.engine import tree
from parsers.inline.engine.library import Arguments, Library, Model
from parsers.inline.engine.process import STANDARD_INPUT
from parsers.inline.engine.values import (
    Instance,
    Method,
    PathValue,
    Reader,
    Reference,
    Resource,
    TextReader,
    Unknown,
    Value,
)
from parsers.inline.python import files, methods
from parsers.model import Stream, as_optional_lines
from parsers.model.call import Call
from parsers.text import holes

# The standard modules that write no file by themselves, or whose writers are modelled. Any other module is opaque.
_UNDERSTOOD_MODULES = """
    __future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath codecs
    collections colorsys concurrent configparser contextlib contextvars copy csv dataclasses datetime decimal difflib
    dis email enum errno fcntl filecmp fileinput fnmatch fractions functools gc getopt getpass glob graphlib grp gzip
    hashlib heapq hmac html http inspect io ipaddress itertools json keyword linecache locale logging lzma math
    mimetypes multiprocessing numbers operator os pathlib platform plistlib posix posixpath pprint pwd py_compile queue
    random re resource sched secrets select shelve shlex shutil signal site socket sqlite3 ssl stat statistics string
    struct subprocess sys sysconfig tarfile tempfile textwrap threading time token tokenize tomllib traceback types
    typing unicodedata urllib uuid warnings wave weakref xml zipfile zlib zoneinfo
""".split()
# Standard functions and classes that may write files. A call of one that has no model is unresolved.
_WRITERS = (
    r"(?:dbm|distutils\.\w+_util|mailbox|shelve|uu|venv|zipapp)\.(?!whichdb|get_)|pydoc\.writedoc|"
    r"logging\.handlers\.\w*(?:File|Rotating)|os\.(?:exec|spawn|[lf]?ch(?:mod|own|flags))"
)
_OTHER_OUTPUT = (
    r"stdout|subprocess|os\.(?:system|exec|spawn|write)|pprint|logging|exec|eval|input|argparse|/dev/|while|try"
)
_UNKNOWN_ESCAPE = r"""\\[^\n\r\\'"abfnrtv0-7xNuU]"""
_ALIASES = {
    "builtins.": "",
    "__builtins__.": "",
    "posixpath.": "os.path.",
    "posix.": "os.",
    "_io.": "io.",
    "_pyio.": "io.",
    "compression.": "",
    "pathlib.os.": "os.",
    "os.path.os.": "os.",
}
_ALIASED = tuple(_ALIASES)
_CONSTANTS = {
    "__name__": "__main__",
    "os.sep": "/",
    "os.path.sep": "/",
    "os.curdir": ".",
    "os.pardir": "..",
    "os.devnull": "/dev/null",
    "os.linesep": "\n",
    "sys.executable": "python3",
}


def _model_of(name: str) -> Model | None:
    return files.FUNCTIONS.get(name) or _other_models().get(name)


@cache
def _other_models() -> dict[str, Model]:
    """Much code only opens files, so these are loaded when one is asked for."""
    from parsers.inline.python import builtins, libraries, mutation, path_functions, processes

    computing = builtins.FUNCTIONS | mutation.FUNCTIONS | path_functions.FUNCTIONS
    return libraries.FUNCTIONS | computing | processes.FUNCTIONS | processes.EXITS


def _surely_has(module: str, member: str) -> bool:
    if module in ("os", "re", "sys"):  # the guard has loaded these modules itself
        return hasattr(sys.modules[module], member)
    return member == module or _model_of(f"{module}.{member}") is not None


def _real_name(name: str) -> str:
    for alias, real in _ALIASES.items():
        if name.startswith(alias):
            name = real + name.removeprefix(alias)
    return name


def _prepared(code: str) -> str:
    """Code that parses without a warning, whose filters belong to the host program.

    The backslash of an unknown escape stays in its string, so it can travel through the parser as a hole does.
    """
    code = tree.disguise_holes(code).removeprefix("\ufeff")
    if "\\" not in code:
        return code
    backslash, pieces = tree.disguised("\\"), code.split("\\\\")  # an escaped backslash starts no escape
    return "\\\\".join(re.sub(_UNKNOWN_ESCAPE, lambda escape: backslash + escape[0][1], piece) for piece in pieces)


def run_python(call: Call, code: str, argv: list[str]) -> None:
    python = Python(call, code, argv)
    python.interpreter.run_program(python.parse(code))
    call.print(lambda: python.output(code))


class Python(Library):
    environment_name = "os.environ"
    temporary_folder_variables = ("TMPDIR", "TEMP", "TMP")
    refuses_unset_variables = True
    refuses_surplus_arguments = True

    def __init__(self, call: Call, code: str, argv: list[str]) -> None:
        super().__init__(call, _prepared(code), argv, "python")
        self._printed = Stream("", call.world.disk.branch)
        self._was_all_read = True
        self._chosen_temporary_folder: Value = None  # `tempfile.tempdir`

    def parse(self, code: str) -> ast.expr:
        try:
            module: Value = compile(_prepared(code), "<code>", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        except (SyntaxError, ValueError, MemoryError) as error:
            self._was_all_read = False
            self.note_unparsed(
                f"Python 3.{sys.version_info.minor}", files.may_write(code), getattr(error, "msg", str(error))
            )
            return tree.unknown()
        statements = module.body
        if len(statements) == 1 and isinstance(statements[0], ast.Expr):
            return statements[0].value
        return tree.Series(statements, tree.nothing())

    def output(self, code: str) -> str | None:
        if not self._was_all_read or not holes.is_known(code) or re.search(_OTHER_OUTPUT, code):
            return None
        text = self._printed.text()
        return as_optional_lines(text) if text.count("\n") > 1 else text  # a loop's order is not always known

    def imported(self, module: str) -> Instance | None:
        top = module.partition(".")[0]
        if top not in _UNDERSTOOD_MODULES:
            self._was_all_read = False
            self.world.effects.imports.append(module)
            self.world.opaque(f"python: import {top or module}", disturbs=False)
            self.may_fail_here()
        if top in sys.stdlib_module_names or not top:
            return None
        from parsers.inline.common import modules

        folders = [*map(self.text_of, self._search_path), *(self.process.variable("PYTHONPATH") or "").split(":")]
        stem = module.replace(".", "/")
        candidates = (os.path.join(folder, stem + ending) for folder in folders for ending in (".py", "/__init__.py"))
        return modules.load(self, candidates, {"__name__": module})

    @cached_property
    def _search_path(self) -> list[Value]:
        return [os.path.dirname(self.files.resolve(self.script)) if self.script else ""]

    def global_name(self, name: str) -> Value:
        if name == "__file__":
            return self.script or Unknown()
        for module in self.star_imports:
            if _model_of(f"{module}.{name}"):
                return Reference(f"{module}.{name}")
        if not hasattr(sys.modules["builtins"], name):
            self.may_fail_here()
        return self.reference(name)

    def reference(self, name: str) -> Value:
        if name.startswith(_ALIASED):
            name = _real_name(name)
        module, _, member = name.partition(".")
        if member and not _surely_has(module, member.partition(".")[0]):
            self.may_fail_here()
        if name == "sys.argv":
            return list(self.argv)
        if name == "sys.path":
            return self._search_path
        if module == "re" and member.isupper():
            return int(getattr(re, member, 0)) & ~re.DEBUG.value & ~re.LOCALE.value
        if name.startswith("os.O_"):
            return getattr(os, member, 0)
        return _CONSTANTS.get(name, Reference(name))

    def store(self, name: str, key: Value, value: Value) -> None:
        if (name, key) == ("tempfile", "tempdir"):
            self._chosen_temporary_folder = value
        if name == methods.GLOBALS:
            from parsers.inline.common import containers

            containers.store_under_any_key(self, self.interpreter.globals.names, key, value)
        super().store(name, key, value)

    def item(self, name: str, key: Value) -> Value:
        if name == methods.GLOBALS and isinstance(key, str):
            return self.interpreter.globals.names.get(key, Unknown())
        return super().item(name, key)

    def temporary_folder(self) -> str:
        if self._chosen_temporary_folder is None:
            return super().temporary_folder()
        return self.text_of(self._chosen_temporary_folder)

    def attribute(self, owner: Value, name: str) -> Value:
        match owner, name:
            case PathValue(), _:
                from parsers.inline.python import paths

                return paths.path_attribute(owner, name)
            case Instance(), "__dict__":
                return owner.attributes
            case Resource(), "name" | "path" if owner.path:
                return owner.path
            case TextReader(), "stdout":  # of a child process
                return owner.text
            case str(), "hex":  # of a UUID
                return owner
        return Method(owner, name)

    def items_of(self, value: Value) -> list[Value]:
        is_input = isinstance(value, Reference) and value.name == "sys.stdin"
        return super().items_of(Reader(STANDARD_INPUT) if is_input else value)

    def formatted(self, value: Value, specification: Value) -> Value:
        from parsers.inline.common import strings

        return strings.formatted(value, specification)

    def interpolated(self, template: str, operand: Value) -> Value:
        from parsers.inline.common import strings

        return strings.interpolated(self, template, operand)

    def manage(self, manager: Value, body: Callable[[Value], None]) -> None:
        from parsers.inline.python import managers

        managers.manage(self, manager, body)

    def writes(self, function: Reference | Method) -> bool:
        from parsers.inline.python import libraries, paths, processes

        tables = (files.FUNCTIONS, libraries.FUNCTIONS, processes.FUNCTIONS)
        if isinstance(function, Reference) and any(function.name in table for table in tables):
            return True
        return function.name.rpartition(".")[2] in paths.WRITERS

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        given = Arguments(self, name, arguments, keywords)
        owner, _, method = name.rpartition(".")
        if name == "print" and "file" not in keywords:
            self._print(given)
            return None
        if model := _model_of(name):
            return model(self, given)
        if owner == "re":
            from parsers.inline.python import patterns

            return patterns.call_function(self, given)
        if owner in ("pathlib.Path", "str", "list", "set", "dict") and arguments and method != "fromkeys":
            return self.call_method(arguments[0], method, arguments[1:], keywords)
        if owner in ("sys.stdin", "sys.stdin.buffer"):
            return self.call_method(Reader(STANDARD_INPUT), method, arguments, keywords)
        if re.match(_WRITERS, name):
            return self.cannot_tell(f"what `{name}` writes is not known", effects.UNSUPPORTED)
        return self.call_method(Unknown(origin=owner), method, arguments, keywords)

    def _print(self, given: Arguments) -> None:
        def line() -> str:
            return given.keyword_text("sep", " ").join(given.texts()) + given.keyword_text("end", "\n")

        # Output is taken to be whole unless a condition guards it, as that of any other program is.
        self._printed.write(line, self.world.disk.branch if self.interpreter.is_under_condition else ())

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        return methods.call_method(self, receiver, Arguments(self, name, arguments, keywords))

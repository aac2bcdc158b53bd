"""JavaScript code: its entry point, and how names and calls find their models."""

from __future__ import annotations

import ast
import os
import posixpath
import re

from parsers.inline.common import containers, strings
from parsers.inline.common.grammars import Names
from parsers.inline.engine import tree
from parsers.inline.engine.flow import Jump, JumpKind
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import (
    Function,
    Instance,
    Method,
    Partial,
    PathValue,
    Reference,
    Resource,
    Unknown,
    Unordered,
    Value,
    is_plain,
)
from parsers.inline.javascript import data, files, methods, promises
from parsers.inline.javascript.expressions import THIS
from parsers.inline.javascript.syntax import translate
from parsers.inline.source import INLINE_SCRIPT
from parsers.model.call import Call
from parsers.model.transfer import base_name, parent_of
from parsers.text import holes

_FUNCTIONS = data.FUNCTIONS | promises.FUNCTIONS
_MODULE_ALIASES = {"fs/promises": "fs", "fs-extra": "fs", "graceful-fs": "fs", "path/posix": "path"}
_MODULE_ENDINGS = ("", ".js", ".ts", ".mjs", ".cjs", "/index.js")
_BUILT_IN = set(
    "fs path os util url crypto child_process process assert buffer events stream readline zlib http https net "
    "module".split()
)
_GLOBALS = _BUILT_IN | set(
    "require console globalThis global exports import.meta __dirname __filename Array Buffer Bun Date Deno Error JSON "
    "Map Math Number Object Promise RegExp Set String URL setTimeout setImmediate queueMicrotask".split()
)
_NEEDLESS_STEP = re.compile(r"^(?:globalThis|global)\.|\.(?:promises|default|posix)\b")
_CONSTANTS = {"process.pid": holes.DIGITS, "path.sep": "/", "process.stdout.fd": 1, "process.stderr.fd": 2}


def run_javascript(call: Call, code: str, argv: list[str]) -> None:
    javascript = JavaScript(call, tree.disguise_holes(code), argv, call.name)
    javascript.interpreter.globals.names |= _module_names()
    javascript.interpreter.run_program(javascript.parse(code))


def _module_names() -> dict[str, Value]:
    exports: dict[Value, Value] = {}
    return {"exports": exports, "module": {"exports": exports}}


def _property_of(owner: dict[Value, Value], name: str) -> Value:
    if name not in owner:
        return None if all(map(is_plain, owner)) else Unknown()
    value = owner[name]
    takes_this = isinstance(value, Function) and value.node.args.kwonlyargs
    return Partial(value, [], {THIS: owner}) if takes_this else value


class JavaScript(Library):
    environment_name = "process.env"
    methods_of_methods = methods.FUNCTION_METHODS

    def parse(self, code: str) -> ast.expr:
        statements, is_whole = translate(tree.disguise_holes(code), Names(self.world.serial))
        if not is_whole:  # what did parse is read all the same
            statements = [tree.guarded(statements, [], [ast.Expr(tree.Apply(lambda _: self._note_errors_in(code)))])]
        return tree.Series(statements, tree.Known(Unknown()))

    def _note_errors_in(self, code: str) -> None:
        names = "|".join(name for name in files.FUNCTIONS if len(name) > len("remove"))  # shorter ones are too common
        may_write = re.search(rf"\b(?:{names}|\w+Sync(?<!readFileSync)(?<!existsSync))\s*\(", code)
        self.note_unparsed("JavaScript", bool(may_write) and not self.world.effects.writes)

    @property
    def _folder(self) -> str:
        return posixpath.dirname(self.script) if self.script else self.files.cwd

    def imported(self, module: str) -> Instance | None:
        if module.endswith(".json"):
            return None
        if module.partition("/")[0] not in _BUILT_IN:
            self.world.opaque(f"{self.files.via}: require {module}", disturbs=False)
            self.may_fail_here()
        if not module.startswith(("/", "./", "../")):
            return None
        from parsers.inline.common import modules

        stem = posixpath.join(self._folder, module)
        candidates = (stem + ending for ending in _MODULE_ENDINGS)
        return modules.load(self, candidates, _module_names())

    def global_name(self, name: str) -> Value:
        if name not in _GLOBALS:
            self.may_fail_here()
        return self.reference(name)

    def reference(self, name: str) -> Value:
        name = _NEEDLESS_STEP.sub("", name)
        owner, _, member = name.rpartition(".")
        if owner == self.environment_name:
            return self.variable(member, None)
        if member.startswith("O_") and owner.endswith("constants"):
            return getattr(os, member, Unknown())
        match name:
            case "__dirname" | "import.meta.dirname" | "import.meta.dir":
                return self._folder
            case "__filename" | "import.meta.filename":
                return self.script or self.files.cwd
            case "import.meta.url":
                return f"file://{self.script or posixpath.join(self.files.cwd, '[eval]')}"
            case "process.argv" if self.argv[0] == INLINE_SCRIPT:
                return ["node", *self.argv[1:]]
            case "process.argv":
                return ["node", self.script or self.argv[0], *self.argv[1:]]
        return _CONSTANTS.get(name, Reference(name))

    def truth_of_known(self, value: Value) -> bool | None:
        if isinstance(value, list | dict) and not isinstance(value, Unordered):
            return True
        return super().truth_of_known(value)

    def items_of(self, value: Value) -> list[Value]:
        if isinstance(value, data.Map):
            return containers.live_pairs(self, value.table)
        return super().items_of(value)

    def key_in(self, table: dict[Value, Value], key: Value) -> Value:
        return str(key) if type(key) is int and not isinstance(table, data.MapEntries) else key

    def attribute(self, owner: Value, name: str) -> Value:
        match owner, name:
            case dict(), _:
                return _property_of(owner, name)
            case _, "length":
                return self.length_of(owner)
            case data.Entry(), "name":
                return base_name(owner.path)
            case data.Entry(), "parentPath" | "path":
                return parent_of(owner.path)
            case PathValue(), "pathname":
                return owner.text
        return Method(owner, name)

    def writes(self, function: Reference | Method) -> bool:
        name = function.name.rpartition(".")[2].removesuffix("Sync")
        return isinstance(function, Reference) and name in files.FUNCTIONS

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        owner, _, method = name.rpartition(".")
        if owner and method in methods.FUNCTION_METHODS:
            return self.call_method(Reference(owner), method, arguments, keywords)
        given = Arguments(self, name.removesuffix("Sync"), arguments, keywords)
        failures = self.interpreter.possible_failures
        result = self._call(given)
        callback = arguments[-1] if arguments else None
        if name.startswith(("fs.", "child_process.")) and isinstance(callback, Function):
            error = None if self.interpreter.possible_failures == failures else Unknown("an error")
            self.interpreter.call_unawaited(callback, [result] if name == "fs.exists" else [error, result])
        return result

    def _call(self, given: Arguments) -> Value:
        module, _, function = given.name.rpartition(".")
        if given.name == "Bun.write":
            module, function = "fs", "writeFile"
        if module in ("fs", "Deno") and function in files.FUNCTIONS:
            is_descriptor = isinstance(given.get(0), int | Resource)  # a descriptor was judged when it was opened
            return Unknown() if is_descriptor else files.FUNCTIONS[function](self, given)
        if module == "child_process" or given.name in ("Bun.spawn", "Bun.$"):
            return files.start_program(self, given)
        if given.name in _FUNCTIONS:
            return _FUNCTIONS[given.name](self, given)
        return self._call_on_process(given)

    def _call_on_process(self, given: Arguments) -> Value:
        match given.name:
            case "require":
                return self._require(given.text(0).removeprefix("node:"))
            case "process.exit" | "Deno.exit":
                raise Jump(JumpKind.EXIT)
            case "process.chdir":
                self.change_folder(given.text(0))
                return None
            case "eval" | "Function" if given.positional:
                self.world.opaque(f"{self.files.via}: {given.name}")  # local variables are not followed into the code
                return self.evaluate_text(given.texts()[-1], via=given.name)
        self.may_fail_here()
        return self.interpreter.escape(given.positional)

    def _require(self, module: str) -> Value:
        if own := self.imported(module):
            return own.attributes["module"].get("exports") or own
        if module.endswith(".json"):
            return strings.from_json(self.read(posixpath.join(self._folder, module)))
        return Reference(_MODULE_ALIASES.get(module, module)) if re.fullmatch(r"[\w/-]+", module) else Unknown()

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        return methods.call_method(self, receiver, Arguments(self, name, arguments, keywords))

"""JavaScript code: the models of Node's, Bun's and Deno's file and process functions."""

from __future__ import annotations

import posixpath
import re

from parsers import effects
from parsers.inline.engine.expressions import disguise_holes, sliced
from parsers.inline.engine.interpreter import EXIT, Jump
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import (
    Function,
    Instance,
    Method,
    PathValue,
    Reference,
    Resource,
    Unknown,
    Unordered,
    either,
    is_plain,
    truth,
)
from parsers.inline.javascript.data import FUNCTIONS
from parsers.inline.javascript.syntax import translate
from parsers.inline.python.data import Arguments
from parsers.inline.python.objects import call_method
from parsers.machine import FILE, FOLDER, LINK
from parsers.model import transfer
from parsers.model.call import Call
from parsers.model.transfer import parent_of
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.values import Value

# Each file function, without its `Sync`, and the operation that it is.
_OPERATIONS = {
    "write": "writeFile writeTextFile outputFile writeJson writeJSON outputJson createWriteStream truncate "
    "create ensureFile",
    "append": "appendFile",
    "open": "open",
    "remove": "unlink rm rmdir remove emptyDir",
    "folder": "mkdir mkdirp mkdirs ensureDir",
    "temporary": "mkdtemp",
    "metadata": "chmod chown lchown utimes lutimes utime",
    "copy": "copyFile cp copy",
    "move": "rename move",
    "symlink": "symlink",
    "link": "link",
}
_FILE_FUNCTIONS = {name: operation for operation, names in _OPERATIONS.items() for name in names.split()}
_MODULE_ALIASES = {"fs/promises": "fs", "fs-extra": "fs", "graceful-fs": "fs", "path/posix": "path"}
_MODULE_FACTS = {
    "import.meta.dirname": "__dirname",
    "import.meta.dir": "__dirname",
    "import.meta.filename": "__filename",
}
_BUILT_IN = set(
    (
        "fs path os util url crypto child_process process assert buffer events stream readline zlib http "
        "https net module"
    ).split()
)
_KIND_TESTS = {"isDirectory": FOLDER, "isFile": FILE, "isSymbolicLink": LINK}
_REGEX_METHODS = {"test": "search", "exec": "search", "group": "group"}
_SAME_AS_PYTHON = {
    "trim": "strip",
    "toLowerCase": "lower",
    "toUpperCase": "upper",
    "startsWith": "startswith",
    "endsWith": "endswith",
    "indexOf": "find",
}
_SAME_AS_PYTHON |= {
    "replaceAll": "replace",
    "split": "split",
    "toString": "decode",
    "push": "append",
    "add": "append",
    "pop": "pop",
    "shift": "pop",
}


def run_javascript(call: Call, code: str, argv: list[str]) -> None:
    JavaScript(call, disguise_holes(code), argv, call.name).run(code)


class JavaScript(Library):
    def run(self, code: str) -> None:
        statements, is_whole = translate(disguise_holes(code))
        self.interpreter.run_module(statements)
        if not is_whole:  # what did parse has been read
            names = "|".join(name for name in _FILE_FUNCTIONS if len(name) > 6)
            if (
                re.search(rf"\b(?:{names}|\w+Sync(?<!readFileSync)(?<!existsSync))\s*\(", code)
                and not self.world.effects.writes
            ):
                self.world.unresolved("JavaScript code that does not parse", self.files.via, effects.DYNAMIC)
            self.world.opaque(self.files.via)

    def imported(self, module: str) -> Instance | None:
        if module.partition("/")[0] not in _BUILT_IN and not module.endswith(".json"):
            self.world.opaque(f"{self.files.via}: require {module}", disturbs=False)
        if not module.startswith(("/", "./", "../")) or module.endswith(".json"):
            return None
        from parsers.inline.engine import modules

        stem, exports = posixpath.join(self.reference("__dirname"), module), dict["Value", "Value"]()
        paths = (stem + ending for ending in ("", ".js", ".ts", ".mjs", ".cjs", "/index.js"))
        return modules.load(self, paths, {"exports": exports, "module": {"exports": exports}}, self.run)

    def reference(self, name: str) -> Value:
        name = re.sub(r"^(?:globalThis|global)\.|\.(?:promises|default|posix)\b", "", name)
        script = [] if self.argv[0] == "-c" else [self.files.resolve(self.argv[0], follow=False)]
        if name.startswith("process.env.") and name.count(".") == 2:
            return self.variable(name[12:], None)
        name = _MODULE_FACTS.get(name, name)
        if name == "import.meta.url":
            return f"file://{self.reference('__filename')}" + "/[eval]" * (self.argv[0] in ("-c", "-", ""))
        if name in ("__dirname", "__filename"):
            if self.argv[0] in ("-c", "-", ""):
                return self.files.cwd
            return script[0] if name == "__filename" else posixpath.dirname(script[0])
        constants: dict[str, Value] = {
            "process.argv": ["node", *script, *self.argv[1:]],
            "process.pid": holes.DIGITS,
            "path.sep": "/",
        }
        constants |= {"process.stdout.fd": 1, "process.stderr.fd": 2}
        return constants.get(name, Reference(name))

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, dict) and name != "forEach":
            return owner.get(name, None if all(map(is_plain, owner)) else Unknown())
        if name == "length":
            return (
                len(owner)
                if type(owner) is list or (isinstance(owner, str) and holes.is_known(owner))
                else holes.DIGITS
            )
        if isinstance(owner, Resource) and owner.kind == "entry" and name in ("name", "parentPath", "path"):
            return transfer.base_name(owner.path) if name == "name" else parent_of(owner.path)
        return owner.text if name == "pathname" and isinstance(owner, PathValue) else Method(owner, name)

    def writes(self, function: Reference | Method) -> bool:
        return function.name.rpartition(".")[2].removesuffix("Sync") in _FILE_FUNCTIONS and isinstance(
            function, Reference
        )

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        given = Arguments(self, name, arguments, keywords)
        module, _, function = name.removesuffix("Sync").rpartition(".")
        if name == "require":
            wanted = given.text(0).removeprefix("node:")
            if own := self.imported(wanted):
                return own.attributes["module"].get("exports") or own
            if wanted.endswith(".json"):
                path = posixpath.join(self.reference("__dirname"), wanted)
                return self._compute("JSON.parse", Arguments(self, name, [self.read(path)], {}))
            return Reference(_MODULE_ALIASES.get(wanted, wanted)) if re.fullmatch(r"[\w/-]+", wanted) else Unknown()
        if name in ("process.exit", "Deno.exit"):
            raise Jump(EXIT)
        if name == "Bun.write":
            module, function = "fs", "writeFile"
        if module in ("fs", "Deno") and function in _FILE_FUNCTIONS:
            result = self._file_operation(_FILE_FUNCTIONS[function], function, given)
        elif module == "child_process" or name in ("Bun.spawn", "Bun.spawnSync", "Bun.$"):
            result = self._spawn(function, given)
        else:
            result = self._compute(name.removesuffix("Sync"), given)
        if module in ("fs", "child_process") and arguments and isinstance(arguments[-1], Function):
            self.interpreter.call(arguments[-1], [None, result])
        return result

    def _file_operation(self, operation: str, function: str, given: Arguments) -> Value:
        files, first = self.files, given.get(0)
        if isinstance(first, int | Resource):
            return Unknown()  # a descriptor, which was judged when it was opened
        path, second = given.text(0), given.text(1) if operation in ("copy", "move", "symlink", "link") else ""
        settings = next((value for value in given.positional[1:] if isinstance(value, dict)), {})
        recursive = (
            truth(settings.get("recursive")) is not False
            or function in ("emptyDir", "copy")
            or (function == "remove" and given.name[:2] == "fs")
        )
        if operation in ("write", "append"):
            self.write_text(
                path, given.get(1, default=Unknown()), appends=operation == "append" or settings.get("flag") == "a"
            )
        elif operation == "open":
            mode = "r" if isinstance(given.get(1), Function) else given.text(1, default="r")
            return self.open_for_writing(path) if mode not in ("r", "rs") else Resource("reader", path)
        elif operation == "remove":
            files.remove(path, recursive, folders=function != "unlink")
        elif operation in ("folder", "temporary"):
            path += self.world.fresh_name() if operation == "temporary" else ""
            files.make_folder(path, recursive or function != "mkdir")
            return path
        elif operation == "metadata":
            files.change_metadata(path)
        elif operation == "copy":
            transfer.copy(files, path, second, recursive)
        elif operation == "symlink":
            files.make_link(path, second)
        else:
            (transfer.move if operation == "move" else transfer.hard_link)(files, path, second)
        return Unknown()

    def _spawn(self, function: str, given: Arguments) -> Value:
        settings = next((value for value in given.positional if isinstance(value, dict)), {})
        command, listed = given.get(0), given.get(1)
        if function not in ("exec", "$") and not isinstance(command, list):
            command = [
                command,
                *(() if listed is None or isinstance(listed, dict | Function) else self.items_of(listed)),
            ]
            command = " ".join(map(self.text_of, command)) if truth(settings.get("shell")) else command
        return self.start(command, settings.get("cwd"), settings.get("input"), settings.get("env"))

    def _compute(self, name: str, given: Arguments) -> Value:
        first = given.get(0)
        if name in ("Object.entries", "Object.keys", "Object.values") and isinstance(first, dict):
            return call_method(self, first, Arguments(self, name[7:].replace("entries", "items"), [], {}))
        if name in ("<equal>", "<unequal>"):
            is_decided = all(isinstance(side, str) and is_plain(side) for side in given.positional)
            return (first == given.get(1)) == (name == "<equal>") if is_decided else Unknown()
        if name == "process.chdir":
            return self.change_folder(given.text(0))
        if name in ("eval", "Function"):
            code = given.text(len(given.positional) - 1)
            if holes.open_hole(code[:1]):
                self.world.opaque(f"{self.files.via}: {name}")
            else:
                self.world.nested(lambda: self.run(code))
        elif name in FUNCTIONS:
            return FUNCTIONS[name](self, Arguments(self, name, given.positional, {}))
        return self.interpreter.escape(given.positional)

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        first = arguments[0] if arguments else None
        if name == "then":
            return self.interpreter.call(first, [receiver])
        if name in ("forEach", "map", "flatMap", "filter", "some", "every", "find") and isinstance(receiver, list):
            return self._over_items(receiver, name, first)
        if name == "forEach" and isinstance(receiver, dict):
            for key, value in list(receiver.items()):
                self.interpreter.call(first, [value, key])
            return None
        if isinstance(receiver, Resource) and receiver.kind in ("entry", "status") and name in _KIND_TESTS:
            is_link = receiver.kind == "entry" and self.exists(receiver.path, LINK)
            return name == "isSymbolicLink" if is_link is True else self.exists(receiver.path, _KIND_TESTS[name])
        if isinstance(receiver, Resource) and receiver.kind in ("regex", "match"):
            found = call_method(self, receiver, Arguments(self, _REGEX_METHODS.get(name, "?"), arguments, {}))
            return found is not None if name == "test" and not isinstance(found, Unknown) else found
        if name in ("toFile", "screenshot", "pdf") and not isinstance(receiver, Resource):
            path = first.get("path") if isinstance(first, dict) else first
            if isinstance(path, str):
                self.files.write(path)
        if receiver == holes.DIGITS or (isinstance(receiver, int) and name in ("toString", "toFixed")):
            return str(receiver) if name == "toString" and not arguments else holes.NAME
        if isinstance(receiver, str | list):
            return self._sequence_method(receiver, name, arguments)
        if (
            name.removesuffix("Sync") in _FILE_FUNCTIONS
            and (name.endswith("Sync") or "File" in name)
            and not isinstance(receiver, Resource)
        ):
            return self.call(f"fs.{name}", arguments, keywords)
        if isinstance(receiver, Resource) and receiver.kind == "time":
            return holes.NAME if "Locale" not in name else Unknown()
        return self.interpreter.escape(arguments)

    def _over_items(self, items: list[Value], name: str, function: Value) -> Value:
        results: list[Value] = []

        def one_round(item: Value) -> None:
            result = self.interpreter.call(function, [item, holes.DIGITS])
            if name.endswith("ap") or truth(result) is not False:
                results.extend(self.items_of(result) if name == "flatMap" else [result if name == "map" else item])

        self.interpreter.for_each(items, one_round)
        if name in ("map", "filter", "flatMap"):
            return results if name == "map" and type(items) is list else Unordered(results)
        return either(results) if name == "find" else Unknown()

    def _sequence_method(self, receiver: Value, name: str, arguments: list[Value]) -> Value:
        if name in ("slice", "substring"):
            return sliced(receiver, [*arguments, None, None][:2])
        if name == "join":
            return call_method(
                self, self.text_of(arguments[0]) if arguments else ",", Arguments(self, name, [receiver], {})
            )
        if name == "includes" and is_plain(receiver) and is_plain(arguments) and arguments:
            return (str(arguments[0]) if isinstance(receiver, str) else arguments[0]) in receiver
        regex = (
            arguments[0] if arguments and isinstance(arguments[0], Resource) and arguments[0].kind == "regex" else None
        )
        if name == "match" and regex and "g" not in regex.state[1]:
            return call_method(self, regex, Arguments(self, "search", [receiver], {}))
        if name in ("replace", "replaceAll") and regex and len(arguments) == 2:
            template = arguments[1]
            if isinstance(template, str):
                template = re.sub(
                    r"\$(\d|&)", lambda m: rf"\g<{m[1].replace('&', '0')}>", template.replace("\\", "\\\\")
                )
            return call_method(
                self, regex, Arguments(self, "sub", [template, receiver, int("g" not in regex.state[1])], {})
            )
        if name == "replace" and len(arguments) == 2 and isinstance(arguments[1], str) and "$" not in arguments[1]:
            return call_method(self, receiver, Arguments(self, name, [*arguments, 1], {}))
        if name in ("padStart", "padEnd") and isinstance(receiver, str) and holes.is_name(receiver):
            return holes.NAME if arguments[1:] in ([], ["0"]) else Unknown()
        if name in _SAME_AS_PYTHON:
            return call_method(self, receiver, Arguments(self, _SAME_AS_PYTHON[name], arguments, {}))
        self.interpreter.escape(arguments)
        if isinstance(receiver, list) and name in ("sort", "reverse", "concat", "flat"):
            return Unordered(
                receiver
                + [
                    item
                    for more in arguments
                    if name == "concat"
                    for item in (more if isinstance(more, list) else [more])
                ]
            )
        return Unknown()

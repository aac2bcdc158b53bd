"""JavaScript code: the models of Node's, Bun's and Deno's file and process functions."""

from __future__ import annotations

import posixpath
import re

from parsers import effects, holes, transfer
from parsers.call import Call
from parsers.inline.expressions import disguise_holes, sliced
from parsers.inline.interpreter import EXIT, Jump
from parsers.inline.javascript_syntax import translate
from parsers.inline.library import Library
from parsers.inline.python_data import Arguments, absolute, parent_of
from parsers.inline.python_objects import call_method
from parsers.inline.values import Function, Method, Reference, Resource, Unknown, Unordered, either, is_plain, truth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.python_data import Model
    from parsers.inline.values import Value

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
_BUILT_IN = set(
    (
        "fs path os util url crypto child_process process assert buffer events stream readline zlib http "
        "https net module"
    ).split()
)
_SAME_AS_PYTHON = {
    "trim": "strip",
    "toLowerCase": "lower",
    "toUpperCase": "upper",
    "startsWith": "startswith",
    "endsWith": "endswith",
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
        if not is_whole:  # TypeScript, most likely; what did parse has been read
            names = "|".join(name for name in _FILE_FUNCTIONS if len(name) > 6)
            if (
                re.search(rf"\b(?:{names}|\w+Sync(?<!readFileSync)(?<!existsSync))\s*\(", code)
                and not self.world.effects.writes
            ):
                self.world.unresolved("JavaScript code that does not parse", self.files.via, effects.DYNAMIC)
            self.world.opaque(self.files.via)

    def imported(self, module: str) -> None:
        if module.partition("/")[0] not in _BUILT_IN and not module.endswith(".json"):
            self.world.opaque(f"{self.files.via}: require {module}", disturbs=False)

    def reference(self, name: str) -> Value:
        name = re.sub(r"^(?:globalThis|global)\.|\.(?:promises|default|posix)\b", "", name)
        script = [] if self.argv[0] == "-c" else [self.files.resolve(self.argv[0], follow=False)]
        if name.startswith("process.env.") and name.count(".") == 2:
            return self.variable(name[12:], None)
        if name in ("__dirname", "__filename"):
            if self.argv[0] in ("-c", "-", ""):
                return self.files.cwd
            return script[0] if name == "__filename" else posixpath.dirname(script[0])
        constants = {"process.argv": ["node", *script, *self.argv[1:]], "process.pid": holes.DIGITS, "path.sep": "/"}
        return constants.get(name, Reference(name))

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, dict):
            return owner.get(name, None if all(map(is_plain, owner)) else Unknown())
        if name == "length":
            return (
                len(owner)
                if type(owner) is list or (isinstance(owner, str) and holes.is_known(owner))
                else holes.DIGITS
            )
        return transfer.base_name(owner) if name == "name" and isinstance(owner, str) else Method(owner, name)

    def writes(self, function: Reference | Method) -> bool:
        return function.name.rpartition(".")[2].removesuffix("Sync") in _FILE_FUNCTIONS and isinstance(
            function, Reference
        )

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        given = Arguments(self, name, arguments, keywords)
        module, _, function = name.removesuffix("Sync").rpartition(".")
        if name == "require":
            wanted = given.text(0).removeprefix("node:")
            self.imported(wanted)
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
        if name in ("path.join", "path.normalize", "path.resolve"):
            parts = [self.text_of(part) for part in given.positional]
            joined = posixpath.join("", *parts) if name == "path.resolve" else "/".join(filter(None, parts))
            if name == "path.resolve":
                return absolute(self, joined)
            return joined if holes.open_hole(joined) else posixpath.normpath(joined)
        if name in ("path.dirname", "path.basename", "path.extname"):
            last = transfer.base_name(given.text(0))
            extension = posixpath.splitext(last)[1] if holes.is_definite(last) else holes.NAME
            return {"path.dirname": parent_of(given.text(0)) or ".", "path.extname": extension}.get(
                name, last.removesuffix(given.text(1))
            )
        if name in ("fs.readdir", "fs.glob"):
            is_deep = isinstance(settings := given.get(1), dict) and settings.get("recursive")
            if name == "fs.glob":
                return self.glob(given.text(0), ["globstar"])
            return Unordered([holes.DEEP]) if is_deep else self.names_in(given.text(0))
        if name in ("Object.entries", "Object.keys", "Object.values") and isinstance(first, dict):
            return call_method(self, first, Arguments(self, name[7:].replace("entries", "items"), [], {}))
        if name == "process.chdir":
            return self.change_folder(given.text(0))
        if name in ("eval", "Function"):
            code = given.text(len(given.positional) - 1)
            if holes.open_hole(code[:1]):
                self.world.opaque(f"{self.files.via}: {name}")
            else:
                self.world.nested(lambda: self.run(code))
        elif name in _SIMPLE:
            return _SIMPLE[name](self, given)
        return self.interpreter.escape(given.positional)

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        first = arguments[0] if arguments else None
        if name == "then":
            return self.interpreter.call(first, [receiver])
        if name in ("forEach", "map", "flatMap", "filter", "some", "every", "find") and isinstance(receiver, list):
            return self._over_items(receiver, name, first)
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
        if name == "slice":
            return sliced(receiver, [*arguments, None, None][:2])
        if name == "join":
            return call_method(
                self, self.text_of(arguments[0]) if arguments else ",", Arguments(self, name, [receiver], {})
            )
        if name == "includes" and is_plain(receiver) and is_plain(arguments) and arguments:
            return (str(arguments[0]) if isinstance(receiver, str) else arguments[0]) in receiver
        if name == "replace" and len(arguments) == 2 and isinstance(arguments[1], str) and "$" not in arguments[1]:
            if (
                isinstance(regex := arguments[0], Resource)
                and regex.state[1:] in ([], ["g"])
                and "\\" not in arguments[1]
            ):
                from parsers.inline.python_data import FUNCTIONS

                pattern = (
                    regex.path if regex.state[1:] or regex.path.endswith("$") or regex.path[:1] == "^" else Unknown()
                )
                return FUNCTIONS["re.sub"](self, Arguments(self, name, [pattern, arguments[1], receiver], {}))
            return call_method(self, receiver, Arguments(self, name, [*arguments, 1], {}))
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


def _regex(library: Library, given: Arguments) -> Value:
    regex = Resource("regex", given.text(0))
    regex.state = given.positional
    return regex


_SIMPLE: dict[str, Model] = {
    "String": lambda lib, given: given.text(0),
    "RegExp": _regex,
    "Date": lambda lib, given: Resource("time"),
    "Date.now": lambda lib, given: holes.DIGITS,
    "crypto.randomUUID": lambda lib, given: lib.world.fresh_name(),
    "process.cwd": lambda lib, given: lib.files.cwd,
    "os.tmpdir": lambda lib, given: lib.variable("TMPDIR", "/tmp"),
    "os.homedir": lambda lib, given: lib.variable("HOME", Unknown()),
    "fs.exists": lambda lib, given: lib.exists(given.text(0)),
    "fs.realpath": lambda lib, given: lib.files.resolve(given.text(0)),
    "fs.readFile": lambda lib, given: lib.read("-" if given.get(0) == 0 else given.text(0)),
    "util.promisify": lambda lib, given: given.get(0),
    "module.createRequire": lambda lib, given: Reference("require"),
    "Array.from": lambda lib, given: (
        lib.items_of(given.get(0)) if len(given.positional) == 1 else lib.interpreter.escape(given.positional)
    ),
    "Set": lambda lib, given: Unordered(lib.items_of(given.get(0, default=[]))),
}

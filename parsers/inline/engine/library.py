"""What the interpreter needs from a language's standard library, and the parts that languages share."""

from __future__ import annotations

import posixpath
import re

from parsers import limits
from parsers.inline.engine.interpreter import Interpreter
from parsers.inline.engine.values import (
    Either,
    Instance,
    Method,
    PathValue,
    Reference,
    Resource,
    Stepwise,
    Unknown,
    Unordered,
    for_each_choice,
    is_plain,
)
from parsers.machine import LINK
from parsers.model import globs
from parsers.model.call import Call
from parsers.model.streams import Stream
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.values import Value


LONGEST_SPELLED = 64  # characters of a string that is looped over


class Library:
    def __init__(self, call: Call, source: str, argv: list[str], language: str) -> None:
        self.process = call
        self.world = call.world
        self.argv = argv
        self.files = call.files.named(language)
        self.environment: dict[str, str | None] = {}
        self.star_imports: list[str] = []
        self.modules: dict[str, Instance] = {}
        self.interpreter = Interpreter(self, source)

    def global_name(self, name: str) -> Value:
        return self.reference(name)

    def reference(self, name: str) -> Value:
        return Reference(name)

    def imported(self, module: str) -> Instance | None:
        """Gives the module's names, if it is one of the project's own and can be read."""
        raise NotImplementedError

    def call(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        raise NotImplementedError

    def call_method(self, receiver: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        raise NotImplementedError

    def writes(self, function: Reference | Method) -> bool:
        """Whether calling it may write."""
        raise NotImplementedError

    def attribute(self, owner: Value, name: str) -> Value:
        return Method(owner, name)

    def entered(self, value: Value) -> Value:
        """What `with` binds."""
        return value.path if isinstance(value, Resource) and value.kind == "temporary folder" else value

    def item(self, name: str, key: Value) -> Value:
        if name not in ("os.environ", "process.env"):
            return self.reference(f"{name}.{key}") if isinstance(key, str) and key.isidentifier() else Unknown()
        return self.variable(key, Unknown())

    def store(self, name: str, key: Value, value: Value) -> None:
        if name in ("os.environ", "process.env"):
            self.environment[self.text_of(key)] = self.text_of(value)

    def variable(self, name: Value, default: Value) -> Value:
        if not isinstance(name, str) or not holes.is_known(name):
            return Unknown()
        value = self.environment.get(name, self.process.variable(name))
        return default if value is None else value

    def text_of(self, value: Value) -> str:
        if isinstance(value, str | PathValue):
            return value if isinstance(value, str) else value.text
        if isinstance(value, int | float):
            return str(value)
        if isinstance(value, Method):
            value = Unknown(f"{getattr(value.receiver, 'text', '')}.{value.name}")
        return self.world.unknown(
            getattr(value, "text", "") or getattr(value, "name", "") or f"a value in the {self.files.via} code"
        )

    def items_of(self, value: Value) -> list[Value]:
        if isinstance(value, Either):
            return Unordered(item for choice in value.choices for item in self.items_of(choice))
        if isinstance(value, Reference) and value.name == "sys.stdin":
            value = Resource("reader", "-")
        if isinstance(value, Resource) and value.kind == "reader":
            return self.lines(self.read(value.path), keeps_ends=True)
        if isinstance(value, Stepwise):
            return Unordered(value.items())
        if isinstance(value, dict):
            return list(value) if all(map(is_plain, value)) else Unordered(value)
        if isinstance(value, list):
            return type(value)(value)
        if isinstance(value, str) and holes.is_known(value) and len(value) <= LONGEST_SPELLED:
            return list(value)
        return Unordered([Unknown(f"an item of {value.text}" if isinstance(value, Unknown) else "")])

    def read(self, path: str) -> str:
        text = self.process.input() if path == "-" else self.files.contents(path)
        return text.replace("\r\n", "\n")

    def lines(self, text: str, keeps_ends: bool = False) -> list[Value]:
        lines = text.splitlines(keeps_ends)
        if len(lines) > limits.LOOP.most // 10:
            return Unordered([Unknown("a line of a long file")])
        if holes.is_known(text):
            return list(lines)
        plain = [line.removeprefix(holes.MAYBE) for line in lines]
        return Unordered(
            Unknown(self.world.describe(line.strip())) if holes.open_hole(line) else line for line in plain
        )

    def formatted(self, value: Value, specification: Value) -> Value:
        def apply(one: Value, spec: Value) -> Value:
            if isinstance(one, Resource) and one.kind == "time" and isinstance(spec, str):
                return self.date_text(spec)
            if not isinstance(spec, str) or not re.fullmatch(r"[^/]?[<>^]?\d{0,3}(?:\.\d{1,2})?[a-z]?", spec):
                return Unknown()
            try:
                return format(one, spec) if is_plain(one) else holes.DIGITS if spec[-1:] in "df" and spec else one
            except (TypeError, ValueError):
                return Unknown()

        return for_each_choice([value, specification], apply)

    def interpolated(self, template: str, operand: Value) -> Value:
        """The `%` operator."""
        pending = operand[::-1] if isinstance(operand, list) else [operand]

        def fill(match: re.Match[str]) -> str:
            if match[3] == "%":
                return "%"
            if match[1] and isinstance(operand, dict):
                value = operand.get(match[1], Unknown())
            else:
                value = pending.pop() if pending else Unknown()
            return self.text_of(
                value if match[0] == "%s" or match[1] else self.formatted(value, match[2] + match[3].replace("i", "d"))
            )

        return re.sub(r"%(?:\((\w+)\))?([-\d.]*)([a-z%])", fill, template)

    def date_text(self, template: str) -> str:
        from parsers.programs.output.printing import date_text

        return date_text(template)

    def open_for_writing(self, path: str, appends: bool = False) -> Resource:
        stream = self.files.write(path, appends, content=Stream("", self.world.disk.branch))
        return Resource("writer", path, stream)

    def write_text(self, path: str, text: Value, appends: bool = False) -> None:
        self.files.write(path, appends, content=Stream(self.text_of(text)))

    def change_folder(self, path: str) -> None:
        self.files = self.files.inside(path)

    def exists(self, path: str, kind: str = "") -> Value:
        node = self.files.node(path, follow=kind != LINK)
        if node.exists is None or self.world.disk.is_disturbed:
            return Unknown()
        return node.exists and kind in ("", node.kind)

    def names_in(self, folder: str) -> list[Value]:
        place = self.files.resolve(folder)
        if not holes.is_definite(place) or self.files.disk.node(place).is_unlisted:
            return Unordered([holes.NAME])
        return Unordered(self.files.disk.entries(place))

    def glob(self, pattern: str, options: list[str]) -> list[Value]:
        try:
            return Unordered(globs.expand(self.files, pattern, options))
        except limits.LimitExceeded as error:
            return Unordered([Unknown(f"{pattern} is {error}")])

    def temporary_name(self, folder: Value = None, prefix: str = "tmp", suffix: str = "") -> str:
        base = self.process.variable("TMPDIR") or "/tmp" if folder is None else self.text_of(folder)
        return posixpath.join(base, prefix + self.world.fresh_name() + suffix)

    def start(self, command: Value, cwd: Value = None, stdin: Value = None, environment: Value = None) -> str:
        """Run a list of arguments, or a line of shell. Gives what it prints."""
        output = Stream("", self.world.disk.branch)
        given = (
            {k: self.text_of(v) for k, v in environment.items() if isinstance(k, str)}
            if isinstance(environment, dict)
            else {}
        )
        descriptors = {1: output} | ({} if stdin is None else {0: Stream(self.text_of(stdin))})
        parent = Call(
            self.world,
            [self.process.path],
            self.files.cwd,
            {**self.process.environment, **self.environment, **given},
            descriptors,
        )

        def run(*words: Value) -> None:
            parent.run([self.text_of(word) for word in words], None if cwd is None else self.text_of(cwd))

        for_each_choice(command if isinstance(command, list) else ["sh", "-c", "--", command], run)
        return self.world.bounded(output.text, "a command's output")

"""The process that runs the code: its arguments, variables, working folder and files."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from parsers import effects, limits
from parsers.inline.engine.values import (
    Method,
    PathValue,
    Reference,
    Scope,
    Unknown,
    Unordered,
    Value,
    Writer,
    either,
    for_each_choice,
    is_known_text,
)
from parsers.inline.source import INLINE_SCRIPT
from parsers.machine import FILE, LINK
from parsers.model import Stream, globs
from parsers.model.call import Call
from parsers.text import holes

STANDARD_INPUT = "-"
MOST_LINES = limits.LOOP.most // 10


class Process:
    temporary_folder_variables: Sequence[str] = ("TMPDIR", "TMP", "TEMP")  # the first that is set counts

    def __init__(self, call: Call, argv: list[str], language: str) -> None:
        self.process = call
        self.world = call.world
        self.argv = argv  # the script's name, or a stand-in for it, and then its arguments
        self.files = call.files.named(language)
        self.environment = Scope(None)  # the variables that the code has changed; None for one that is unset
        self.inherited_variables: dict[str, Value] = {}  # what they held before

    def may_fail_here(self) -> None:
        """Note that an error may end the code at this point."""
        raise NotImplementedError

    @property
    def script(self) -> str | None:
        """The absolute path of the file that the code comes from, if it comes from one."""
        if self.argv[0] in (INLINE_SCRIPT, STANDARD_INPUT, ""):
            return None
        return self.files.resolve(self.argv[0], follow=False)

    def variable(self, name: Value, default: Value) -> Value:
        if not is_known_text(name):
            return Unknown()
        value = self.environment.names.get(name, self.process.variable(name))
        return for_each_choice([value], lambda choice: default if choice is None else choice)

    def set_variable(self, name: Value, value: Value, is_sure: bool = True) -> None:
        """None unsets it."""
        name = self.text_of(name)
        inherited = self.inherited_variables.setdefault(name, self.process.variable(name))
        new = for_each_choice([value], lambda choice: None if choice is None else self.text_of(choice))
        self.environment.names[name] = new if is_sure else either([self.environment.names.get(name, inherited), new])

    def text_of(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        if isinstance(value, PathValue):
            return value.text
        if isinstance(value, int | float):
            return str(value)
        return self.world.unknown(_spelling(value) or f"a value in the {self.files.via} code")

    def cannot_tell(self, what: str, reason: str = effects.DYNAMIC) -> Value:
        """Something may be written that we cannot name."""
        self.world.unresolved(what, self.files.via, reason)
        return Unknown()

    def expect_present(self, path: str, kind: str | None = None) -> None:
        if self.exists(path, kind) is not True:
            self.may_fail_here()

    def expect_absent(self, path: str) -> None:
        if self.files.node(path, follow=False).exists is not False:
            self.may_fail_here()

    def change(self, action: Callable[[], Value]) -> Value:
        """Run a step that changes files. One that the model refuses, or that finds nothing to do, may be an error."""
        failures, time = self.world.likely_failures, self.world.disk.time
        result = action()
        if self.world.likely_failures != failures or self.world.disk.time == time:
            self.may_fail_here()
        return result

    def read(self, path: str) -> str:
        if path == STANDARD_INPUT:
            return self.process.input().replace("\r\n", "\n")
        self.expect_present(path, FILE)
        return self.files.contents(path).replace("\r\n", "\n")

    def lines(self, text: str, keeps_ends: bool = False) -> list[Value]:
        lines = text.splitlines(keeps_ends)
        if len(lines) > MOST_LINES:
            return Unordered([Unknown("a line of a long file")])
        if holes.is_known(text):
            return list(lines)
        return Unordered(self._line(line.removeprefix(holes.MAYBE)) for line in lines)

    def _line(self, line: str) -> Value:
        return Unknown(self.world.describe(line.strip())) if holes.open_hole(line) else line

    def open_for_writing(self, path: str, appends: bool = False) -> Writer:
        stream = self.files.write(path, appends, content=Stream("", self.world.disk.branch))
        return Writer(path, stream)

    def write_to(self, writer: Writer, text: Value) -> None:
        writer.stream.write(self.text_of(text), self.world.disk.branch)

    def change_folder(self, path: str) -> None:
        if not self.files.node(path).exists or not self.files.is_folder(path):
            self.may_fail_here()
        self.files = self.files.inside(path)

    def exists(self, path: str, kind: str | None = None) -> Value:
        node = self.files.node(path, follow=kind != LINK)
        if node.exists is None or self.world.disk.is_disturbed:
            return Unknown()
        return node.exists and kind in (None, node.kind)

    def names_in(self, folder: str) -> list[Value]:
        self.expect_present(folder)
        place = self.files.resolve(folder)
        if not holes.is_definite(place) or self.files.disk.node(place).is_unlisted:
            return Unordered([holes.NAME])
        return Unordered(self.files.disk.entries(place))

    def glob(self, pattern: str, options: Sequence[str], folder: str = ".") -> list[Value]:
        try:
            return Unordered(globs.expand(self.files.inside(folder), pattern, options))
        except limits.LimitExceeded as error:
            return Unordered([Unknown(f"{pattern} is {error}")])

    def temporary_folder(self) -> str:
        for name in self.temporary_folder_variables:
            if folder := self.text_of(self.variable(name, "")):
                return folder
        return "/tmp"


def _spelling(value: Value) -> str:
    if isinstance(value, Method):
        return f"{getattr(value.receiver, 'text', '')}.{value.name}"
    if isinstance(value, Reference):
        return value.name
    return value.text if isinstance(value, Unknown) else ""

"""A language together with its interpreter, and what a model of a library function is given."""

from __future__ import annotations

import _ast as ast
from collections.abc import Callable, Mapping

from parsers import effects
from parsers.inline.engine.interpreter import Interpreter
from parsers.inline.engine.language import Language
from parsers.inline.engine.values import ANY_KEYWORD, Instance, Unknown, Value
from parsers.model.call import Call
from parsers.text import holes


class Library(Language):
    def __init__(self, call: Call, source: str, argv: list[str], language: str) -> None:
        super().__init__(call, argv, language)
        self.modules: dict[str, Instance] = {}  # the project's own that have been read, by path
        self.interpreter = Interpreter(self, source)

    def may_fail_here(self) -> None:
        self.interpreter.may_fail_here()

    def set_variable(self, name: Value, value: Value, is_sure: bool = True) -> None:
        super().set_variable(name, value, is_sure and not self.interpreter.open_choices)

    def parse(self, code: str) -> ast.expr:
        raise NotImplementedError

    def note_unparsed(self, language: str, may_write: bool, reason: str = "") -> None:
        """The interpreter that runs the code may be newer than our grammar, and accept it."""
        if may_write:
            text = f"the code may write, and cannot be read as {language}: {reason}".removesuffix(": ")
            self.cannot_tell(text, effects.UNSUPPORTED)
        else:
            self.world.opaque(self.files.via)

    def run_text(self, code: str) -> Value:
        """Run more code in the current scope, as `eval` and an import do."""
        program = self.parse(code)
        return self.interpreter.value_outliving_jumps(lambda: self.interpreter.evaluate(program))

    def evaluate_text(self, code: str, via: str = "eval") -> Value:
        if holes.open_hole(code.lstrip()[:1]):
            self.world.opaque(f"{self.files.via}: {via}")
            return Unknown()
        return self.world.nested(lambda: self.run_text(code))


class Arguments:
    """One call. An argument is found by its position, or else by one of the blank-separated `names`."""

    def __init__(self, library: Library, name: str, positional: list[Value], keywords: dict[str, Value]) -> None:
        self._library = library
        self.name = name
        self.positional = positional
        self.keywords = keywords

    def get(self, index: int, names: str = "", default: Value = None) -> Value:
        if index < len(self.positional):
            return self.positional[index]
        return self.keyword(names, default)

    def keyword(self, names: str, default: Value = None) -> Value:
        for name in names.split():
            if name in self.keywords:
                return self.keywords[name]
        return Unknown() if ANY_KEYWORD in self.keywords else default

    def text(self, index: int, names: str = "", default: str = "") -> str:
        value = self.get(index, names)
        return default if value is None else self._library.text_of(value)

    def keyword_text(self, names: str, default: str = "") -> str:
        return self.text(len(self.positional), names, default)

    def texts(self, start: int = 0) -> list[str]:
        return [self._library.text_of(value) for value in self.positional[start:]]

    def may_be_set(self, names: str) -> bool:
        """Whether a keyword that is off by default may be on."""
        return self._library.truth(self.keyword(names)) is not False

    def all(self) -> list[Value]:
        return [*self.positional, *self.keywords.values()]


Model = Callable[[Library, Arguments], Value]


def by_name(groups: Mapping[str, Value]) -> dict[str, Value]:
    """Spread out a table each of whose keys holds several blank-separated names."""
    return {name: entry for names, entry in groups.items() for name in names.split()}

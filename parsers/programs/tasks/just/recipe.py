"""A recipe of a justfile: its attributes, parameters and dependencies, and how it takes its arguments."""

from __future__ import annotations

from parsers.programs.options import Syntax
from parsers.programs.tasks.just.expressions import Tokens, is_string, string_value

Arguments = dict[str, list[str]]  # the words that were given for each parameter


class Attribute:
    """Such as `private`, `group: 'a'` or `arg("out", long, short="o")`."""

    def __init__(self, tokens: Tokens) -> None:
        self.name = tokens.take()
        self.arguments: list[str] = []
        self.keywords: dict[str, str] = {}  # empty for one that has no value
        if tokens.accept(":"):
            self.arguments.append(string_value(tokens.take()))
        elif tokens.accept("("):
            while not tokens.accept(")"):
                self._read_argument(tokens)

    def _read_argument(self, tokens: Tokens) -> None:
        token = tokens.take()
        if is_string(token):
            self.arguments.append(string_value(token))
        else:
            self.keywords[token] = string_value(tokens.take()) if tokens.accept("=") else ""
        tokens.accept(",")


class Attributes:
    def __init__(self) -> None:
        self._all: list[Attribute] = []

    def read(self, tokens: Tokens) -> None:
        """Add those that the tokens start with."""
        while tokens.accept("["):
            while not tokens.accept("]"):
                self._all.append(Attribute(tokens))
                tokens.accept(",")

    def has(self, *names: str) -> bool:
        return any(attribute.name in names for attribute in self._all)

    def named(self, name: str) -> list[Attribute]:
        return [attribute for attribute in self._all if attribute.name == name]

    def arguments_of(self, name: str) -> list[str]:
        return [argument for attribute in self.named(name) for argument in attribute.arguments]


class Parameter:
    def __init__(self, tokens: Tokens, attributes: Attributes) -> None:
        repetition = tokens.accept("*", "+")
        self.takes_rest = bool(repetition)
        self.is_exported = bool(tokens.accept("$"))
        self.name = tokens.take()
        self.default = tokens.value() if tokens.accept("=") else None
        self.is_required = self.default is None and repetition != "*"
        keywords = next((each.keywords for each in attributes.named("arg") if each.arguments == [self.name]), {})
        self.fixed_value = keywords.get("value")  # of an option that takes none
        self.spellings = []  # as an option
        if "long" in keywords:
            self.spellings.append(f"--{keywords['long'] or self.name}")
        if "short" in keywords:
            self.spellings.append(f"-{keywords['short']}")

    def as_option(self) -> str:
        """As a `Syntax` takes it."""
        spellings = "|".join(self.spellings)
        return f"{spellings}=" if self.fixed_value is None else spellings


class Dependency:
    def __init__(self, tokens: Tokens) -> None:
        has_arguments = tokens.accept("(")
        self.name = tokens.take()
        while tokens.accept("::"):
            self.name += f"::{tokens.take()}"
        self.arguments = tokens.until(")") if has_arguments else []


class Recipe:
    def __init__(self, tokens: Tokens, attributes: Attributes, body: str, source: str) -> None:
        tokens.accept("@")
        self.name = tokens.take()
        self.attributes = attributes
        self.body = body
        self.source = source  # the path of its file
        self.parameters: list[Parameter] = []
        self.before: list[Dependency] = []
        self.after: list[Dependency] = []
        while not tokens.accept(":"):
            self.parameters.append(Parameter(tokens, attributes))
        while tokens.peek() and not tokens.accept("&&"):
            self.before.append(Dependency(tokens))
        while tokens.peek():
            self.after.append(Dependency(tokens))

    def in_order(self, words: list[str]) -> Arguments:
        """As a dependency gives them, which uses no options."""
        return _take_operands(self.parameters, words)[0]

    def take_arguments(self, words: list[str]) -> tuple[Arguments, list[str]]:
        """From a command line, with the words that are left for the next recipe."""
        named = [parameter for parameter in self.parameters if parameter.spellings]
        if not named:
            return _take_operands(self.parameters, words)
        options = Syntax(" ".join(parameter.as_option() for parameter in named)).scan(words)
        others = [parameter for parameter in self.parameters if not parameter.spellings]
        arguments, rest = _take_operands(others, options.operands)
        for parameter in named:
            if options.has(*parameter.spellings):
                arguments[parameter.name] = options.values(*parameter.spellings) or [parameter.fixed_value or ""]
        return arguments, rest


def _take_operands(parameters: list[Parameter], words: list[str]) -> tuple[Arguments, list[str]]:
    arguments = {}
    for parameter in parameters:
        count = len(words) if parameter.takes_rest else 1
        arguments[parameter.name], words = words[:count], words[count:]
    return arguments, words

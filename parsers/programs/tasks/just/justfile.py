"""Read a justfile: its settings, variables, recipes, imports and modules."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.machine import FILE, Platform
from parsers.model.files import Files
from parsers.programs.tasks.just.expressions import STRING, Expression, Tokens, string_value
from parsers.programs.tasks.recipes import Unreadable, read_recipes

_PIECE = rf"(?s)#[^\n]*|{STRING}|\\\n|."
_SYSTEMS = {"linux", "macos", "unix", "windows", "openbsd", "freebsd", "netbsd", "dragonfly"}
_FILE_NAMES = ("justfile", ".justfile")


class Parameter:
    def __init__(self, tokens: Tokens) -> None:
        repetition = tokens.accept("*", "+")
        self.takes_rest = bool(repetition)
        self.is_exported = bool(tokens.accept("$"))
        self.name = tokens.take()
        self.default = tokens.value() if tokens.accept("=") else None
        self.is_required = self.default is None and repetition != "*"


class Dependency:
    def __init__(self, tokens: Tokens) -> None:
        has_arguments = tokens.accept("(")
        self.name = tokens.take()
        while tokens.accept("::"):
            self.name += f"::{tokens.take()}"
        self.arguments = tokens.until(")") if has_arguments else []


class Recipe:
    def __init__(self, tokens: Tokens, attributes: dict[str, list[str]], body: list[str]) -> None:
        tokens.accept("@")
        self.name = tokens.take()
        self.attributes = attributes
        self.body = body
        self.parameters: list[Parameter] = []
        while not tokens.accept(":"):
            self.parameters.append(Parameter(tokens))
        self.before: list[Dependency] = []
        self.after: list[Dependency] = []
        dependencies = self.before
        while tokens.peek():
            if tokens.accept("&&"):
                dependencies = self.after
            dependencies.append(Dependency(tokens))


class Justfile:
    def __init__(self, files: Files, path: str) -> None:
        self.files = files
        self.path = path
        self.settings: dict[str, list[str]] = {}
        self.variables: dict[str, Expression] = {}
        self.exported: set[str] = set()
        self.commands: list[str] = []  # those in backticks that run whatever the recipe
        self.recipes: dict[str, Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.modules: dict[str, list[str]] = {}  # each with the paths that it may lie at
        self._read: set[str] = set()
        self._imports: list[str] = [path]
        while self._imports:
            self._read_file(self._imports.pop(0))

    def is_set(self, name: str) -> bool:
        return self.settings.get(name, ["false"]) != ["false"]

    def default_recipe(self) -> str:
        marked = [name for name, recipe in self.recipes.items() if "default" in recipe.attributes]
        return next(iter(marked or self.recipes), "")

    def _read_file(self, path: str) -> None:
        if path in self._read:
            return
        self._read.add(path)
        attributes: dict[str, list[str]] = {}
        for heading, body in _items(read_recipes(self.files, path)):
            tokens = Tokens(heading)
            while tokens.accept("["):
                attributes |= _attributes(tokens)
            if tokens.peek():
                if self._is_for_this_system(attributes):
                    self._item(tokens, attributes, body, posixpath.dirname(path))
                attributes = {}

    def _is_for_this_system(self, attributes: dict[str, list[str]]) -> bool:
        own = "macos" if self.files.world.machine.platform is Platform.MACOS else "linux"
        return _SYSTEMS.isdisjoint(attributes) or own in attributes or "unix" in attributes

    def _item(self, tokens: Tokens, attributes: dict[str, list[str]], body: list[str], folder: str) -> None:
        words = tokens.all
        is_directive = ":" not in words
        if is_directive and words[0] == "set" and words[1:2] != [":="]:
            values = [string_value(word) if word[0] in "'\"" else word for word in words[3:] if word not in "[],"]
            self.settings["".join(words[1:2])] = values
        elif is_directive and words[0] == "alias" and words[2:3] == [":="]:
            self.aliases[words[1]] = "".join(words[3:])
        elif ":=" in words:
            self._assignment(tokens)
        elif is_directive and words[0] in ("import", "mod"):
            self._other_file([word for word in words if word != "?"], folder, is_optional="?" in words)
        elif words[0] != "unexport":
            recipe = Recipe(tokens, attributes, body)
            if recipe.name not in self.recipes or len(self._read) == 1:  # the main file's recipe beats an imported one
                self.recipes[recipe.name] = recipe

    def _assignment(self, tokens: Tokens) -> None:
        name = tokens.take()
        while not tokens.accept(":="):
            keyword, name = name, tokens.take()
            if keyword == "export":
                self.exported.add(name)
        self.variables.setdefault(name, tokens.expression())
        if not {"if", "&&", "||"}.intersection(tokens.all):
            self.commands += [string_value(token) for token in tokens.all if token[0] == "`"]

    def _other_file(self, words: list[str], folder: str, is_optional: bool) -> None:
        given = posixpath.join(folder, string_value(words[-1])) if words[-1][0] in "'\"" else None
        if words[0] == "mod" and words[1:]:
            start = given or f"{folder}/{words[1]}"
            self.modules[words[1]] = [start, f"{start}.just", f"{start}/mod.just"]
        elif given is None:
            raise Unreadable
        elif not is_optional or self.files.node(given).exists:
            self._imports.append(self.files.resolve(given))

    def module(self, name: str) -> Justfile:
        files = self.files
        places = self.modules[name]
        path = next((place for place in places if files.node(place).kind == FILE), None) or justfile_in(
            files, places[0]
        )
        if path is None:
            raise Unreadable
        return Justfile(files, files.resolve(path))


def justfile_in(files: Files, folder: str) -> str | None:
    """Its name may be in any case."""
    folder = files.resolve(folder)
    return next((f"{folder}/{name}" for name in files.disk.entries(folder) if name.lower() in _FILE_NAMES), None)


def _attributes(tokens: Tokens) -> dict[str, list[str]]:
    """After the `[`, to the `]`."""
    attributes: dict[str, list[str]] = {}
    values: list[str] = []
    while (token := tokens.take()) != "]":
        if token[0] in "'\"":
            values.append(string_value(token))
        elif token[0].isalpha():
            values = attributes[token] = []
    return attributes


def _items(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each line that starts at the margin, with the indented lines below it."""
    position = 0
    while position < len(text):
        end = _end_of_heading(text, position)
        indented = re.compile(r"(?:[ \t][^\n]*(?:\n|\Z)|\n)*").match(text, end)
        body = indented[0].strip("\n") if indented else ""
        margin = len(body) - len(body.lstrip(" \t"))
        yield text[position:end].replace("\\\n", " "), [line[margin:] for line in body.split("\n")]
        position = indented.end() if indented else end


def _end_of_heading(text: str, start: int) -> int:
    """It goes on over line ends within strings and brackets."""
    depth = 0
    for piece in re.compile(_PIECE).finditer(text, start):
        if piece[0] in ("(", "[", "{"):
            depth += 1
        elif piece[0] in (")", "]", "}"):
            depth -= 1
        elif piece[0] == "\n" and depth <= 0:
            return piece.end()
    return len(text)

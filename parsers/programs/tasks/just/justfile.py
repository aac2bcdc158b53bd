"""Read a justfile: its settings, variables, recipes, imports and modules."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from parsers.machine import FILE, MACOS
from parsers.model.files import Files
from parsers.programs.tasks.just.expressions import STRING, Tokens, is_string, string_value
from parsers.programs.tasks.just.recipe import Attributes, Recipe
from parsers.programs.tasks.recipes import Unreadable, read_recipes

_PIECE = rf"(?s)#[^\n]*|{STRING}|\\\n|."
_INDENTED_LINES = r"(?:[ \t][^\n]*(?:\n|\Z)|\n)+"
_SYSTEMS = ("linux", "macos", "unix", "windows", "openbsd", "freebsd", "netbsd", "dragonfly")
_FILE_NAMES = ("justfile", ".justfile")


class Variable:
    def __init__(self, tokens: Tokens, is_exported: bool, source: str) -> None:
        """The tokens have been read up to its value."""
        self.has_command = any(token == "shell" or token.startswith("`") for token in tokens.remaining())
        self.expression = tokens.expression()
        self.is_exported = is_exported
        self.source = source  # the path of its file


class Justfile:
    def __init__(self, files: Files, path: str) -> None:
        self.files = files
        self.path = path
        self.settings: dict[str, list[str]] = {}
        self.variables: dict[str, Variable] = {}
        self.commands: list[str] = []  # the commands in backticks that run whatever the recipe
        self.recipes: dict[str, Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.modules: dict[str, str] = {}  # each with its path, which may lack its ending or be that of a folder
        self._sources = [path]
        for source in self._sources:  # imports add to it
            self._read_file(source)

    def is_set(self, name: str) -> bool:
        return self.settings.get(name, ["false"]) != ["false"]

    def setting(self, name: str) -> str:
        """The text of one that takes a string, or an empty one."""
        return "".join(self.settings.get(name, []))

    def knows(self, name: str) -> bool:
        return name in self.recipes or name in self.aliases or name.partition("::")[0] in self.modules

    def default_recipe(self) -> str:
        marked = [name for name, recipe in self.recipes.items() if recipe.attributes.has("default")]
        return next(iter(marked or self.recipes), "")

    def module(self, name: str) -> Justfile:
        start = self.modules[name]
        for path in (start, f"{start}.just", f"{start}/mod.just", justfile_in(self.files, start)):
            if path and self.files.node(path).kind == FILE:
                return Justfile(self.files, self.files.resolve(path))
        raise Unreadable

    def _read_file(self, source: str) -> None:
        attributes = Attributes()
        for heading, body in _items(read_recipes(self.files, source)):
            tokens = Tokens(heading)
            attributes.read(tokens)
            if tokens.peek():
                if self._is_for_this_system(attributes):
                    self._read_item(tokens, attributes, body, source)
                attributes = Attributes()

    def _is_for_this_system(self, attributes: Attributes) -> bool:
        own = "macos" if self.files.world.machine.platform == MACOS else "linux"
        return attributes.has(own, "unix") or not attributes.has(*_SYSTEMS)

    def _read_item(self, tokens: Tokens, attributes: Attributes, body: str, source: str) -> None:
        """No keyword is reserved, so a recipe or a variable may be called `set`."""
        keyword, *words = tokens.remaining()
        if ":" in words:
            self._add_recipe(Recipe(tokens, attributes, body, source))
        elif keyword == "set" and words[:1] != [":="]:
            values = [string_value(word) if is_string(word) else word for word in words[2:] if word not in "[],"]
            self.settings["".join(words[:1])] = values
        elif keyword == "alias" and words[1:2] == [":="]:
            self.aliases[words[0]] = "".join(words[2:])
        elif ":=" in words:
            self._read_assignment(tokens, source)
        elif keyword in ("import", "mod") and words:
            self._read_reference(keyword, words, posixpath.dirname(source))
        elif keyword != "unexport":
            raise Unreadable

    def _add_recipe(self, recipe: Recipe) -> None:
        """The main file's recipe beats an imported one."""
        if recipe.name not in self.recipes or recipe.source == self.path:
            self.recipes[recipe.name] = recipe

    def _read_assignment(self, tokens: Tokens, source: str) -> None:
        words = [tokens.take()]
        while not tokens.accept(":="):
            words.append(tokens.take())
        *keywords, name = words
        self.variables.setdefault(name, Variable(tokens, "export" in keywords, source))
        if not {"if", "&&", "||"}.intersection(tokens.all):
            self.commands += [string_value(token) for token in tokens.all if token[0] == "`"]

    def _read_reference(self, keyword: str, words: list[str], folder: str) -> None:
        """`import? 'path'`, or `mod? name 'path'` in which the path may be left out."""
        name = next((word for word in words if word != "?"), "")
        path = posixpath.join(folder, string_value(words[-1]) if is_string(words[-1]) else name)
        if keyword == "mod":
            self.modules[name] = path
            return
        is_skipped = "?" in words and not self.files.node(path).exists
        if not is_skipped and self.files.resolve(path) not in self._sources:
            self._sources.append(self.files.resolve(path))


def justfile_in(files: Files, folder: str) -> str | None:
    """A justfile's name may be in any case."""
    folder = files.resolve(folder)
    return next((f"{folder}/{name}" for name in files.disk.entries(folder) if name.lower() in _FILE_NAMES), None)


def _items(text: str) -> Iterator[tuple[str, str]]:
    """Each line that starts at the margin, with the indented lines below it."""
    position = 0
    while position < len(text):
        end = _end_of_heading(text, position)
        indented = re.compile(_INDENTED_LINES).match(text, end)
        body = indented[0] if indented else ""
        yield text[position:end].replace("\\\n", " "), _without_margin(body.strip("\n"))
        position = end + len(body)


def _without_margin(body: str) -> str:
    margin = len(body) - len(body.lstrip(" \t"))
    return "\n".join(line[margin:] for line in body.split("\n"))


def _end_of_heading(text: str, start: int) -> int:
    """An item goes on over line ends within strings and brackets."""
    depth = 0
    for piece in re.compile(_PIECE).finditer(text, start):
        if piece[0] in ("(", "[", "{"):
            depth += 1
        elif piece[0] in (")", "]", "}"):
            depth -= 1
        elif piece[0] == "\n" and depth <= 0:
            return piece.end()
    return len(text)

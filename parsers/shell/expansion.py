"""Words to fields: braces, tildes, parameters, substitutions, splitting and globs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from parsers import effects, limits
from parsers.model import globs
from parsers.model.files import Files
from parsers.model.world import World
from parsers.shell import variables
from parsers.shell.state import State
from parsers.shell.syntax import tree
from parsers.shell.syntax.tree import Literal, Parameter, Part, Word
from parsers.text import globbing, holes

# How a piece of a word is treated next: left alone, globbed, split and globbed, or as the end of a field.
QUOTED, BARE, EXPANDED, BOUNDARY = range(4)
Piece = tuple[str, int]
_SPECIAL = re.compile(r"[*?\[{~(]")


class Expander:
    """`substitute` evaluates a command or process substitution, and gives the text that replaces it."""

    __slots__ = ("state", "substitute", "world")

    def __init__(self, world: World, state: State, substitute: Callable[[tree.Substitution, State], str]) -> None:
        self.world = world
        self.state = state
        self.substitute = substitute

    def fields(self, words: list[Word]) -> list[str]:
        """A field that may be absent starts with `holes.MAYBE`."""
        fields: list[str] = []
        for word in words:
            first = word.parts[0] if len(word.parts) == 1 else None
            if isinstance(first, Literal) and (first.quoted or not _SPECIAL.search(first.text)):
                fields.append(first.text)
            elif isinstance(first, Parameter) and self._is_absent_flag(first) and (word is not words[-1] or not fields):
                continue
            else:
                for parts in self._brace_choices(word):
                    for field in self._split(self._pieces(parts, is_assignment=word.assignment is not None)):
                        fields += self._glob(field)
                limits.GLOB.check(len(fields))
        return fields

    def _is_absent_flag(self, parameter: Parameter) -> bool:
        """As in `$SUDO rm $FLAGS x`, where an empty value is meant to vanish."""
        is_plain = not (parameter.quoted or parameter.operator or parameter.prefix)
        return is_plain and variables.is_unheard_of(self.world, self.state, parameter.name)

    def _brace_choices(self, word: Word) -> list[list[Part]]:
        if "{" in word.text and any(isinstance(p, Literal) and not p.quoted and "{" in p.text for p in word.parts):
            from parsers.shell.braces import expand_braces

            return expand_braces(word.parts)
        return [word.parts]

    def text(self, word: Word, is_assignment: bool = False) -> str:
        """Neither split nor globbed."""
        return "".join(text for text, _ in self._pieces(word.parts, is_assignment))

    def pattern(self, word: Word) -> str:
        return "".join(globbing.quote(text) if kind == QUOTED else text for text, kind in self.pieces(word))

    def pieces(self, word: Word) -> list[Piece]:
        return self._pieces(word.parts, False)

    def number(self, word: Word) -> int | None:
        from parsers.shell.arithmetic import calculate

        return calculate(self.world, self.state, self.text(word))

    def key(self, name: str, index: Word, array: dict[str, str]) -> str:
        if variables.ASSOCIATIVE + name in self.state.options:
            return self.text(index)
        number = self.number(index)
        if number is not None and number < 0:
            return list(array)[number] if -number <= len(array) else ""
        return holes.DIGITS if number is None else str(number)

    def _pieces(self, parts: list[Part], is_assignment: bool) -> list[Piece]:
        pieces: list[Piece] = []
        for part in parts:
            if isinstance(part, Literal):
                if part.quoted or "~" not in part.text:
                    pieces.append((part.text, QUOTED if part.quoted else BARE))
                else:
                    pieces += self._tildes(part.text, pieces, is_assignment, is_last=part is parts[-1])
            elif isinstance(part, Parameter):
                pieces += self._parameter(part, is_first=not pieces)
            elif isinstance(part, tree.Substitution):
                pieces.append((self.substitute(part, self.state), QUOTED if part.quoted else EXPANDED))
            elif isinstance(part, tree.Arithmetic):
                number = self.number(part.expression)
                pieces.append((holes.DIGITS if number is None else str(number), QUOTED))
            elif isinstance(part, tree.ArrayLiteral):
                pieces.append((f"({' '.join(self.fields(part.items))})", QUOTED))
            else:
                # Bash runs a line only once it parses, so only earlier lines can have done anything.
                if "\n" in part.text and part.text.startswith("`"):
                    self.world.unresolved(f"bad syntax in {part.text[:80]}", "", effects.SYNTAX)
                pieces.append((self.world.unknown(part.text), QUOTED))
        if len(pieces) > 1:
            limits.SIZE.check(sum(len(text) for text, _ in pieces))
        return pieces

    def _parameter(self, parameter: Parameter, is_first: bool) -> list[Piece]:
        kind = QUOTED if parameter.quoted else EXPANDED
        value: str | list[str] | Word
        if parameter.operator or parameter.prefix or parameter.index or parameter.name in "@*":
            from parsers.shell.parameters import expand_parameter

            value = expand_parameter(self, parameter)
        elif is_first and variables.is_unheard_of(self.world, self.state, parameter.name):
            value = self.world.unknown(f"${parameter.name}, which is not set here")
        else:
            value = variables.text_of(self.world, self.state, parameter.name)
        if isinstance(value, str):
            return [(value if kind == EXPANDED else holes.assume_present(value), kind)]
        if isinstance(value, Word):
            return [("", kind), *((text, kind if k == BARE else k) for text, k in self.pieces(value))]
        return [piece for item in value for piece in ((" ", BOUNDARY), (item, kind))][1:]

    def _tildes(self, text: str, before: list[Piece], is_assignment: bool, is_last: bool) -> list[Piece]:
        starts = not before or (is_assignment and before[-1][1] == BARE and before[-1][0].endswith("="))
        pieces: list[Piece] = []
        for position, element in enumerate(re.split("(?<=:)", text) if is_assignment else [text]):
            prefix = re.match(r"~([\w.+-]*)(?=[/:]|$)", element) if position or starts else None
            home = self._home(prefix[1]) if prefix and (is_last or prefix.end() < len(element)) else None
            pieces += [(home, QUOTED), (element[prefix.end() :], BARE)] if prefix and home else [(element, BARE)]
        return pieces

    def _home(self, user: str) -> str | None:
        name = {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user)
        home = variables.text_of(self.world, self.state, name) if name else ""
        return home or (path if (path := os.path.expanduser(f"~{user}"))[0] != "~" else None)

    def _split(self, pieces: list[Piece]) -> list[list[Piece]]:
        fields: list[list[Piece]] = [[]]
        for text, kind in pieces:
            if kind == BOUNDARY:
                fields.append([])
            elif kind != EXPANDED:
                fields[-1].append((text, kind))
            elif text:
                for position, chunk in enumerate(self.separated(text)):
                    if position % 2:
                        if chunk.strip(" \t\n"):
                            fields[-1].append(("", QUOTED))  # a visible separator ends even an empty field
                        fields.append([])
                    elif chunk:
                        fields[-1].append((chunk, BARE))
        return [field for field in fields if field]

    def separated(self, text: str, most_cuts: int = 0) -> list[str]:
        """Fields and the separators between them, in turn."""
        separators = variables.scalar(variables.lookup(self.world, self.state, "IFS"))
        separators = " \t\n" if separators is None else separators
        if not separators or not holes.is_known(separators):
            return [text + separators]
        blank = "".join(c for c in separators if c in " \t\n")
        visible = re.escape("".join(c for c in separators if c not in blank))
        choices = [f"[{blank}]*+[{visible}][{blank}]*" if blank else f"[{visible}]"] if visible else []
        return re.split(f"({'|'.join(choices + [f'[{blank}]+'] * bool(blank))})", text, maxsplit=most_cuts)

    def _glob(self, field: list[Piece]) -> list[str]:
        text = "".join(text for text, _ in field)
        options = self.state.options
        if "noglob" in options or not any(kind == BARE and _SPECIAL.search(text) for text, kind in field):
            return [text]
        pattern = holes.assume_present("".join(globbing.quote(t) if kind == QUOTED else t for t, kind in field))
        if "zsh" in options:
            pattern = re.sub(r"\([./@ND]+\)$", "", pattern)  # without its qualifiers, it matches no less
        if not globbing.has_wildcards(pattern):
            return [text]
        try:
            paths = globs.expand(Files(self.world, self.state.cwd, ""), pattern, options)
        except limits.LimitExceeded as error:
            return [self.world.unknown(f"{text} is {error}", effects.LIMIT)]
        return paths or ([] if "nullglob" in options and not self.world.disk.is_disturbed else [text])

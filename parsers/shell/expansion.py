"""Words to fields: braces, tildes, parameters, substitutions, splitting and globs."""

from __future__ import annotations

import os
import re

from parsers import effects, limits
from parsers.model import globs
from parsers.model.files import Files
from parsers.shell import pieces, variables
from parsers.shell.pieces import BARE, EXPANDED, QUOTED, Piece
from parsers.shell.state import Attribute, ShellError, State, Value
from parsers.shell.syntax import tree
from parsers.shell.syntax.parser import parse_text
from parsers.shell.syntax.tree import Literal, Parameter, Part, Word
from parsers.text import globbing, holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_FOLDER_VARIABLES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}  # of `~`, `~+` and `~-`
_NEUTRAL_ATTRIBUTES = frozenset({Attribute.EXPORTED})


class Expander:
    """Expands as bash does, in one state, which it changes where an expansion assigns."""

    __slots__ = ("evaluator", "state", "world")
    _special = frozenset("*?[{~(")  # bare text without these is its own expansion

    def __init__(self, evaluator: Evaluating, state: State) -> None:
        self.evaluator = evaluator
        self.world = evaluator.world
        self.state = state

    def fields(self, words: list[Word], globs: bool = True) -> list[str]:
        """A field that may be absent starts with `holes.MAYBE`."""
        globs = globs and "noglob" not in self.state.options
        fields: list[str] = []
        for word in words:
            only = word.parts[0] if len(word.parts) == 1 else None
            if isinstance(only, Literal) and (only.quoted or self._special.isdisjoint(only.text)):
                fields.append(only.text)
                self.world.note_spelled(only.text)
                continue
            if isinstance(only, Parameter) and only.quoted and only.text[1:].isidentifier():  # `"$name"` is one field
                fields.append(pieces.text_of(self._parameter(only, is_first=True)))
                continue
            is_last_argument = word is words[-1] and bool(fields)
            if isinstance(only, Parameter) and not is_last_argument and self._is_absent_flag(only):
                continue
            is_spelled = _is_spelled(word)
            for field in self._unglobbed(word):
                if is_spelled:
                    self.world.note_spelled(pieces.text_of(field))
                fields += self._glob(field) if globs else [pieces.text_of(field)]
            limits.GLOB.check(len(fields))
        return fields

    def text(self, word: Word, is_assignment: bool = False) -> str:
        """Neither split nor globbed."""
        text = pieces.text_of(self._pieces(word.parts, is_assignment))
        if _is_spelled(word):
            self.world.note_spelled(text)
        return text

    def run_commands_in(self, words: list[Word]) -> None:
        """For words that the shell may expand or may skip. Their text is of no use, and their errors are not sure."""
        for word in words:
            try:
                self.text(word)
            except ShellError:
                self.world.likely_failures += 1

    def pieces(self, word: Word) -> list[Piece]:
        return self._pieces(word.parts, False)

    def pattern(self, word: Word) -> str:
        """As `text.globbing` reads it."""
        return pieces.pattern_of(self.pieces(word))

    def regex(self, word: Word) -> str:
        return "".join(re.escape(text) if treatment == QUOTED else text for text, treatment in self.pieces(word))

    def number(self, word: Word) -> int | None:
        return self.calculate(self.text(word))

    def calculate(self, expression: str) -> int | None:
        from parsers.shell.arithmetic import calculate

        return calculate(self, expression)

    def expand_again(self, text: str) -> str:
        """Expand a value, as the shell does with a subscript or a prompt. The commands in it run."""
        if "$" not in text and "`" not in text:
            return text
        word = parse_text(text, self.world.machine.cache_folder, self.evaluator.dialect.lexicon)
        return self.world.nested(lambda: self.text(word))

    def separated(self, text: str, most_cuts: int = 0) -> list[str]:
        """Fields and the separators between them, in turn."""
        separators = variables.scalar(self.lookup("IFS"))
        return pieces.separated(text, variables.DEFAULT_SEPARATORS if separators is None else separators, most_cuts)

    def key(self, name: str, subscript: str) -> str:
        """Under which key an array keeps the element with this subscript."""
        name = variables.referent(self.state, name)
        if Attribute.ASSOCIATIVE in variables.attributes_of(self.world, self.state, name):
            return subscript
        number = self.calculate(subscript)
        if number is None:
            return holes.DIGITS
        if number >= 0:
            return self._key_from_start(number)
        array = variables.as_array(self.lookup(name))
        if len(array) > 1 and variables.has_doubtful_item(array.values()):
            return holes.DIGITS
        return list(array)[number] if -number <= len(array) else ""

    def _key_from_start(self, number: int) -> str:
        return str(number)

    def lookup(self, name: str) -> Value:
        """The name may be that of a reference, or of an element such as `list[i + 1]`."""
        variable = self.state.variables.get(name)
        if variable is not None and not variable.attributes:
            return variable.value
        name = variables.referent(self.state, name)
        if not name.endswith("]"):
            return variables.value_of(self.world, self.state, name)
        from parsers.shell.elements import read_element

        return read_element(self, name)

    def assign(self, name: str, value: Value, key: str | None = None) -> bool:
        """Takes the same names as `lookup`, or an array's name and a key. Says whether the variable took the value."""
        name = variables.referent(self.state, name)
        current = self.state.variables.get(name)
        is_plain = current is None or (
            current.attributes <= _NEUTRAL_ATTRIBUTES and not isinstance(current.value, dict)
        )
        if is_plain and key is None and not name.endswith("]"):
            variables.store(self.world, self.state, name, value)
        else:
            from parsers.shell.elements import assign_with_attributes

            if not assign_with_attributes(self, name, value, key):
                self.world.likely_failures += 1
                return False
        self._after_assignment(name)
        return True

    def _after_assignment(self, name: str) -> None:
        if name in variables.ACTING:
            from parsers.shell.special import after_assignment

            after_assignment(self, name)

    def _is_absent_flag(self, parameter: Parameter) -> bool:
        """As in `$SUDO rm $FLAGS x`, where an empty value is meant to vanish."""
        is_plain = not (parameter.quoted or parameter.operator or parameter.prefix) and parameter.is_understood
        return is_plain and variables.is_unheard_of(self.world, self.state, parameter.name)

    def _unglobbed(self, word: Word) -> list[list[Piece]]:
        fields = []
        for parts in self._brace_choices(word):
            fields += self._split(self._pieces(parts, is_assignment=word.assignment is not None))
        return fields

    def _brace_choices(self, word: Word) -> list[list[Part]]:
        if "{" in word.text and any(isinstance(p, Literal) and not p.quoted and "{" in p.text for p in word.parts):
            from parsers.shell.braces import expand_braces

            return expand_braces(word.parts)
        return [word.parts]

    def _pieces(self, parts: list[Part], is_assignment: bool) -> list[Piece]:
        found: list[Piece] = []
        for part in parts:
            if isinstance(part, Parameter):
                found += self._parameter(part, is_first=not found)
            elif not isinstance(part, Literal):
                found += self._computed(part)
            elif part.quoted:
                found.append((part.text, QUOTED))
            elif "~" in part.text:
                found += self._tildes(part.text, found, is_assignment, is_last=part is parts[-1])
            else:
                found.append((part.text, BARE))
        if len(found) < 2:
            return found
        limits.SIZE.check(sum([len(text) for text, _ in found]))
        return pieces.with_inner_ones_present(found)

    def _computed(self, part: tree.Substitution | tree.Arithmetic | tree.ArrayLiteral | tree.Malformed) -> list[Piece]:
        if isinstance(part, tree.Substitution):
            return [(self.evaluator.substitute(part, self.state), QUOTED if part.quoted else EXPANDED)]
        if isinstance(part, tree.Arithmetic):
            number = self.number(part.expression)
            return [(holes.DIGITS if number is None else str(number), QUOTED)]
        if isinstance(part, tree.ArrayLiteral):
            return [(f"({' '.join(self.fields(part.items))})", QUOTED)]
        # Bash runs a line only once it parses, so only earlier lines can have done anything.
        if "\n" in part.text and part.text.startswith("`"):
            self.world.unresolved(f"bad syntax in {part.text[:80]}", "", effects.SYNTAX)
        return [(self.world.unknown(part.text), QUOTED)]

    def _parameter(self, parameter: Parameter, is_first: bool) -> list[Piece]:
        treatment = QUOTED if parameter.quoted else EXPANDED
        value = self._parameter_value(parameter, is_first)
        if isinstance(value, str):
            return [(value, treatment)]
        if isinstance(value, list):
            return pieces.as_fields(value, treatment)
        operand = [(text, treatment if inner == BARE else inner) for text, inner in self.pieces(value)]
        return [("", treatment), *operand]

    def _parameter_value(self, parameter: Parameter, is_first: bool) -> str | list[str] | Word:
        is_plain = parameter.is_understood and not (parameter.operator or parameter.prefix or parameter.index)
        if not is_plain or parameter.name in ("@", "*"):
            from parsers.shell.parameters import expand_parameter

            return expand_parameter(self, parameter)
        if is_first and variables.is_unheard_of(self.world, self.state, parameter.name):
            return self.world.unknown(f"${parameter.name}, which is not set here")
        text = variables.scalar(self.lookup(parameter.name))
        if text is None and "nounset" in self.state.options:
            self.world.likely_failures += 1
        return text or ""

    def _tildes(self, text: str, before: list[Piece], is_assignment: bool, is_last: bool) -> list[Piece]:
        """A tilde counts at the start of a word, and in an assignment after its `=` and after each colon."""
        follows_equals = bool(before) and before[-1][1] == BARE and before[-1][0].endswith("=")
        is_at_start = not before or (is_assignment and follows_equals)
        first, *others = re.split("(?<=:)", text) if is_assignment else [text]
        found = self._with_home(first, is_last) if is_at_start else [(first, BARE)]
        for element in others:
            found += self._with_home(element, is_last)
        return found

    def _with_home(self, text: str, ends_word: bool) -> list[Piece]:
        prefix = re.match(r"~([\w.+-]*)(?=[/:]|$)", text)
        if prefix is None or (prefix.end() == len(text) and not ends_word):
            return [(text, BARE)]
        home = self._home(prefix[1])
        return [(home, QUOTED), (text[prefix.end() :], BARE)] if home else [(text, BARE)]

    def _home(self, user: str) -> str | None:
        if user in _FOLDER_VARIABLES and (folder := variables.text_of(self.world, self.state, _FOLDER_VARIABLES[user])):
            return folder
        if user.lstrip("+-").isdigit():
            return self.world.unknown(f"~{user}, a place on the folder stack")
        path = os.path.expanduser(f"~{user}")
        return None if path.startswith("~") else path

    def _split(self, unsplit: list[Piece]) -> list[list[Piece]]:
        found: list[Piece] = []
        for piece in unsplit:
            if piece[1] != EXPANDED:
                found.append(piece)
            elif piece[0]:
                found += pieces.split_text(self.separated(piece[0]), BARE)
        return pieces.cut_at_boundaries(found)

    def _has_special(self, field: list[Piece]) -> bool:
        return not self._special.isdisjoint("".join([text for text, treatment in field if treatment == BARE]))

    def _glob(self, field: list[Piece]) -> list[str]:
        text, options = pieces.text_of(field), self.state.options
        if not self._has_special(field):
            return [text]
        pattern = holes.assume_present(pieces.pattern_of(field))
        if not globbing.has_wildcards(pattern):
            return [text]
        files = Files(self.world, self.state.cwd, "")
        try:
            paths = globs.with_doubts_marked(files, globs.expand(files, pattern, options))
        except limits.LimitExceeded as error:
            return [self.world.unknown(f"{text} is {error}", effects.LIMIT)]
        has_match = any(not path.startswith(holes.MAYBE) for path in paths)
        if has_match or ("nullglob" in options and (paths or not self.world.disk.is_disturbed)):
            return paths
        if "failglob" in options:
            self.world.likely_failures += 1
        for path in paths:
            self.world.unmatched_patterns[files.resolve(path)] = files.resolve(text)
        if len(paths) == 1:  # with or without the match, there is one word
            return [holes.assume_present(paths[0])]
        return paths or [text]


def _is_spelled(word: Word) -> bool:
    """Whether the last name in the word is literal text, as in `docs/{a,b}.md` and `"$folder/a.md"`."""
    for part in reversed(word.parts):
        if not isinstance(part, Literal):
            return False
        if "/" in part.text.rstrip("/"):
            break
    return True

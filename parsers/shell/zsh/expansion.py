"""Words to fields as zsh does it: parameters first, then braces, then `~` and `=`, then globs."""

from __future__ import annotations

import re

from parsers.model import Stream
from parsers.model.files import Files
from parsers.shell import pieces, variables
from parsers.shell.expansion import Expander
from parsers.shell.pieces import BARE, EXPANDED, QUOTED, Piece
from parsers.shell.state import UNSET, Attribute, ShellError, State, Value
from parsers.shell.syntax import tree
from parsers.shell.syntax.tree import Literal, Parameter, Word
from parsers.shell.syntax.zsh.words import ZshParameter
from parsers.shell.zsh.options import unmodelled_option
from parsers.text import holes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.shell.protocols import Evaluating

_SYNONYMS = {"argv": "@", "ARGC": "#", "status": "?"}
_TIED = {"path": "PATH", "cdpath": "CDPATH"}  # each array is the other's text, cut at its colons
_CHANGING_VALUES = frozenset({"shwordsplit", "globsubst"})
_READ_ONLY = ("status", "ARGC", "PPID")
_ONLY_IN_BASH = ("BASH", "BASH_SOURCE", "BASH_VERSION", "BASH_VERSINFO", "BASHPID", "FUNCNAME", "PIPESTATUS")
_NAMES = ("ZSH_VERSION", "ZSH_NAME", "HOST", "USERNAME", "VENDOR", "CPUTYPE")
_NUMBERS = ("GID", "EGID", "ZSH_SUBSHELL", "HISTCMD", "ERRNO")
# zsh keeps these itself, and what they hold is not followed.
_UNFOLLOWED = frozenset(
    """
    aliases builtins commands dirstack fpath funcfiletrace funcsourcetrace funcstack functions functrace history
    jobstates manpath mapfile module_path nameddirs options parameters pipestatus signals sysparams userdirs
    zsh_eval_context ZSH_ARGZERO ZSH_EVAL_CONTEXT ZSH_SCRIPT
    """.split()
)


class _NoWord(Exception):
    """`x${^array}` with an empty array leaves nothing of its word."""


class ZshExpander(Expander):
    __slots__ = ("_splits",)
    _special = frozenset("*?[{~(<=^#")

    def __init__(self, evaluator: Evaluating, state: State) -> None:
        super().__init__(evaluator, state)
        self._splits = False  # whether the word being expanded may become several

    def text(self, word: Word, is_assignment: bool = False) -> str:
        outer, self._splits = self._splits, False
        try:
            text = super().text(word, is_assignment)
        finally:
            self._splits = outer
        return self._changed_by_option(word) or text

    def pattern(self, word: Word) -> str:
        from parsers.shell.zsh.patterns import Translation, Unmodelled, spelled

        try:
            pattern = Translation(spelled(self.pieces(word)), "extendedglob" in self.state.options).whole()
        except Unmodelled:
            return self._unmodelled(word.text)
        return self._changed_by_option(word) or pattern

    def regex(self, word: Word) -> str:
        """Quoting does not make it literal."""
        return self.text(word)

    def lookup(self, name: str) -> Value:
        if name in _TIED:
            return variables.array_of(
                [*filter(None, variables.text_of(self.world, self.state, _TIED[name]).split(":"))]
            )
        if name in _ONLY_IN_BASH and name not in self.state.variables:
            return None
        if name in _SYNONYMS or name in self.state.variables:
            return super().lookup(_SYNONYMS.get(name, name))
        if name == "IFS":
            return variables.DEFAULT_SEPARATORS + "\0"
        if name in _UNFOLLOWED:
            return self.world.unknown(f"${name}")
        if name in _NAMES:
            return holes.NAME
        return holes.DIGITS if name in _NUMBERS else super().lookup(name)

    def assign(self, name: str, value: Value, key: str | None = None) -> bool:
        attributes = variables.attributes_of(self.world, self.state, variables.referent(self.state, name))
        if name in _READ_ONLY or Attribute.READONLY in attributes:
            raise ShellError(f"{name} is read-only")
        if name == "mapfile" and key is not None and isinstance(value, str):
            Files(self.world, self.state.cwd, "mapfile").write(key, content=Stream(value))
        elif name in _TIED and key is None:
            super().assign(_TIED[name], ":".join(variables.as_array(value).values()))
        elif name.isdigit() or name == "argv":
            self._assign_positional(name, value)
        else:
            holder = variables.referent(self.state, name)
            is_array = isinstance(self.state.variables.get(holder, UNSET).value, dict)
            keeps_others = key is not None or Attribute.ASSOCIATIVE in attributes or "ksharrays" in self.state.options
            if is_array and not keeps_others:
                variables.store(self.world, self.state, holder, None)  # a string replaces a whole array
            super().assign(name, value, key)
        return True

    def _assign_positional(self, name: str, value: Value) -> None:
        parameters = list(self.state.parameters)
        if name == "argv":
            parameters[1:] = variables.as_array(value).values()
        elif len(name) < 4:
            parameters += ["" for _ in range(len(parameters), int(name) + 1)]
            parameters[int(name)] = variables.scalar(value) or ""
        self.state.parameters = tuple(parameters)

    def _after_assignment(self, name: str) -> None:
        """The variables that act when assigned in bash are ordinary here."""

    def key(self, name: str, subscript: str) -> str:
        return subscript if name == "mapfile" else super().key(name, subscript)

    def _key_from_start(self, number: int) -> str:
        if "ksharrays" in self.state.options:
            return str(number)
        return str(number - 1) if number else ""

    def _unmodelled(self, text: str) -> str:
        return self.world.unknown(f"{text}, whose meaning in zsh is not modelled")

    def _changed_by_option(self, word: Word) -> str | None:
        option = unmodelled_option(self.state, word.text)
        return option and self.world.unknown(f"{word.text} under zsh's option {option}, which is not modelled")

    def _is_absent_flag(self, parameter: Parameter) -> bool:
        return super()._is_absent_flag(parameter) and self.lookup(parameter.name) is None

    def _unglobbed(self, word: Word) -> list[list[Piece]]:
        outer, self._splits = self._splits, True
        try:
            fields = self._split(self._pieces(word.parts, is_assignment=False))
        except _NoWord:
            return []
        finally:
            self._splits = outer
        if unknown := self._changed_by_option(word):
            return [[(unknown, QUOTED)]]
        return [self._with_file_expansion(choice) for field in fields for choice in _brace_choices(field) if choice]

    def _split(self, unsplit: list[Piece]) -> list[list[Piece]]:
        """Only the output of a command is split, and it is not globbed."""
        treatment = BARE if "globsubst" in self.state.options else QUOTED
        found: list[Piece] = []
        for piece in unsplit:
            if piece[1] != EXPANDED:
                found.append(piece)
                continue
            chunks = self.separated(piece[0])
            found += pieces.split_text(chunks, treatment)
            if len(chunks) > 1 and not chunks[-1] and chunks[-2].strip(variables.DEFAULT_SEPARATORS):
                found.append(("", QUOTED))  # a visible separator at the end starts one more field
        return pieces.cut_at_boundaries(found)

    def _computed(self, part: tree.Substitution | tree.Arithmetic | tree.ArrayLiteral | tree.Malformed) -> list[Piece]:
        found = super()._computed(part)
        if isinstance(part, tree.ArrayLiteral):  # outside an assignment it is a pattern
            return [(self._unmodelled(pieces.text_of(found)), QUOTED)]
        return found if self._splits else [(pieces.text_of(found), QUOTED)]

    def _home(self, user: str) -> str | None:
        """Besides users, `~name` may be a named folder or a place on the folder stack."""
        return super()._home(user) or self._unmodelled(f"~{user}")

    def _with_file_expansion(self, field: list[Piece]) -> list[Piece]:
        if field[0][1] != BARE:
            return field
        start = field[0][0]
        if start.startswith("~"):
            return self._with_home(start, ends_word=len(field) == 1) + field[1:]
        name = pieces.text_of(field)[1:]
        if not start.startswith("=") or not name or "equals" not in self.state.options:
            return field
        if name.startswith("="):
            raise ShellError(f"{name} not found")
        return [(f"{self.world.unknown(f'={name}')}/bin/{name}", QUOTED)]

    def _parameter(self, parameter: Parameter, is_first: bool) -> list[Piece]:
        assert isinstance(parameter, ZshParameter)
        name = parameter.name
        if is_first and not (parameter.operator or parameter.prefix) and self._is_unheard_of(name):
            return [(self.world.unknown(f"${name}, which is not set here"), QUOTED)]
        is_plain = parameter.text in (f"${name}", f"${{{name}}}") and not self.state.options & _CHANGING_VALUES
        if is_plain and name and isinstance(value := self.lookup(name), str):
            return _as_pieces([value], parameter.quoted, globs=False)
        return self._expanded(parameter)

    def _is_unheard_of(self, name: str) -> bool:
        is_unset = variables.is_unheard_of(self.world, self.state, name) and self.lookup(name) is None
        return is_unset and name not in _ONLY_IN_BASH

    def _expanded(self, parameter: ZshParameter) -> list[Piece]:
        from parsers.shell.zsh.parameters import Expansion
        from parsers.shell.zsh.patterns import Unmodelled
        from parsers.shell.zsh.values import Unknown, listed

        expansion = Expansion(self, parameter, self._splits)
        try:
            result = expansion.result()
        except (Unknown, Unmodelled) as error:
            later = [*parameter.subscripts, *parameter.operands, *filter(None, [parameter.modifiers])]
            self.run_commands_in([word for word in later if "$(" in word.text or "`" in word.text])
            is_unknown = isinstance(error, Unknown)
            return [(self.world.unknown(parameter.text) if is_unknown else self._unmodelled(parameter.text), QUOTED)]
        if isinstance(result, Word):
            return self._operand(result, parameter.quoted)
        globs = expansion.is_on("~", "globsubst")
        if isinstance(result, list) and self._splits and expansion.is_on("^", "rcexpandparam"):
            return _as_choices(result, parameter.quoted, globs)
        return _as_pieces(listed(result), parameter.quoted, globs)

    def _operand(self, operand: Word, is_quoted: bool) -> list[Piece]:
        if is_quoted:
            return [("", QUOTED), *self.pieces(operand)]
        return self.pieces(operand)

    def _glob(self, field: list[Piece]) -> list[str]:
        text = pieces.text_of(field)
        wildcards = "*?[(<^#" if "extendedglob" in self.state.options else "*?[(<"
        if text == "[" or not any(c in piece for piece, treatment in field if treatment == BARE for c in wildcards):
            return [text]
        from parsers.shell.zsh.globs import generate
        from parsers.shell.zsh.patterns import Unmodelled, has_wildcards, spelled

        pattern = holes.assume_present(spelled(field))
        if not has_wildcards(pattern, "extendedglob" in self.state.options):
            return [text]
        try:
            return generate(self, pattern)
        except Unmodelled:
            return [self._unmodelled(text)]


def _as_pieces(items: list[str], is_quoted: bool, globs: bool) -> list[Piece]:
    """Outside quotes an empty item vanishes."""
    if is_quoted:
        return pieces.as_fields(items, QUOTED)
    found: list[Piece] = []
    for text, treatment in pieces.as_fields(items, QUOTED):
        if globs and treatment == QUOTED:  # the text's wildcards count, but not its braces
            found += [(run, QUOTED if run in "{}," else BARE) for run in re.findall(r"[{},]|[^{},]+", text)]
        elif text:
            found.append((text, treatment))
    return found


def _as_choices(items: list[str], is_quoted: bool, globs: bool) -> list[Piece]:
    """`x${^array}` works like `x{one,two}`."""
    if not items:
        raise _NoWord
    if len(items) == 1:
        return _as_pieces(items, is_quoted, globs)
    found: list[Piece] = []
    for item in items:
        found += [("," if found else "{", BARE), *_as_pieces([holes.assume_present(item)], is_quoted, globs)]
    return [*found, ("}", BARE)]


def _brace_choices(field: list[Piece]) -> list[list[Piece]]:
    if not any(treatment == BARE and "{" in text for text, treatment in field):
        return [field]
    from parsers.shell.braces import expand_braces

    parts: list[tree.Part] = [Literal(text, treatment != BARE) for text, treatment in _with_ranges_joined(field)]
    choices = expand_braces(parts)
    return [[(p.text, QUOTED if p.quoted else BARE) for p in choice if isinstance(p, Literal)] for choice in choices]


def _with_ranges_joined(field: list[Piece]) -> list[Piece]:
    """The ends of `{1..$n}` may come from expansions. A range with an unknown end stands for any number."""
    joined: list[Piece] = []
    for text, treatment in field:
        may_be_end = treatment == BARE or re.fullmatch(r"-?\w+", text) or (len(text) == 1 and holes.is_hole(text))
        if may_be_end and joined and joined[-1][1] == BARE:
            joined[-1] = (joined[-1][0] + text, BARE)
        else:
            joined.append((text, treatment))
    return [(_without_unknown_ranges(text) if treatment == BARE else text, treatment) for text, treatment in joined]


def _without_unknown_ranges(text: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        if holes.is_known(match[0]):
            return match[0]
        is_numeric = re.fullmatch(rf"[-.0-9{holes.DIGITS}]+", match[1]) is not None
        return holes.DIGITS if is_numeric else holes.open_hole(match[0]) or holes.NAME

    return re.sub(r"\{([^{},/]+\.\.[^{},/]+)\}", replacement, text)

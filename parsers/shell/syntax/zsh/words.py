"""Words as zsh scans them: pattern groups anywhere, and its own forms of `$name`."""

from __future__ import annotations

from parsers.shell.syntax import tree
from parsers.shell.syntax.tree import Literal, Part, ShellSyntaxError, Word
from parsers.shell.syntax.words import WordScanner

NUMBER_RANGE = r"<[0-9]*-[0-9]*>"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-]"
_UNBRACED_HEAD = rf"\$([=~^]*)(#(?=[\w@*])|\+(?=\w))?({_NAME})"
_BRACED_PREFIXES = r"""([=~^]*)(#(?=[\w@*$"=~^:]|[#?!-]\})|\+(?=\w))?([=~^]*)"""
_OPERATOR = r"::=|:?[-=?+]|:[#/|*]|##?|%%?|/[/#%]?|:(?![a-zA-Z&^])"
_PLAIN_MODIFIERS = r"(?::[aAcehlPqQrtu])+"
_SUBSTITUTING_MODIFIER = r""":g?s([^\w\s"'\\`$;&|<>()])[^\s"'\\`$;&|<>()]*?\1[^\s"'\\`$;&|<>()]*?(?:\1|(?=[\s";]))"""
_OTHER_MODIFIER = r":(?:[gfw]*[s&]|[gfw]+[aAcehlPqQrtu]|[FW][^\w\s])"
_FLAGS_WITH_ARGUMENTS = {"s": 1, "j": 1, "I": 1, "Z": 1, "_": 1, "g": 1, "l": 3, "r": 3}
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}


class ZshParameter(tree.Parameter):
    """`${(flags)SWITCHES PREFIX name [subscript]... OPERATOR operands}`, or the same with modifiers.

    The switches are `=`, `~` and `^`, and the prefix is `#` or `+`. `inner` is an expansion in place of the name.
    """

    __slots__ = ("flags", "inner", "is_bash_only", "modifiers", "subscripts", "switches")

    def __init__(self, name: str, quoted: bool, text: str = "") -> None:
        super().__init__(name, quoted, text)
        self.flags: list[tuple[str, str]] = []  # each letter, with its argument
        self.switches = ""
        self.inner: Word | None = None
        self.subscripts: list[Word] = []
        self.modifiers: Word | None = None
        self.is_bash_only = False  # zsh stops at it with "bad substitution"


class ZshScanner(WordScanner):
    _assigned = r"([A-Za-z_][A-Za-z0-9_]*|[0-9]+)(\+?=|\[)"
    _keeps_nul = True

    def plain_words(self) -> list[Word]:
        """None are taken ahead, since any of them may close a brace."""
        return []

    def word(self, may_assign: bool = False, is_regex: bool = False) -> Word:
        start = self.position
        if not self.text.startswith("=(", start):
            return super().word(may_assign, is_regex)
        parts = [self._substitution(tree.InputSubstitution, False), *self._unquoted(False)]
        return Word(parts, self.text[start : self.position])

    def condition_word(self, previous: str) -> Word:
        if self.text[self.position] == "(" and previous not in ("=", "==", "!=", "=~"):
            return Word([], "")
        if self.take(r"!(?=\()"):
            return Word([Literal("!", False)], "!")
        return super().condition_word(previous)

    def _punctuation(self, parts: list[Part], is_regex: bool) -> bool:
        if self.text[self.position] == "<" and (numbers := self.take(NUMBER_RANGE)):
            parts.append(Literal(numbers[0], False))
            return True
        return super()._punctuation(parts, is_regex)

    def _opens_pattern_group(self, parts: list[Part]) -> bool:
        return not self.text.startswith("()", self.position)

    def _translation_mark(self, parts: list[Part]) -> None:
        parts.append(Literal("$", True))
        self.position += 1

    def _unbraced(self, quoted: bool) -> Part:
        start = self.position
        head = self.take(_UNBRACED_HEAD)
        if head is None:
            self.position += 1
            return Literal("$", quoted)
        parameter = ZshParameter(head[3], quoted)
        parameter.switches, parameter.prefix = head[1], head[2] or ""
        parameter.subscripts = self._unbraced_subscripts()
        if self.text[self.position] == ":":
            self._unbraced_modifiers(parameter)
        parameter.text = self.text[start : self.position]
        return parameter

    def _unbraced_subscripts(self) -> list[Word]:
        """A bracket that is never closed, as in `"$a[ "`, is left as text."""
        if self.text[self.position] != "[" or not self.looks_at(r"""\[(?:[^\]\n"]|"\$?\w*"(?=\])){0,500}\]"""):
            return []
        start, depth = self.position, self.effort.depth
        try:
            subscript = self._subscript()
        except ShellSyntaxError:
            self.position, self.effort.depth = start, depth
            return []
        return [subscript] if subscript else []

    def _unbraced_modifiers(self, parameter: ZshParameter) -> None:
        text = ""
        while modifier := self.take(_PLAIN_MODIFIERS) or self.take(_SUBSTITUTING_MODIFIER):
            text += modifier[0]
        if text:
            parameter.modifiers = Word([Literal(text, False)], text)
        if self.take(_OTHER_MODIFIER):
            parameter.is_understood = False

    def _braced(self, quoted: bool) -> Part:
        start = self.position
        self.position += 2
        self.effort.descend()
        parameter = ZshParameter("", quoted)
        if self.take(r"\("):
            parameter.flags = self._flags()
        if prefixes := self.take(_BRACED_PREFIXES):
            parameter.switches, parameter.prefix = prefixes[1] + prefixes[3], prefixes[2] or ""
        self._subject(parameter)
        while subscript := self._subscript():
            parameter.subscripts.append(subscript)
        if self.text[self.position] != "}":
            self._operation(parameter)
        self.position += 1
        self.effort.depth -= 1
        parameter.text = self.text[start : self.position]
        return parameter

    def _flags(self) -> list[tuple[str, str]]:
        flags = []
        while letter := self.take(r"[^)}\n]"):
            arguments = self._flag_arguments(_FLAGS_WITH_ARGUMENTS.get(letter[0], 0))
            flags.append((letter[0], arguments[0] if arguments else ""))
        if not self.take(r"\)"):
            raise ShellSyntaxError("the flags of a parameter are not closed")
        return flags

    def _flag_arguments(self, most: int) -> list[str]:
        """Each stands between two of the character that follows the flag."""
        arguments: list[str] = []
        opener = self.text[self.position]
        while len(arguments) < most and self.text[self.position] == opener:
            end = self.text.find(_PAIRS.get(opener, opener), self.position + 1, len(self.text) - 1)
            if end < 0:
                raise ShellSyntaxError("the argument of a parameter flag is not closed")
            arguments.append(self.text[self.position + 1 : end])
            self.position = end + 1
        return arguments

    def _subject(self, parameter: ZshParameter) -> None:
        start = self.position
        if self.looks_at(r'\$[{(]|"'):
            parts: list[Part] = []
            self._special(parts, parameter.quoted)
            parameter.inner = Word(parts, self.text[start : self.position])
        elif name := self.take(_NAME):
            parameter.name = name[0]

    def _operation(self, parameter: ZshParameter) -> None:
        if operator := self.take(_OPERATOR):
            parameter.operator = operator[0]
            self._operands(parameter, quotes_replacement="/" in parameter.operator)
        elif self.looks_at(r":[a-zA-Z&]"):
            parameter.modifiers = self.enclosed("}", False)
        else:
            is_indirect = parameter.name == "!" and self.looks_at(r"\w")
            parameter.is_bash_only = is_indirect or (bool(parameter.name) and self.looks_at(r"[,^@]"))
            parameter.is_understood = False
            parameter.operands.append(self.enclosed("}", False))

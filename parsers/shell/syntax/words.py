"""Scan one word into typed parts that remember their quoting."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers import limits
from parsers.shell.syntax import tree
from parsers.shell.syntax.tree import Literal, Part, ShellSyntaxError, Word

_PLAIN = re.compile(r"""[^ \t\n|&;()<>\\'"`$]+""")
_PLAIN_WORDS = re.compile(r"""(?a)(?: (?:[^ \t\n|&;()<>\\'"`$=#]++|"\$(?!\d)\w++")(?=[ \n;|)]))+""")
# The others are compiled on first use, since that takes longer than most commands take to scan.
_QUOTED_PLAIN = r"""[^\\"`$]+"""
_ENCLOSED_PLAIN = r"""[^\\'"`$(){}\[\]/:;]+"""
_ASSIGNED_SUBSCRIPT = r"(?:[^\]\n]|\](?=[^=\s]*\]))*\]\+?="
_ARGUMENT_SUBSCRIPT = r"[^\]\s;&|<>()'\"]*\]\+?="
_LONGEST_SUBSCRIPT = 500
_BRACED_HEAD = r"([#!](?=[\w@*]|[#?$!-]\}))?([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])"
_BRACED_OPERATOR = r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@*]"
_SKIPPED_IN_PARENTHESES = r"""(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[()]"""
_CLOSERS = {"(": ")", "[": "]"}
_STARTS_SPECIAL = "\\'\"`$"
_ONE_CHARACTER_NAMES = "0123456789@*#?$!-"
_NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_PROCESS_SUBSTITUTIONS = {"<": tree.InputSubstitution, ">": tree.OutputSubstitution}


class Effort:
    """How deep and how long one parse has run, shared by all its scanners."""

    __slots__ = ("depth", "tokens")

    def __init__(self) -> None:
        self.depth = 0
        self.tokens = 0

    def count(self, tokens: int = 1) -> None:
        self.tokens += tokens
        if self.tokens > limits.TOKENS.most:
            limits.TOKENS.check(self.tokens)

    def descend(self) -> None:
        self.depth += 1
        limits.NESTING.check(self.depth)


class WordScanner:
    """Reads from `text` at `position`. `parse_nested` parses commands from there, up to a `)` if told to."""

    _assigned = r"([A-Za-z_][A-Za-z0-9_]*)(\+?=|\[)"
    _keeps_nul = False

    def __init__(self, text: str, effort: Effort, parse_nested: Callable[[WordScanner, bool], tree.Command]) -> None:
        self.text = text if text.endswith("\n") else text + "\n"
        self.position = 0
        self.effort = effort
        self.parse_nested = parse_nested
        self.awaited_documents: list[tuple[Word, bool]] = []  # delimiter, and whether tabs are stripped

    def skip_blanks(self) -> str:
        """Pass blanks, line continuations and a comment. Returns the next character, or "" at the end."""
        text, position = self.text, self.position
        while True:
            character = text[position : position + 1]
            if character in (" ", "\t"):
                position += 1
            elif character == "\\" and text[position + 1] == "\n":
                position += 2
            elif character == "#":
                position = text.index("\n", position)
            else:
                self.position = position
                return character

    def take(self, pattern: str) -> re.Match[str] | None:
        """Pass what the pattern matches here, if it does."""
        match = re.compile(pattern).match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def looks_at(self, pattern: str) -> bool:
        return re.compile(pattern).match(self.text, self.position) is not None

    def plain_words(self) -> list[Word]:
        """All the next words in which no character is special, or that are just `"$name"`."""
        run = _PLAIN_WORDS.match(self.text, self.position)
        if run is None:
            return []
        self.position, texts = run.end(), run[0].split(" ")[1:]
        self.effort.count(len(texts))
        return [
            Word([tree.Parameter(text[2:-1], True, text[1:-1]) if text[0] == '"' else Literal(text, False)], text)
            for text in texts
        ]

    def word(self, may_assign: bool = False, is_regex: bool = False) -> Word:
        text, start = self.text, self.position
        if plain := _PLAIN.match(text, start):
            may_be_assignment = not is_regex and ("=" in plain[0] or "[" in plain[0])
            if not may_be_assignment and text[plain.end()] in " \n;":
                self.position = plain.end()
                return Word([Literal(plain[0], False)], plain[0])
            if may_be_assignment and (word := self._assignment(may_assign)):
                return word
        self.position = start
        return Word(self._unquoted(is_regex), text[start : self.position])

    def condition_word(self, previous: str) -> Word:
        """A word inside `[[ ]]`. It is empty at an operator."""
        return self.word(is_regex=previous == "=~")

    def _assignment(self, may_assign: bool) -> Word | None:
        text, start = self.text, self.position
        head = self.take(self._assigned)
        if head is None:
            return None
        name, operator = head.groups()
        index = None
        lead: list[Part] = [Literal(head[0], False)]
        if operator == "[":
            index = self._assigned_subscript(may_assign)
            closing = self.take(r"\](\+?=)") if index else None
            if index is None or closing is None:
                return None
            operator = closing[1]
            lead += [*index.parts, Literal(closing[0], False)]
        value_start = self.position
        parts: list[Part] = [self.array()] if text.startswith("(", value_start) else []
        parts += self._unquoted(False)
        word = Word(lead + parts, text[start : self.position])
        value = Word(parts, text[value_start : self.position])
        word.assignment = tree.Assignment(name, index, operator == "+=", value)
        return word

    def _assigned_subscript(self, may_assign: bool) -> Word | None:
        """Where an assignment may stand, a subscript may hold blanks and operators."""
        pattern = re.compile(_ASSIGNED_SUBSCRIPT if may_assign else _ARGUMENT_SUBSCRIPT)
        if pattern.match(self.text, self.position, self.position + _LONGEST_SUBSCRIPT):
            return self.enclosed("]", False)
        return None

    def array(self) -> tree.ArrayLiteral:
        """The words between the parenthesis here and the one that closes it."""
        self.position += 1
        self.effort.descend()
        items = []
        while (character := self.skip_blanks()) != ")":
            if character == "\n":
                self.position += 1
                continue
            items.append(self.word())
            self.effort.count()
            if not items[-1].text:
                raise ShellSyntaxError("an array is not closed")
        self.position += 1
        self.effort.depth -= 1
        return tree.ArrayLiteral(items)

    def _unquoted(self, is_regex: bool) -> list[Part]:
        text = self.text
        parts: list[Part] = []
        while self.position < len(text):
            if plain := _PLAIN.match(text, self.position):
                parts.append(Literal(plain[0], False))
                self.position = plain.end()
            elif text[self.position] in _STARTS_SPECIAL:
                self._special(parts, False)
            elif not self._punctuation(parts, is_regex):
                break
        return parts

    def _punctuation(self, parts: list[Part], is_regex: bool) -> bool:
        """Scan on where an operator's character belongs to the word. Says whether it does."""
        text, start = self.text, self.position
        character = text[start]
        if character in _PROCESS_SUBSTITUTIONS and text[start + 1] == "(":
            parts.append(self._substitution(_PROCESS_SUBSTITUTIONS[character], False))
        elif character == "(" and (is_regex or self._opens_pattern_group(parts)):
            self.position += 1
            parts += [Literal("(", False), *self.enclosed(")", False).parts, Literal(")", False)]
            self.position += 1
        elif character == "|" and is_regex:
            parts.append(Literal("|", False))
            self.position += 1
        else:
            return False
        return True

    def _opens_pattern_group(self, parts: list[Part]) -> bool:
        return bool(parts) and self.text[self.position - 1] in "?*+@!"

    def _special(self, parts: list[Part], quoted: bool) -> None:
        """Scan the escape, quotation or expansion that starts here."""
        self.effort.count()
        text, start = self.text, self.position
        character, following = text[start], text[start + 1]
        if character == "\\":
            self.position += 2
            if following != "\n":
                parts.append(Literal(_unescaped(following, '"}') if quoted else following, True))
        elif character == "'":
            parts.append(Literal(self._single_quoted(), True))
        elif character == '"':
            self.position += 1
            parts += self._double_quoted('"') or [Literal("", True)]
        elif character == "`":
            parts.append(self._backquoted(quoted))
        elif following == "'" and not quoted:
            parts.append(Literal(self._with_escapes(), True))
        elif following == '"' and not quoted:
            self._translation_mark(parts)
        else:
            parts.append(self._expansion(quoted))

    def _translation_mark(self, parts: list[Part]) -> None:
        """The `$` of `$"text"`, which changes nothing without a message catalogue."""
        self.position += 1

    def _single_quoted(self) -> str:
        start = self.position + 1
        end = self.text.find("'", start)
        if end < 0:
            raise ShellSyntaxError("a single quote is not closed")
        self.position = end + 1
        return self.text[start:end]

    def _with_escapes(self) -> str:
        from parsers.text.escapes import decode_escapes

        source = self._take_closed(r"(?s)\$'(?>(?:[^'\\]+|\\.)*)'", "a single quote")
        text = decode_escapes(source[2:-1])
        return text if self._keeps_nul else text.partition("\0")[0]

    def _take_closed(self, pattern: str, what: str) -> str:
        match = self.take(pattern)
        if not match:
            raise ShellSyntaxError(f"{what} is not closed")
        return match[0]

    def _double_quoted(self, closer: str) -> list[Part]:
        """With no closer, the body of a here-document."""
        text = self.text
        parts: list[Part] = []
        pieces: list[str] = []
        while self.position < len(text) and text[self.position] != closer:
            start = self.position
            if text[start] == '"':
                pieces.append('"')
                self.position += 1
            elif text[start] == "\\":
                pieces.append(_unescaped(text[start + 1], closer))
                self.position += 2
            elif text[start] not in "`$":
                pieces.append(self._take_closed(_QUOTED_PLAIN, "a double quote"))
            else:
                if pieces:
                    parts.append(Literal("".join(pieces), True))
                    pieces = []
                self._expansion_in_text(parts, is_lazy=not closer)
        if closer and self.position >= len(text):
            raise ShellSyntaxError("a double quote is not closed")
        self.position += len(closer)
        return [*parts, Literal("".join(pieces), True)] if pieces else parts

    def _expansion_in_text(self, parts: list[Part], is_lazy: bool) -> None:
        start, depth = self.position, self.effort.depth
        try:
            self._special(parts, True)
        except ShellSyntaxError:
            if not is_lazy:
                raise
            parts.append(tree.Malformed(self.text[start:].rstrip("\n")))
            self.position, self.effort.depth = len(self.text), depth

    def document(self, body: str) -> Word:
        """The body of a here-document whose delimiter is not quoted."""
        scanner = type(self)(body, self.effort, self.parse_nested)
        return Word(scanner._double_quoted("") if body else [], body)

    def _backquoted(self, quoted: bool) -> Part:
        depth = self.effort.depth
        source = self._take_closed(r"(?s)`(?>(?:[^`\\]+|\\.)*)`", "a backquote")
        code = re.sub(r'\\([\\`$"])' if quoted else r"\\([\\`$])", r"\1", source[1:-1])
        try:
            body = self.parse_nested(type(self)(code, self.effort, self.parse_nested), False)
        except ShellSyntaxError:
            self.effort.depth = depth
            return tree.Malformed(source)
        return tree.Substitution(body, quoted, source)

    def _substitution(self, kind: type[tree.Substitution], quoted: bool) -> Part:
        start = self.position
        self.position += 2
        body = self.parse_nested(self, True)
        return kind(body, quoted, self.text[start : self.position])

    def _expansion(self, quoted: bool) -> Part:
        following = self.text[self.position + 1]
        if following == "(":
            if not self.is_arithmetic(self.position + 1):
                return self._substitution(tree.Substitution, quoted)
            self.position += 3
            return tree.Arithmetic(self.arithmetic(), quoted)
        if following == "[":
            self.position += 2
            expression = self.enclosed("]", True)
            self.position += 1
            return tree.Arithmetic(expression, quoted)
        if following == "{":
            return self._braced(quoted)
        return self._unbraced(quoted)

    def _unbraced(self, quoted: bool) -> Part:
        text = self.text
        start = end = self.position + 1
        if text[start] in _ONE_CHARACTER_NAMES:
            end += 1
        else:
            while text[end] in _NAME_CHARACTERS:
                end += 1
        self.position, name = end, text[start:end]
        return tree.Parameter(name, quoted, f"${name}") if name else Literal("$", quoted)

    def is_arithmetic(self, start: int) -> bool:
        """Whether the `((` here closes with `))`; if not, it opens two subshells."""
        if not self.text.startswith("((", start):
            return False
        end = self.end_of_parentheses(start + 1)
        return end is not None and self.text.startswith(")", end)

    def end_of_parentheses(self, start: int) -> int | None:
        """Just past the parenthesis that closes the one at `start`."""
        depth = 0
        for match in re.compile(_SKIPPED_IN_PARENTHESES).finditer(self.text, start):
            if match[0] == "(":
                depth += 1
                limits.NESTING.check(depth)
            elif match[0] == ")":
                depth -= 1
            if depth == 0:
                return match.end()
        return None

    def arithmetic(self) -> Word:
        """Up to and including the closing `))`."""
        expression = self.enclosed(")", True)
        if not self.text.startswith("))", self.position):
            raise ShellSyntaxError("an arithmetic expression is not closed")
        self.position += 2
        return expression

    def _braced(self, quoted: bool) -> Part:
        start = self.position
        self.position += 2
        head = self.take(_BRACED_HEAD)
        parameter = tree.Parameter(head[2] if head else "", quoted, "")
        if head:
            parameter.prefix = head[1] or ""
            parameter.index = self._subscript()
        if not head or self.text[self.position] != "}":
            operator = self.take(_BRACED_OPERATOR) if head else None
            parameter.is_understood = operator is not None
            parameter.operator = operator[0] if operator else ""
            self._operands(parameter)
        self.position += 1
        parameter.text = self.text[start : self.position]
        return parameter

    def _subscript(self) -> Word | None:
        if self.text[self.position] != "[" or not self.looks_at(rf"\[[^\]]{{0,{_LONGEST_SUBSCRIPT}}}\]"):
            return None
        self.position += 1
        index = self.enclosed("]}", False)
        if self.text[self.position] == "]":
            self.position += 1
        return index

    def _operands(self, parameter: tree.Parameter, quotes_replacement: bool = False) -> None:
        """What follows the operator, up to the closing brace."""
        operator = parameter.operator
        closers = "}"
        if operator == ":":
            closers += ":"
        elif "/" in operator:
            closers += "/"
        is_default = operator.endswith(("-", "=", "?", "+"))
        parameter.operands.append(self.enclosed(closers, parameter.quoted and is_default))
        if self.text[self.position] != "}":
            self.position += 1
            parameter.operands.append(self.enclosed("}", parameter.quoted and quotes_replacement))

    def enclosed(self, closers: str, quoted: bool) -> Word:
        """Scan up to, and not including, the first of the closers that no bracket of its kind accounts for."""
        self.effort.descend()
        text, start = self.text, self.position
        parts: list[Part] = []
        depth = 0
        while self.position < len(text):
            character = text[self.position]
            if character in closers and depth == 0:
                self.effort.depth -= 1
                return Word(parts, text[start : self.position])
            if character in _CLOSERS and _CLOSERS[character] in closers:
                depth += 1
            elif character in ")]" and character in closers:
                depth -= 1
            self._enclosed_part(parts, quoted, in_operand=closers == "}")
        raise ShellSyntaxError(f"a closing `{closers[0]}` is missing")

    def _enclosed_part(self, parts: list[Part], quoted: bool, in_operand: bool) -> None:
        character, previous = self.text[self.position], self.text[self.position - 1]
        if character == "'" and quoted:
            # Inside double quotes these pair up, yet stay in the text and do not stop expansion.
            inner = self.document(self._single_quoted() + "\\\n")
            parts += [Literal("'", True), *inner.parts, Literal("'", True)]
        elif character in _STARTS_SPECIAL:
            self._special(parts, quoted)
        elif character == "(" and in_operand and not quoted and previous in _PROCESS_SUBSTITUTIONS:
            self.position -= 1
            parts.append(self._substitution(_PROCESS_SUBSTITUTIONS[previous], False))
        elif plain := self.take(_ENCLOSED_PLAIN):
            self.effort.count()
            parts.append(Literal(plain[0], quoted))
        else:
            self.effort.count()
            parts.append(Literal(character, quoted))
            self.position += 1


def _unescaped(character: str, closers: str) -> str:
    """What a backslash and this character stand for inside double quotes."""
    if character == "\n":
        return ""
    return character if character in "\\`$" + closers else "\\" + character

"""Scan one word into typed parts that remember their quoting."""

from __future__ import annotations

import re
from collections.abc import Callable

from parsers import limits
from parsers.shell.syntax import tree
from parsers.shell.syntax.tree import Literal, Part, ShellSyntaxError, Word

_PLAIN = re.compile(r"""[^ \t\n|&;()<>\\'"`$]+""")
_PLAIN_WORDS = re.compile(r"""(?: [^ \t\n|&;()<>\\'"`$=#]++(?=[ \n;|)]))+""")
_QUOTED_PLAIN = re.compile(r"""[^\\"`$]+""")
_ENCLOSED_PLAIN = re.compile(r"""[^\\'"`$(){}\[\]/:;]+""")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_ASSIGNED = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(\+?=|\[)")
# Rarer patterns are compiled on first use.
_BRACED_HEAD = r"([#!](?=[\w@*]|[#?$!-]\}))?([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])"
_BRACED_OPERATOR = r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[:@*]"
_SKIPPED_IN_PARENTHESES = r"""(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[()]"""
_CLOSERS = {"(": ")", "[": "]"}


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

    def plain_words(self) -> list[Word]:
        """All the next words in which no character is special."""
        run = _PLAIN_WORDS.match(self.text, self.position)
        if run is None:
            return []
        self.position, texts = run.end(), run[0].split(" ")[1:]
        self.effort.count(len(texts))
        return [Word([Literal(text, False)], text) for text in texts]

    def word(self, may_assign: bool = False, is_regex: bool = False) -> Word:
        text, start = self.text, self.position
        plain = _PLAIN.match(text, start)
        if plain and text[plain.end()] in " \n;" and "=" not in plain[0] and "[" not in plain[0]:
            self.position = plain.end()
            return Word([Literal(plain[0], False)], plain[0])
        assigned = None if is_regex else _ASSIGNED.match(text, start)
        if assigned and (word := self._assignment(assigned, may_assign)):
            return word
        self.position = start
        return Word(self._unquoted(is_regex), text[start : self.position])

    def _assignment(self, head: re.Match[str], may_assign: bool) -> Word | None:
        text, index, operator = self.text, None, head[2]
        self.position = head.end()
        if operator == "[":
            subscript = r"(?:[^\]\n]|\](?=[^=\s]*\]))*\]\+?=" if may_assign else r"[^\]\s;&|<>()'\"]*\]\+?="
            if not re.compile(subscript).match(text, self.position, self.position + 500):
                return None
            index = self.enclosed("]", False)
            operator = "+=" if text.startswith("]+", self.position) else "="
            if not text.startswith(operator, self.position + 1):
                return None
            self.position += 1 + len(operator)
        start = self.position
        parts: list[Part] = [self._array()] if text.startswith("(", start) else []
        parts += self._unquoted(False)
        lead: list[Part] = [Literal(text[head.start() : start], False)]
        if index:
            lead = [Literal(f"{head[1]}[", False), *index.parts, Literal(f"]{operator}", False)]
        word = Word(lead + parts, text[head.start() : self.position])
        word.assignment = tree.Assignment(head[1], index, operator == "+=", Word(parts, text[start : self.position]))
        return word

    def _array(self) -> tree.ArrayLiteral:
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
            start = self.position
            character = text[start]
            if plain := _PLAIN.match(text, start):
                parts.append(Literal(plain[0], False))
                self.position = plain.end()
            elif character in "\\'\"`$":
                self._special(parts, False)
            elif character in "<>" and text[start + 1] == "(":
                parts.append(self._substitution(character, False))
            elif character == "(" and (is_regex or (parts and text[start - 1] in "?*+@!")):
                self.position += 1
                parts += [Literal("(", False), *self.enclosed(")", False).parts, Literal(")", False)]
                self.position += 1
            elif character == "|" and is_regex:
                parts.append(Literal("|", False))
                self.position += 1
            else:
                break
        return parts

    def _special(self, parts: list[Part], quoted: bool) -> None:
        """Scan the escape, quotation or expansion that starts here."""
        self.effort.count()
        text, start = self.text, self.position
        character, following = text[start], text[start + 1]
        if character == "\\":
            self.position += 2
            if following != "\n":
                parts.append(Literal(following, True))
        elif character == "'":
            self.position = self._end_of(r"'[^']*'", "a single quote")
            parts.append(Literal(text[start + 1 : self.position - 1], True))
        elif character == '"':
            self.position += 1
            parts += self._double_quoted('"') or [Literal("", True)]
        elif character == "`":
            parts.append(self._backquoted(quoted))
        elif following == "'" and not quoted:
            from parsers.text.escapes import decode_escapes

            self.position = self._end_of(r"(?s)\$'(?>(?:[^'\\]+|\\.)*)'", "a single quote")
            parts.append(Literal(decode_escapes(text[start + 2 : self.position - 1]).partition("\0")[0], True))
        elif following == '"' and not quoted:
            self.position += 1
        else:
            parts.append(self._expansion(quoted))

    def _end_of(self, pattern: str, what: str) -> int:
        match = re.compile(pattern).match(self.text, self.position)
        if not match:
            raise ShellSyntaxError(f"{what} is not closed")
        return match.end()

    def _double_quoted(self, closer: str) -> list[Part]:
        """With no closer, the body of a here-document."""
        text = self.text
        parts: list[Part] = []
        pieces: list[str] = []
        while self.position < len(text) and text[self.position] != closer:
            start = self.position
            if plain := _QUOTED_PLAIN.match(text, start):
                pieces.append(plain[0])
                self.position = plain.end()
            elif text[start] == '"':
                pieces.append('"')
                self.position += 1
            elif text[start] == "\\":
                escaped = text[start + 1]
                pieces.append("" if escaped == "\n" else escaped if escaped in "\\`$" + closer else "\\" + escaped)
                self.position += 2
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
        scanner = WordScanner(body, self.effort, self.parse_nested)
        return Word(scanner._double_quoted("") if body else [], body)

    def _backquoted(self, quoted: bool) -> Part:
        start, depth = self.position, self.effort.depth
        self.position = self._end_of(r"(?s)`(?>(?:[^`\\]+|\\.)*)`", "a backquote")
        source = self.text[start : self.position]
        code = re.sub(r'\\([\\`$"])' if quoted else r"\\([\\`$])", r"\1", source[1:-1])
        try:
            body = self.parse_nested(WordScanner(code, self.effort, self.parse_nested), False)
        except ShellSyntaxError:
            self.effort.depth = depth
            return tree.Malformed(source)
        return tree.Substitution("$", body, quoted, source)

    def _substitution(self, kind: str, quoted: bool) -> Part:
        start = self.position
        self.position += 2
        body = self.parse_nested(self, True)
        return tree.Substitution(kind, body, quoted, self.text[start : self.position])

    def _expansion(self, quoted: bool) -> Part:
        text, start = self.text, self.position
        following = text[start + 1]
        if following == "(":
            if not self.is_arithmetic(start + 1):
                return self._substitution("$", quoted)
            self.position += 3
            return tree.Arithmetic(self.arithmetic(), quoted)
        if following == "[":
            self.position += 2
            expression = self.enclosed("]", True)
            self.position += 1
            return tree.Arithmetic(expression, quoted)
        if following == "{":
            return self._braced(quoted)
        name = _NAME.match(text, start + 1)
        self.position = name.end() if name else start + 1
        return tree.Parameter(name[0], quoted, f"${name[0]}") if name else Literal("$", quoted)

    def is_arithmetic(self, start: int) -> bool:
        """Whether the `((` here closes with `))`; if not, it opens two subshells."""
        if not self.text.startswith("((", start):
            return False
        depth = 0
        for match in re.compile(_SKIPPED_IN_PARENTHESES).finditer(self.text, start + 1):
            depth += (match[0] == "(") - (match[0] == ")")
            limits.NESTING.check(depth)
            if depth == 0:
                return self.text.startswith(")", match.end())
        return False

    def arithmetic(self) -> Word:
        """Up to and including the closing `))`."""
        expression = self.enclosed(")", True)
        if not self.text.startswith("))", self.position):
            raise ShellSyntaxError("an arithmetic expression is not closed")
        self.position += 2
        return expression

    def _braced(self, quoted: bool) -> Part:
        text, start = self.text, self.position
        head = re.compile(_BRACED_HEAD).match(text, start + 2)
        self.position = head.end() if head else start + 2
        parameter = tree.Parameter(head[2] if head else "", quoted, "")
        parameter.prefix = (head and head[1]) or ""
        if re.compile(r"\[[^\]]{0,500}\]").match(text, self.position):
            self.position += 1
            parameter.index = self.enclosed("]}", False)
            self.position += text[self.position] == "]"
        if text[self.position] != "}" or not head:
            operator = re.compile(_BRACED_OPERATOR).match(text, self.position) if head else None
            parameter.operator = operator[0] if operator else "unknown"
            self.position = operator.end() if operator else self.position
            separator = parameter.operator[0] if parameter.operator in (":", "/", "//", "/#", "/%") else ""
            is_default = parameter.operator[-1] in "-=?+"
            parameter.operands.append(self.enclosed("}" + separator, quoted and is_default))
            if text[self.position] != "}":
                self.position += 1
                parameter.operands.append(self.enclosed("}", False))
        self.position += 1
        parameter.text = text[start : self.position]
        return parameter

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
            if character == "'" and quoted:
                # Inside double quotes these pair up, yet stay in the text and do not stop expansion.
                end = self._end_of(r"'[^']*'", "a single quote")
                inner = self.document(text[self.position + 1 : end - 1] + "\\\n")
                parts += [Literal("'", True), *inner.parts, Literal("'", True)]
                self.position = end
            elif character in "\\'\"`$":
                self._special(parts, quoted)
            elif character == "(" and closers == "}" and not quoted and text[self.position - 1] in "<>":
                self.position -= 1
                parts.append(self._substitution(text[self.position], False))
            else:
                self.effort.count()
                plain = _ENCLOSED_PLAIN.match(text, self.position)
                piece = plain[0] if plain else character
                depth += (_CLOSERS.get(piece, " ") in closers) - (piece in closers and piece in ")]")
                parts.append(Literal(piece, quoted))
                self.position += len(piece)
        raise ShellSyntaxError(f"a closing `{closers[0]}` is missing")

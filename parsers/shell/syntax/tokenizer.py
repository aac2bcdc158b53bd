"""bashlex's operators and reserved words, with our own words, here-documents, `[[ ]]` and `(( ))`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsers import limits
from parsers.shell.syntax.tree import Literal, Part, ShellSyntaxError, Word
from parsers.shell.syntax.words import WordScanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from parsers.shell.syntax.tables import Vocabulary

_CLAUSE_ENDS = {"SEMI_SEMI", "SEMI_AND", "SEMI_SEMI_AND"}
_BEFORE_RESERVED_WORD = _CLAUSE_ENDS | set(
    "NEWLINE SEMICOLON AMPERSAND AND_AND OR_OR BAR BAR_AND LEFT_PAREN RIGHT_PAREN LEFT_CURLY RIGHT_CURLY BANG IF THEN "
    "ELIF ELSE FI WHILE UNTIL DO DONE ESAC TIME TIMEOPT TIMEIGN COPROC ARITH_CMD ARITH_FOR_EXPRS COND_END".split()
)
_BEFORE_COMMAND = _BEFORE_RESERVED_WORD - {"COPROC"}
_OPENERS = {"LEFT_CURLY", "IF", "DO", "CASE"}
_ENDERS = {"RIGHT_CURLY", "FI", "DONE", "ESAC"}
NO_COMMAND = Word([], "")


class Token:
    """As the LALR driver reads it. The driver adds `lexer` to the token that it rejects."""

    __slots__ = ("lexer", "type", "value")

    def __init__(self, kind: str, value: Any = None) -> None:
        self.type = kind
        self.value = value


class Tokenizer:
    """Presents a script, or the body of a substitution, as one subshell, so that a single parse takes all of it."""

    def __init__(self, scanner: WordScanner, vocabulary: Vocabulary, is_substitution: bool) -> None:
        self._operators, self._reserved = vocabulary
        self._scanner = scanner
        self._is_substitution = is_substitution
        self._last = self._before_last = "NEWLINE"
        self._awaiting_in = ""  # FOR, SELECT or CASE, until its `in`
        self._in_pattern = False
        self._open_parentheses = 0
        self._open_blocks = 0
        self._before_command_word = True
        self.token = self._tokens().__next__

    def _tokens(self) -> Iterator[Token]:
        yield from (Token("LEFT_PAREN"), Token("WORD", NO_COMMAND), Token("NEWLINE", "\n"))
        scanner = self._scanner
        arguments: list[Word] | None = None  # they join the command word's token, which spares the driver most steps
        while token := self._next_token():
            scanner.effort.count()
            previous = self._before_last = self._last
            self._last = token.type
            if token.type != "WORD":
                self._note_structure(token.type)
                arguments = None
            elif arguments is not None:
                arguments += [token.value, *scanner.plain_words()]
                continue
            elif previous in _BEFORE_COMMAND and not (self._in_pattern or self._awaiting_in or token.value.assignment):
                arguments = token.value.following = scanner.plain_words()
            yield token
            if token.type == "COND_START":
                yield from (Token("COND_CMD", self._condition()), Token("COND_END"))
                self._last = "COND_END"
        yield from (Token("RIGHT_PAREN"), Token("NEWLINE", "\n"))
        while True:
            yield Token("$end")

    def _note_structure(self, kind: str) -> None:
        if kind in _BEFORE_RESERVED_WORD:
            self._before_command_word = True
        if kind in ("FOR", "SELECT", "CASE"):
            self._awaiting_in = kind
        elif kind != "NEWLINE":
            if kind in _CLAUSE_ENDS or (kind == "IN" and self._awaiting_in == "CASE"):
                self._in_pattern = True
            elif kind in ("RIGHT_PAREN", "ESAC"):
                self._in_pattern = False
            self._awaiting_in = ""
        self._open_blocks += (kind in _OPENERS) - (kind in _ENDERS)
        limits.NESTING.check(self._open_blocks + self._open_parentheses)

    def _next_token(self) -> Token | None:
        scanner = self._scanner
        character = scanner.skip_blanks()
        text, start = scanner.text, scanner.position
        if not character:
            if self._is_substitution or self._open_parentheses:
                raise ShellSyntaxError("a closing `)` is missing")
            return None
        if character == "\n":
            scanner.position += 1
            self._read_documents()
            return Token("NEWLINE", "\n")
        if character == "(" and self._may_start_arithmetic() and scanner.is_arithmetic(start):
            scanner.position += 2
            return Token("ARITH_FOR_EXPRS" if self._last == "FOR" else "ARITH_CMD", scanner.arithmetic())
        if character in "|&;()" or (character in "<>" and text[start + 1] != "("):
            return self._operator()
        if text.startswith("!(", start) and self._expects_reserved_word() and not self._in_pattern:
            scanner.position += 1
            return Token("BANG", "!")
        return self._word()

    def _may_start_arithmetic(self) -> bool:
        return self._last == "FOR" or (self._expects_reserved_word() and not self._in_pattern)

    def _expects_reserved_word(self) -> bool:
        is_name = self._last == "WORD" and self._before_last in ("FUNCTION", "COPROC")
        return is_name or self._last in _BEFORE_RESERVED_WORD

    def _operator(self) -> Token | None:
        """The longest one here. Each start of an operator is one itself, and a line continuation may split it."""
        text, position, operator = self._scanner.text, self._scanner.position, ""
        while position < len(text) and operator + text[position] in self._operators:
            operator += text[position]
            position = self._scanner.position = position + 1
            while text.startswith("\\\n", position):
                position += 2
        if not self._in_pattern and operator in "()":
            self._open_parentheses += 1 if operator == "(" else -1
            if self._open_parentheses < 0:
                if self._is_substitution:
                    return None
                raise ShellSyntaxError("unexpected `)`")
        return Token(self._operators[operator], operator)

    def _word(self) -> Token:
        scanner = self._scanner
        word = scanner.word(may_assign=self._before_command_word and not self._in_pattern)
        text = word.text.replace("\\\n", "")
        if self._last in ("LESS_LESS", "LESS_LESS_MINUS"):
            scanner.awaited_documents.append((word, self._last == "LESS_LESS_MINUS"))
            return Token("WORD", word)
        if scanner.text[scanner.position : scanner.position + 1] in ("<", ">"):
            if text.isascii() and text.isdigit() and self._last not in ("LESS_AND", "GREATER_AND"):
                return Token("NUMBER", text)
            if text[:1] == "{" and text[-1] == "}" and text[1:-1].isidentifier():
                return Token("REDIR_WORD", text[1:-1])
        kind = self._keyword(text)
        if kind == "WORD" and not word.assignment and not self._last.startswith(("LESS", "GREATER", "AND_GREATER")):
            self._before_command_word = False
        return Token(kind, word)

    def _keyword(self, text: str) -> str:
        if self._last in ("TIME", "TIMEOPT") and text == ("-p" if self._last == "TIME" else "--"):
            return "TIMEOPT" if text == "-p" else "TIMEIGN"
        if text not in self._reserved or self._last in ("FOR", "SELECT", "CASE"):
            return "WORD"
        if self._awaiting_in and (text == "in" or (text == "do" and self._awaiting_in != "CASE")):
            return self._reserved[text]
        if self._in_pattern:
            return "ESAC" if text == "esac" and self._last not in ("BAR", "LEFT_PAREN") else "WORD"
        if text == "time" and "BAR" in (self._last[:3], self._before_last[:3] if self._last == "NEWLINE" else ""):
            return "WORD"
        return self._reserved[text] if self._expects_reserved_word() else "WORD"

    def _condition(self) -> list[Word]:
        scanner = self._scanner
        words: list[Word] = []
        while character := scanner.skip_blanks():
            scanner.effort.count()
            if character == "\n":
                scanner.position += 1
                self._read_documents()
                continue
            word = scanner.word(is_regex=bool(words) and words[-1].text == "=~")
            if word.text == "]]":
                return words
            if not word.text:
                operator = character * 2 if character in "&|" else character
                if character == ";" or not scanner.text.startswith(operator, scanner.position):
                    raise ShellSyntaxError(f"unexpected `{character}` inside `[[ ]]`")
                scanner.position += len(operator)
                word = Word([Literal(operator, False)], operator)
            words.append(word)
        raise ShellSyntaxError("a closing `]]` is missing")

    def _read_documents(self) -> None:
        scanner = self._scanner
        awaited, scanner.awaited_documents = scanner.awaited_documents, []
        for word, strips_tabs in awaited:
            delimiter = "".join(map(_spelling, word.parts))
            is_quoted = any(isinstance(part, Literal) and part.quoted for part in word.parts)
            body = self._document_body(delimiter, strips_tabs, joins_lines=not is_quoted)
            word.document = Word([Literal(body, True)], body) if is_quoted else scanner.document(body)

    def _document_body(self, delimiter: str, strips_tabs: bool, joins_lines: bool) -> str:
        scanner = self._scanner
        text, lines = scanner.text, []
        while scanner.position < len(text):
            start = scanner.position
            end = text.index("\n", start)
            if joins_lines and text[end - 1] == "\\":
                joined = re.compile(r"(?s)(?:[^\\\n]+|\\.)*").match(text, start)
                end = joined.end() if joined else end
            scanner.position = min(end + 1, len(text))
            whole = text[start:end].replace("\\\n", "") if joins_lines else text[start:end]
            line = whole.lstrip("\t") if strips_tabs else whole
            if delimiter in (line, whole):
                break
            if self._is_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
                # Bash also ends the document at `EOF)`, and reads on from the parenthesis.
                scanner.position = end - len(line) + len(delimiter)
                break
            lines.append(line + "\n")
        return "".join(lines)


def _spelling(part: Part) -> str:
    """A delimiter loses its quotes, and nothing in it is expanded."""
    return getattr(part, "text", "")

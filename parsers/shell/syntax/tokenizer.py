"""bashlex's operators and reserved words, with our own words, here-documents, `[[ ]]` and `(( ))`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from parsers import limits
from parsers.shell.syntax.tree import Calculation, Literal, Part, Sequence, ShellSyntaxError, Word
from parsers.shell.syntax.words import WordScanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Vocabulary = tuple[dict[str, str], dict[str, str]]  # the token names of operators and of reserved words
CLAUSE_ENDS = {"SEMI_SEMI", "SEMI_AND", "SEMI_SEMI_AND"}
_BEFORE_RESERVED_WORD = CLAUSE_ENDS | set(
    "NEWLINE SEMICOLON AMPERSAND AND_AND OR_OR BAR BAR_AND LEFT_PAREN RIGHT_PAREN LEFT_CURLY RIGHT_CURLY BANG IF THEN "
    "ELIF ELSE FI WHILE UNTIL DO DONE ESAC TIME TIMEOPT TIMEIGN COPROC ARITH_CMD ARITH_FOR_EXPRS COND_END".split()
)
_BEFORE_COMMAND = _BEFORE_RESERVED_WORD - {"COPROC"}
_OPENERS = {"LEFT_CURLY", "IF", "DO", "CASE"}
_ENDERS = {"RIGHT_CURLY", "FI", "DONE", "ESAC"}
_PIPES = ("BAR", "BAR_AND")
_LOOPS_AND_CASE = ("FOR", "SELECT", "CASE")
NO_COMMAND = Word([], "")
END_OF_TEXT = object()  # the value of the parenthesis that closes all of it
REDIRECTS_OF_NEXT = Word([], "")  # ends redirects that zsh has before a compound command, with a pipe after it
ALWAYS = Sequence([])  # stands in a group where zsh has `} always {`


class Token:
    """As the LALR driver reads it, with bashlex's name for its type. The driver adds `lexer` to one that it rejects.

    The value of an ARITH_CMD is a finished command.
    """

    __slots__ = ("lexer", "type", "value")

    def __init__(self, kind: str, value: Any = None) -> None:
        self.type = kind
        self.value = value


_NEWLINE, _SEMICOLON = Token("NEWLINE", "\n"), Token("SEMICOLON", ";")


class Tokenizer:
    """Presents a script, or the body of a substitution, as one subshell, so that a single parse takes all of it."""

    def __init__(self, scanner: WordScanner, vocabulary: Vocabulary, is_substitution: bool) -> None:
        self._operators, self._reserved = vocabulary
        self._scanner = scanner
        self._is_substitution = is_substitution
        self._last = self._before_last = "NEWLINE"
        self._awaiting_in: str | None = None  # FOR, SELECT or CASE, until its `in`
        self._in_pattern = False
        self._open_parentheses = 0
        self._open_blocks = 0
        self._before_command_word = True
        self.token = self._tokens().__next__

    def _tokens(self) -> Iterator[Token]:
        scanner = self._scanner
        yield Token("LEFT_PAREN")
        if not scanner.text[scanner.position : scanner.position + 1].isalpha():  # a subshell cannot be empty
            yield from (Token("WORD", NO_COMMAND), Token("NEWLINE", "\n"))
        arguments: list[Word] | None = None  # arguments join the command word's token, which spares the driver steps
        while token := self._next_token():
            scanner.effort.count()
            previous = self._before_last = self._last
            self._last = token.type
            if token.type != "WORD":
                self._note_structure(token.type)
                arguments = None
                if previous in ("BANG", "TIME", "TIMEOPT") and token.type in ("NEWLINE", "SEMICOLON"):
                    yield Token("WORD", NO_COMMAND)  # or the grammar would take the separator for the command
            elif arguments is not None:
                arguments += [token.value, *scanner.plain_words()]
                continue
            elif previous in _BEFORE_COMMAND and not (self._in_pattern or self._awaiting_in or token.value.assignment):
                arguments = token.value.following = scanner.plain_words()
            yield token
            if token.type == "COND_START":
                yield from (Token("COND_CMD", self._condition()), Token("COND_END"))
                self._last = "COND_END"
        yield from (Token("RIGHT_PAREN", END_OF_TEXT), Token("NEWLINE", "\n"))
        while True:
            yield Token("$end")

    def _note_structure(self, kind: str) -> None:
        if kind in _BEFORE_RESERVED_WORD:
            self._before_command_word = True
        if kind == "NEWLINE":
            return
        if kind in CLAUSE_ENDS or (kind == "IN" and self._awaiting_in == "CASE"):
            self._in_pattern = True
        elif kind in ("RIGHT_PAREN", "ESAC"):
            self._in_pattern = False
        self._awaiting_in = kind if kind in _LOOPS_AND_CASE else None
        if kind in _ENDERS:
            self._open_blocks -= 1
        elif kind in _OPENERS or kind == "LEFT_PAREN":
            self._open_blocks += kind in _OPENERS
            limits.NESTING.check(self._open_blocks + self._open_parentheses)

    def _next_token(self) -> Token | None:
        scanner = self._scanner
        character = scanner.skip_blanks()
        if not character:
            if self._is_substitution or self._open_parentheses:
                raise ShellSyntaxError("a closing `)` is missing")
            return None
        if character == "\n":
            self._end_line()
            return _NEWLINE
        if character not in "|&;()<>!":
            return self._word()
        if character == ";" and scanner.text[scanner.position + 1] in " \n":
            scanner.position += 1
            return _SEMICOLON
        return self._punctuation(character)

    def _punctuation(self, character: str) -> Token | None:
        scanner = self._scanner
        before_parenthesis = scanner.text[scanner.position + 1] == "("
        if character == "(" and self._may_start_arithmetic() and scanner.is_arithmetic(scanner.position):
            scanner.position += 2
            if self._last == "FOR":
                return Token("ARITH_FOR_EXPRS", scanner.arithmetic())
            return Token("ARITH_CMD", Calculation(scanner.arithmetic()))
        if character == "!" and before_parenthesis and self._expects_reserved_word() and not self._in_pattern:
            scanner.position += 1
            return Token("BANG", "!")
        if character == "!" or (character in "<>" and before_parenthesis):
            return self._word()
        return self._operator()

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
        if self._last in ("LESS_LESS", "LESS_LESS_MINUS"):
            scanner.awaited_documents.append((word, self._last == "LESS_LESS_MINUS"))
            return Token("WORD", word)
        text = word.text.replace("\\\n", "")
        if scanner.text.startswith(("<", ">"), scanner.position) and (descriptor := self._descriptor(text)):
            return descriptor
        kind = self._keyword(text)
        if kind == "WORD" and not word.assignment and not self._last.startswith(("LESS", "GREATER", "AND_GREATER")):
            self._before_command_word = False
        return Token(kind, word)

    def _descriptor(self, text: str) -> Token | None:
        """The `2` of `2> file`, or the name in `{name}> file`."""
        if text.isascii() and text.isdigit() and self._last not in ("LESS_AND", "GREATER_AND"):
            return Token("NUMBER", text)
        if text[:1] == "{" and text[-1] == "}" and text[1:-1].isidentifier():
            return Token("REDIR_WORD", text[1:-1])
        return None

    def _keyword(self, text: str) -> str:
        if self._last == "TIME" and text == "-p":
            return "TIMEOPT"
        if self._last == "TIMEOPT" and text == "--":
            return "TIMEIGN"
        if text in self._reserved and self._is_reserved_here(text):
            return self._reserved[text]
        return "WORD"

    def _is_reserved_here(self, text: str) -> bool:
        if self._last in _LOOPS_AND_CASE:
            return False
        if self._awaiting_in and (text == "in" or (text == "do" and self._awaiting_in != "CASE")):
            return True
        if self._in_pattern:
            return text == "esac" and self._last not in ("BAR", "LEFT_PAREN")
        follows_pipe = self._last in _PIPES or (self._last == "NEWLINE" and self._before_last in _PIPES)
        if text == "time" and follows_pipe:
            return False
        return self._expects_reserved_word()

    def _condition(self) -> list[Word]:
        scanner = self._scanner
        words: list[Word] = []
        while character := scanner.skip_blanks():
            scanner.effort.count()
            if character == "\n":
                self._end_line()
                continue
            word = scanner.condition_word(words[-1].text if words else "")
            if word.text == "]]":
                return words
            words.append(word if word.text else self._condition_operator(character))
        raise ShellSyntaxError("a closing `]]` is missing")

    def _condition_operator(self, character: str) -> Word:
        scanner = self._scanner
        operator = {"&": "&&", "|": "||"}.get(character, character)
        if character == ";" or not scanner.text.startswith(operator, scanner.position):
            raise ShellSyntaxError(f"unexpected `{character}` inside `[[ ]]`")
        scanner.position += len(operator)
        return Word([Literal(operator, False)], operator)

    def _end_line(self) -> None:
        """Pass the line break, and the here-documents that follow it."""
        scanner = self._scanner
        scanner.position += 1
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
            whole = text[start:end]
            if joins_lines and whole.endswith("\\"):
                end = _end_of_continued_line(text, start)
                whole = text[start:end].replace("\\\n", "")
            scanner.position = min(end + 1, len(text))
            line = whole.lstrip("\t") if strips_tabs else whole
            if delimiter in (line, whole):
                break
            if self._is_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
                # Bash also ends the document at `EOF)`, and reads on from the parenthesis.
                scanner.position = end - len(line) + len(delimiter)
                break
            lines.append(line + "\n")
        return "".join(lines)


def _end_of_continued_line(text: str, start: int) -> int:
    line = re.compile(r"(?s)(?:[^\\\n]+|\\.)*").match(text, start)
    assert line is not None  # the pattern may match nothing
    return line.end()


def _spelling(part: Part) -> str:
    """A delimiter loses its quotes, and nothing in it is expanded."""
    return getattr(part, "text", "")

"""zsh's operators, and its looser rules for braces and parentheses."""

from __future__ import annotations

from parsers.shell.syntax.tokenizer import Token, Tokenizer, Vocabulary
from parsers.shell.syntax.tree import Literal, Word
from parsers.shell.syntax.words import WordScanner
from parsers.shell.syntax.zsh.words import NUMBER_RANGE

# Each of zsh's own operators, with the one of bash's that does the same.
_SYNONYMS = {
    synonym: operator
    for operator, synonyms in {
        ">|": ">!",
        ">>": ">>! >>|",
        "&>": "&>! &>| >&! >&|",
        "&>>": "&>>! &>>| >>& >>&! >>&|",
        "&": "&! &|",
        ";;&": ";|",
    }.items()
    for synonym in synonyms.split()
}


class ZshTokenizer(Tokenizer):
    def __init__(self, scanner: WordScanner, vocabulary: Vocabulary, is_substitution: bool) -> None:
        operators, reserved = vocabulary
        operators = operators | {synonym: operators[operator] for synonym, operator in _SYNONYMS.items()}
        super().__init__(scanner, (operators, reserved), is_substitution)
        self._open_braces = 0

    def _punctuation(self, character: str) -> Token | None:
        if character == "(" and self._starts_pattern_group():
            return self._word()
        if character == "<" and self._scanner.looks_at(NUMBER_RANGE):
            return self._word()
        token = super()._punctuation(character)
        if token and isinstance(token.value, str):
            token.value = _SYNONYMS.get(token.value, token.value)
        return token

    def _starts_pattern_group(self) -> bool:
        scanner = self._scanner
        if self._in_pattern:
            # In `(a|b) body` they enclose the patterns, and in `(a|b)*) body` they are part of one.
            end = scanner.end_of_parentheses(scanner.position)
            is_first = self._last not in ("BAR", "LEFT_PAREN")
            return not is_first or (end is not None and scanner.text[end] not in " \t\n;")
        return not (self._expects_reserved_word() or self._last == "FOR" or scanner.looks_at(r"\([ \t]*\)"))

    def _word(self) -> Token:
        if self._opens_brace():
            self._scanner.position += 1
            self._open_braces += 1
            return Token("LEFT_CURLY", "{")
        token = super()._word()
        if self._open_braces and isinstance(token.value, Word) and _ends_in_stray_brace(token.value):
            return self._up_to_brace(token)
        return token

    def _opens_brace(self) -> bool:
        scanner = self._scanner
        if scanner.text[scanner.position] != "{" or self._in_pattern or scanner.looks_at(r"\{\w+\}[<>]"):
            return False
        follows_subject = self._awaiting_in == "CASE" and self._last != "CASE"
        return follows_subject or self._expects_reserved_word()

    def _up_to_brace(self, token: Token) -> Token:
        """A closing brace needs no separator before it, nor even a blank."""
        word = token.value
        if word.text == "}":
            self._open_braces -= 1
            return Token("RIGHT_CURLY", "}")
        self._scanner.position -= 1
        text = word.text[:-1]
        shorter = Word([*word.parts[:-1], Literal(word.parts[-1].text[:-1], False)], text)
        return Token(self._keyword(text), shorter)

    def _descriptor(self, text: str) -> Token | None:
        """Only one digit names a descriptor."""
        if text.isdigit() and len(text) > 1:
            return None
        return super()._descriptor(text)


def _ends_in_stray_brace(word: Word) -> bool:
    last = word.parts[-1] if word.parts else None
    if word.assignment or not isinstance(last, Literal) or last.quoted or not last.text.endswith("}"):
        return False
    bare = "".join(part.text for part in word.parts if isinstance(part, Literal) and not part.quoted)
    return bare.count("}") > bare.count("{")

"""zsh's short and alternate forms, respelled token by token as the long forms that the grammar has.

`for f (a b) rm $f` becomes `for f in a b; do rm $f; done`, and `if [[ a ]] { b }` becomes `if [[ a ]]; then b; fi`.
"""

from __future__ import annotations

from enum import Enum, auto

from parsers import limits
from parsers.shell.syntax.parser import Lexicon
from parsers.shell.syntax.tokenizer import ALWAYS, CLAUSE_ENDS, REDIRECTS_OF_NEXT, Token, Vocabulary
from parsers.shell.syntax.tree import NOTHING, Literal, ShellSyntaxError, Word
from parsers.shell.syntax.words import WordScanner
from parsers.shell.syntax.zsh.tokenizer import ZshTokenizer
from parsers.shell.syntax.zsh.words import ZshScanner


class Block(Enum):
    """What is open. A long form ends at its keyword, a braced one at `}`, and a short one with its first command."""

    LONG = auto()
    GROUP = auto()
    IF_CONDITION = auto()
    LOOP_CONDITION = auto()
    BRACED_IF = auto()
    BRACED_LOOP = auto()
    BRACED_CASE = auto()
    FOREACH = auto()
    SHORT_IF = auto()
    SHORT_LOOP = auto()
    SHORT_GROUP = auto()  # a function's body, or the call of an anonymous function
    ANONYMOUS = auto()


_ANONYMOUS_NAME = "(anon)"
_WORD_END = r"(?=[\s;(){}])"
_COMPOUND_START = r"[({]|\[\[ |(?:case|for|foreach|if|repeat|select|until|while)\s"
_JOINERS = {"AND_AND", "OR_OR", "BAR", "BAR_AND"}
_SEPARATORS = {"SEMICOLON", "AMPERSAND", "NEWLINE"}
_BODY_STARTS = {"LEFT_CURLY", "LEFT_PAREN", "IF", "THEN", "ELIF", "ELSE", "WHILE", "UNTIL", "DO"}
_BODY_ENDS = {"RIGHT_CURLY", "RIGHT_PAREN", "THEN", "ELIF", "ELSE", "FI", "DO", "DONE", "ESAC"}
_SELF_CLOSING = {"COND_END", "ARITH_CMD", "RIGHT_PAREN", "RIGHT_CURLY"}
_COMMAND_STARTS = set("WORD LEFT_CURLY LEFT_PAREN IF FOR WHILE UNTIL CASE COND_START ARITH_CMD BANG TIME".split())
_OPENED = {
    "LEFT_CURLY": Block.GROUP,
    "LEFT_PAREN": Block.LONG,
    "CASE": Block.LONG,
    "THEN": Block.LONG,
    "ELSE": Block.LONG,
    "DO": Block.LONG,
    "IF": Block.IF_CONDITION,
    "ELIF": Block.IF_CONDITION,
    "WHILE": Block.LOOP_CONDITION,
    "UNTIL": Block.LOOP_CONDITION,
}
_SHORT_ENDS = {Block.SHORT_IF: "FI", Block.SHORT_LOOP: "DONE", Block.SHORT_GROUP: "RIGHT_CURLY"}


class RespellingTokenizer(ZshTokenizer):
    def __init__(self, scanner: WordScanner, vocabulary: Vocabulary, is_substitution: bool) -> None:
        super().__init__(scanner, vocabulary, is_substitution)
        self._blocks: list[Block] = []
        self._ready: list[Token | None] = []
        self._given = "NEWLINE"  # the type of the last token given, line breaks aside

    def _next_token(self) -> Token | None:
        if not self._ready and self._is_between_redirect_and_compound():
            self._give(Token("WORD", REDIRECTS_OF_NEXT), Token("BAR", "|"))
        while not self._ready:
            token = super()._next_token()
            if token is None:
                self._end_short_forms(ends_list=True)
                self._ready.append(None)
            else:
                self._respell(token)
            limits.NESTING.check(len(self._blocks))
        return self._ready.pop(0)

    def _is_between_redirect_and_compound(self) -> bool:
        """As in `< list while read f; do`."""
        follows_redirect = self._last == "WORD" and self._before_last.startswith(("LESS", "GREATER", "AND_GREATER"))
        if not (follows_redirect and self._before_command_word):
            return False
        self._scanner.skip_blanks()
        return self._scanner.looks_at(_COMPOUND_START) and not self._scanner.looks_at(r"\{\w+\}[<>]")

    def _innermost(self) -> Block | None:
        return self._blocks[-1] if self._blocks else None

    def _give(self, *tokens: Token) -> None:
        for token in tokens:
            self._ready.append(token)
            if token.type != "NEWLINE":
                self._given = token.type

    def _give_end(self, kind: str) -> None:
        """The keyword that ends a body. zsh asks for no separator before it, and the body may be empty."""
        if self._given in _BODY_STARTS:
            self._give(Token("ARITH_CMD", NOTHING))
        self._give(Token("NEWLINE", "\n"), Token(kind, kind.lower()))

    def _respell(self, token: Token) -> None:
        kind = token.type
        if kind == "SEMICOLON" and (self._in_pattern or self._awaiting_in == "CASE"):
            return  # as in `case $a; in`
        if self._in_pattern and kind not in ("ESAC", "RIGHT_CURLY"):
            self._give(token)
        elif kind in _JOINERS or kind in _SEPARATORS or kind in CLAUSE_ENDS:
            self._separate(token)
        elif kind in _BODY_ENDS:
            self._end_short_forms(ends_list=True)
            self._end_body(token)
        elif self._starts_short_body(kind):
            self._short_body(token)
        else:
            self._start(token)

    def _separate(self, token: Token) -> None:
        if token.type == "NEWLINE" and self._given in _JOINERS:
            self._give(token)
            return
        self._end_short_forms(ends_list=token.type not in _JOINERS)
        follows_nothing = self._last in _SEPARATORS or self._given in _BODY_STARTS
        if token.type != "SEMICOLON" or not follows_nothing:
            self._give(token)

    def _end_short_forms(self, ends_list: bool) -> None:
        """A short loop or `if` takes a whole `a && b | c`, and a function only its first command."""
        while True:
            block = self._innermost()
            if block is Block.ANONYMOUS:
                self._call_anonymous()
            elif block is Block.SHORT_GROUP or (ends_list and block in _SHORT_ENDS):
                self._give_end(_SHORT_ENDS[self._blocks.pop()])
            else:
                return

    def _start(self, token: Token) -> None:
        kind = token.type
        keyword = token.value.text if kind == "WORD" and self._expects_reserved_word() else None
        if kind in ("FOR", "SELECT") or keyword in ("foreach", "repeat"):
            self._loop(token)
        elif keyword == "end":
            self._end_foreach(token)
        elif kind == "LEFT_PAREN" and self._scanner.looks_at(r"[ \t]*\)" if self._last == "WORD" else r"\)"):
            self._function()
        elif kind == "FUNCTION" and self._scanner.take(r"[ \t]*(?:\(\)[ \t]*)?(?=\{)"):
            self._anonymous_function()
        elif kind == "LEFT_CURLY" and self._awaiting_in == "CASE":
            self._blocks[-1] = Block.BRACED_CASE
            self._give(Token("IN", "in"))
        else:
            if kind in _OPENED:
                self._blocks.append(_OPENED[kind])
            self._give(token)

    def _end_body(self, token: Token) -> None:
        kind = token.type
        if not self._blocks:
            raise ShellSyntaxError(f"unexpected `{getattr(token.value, 'text', token.value)}`")
        block = self._blocks.pop()
        if kind == "RIGHT_CURLY":
            self._end_braces(block)
        elif kind == "ESAC":
            self._give(Token("NEWLINE", "\n"), token)
        else:
            self._give_end(kind)
        if kind in _OPENED:
            self._blocks.append(_OPENED[kind])
        elif self._innermost() is Block.ANONYMOUS:
            self._call_anonymous()

    def _end_braces(self, block: Block) -> None:
        if block is Block.BRACED_IF:
            self._after_braced_if()
        elif block is Block.BRACED_LOOP:
            self._give_end("DONE")
        elif block is Block.BRACED_CASE:
            self._give(Token("NEWLINE", "\n"), Token("ESAC", "}"))
        elif self._take_brace(r"[ \t]*always\s*\{"):
            self._blocks.append(Block.GROUP)
            self._give(Token("NEWLINE", "\n"), Token("ARITH_CMD", ALWAYS), Token("SEMICOLON", ";"))
        else:
            self._give_end("RIGHT_CURLY")

    def _take_brace(self, pattern: str) -> bool:
        if not self._scanner.take(pattern):
            return False
        self._open_braces += 1
        return True

    def _after_braced_if(self) -> None:
        if self._scanner.take(rf"[ \t]*elif{_WORD_END}"):
            self._give_end("ELIF")
            self._blocks.append(Block.IF_CONDITION)
        elif self._take_brace(r"[ \t]*else\s*\{"):
            self._give_end("ELSE")
            self._blocks.append(Block.BRACED_IF)
        else:
            self._give_end("FI")

    def _starts_short_body(self, kind: str) -> bool:
        is_condition = self._innermost() in (Block.IF_CONDITION, Block.LOOP_CONDITION)
        return is_condition and self._last in _SELF_CLOSING and kind in _COMMAND_STARTS

    def _short_body(self, token: Token) -> None:
        """A command that follows a condition directly is its body."""
        is_braced = token.type == "LEFT_CURLY"
        if self._blocks.pop() is Block.IF_CONDITION:
            self._give_end("THEN")
            self._blocks.append(Block.BRACED_IF if is_braced else Block.SHORT_IF)
        else:
            self._give_end("DO")
            self._blocks.append(Block.BRACED_LOOP if is_braced else Block.SHORT_LOOP)
        if not is_braced:
            self._start(token)

    def _loop(self, keyword: Token) -> None:
        scanner, spelling = self._scanner, keyword.value.text
        self._give(Token("SELECT" if spelling == "select" else "FOR", keyword.value))
        scanner.skip_blanks()
        if spelling == "repeat":
            self._give(Token("WORD", scanner.word()))
        elif scanner.take(r"\(\("):
            self._give(Token("ARITH_FOR_EXPRS", scanner.arithmetic()))
        else:
            self._loop_names()
            self._loop_words()
        self._skip_over(";\n")
        self._give(Token("SEMICOLON", ";"), Token("DO", "do"))
        if scanner.take(rf"do{_WORD_END}"):
            self._blocks.append(Block.LONG)
        elif self._take_brace(r"\{"):
            self._blocks.append(Block.BRACED_LOOP)
        else:
            self._blocks.append(Block.FOREACH if spelling == "foreach" else Block.SHORT_LOOP)

    def _loop_names(self) -> None:
        first = self._scanner.take(r"\w+")
        if first is None:
            raise ShellSyntaxError("a loop has no variable")
        name = _plain_word(first[0])
        name.following = []
        while other := self._scanner.take(rf"[ \t]+(?!(?:in|do){_WORD_END})(\w+)"):
            name.following.append(_plain_word(other[1]))
        self._give(Token("WORD", name))

    def _loop_words(self) -> None:
        scanner = self._scanner
        if self._skip_over("\n") == "(":
            words = scanner.array().items
        elif scanner.take(rf"in{_WORD_END}"):
            words = []
            while scanner.skip_blanks() and (word := scanner.word()).text:
                scanner.effort.count()
                words.append(word)
        else:
            return
        self._give(Token("IN", "in"), *(Token("WORD", word) for word in words))

    def _skip_over(self, separators: str) -> str:
        """Pass blanks and these separators. Returns the next character."""
        while (character := self._scanner.skip_blanks()) and character in separators:
            if character == "\n":
                self._end_line()
            else:
                self._scanner.position += 1
        return character

    def _end_foreach(self, token: Token) -> None:
        if self._innermost() is Block.FOREACH:
            self._blocks.pop()
            self._give_end("DONE")
        else:
            self._give(token)

    def _function(self) -> None:
        """At the `(` of `()`. The body may be any command, so it is put in braces."""
        self._scanner.take(r"[ \t]*\)")
        self._open_parentheses -= 1
        if self._last == "WORD":
            self._function_body(Block.SHORT_GROUP)
        else:
            self._anonymous_function()

    def _anonymous_function(self) -> None:
        """`() body words` becomes `{ NAME() { body }; NAME words }`."""
        self._give(Token("LEFT_CURLY", "{"), Token("WORD", _plain_word(_ANONYMOUS_NAME)))
        self._function_body(Block.ANONYMOUS)

    def _function_body(self, block: Block) -> None:
        self._skip_over("\n")
        self._give(Token("LEFT_PAREN", "("), Token("RIGHT_PAREN", ")"), Token("LEFT_CURLY", "{"))
        self._blocks.append(block)

    def _call_anonymous(self) -> None:
        self._give_end("RIGHT_CURLY")
        self._give(Token("SEMICOLON", ";"), Token("WORD", _plain_word(_ANONYMOUS_NAME)))
        self._blocks[-1] = Block.SHORT_GROUP


def _plain_word(text: str) -> Word:
    return Word([Literal(text, True)], text)


ZSH_LEXICON = Lexicon(ZshScanner, RespellingTokenizer)

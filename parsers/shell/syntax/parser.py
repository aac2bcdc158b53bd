"""Shell text to syntax tree, through bashlex's LALR driver."""

from __future__ import annotations

from parsers import limits
from parsers.shell.syntax import tree
from parsers.shell.syntax.driver import driver_for
from parsers.shell.syntax.tokenizer import Tokenizer
from parsers.shell.syntax.words import Effort, WordScanner


class Lexicon:
    """How one dialect's text becomes the tokens of the grammar."""

    __slots__ = ("scanner", "tokenizer")

    def __init__(self, scanner: type[WordScanner], tokenizer: type[Tokenizer]) -> None:
        self.scanner = scanner
        self.tokenizer = tokenizer


BASH_LEXICON = Lexicon(WordScanner, Tokenizer)


def parse(text: str, cache_folder: str | None = None, lexicon: Lexicon = BASH_LEXICON) -> tree.Command:
    """Raises ShellSyntaxError or LimitExceeded, and nothing else."""
    if "\0" in text:
        raise tree.ShellSyntaxError("the command holds a NUL byte")
    scanner = _scanner(text, cache_folder, lexicon)
    return scanner.parse_nested(scanner, False)


def parse_text(text: str, cache_folder: str | None, lexicon: Lexicon) -> tree.Word:
    """Text that is expanded as if it stood in double quotes, such as a subscript that is evaluated late."""
    return _scanner("", cache_folder, lexicon).document(_with_even_backslashes(text) + "\\\n")


def _scanner(text: str, cache_folder: str | None, lexicon: Lexicon) -> WordScanner:
    limits.SIZE.check(len(text))
    driver = driver_for(cache_folder)

    def parse_nested(scanner: WordScanner, is_substitution: bool) -> tree.Command:
        scanner.effort.descend()
        outer_documents, scanner.awaited_documents = scanner.awaited_documents, []
        whole = driver.parse(lexer=lexicon.tokenizer(scanner, driver.words, is_substitution))
        scanner.awaited_documents = outer_documents + scanner.awaited_documents
        scanner.effort.depth -= 1
        if not isinstance(whole, tree.Subshell):
            raise tree.ShellSyntaxError("parentheses do not match")
        return whole.body

    return lexicon.scanner(_with_even_backslashes(text), Effort(), parse_nested)


def _with_even_backslashes(text: str) -> str:
    """A final backslash is literal; the newline that the scanner adds must not turn it into a continuation."""
    trailing = len(text) - len(text.rstrip("\\"))
    return text + "\\" if trailing % 2 else text

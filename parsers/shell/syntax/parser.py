"""Shell text to syntax tree, through bashlex's LALR driver."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter

from parsers import limits
from parsers.shell.syntax import tree
from parsers.shell.syntax.grammar import ACTIONS
from parsers.shell.syntax.library import bare_driver
from parsers.shell.syntax.tables import RENAMINGS, Rows, grammar_tables
from parsers.shell.syntax.tokenizer import END_OF_TEXT, Token, Tokenizer
from parsers.shell.syntax.words import Effort, WordScanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_VALUE = attrgetter("value")
_drivers: dict[str | None, Any] = {}  # a parse keeps its stacks to itself, so threads may share one


class Lexicon:
    """How one dialect's text becomes the tokens of the grammar."""

    __slots__ = ("scanner", "tokenizer")

    def __init__(self, scanner: type[WordScanner], tokenizer: type[Tokenizer]) -> None:
        self.scanner = scanner
        self.tokenizer = tokenizer


BASH_LEXICON = Lexicon(WordScanner, Tokenizer)


class _Production:
    """One of bashlex's productions, bound to our action."""

    __slots__ = ("_action", "_symbols", "callable", "len", "name")

    def __init__(self, name: str, symbols: tuple[str, ...]) -> None:
        self.name = name
        self.len = 0 if name == "empty" else len(symbols)
        self._symbols = symbols
        is_renaming = name in RENAMINGS and len(symbols) == 1
        if name in ACTIONS and not is_renaming:
            self._action = ACTIONS[name]
            self.callable: Callable[[Any], None] = self._reduce_subshell if name == "subshell" else self._reduce
        elif name == "inputunit":
            self.callable = _accept
        else:
            self.callable = _pass_on

    def _reduce(self, production: Any) -> None:
        values = list(map(_VALUE, production.slice[1:]))
        production.slice[0].value = self._action(self._symbols, values)

    def _reduce_subshell(self, production: Any) -> None:
        """The one around the whole text is the result. The driver's remaining steps would only pass it on."""
        self._reduce(production)
        if len(production.stack) == 1 and production.slice[-1].value is END_OF_TEXT:
            production.accept()


def _pass_on(production: Any) -> None:
    items = production.slice
    if len(items) > 1:
        items[0].value = items[1].value


def _accept(production: Any) -> None:
    _pass_on(production)
    production.accept()


def _reject(token: Token) -> None:
    spelling = getattr(token.value, "text", token.value)
    if not isinstance(spelling, str) or spelling == "\n":
        raise tree.ShellSyntaxError("a line ends before its command is complete")
    raise tree.ShellSyntaxError(f"unexpected `{spelling[:40]}`")


def _driver(cache_folder: str | None) -> Any:
    if cache_folder not in _drivers:
        driver = bare_driver()
        productions, action, goto, driver.defaulted_states, driver.words = grammar_tables(cache_folder)
        driver.action, driver.goto = Rows(action), Rows(goto)
        driver.productions = [_Production(*production) for production in productions]
        driver.errorfunc, driver.errorok = _reject, True
        _drivers[cache_folder] = driver
    return _drivers[cache_folder]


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
    driver = _driver(cache_folder)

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

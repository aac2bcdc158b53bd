"""Shell text to syntax tree, through bashlex's LALR driver, set up with its cached tables and with our actions.

The driver is loaded alone, as a private copy, since importing the package would rebuild its tables (100 ms).
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from types import ModuleType, SimpleNamespace

from parsers import limits
from parsers.machine.cache import cached, stamp_of
from parsers.shell.syntax import tree
from parsers.shell.syntax.grammar import ACTIONS
from parsers.shell.syntax.tokenizer import END_OF_TEXT, Token, Tokenizer
from parsers.shell.syntax.words import Effort, WordScanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

    from parsers.shell.syntax.tables import Tables

_VALUE = attrgetter("value")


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


@cache  # a parse keeps its stacks to itself, so threads may share a driver
def _driver(cache_folder: str | None) -> Any:
    """`words` is its vocabulary. The constructor is passed over, since it wraps the tables in a slow mapping."""
    folder = next(iter(_find("bashlex", None).submodule_search_locations or ()))
    driver = object.__new__(_load_driver(folder).LRParser)
    own_files = [f"{os.path.dirname(__file__)}/{name}" for name in ("grammar.py", "tables.py")]
    tables = cached(cache_folder, "grammar", stamp_of([f"{folder}/parser.py", *own_files]), _build_tables)
    productions, action, goto, driver.defaulted_states, driver.words = tables
    driver.action, driver.goto = _Table(action), _Table(goto)
    driver.productions = _Table(productions, lambda production: _Production(*production))
    driver.errorfunc, driver.errorok = _reject, True
    return driver


def _find(name: str, folders: list[str] | None) -> ModuleSpec:
    """As `importlib.util.find_spec` does, but that takes longer to load than the driver, and imports the package."""
    for finder in sys.meta_path:
        if spec := finder.find_spec(name, folders):
            return spec
    raise ModuleNotFoundError("bashlex is not installed")


def _private_import(name: str, *arguments: Any) -> Any:
    """Only the building of tables needs these two."""
    return SimpleNamespace(utils=None) if name in ("bashlex", "inspect") else __import__(name, *arguments)


def _load_driver(folder: str) -> ModuleType:
    module = ModuleType("bashlex.yacc")
    module.__dict__["__builtins__"] = {**vars(builtins), "__import__": _private_import}
    loader = _find(module.__name__, [folder]).loader
    assert loader is not None
    loader.exec_module(module)
    return module


def _build_tables() -> Tables:
    from parsers.shell.syntax.tables import build_tables

    return build_tables()


class _Table(dict[int, object]):
    """Each entry is unpacked on first use, since a command needs few of the states and productions."""

    def __init__(self, packed: list[bytes], build: Callable[[Any], object] = lambda row: row) -> None:
        self._packed = packed
        self._build = build

    def __missing__(self, number: int) -> object:
        self[number] = self._build(marshal.loads(self._packed[number]))
        return self[number]


class _Production:
    """One of bashlex's productions, bound to our action."""

    __slots__ = ("_action", "_symbols", "callable", "len", "name")

    def __init__(self, name: str, symbols: tuple[str, ...]) -> None:
        self.name = name
        self.len = 0 if name == "empty" else len(symbols)
        self._symbols = symbols
        if name in ACTIONS:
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

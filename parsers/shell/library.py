"""Load the parts of bashlex that we use, as private copies.

Importing the package would rebuild its LALR tables (100 ms) and load `inspect`, which only that rebuild needs.
"""

from __future__ import annotations

import builtins
from importlib.machinery import PathFinder, SourceFileLoader
from types import ModuleType

from parsers.cache import cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Table = dict[int, dict[str, int]]
    Tables = tuple[list[tuple[str, tuple[str, ...]]], Table, Table, dict[int, int]]


def _package_folder() -> str:
    spec = PathFinder.find_spec("bashlex")
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError("bashlex is not installed")
    return spec.submodule_search_locations[0]


_FOLDER = _package_folder()


class _PrivatePackage:
    def __getattr__(self, name: str) -> Any:
        module = ModuleType(f"bashlex.{name}")
        module.__dict__["__builtins__"] = {**vars(builtins), "__import__": _private_import}
        SourceFileLoader(module.__name__, f"{_FOLDER}/{name}.py").exec_module(module)
        setattr(self, name, module)
        return module


def _private_import(name: str, *arguments: Any) -> Any:
    if name == "bashlex":
        return bashlex
    return None if name == "inspect" else __import__(name, *arguments)


bashlex = _PrivatePackage()


def grammar_tables(cache_folder: str | None) -> Tables:
    """Productions, the action and goto tables, and the states that reduce without looking ahead."""
    with open(f"{_FOLDER}/parser.py", "rb") as grammar:
        return cached(cache_folder, "grammar", grammar.read(), _build_tables)


def _build_tables() -> Tables:
    built = __import__("bashlex.parser").parser.yaccparser
    productions = [(p.name, tuple(p.str.split()[2:])) for p in built.productions]
    return productions, dict(built.action), dict(built.goto), dict(built.defaulted_states)

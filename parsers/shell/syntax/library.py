"""Load bashlex's LALR driver alone, as a private copy.

Importing the package would rebuild its tables (100 ms), and load modules that only that rebuild needs.
"""

from __future__ import annotations

import builtins
from importlib.machinery import PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _package_folder() -> str:
    spec = PathFinder.find_spec("bashlex")
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError("bashlex is not installed")
    return spec.submodule_search_locations[0]


FOLDER = _package_folder()


def _private_import(name: str, *arguments: Any) -> Any:
    return SimpleNamespace(utils=None) if name in ("bashlex", "inspect") else __import__(name, *arguments)


def bare_driver() -> Any:
    """Without tables. The constructor wants a table module, and wraps the tables in a slow mapping."""
    module = ModuleType("bashlex.yacc")
    module.__dict__["__builtins__"] = {**vars(builtins), "__import__": _private_import}
    SourceFileLoader(module.__name__, f"{FOLDER}/yacc.py").exec_module(module)
    return object.__new__(module.LRParser)

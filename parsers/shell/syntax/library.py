"""Load bashlex's LALR driver alone, as a private copy.

Importing the package would rebuild its tables (100 ms), and load modules that only that rebuild needs.
"""

from __future__ import annotations

import builtins
import sys
from types import ModuleType, SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any


def _find(name: str, folders: list[str] | None) -> ModuleSpec:
    """As `importlib.util.find_spec` does, but that takes longer to load than the driver, and imports the package."""
    for finder in sys.meta_path:
        if spec := finder.find_spec(name, folders):
            return spec
    raise ModuleNotFoundError("bashlex is not installed")


_FOLDERS = list(_find("bashlex", None).submodule_search_locations or ())
FOLDER = _FOLDERS[0]


def _private_import(name: str, *arguments: Any) -> Any:
    return SimpleNamespace(utils=None) if name in ("bashlex", "inspect") else __import__(name, *arguments)


def bare_driver() -> Any:
    """Without tables. The constructor wants a table module, and wraps the tables in a slow mapping."""
    module = ModuleType("bashlex.yacc")
    module.__dict__["__builtins__"] = {**vars(builtins), "__import__": _private_import}
    loader = _find(module.__name__, _FOLDERS).loader
    assert loader is not None
    loader.exec_module(module)
    return object.__new__(module.LRParser)

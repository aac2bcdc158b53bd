"""A module of the project's own that the code imports. Those that it imports in turn stay opaque."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from parsers.inline.engine.values import Instance, Scope
from parsers.machine import FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from parsers.inline.engine.library import Library
    from parsers.inline.engine.values import Value

LONGEST_MODULE = 20_000  # characters


def load(
    library: Library, paths: Iterable[str], names: dict[str, Value], run: Callable[[str], object]
) -> Instance | None:
    """Run the first of the files that exists, with these global names. Gives all its names afterwards."""
    from parsers.programs.runners.scripts import read_script

    files, interpreter = library.files, library.interpreter
    path = next((files.resolve(path) for path in paths if files.node(path).kind == FILE), None)
    if path is None or interpreter.scope.module or len(files.read(path) or "") > LONGEST_MODULE:
        return None
    if path not in library.modules:
        outer, interpreter.scope = interpreter.scope, Scope(None)
        inner = interpreter.scope
        inner.names, inner.module = names | {"__file__": path, "__dirname": path.rpartition("/")[0]}, path
        try:
            read_script(files, path, run, None)
        finally:
            interpreter.scope = outer
        library.modules[path] = Instance({name.partition("#")[0]: value for name, value in inner.names.items()})
    return library.modules[path]

"""A module of the project's own that the code imports. Those that it imports in turn stay opaque."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Instance, Scope, Value
from parsers.machine import FILE
from parsers.programs.runners.scripts import read_script

LONGEST_MODULE = 20_000  # characters


def load(library: Library, paths: Iterable[str], names: dict[str, Value]) -> Instance | None:
    """Run the first of the files that exists, with these global names. Gives all its names afterwards."""
    files, interpreter = library.files, library.interpreter
    path = next((files.resolve(path) for path in paths if files.node(path).kind == FILE), None)
    if path is None or interpreter.scope.module or len(files.read(path) or "") > LONGEST_MODULE:
        return None
    if path not in library.modules:
        scope = Scope(None)
        scope.module = path
        scope.names = names | {"__file__": path, "__dirname": posixpath.dirname(path)}
        interpreter.in_scope(scope, lambda: read_script(files, path, library.run_text, None))
        library.modules[path] = Instance({name.partition("#")[0]: value for name, value in scope.names.items()})
    return library.modules[path]

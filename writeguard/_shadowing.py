"""Refuse to load where the caller's own `guard` or `parsers` would be imported in place of writeguard's."""

import os
import sys
from importlib.util import find_spec


def _location_of(name: str) -> str | None:
    """The file that `import name` uses. A module of the caller's is not run to find that out."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None) or repr(sys.modules[name])
    spec = find_spec(name)
    return spec.origin if spec else None


def _refuse_if_shadowed(name: str) -> None:
    ours = os.path.join(os.path.dirname(os.path.dirname(__file__)), name, "__init__.py")
    found = _location_of(name)
    if found and os.path.realpath(found) != os.path.realpath(ours):
        raise ImportError(
            f"writeguard cannot be imported, because your own `{name}` ({found}) shadows its package of that name "
            f"({ours}). Rename yours, or run `writeguard check --batch` as a subprocess instead.",
            name="writeguard",
        )


_refuse_if_shadowed("guard")
_refuse_if_shadowed("parsers")

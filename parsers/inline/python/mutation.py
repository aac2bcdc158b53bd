"""Python's functions that change their argument in place, or a variable by its name."""

from __future__ import annotations

from parsers.inline.common import containers
from parsers.inline.engine.library import Arguments, Library, Model, by_name
from parsers.inline.engine.values import Instance, Reference, Unknown, Value, either
from parsers.inline.python.methods import GLOBALS


def _reorder(library: Library, given: Arguments) -> Value:
    """Reorder a list. The function may also add its second argument, or take an item out and give it."""
    items = given.get(0)
    if not isinstance(items, list):
        return Unknown()
    containers.mix_in(library, items, given.positional[1:2])
    return either(items)


def _as_special_method(library: Library, given: Arguments) -> Value:
    name = f"__{given.name.removeprefix('operator.')}__"
    return library.call_method(given.get(0), name, given.positional[1:], {})


def _set_attribute(library: Library, given: Arguments) -> None:
    owner, name = given.get(0), given.get(1)
    if isinstance(owner, Instance):
        containers.store_under_any_key(library, owner.attributes, name, given.get(2))
    else:
        library.interpreter.store(owner, name, given.get(2))


def _variables(library: Library, given: Arguments) -> Value:
    """Within a function, a change to the table of its variables is lost."""
    owner, interpreter = given.get(0), library.interpreter
    if isinstance(owner, Instance):
        return owner.attributes
    is_global = given.name == "globals" or (owner is None and interpreter.scope is interpreter.globals)
    return Reference(GLOBALS) if is_global else Unknown()


def _update_globals(library: Library, given: Arguments) -> None:
    containers.store_all(library, Reference(GLOBALS), given.get(0))
    containers.store_all(library, Reference(GLOBALS), given.keywords)


FUNCTIONS: dict[str, Model] = by_name(
    {
        "random.shuffle bisect.insort bisect.insort_left bisect.insort_right": _reorder,
        "heapq.heapify heapq.heappush heapq.heappop heapq.heappushpop heapq.heapreplace": _reorder,
        "operator.setitem operator.delitem operator.iadd operator.ior": _as_special_method,
        "setattr object.__setattr__": _set_attribute,
        "globals locals vars": _variables,
        f"{GLOBALS}.get": lambda lib, given: lib.item(GLOBALS, given.get(0)),
        f"{GLOBALS}.update": _update_globals,
    }
)

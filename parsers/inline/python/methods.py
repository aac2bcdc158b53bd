"""Finding a method's model, and the methods of open things. The other models are loaded when they are needed."""

from __future__ import annotations

from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import (
    PathValue,
    Reader,
    Resource,
    Unknown,
    Value,
    Writer,
    either,
)
from parsers.text import holes

GLOBALS = "globals()"  # the name of the `Reference` that stands for the table of global variables


def call_method(library: Library, receiver: Value, given: Arguments) -> Value:
    match receiver:
        case str() | list() | dict():
            from parsers.inline.python.data import data_method

            return data_method(library, receiver, given)
        case PathValue():
            from parsers.inline.python.paths import path_method

            return path_method(library, receiver.text, given)
        case Resource() if given.name in ("cursor", "__enter__"):
            return receiver
        case Resource():
            return _resource_method(library, receiver, given)
    from parsers.inline.python.guesses import unknown_method

    return unknown_method(library, receiver, given)


def _resource_method(library: Library, resource: Resource, given: Arguments) -> Value:
    match resource, given.name:
        case Reader() | Writer(), "close" | "flush":
            return None
        case Reader(), "read" | "readlines" | "readline":
            return _read(library, resource, given)
        case Writer() as writer, "write" | "writelines":
            library.write_to(writer, given.text(0))
            return holes.DIGITS
    from parsers.inline.python.objects import object_method

    return object_method(library, resource, given)


def _read(library: Library, reader: Resource, given: Arguments) -> Value:
    if given.name == "read":
        return Unknown() if given.all() else library.read(reader.path)
    lines = library.items_of(reader)
    return lines if given.name == "readlines" else either(lines)

"""The methods of Ruby's open files and folders, and of its standard streams."""

from __future__ import annotations

from parsers.inline.common import changes
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import (
    Reader,
    Resource,
    TextReader,
    Unknown,
    Value,
    Writer,
)
from parsers.inline.ruby.files import OpenFolder, Tempfile, open_path
from parsers.inline.ruby.messages import Message, paths_in
from parsers.inline.ruby.scalars import lines_in
from parsers.inline.ruby.sequences import each


def stream_method(library: Library, stream: Resource, given: Message) -> Value:
    match stream, given.name:
        case _, "path" | "to_path" if stream.path:
            return stream.path
        case _, "reopen" if not isinstance(given.get(0), Resource):
            old_mode = "r" if isinstance(stream, Reader) else "w"
            return open_path(library, given.text(0), given.get(1, default=old_mode))
        case Tempfile(), "unlink" | "delete" | "close!":
            return changes.remove_file(library, stream.path)
        case _, "chmod" | "chown" if stream.path:
            return changes.change_metadata(library, stream.path)
        case Reader() | TextReader(), "read" if not given.positional:
            return library.all_text_of(stream)
        case Reader() | TextReader(), "readlines" | "each_line" | "each" | "to_a":
            return lines_in(library, library.all_text_of(stream), given)
        case OpenFolder(), "children" | "each_child":
            return each(library, library.names_in(stream.path), given)
        case _, "puts" | "print" | "write" | "<<" | "printf" | "close" | "flush":
            _print(library, stream, given)
            return stream
    return given.escape()


def _print(library: Library, stream: Resource, given: Message) -> None:
    if not isinstance(stream, Writer):
        return
    if given.name == "printf":
        library.write_to(stream, Unknown())
        return
    for text in paths_in(library, given.positional):
        lacks_line_end = given.name == "puts" and not text.endswith("\n")
        library.write_to(stream, text + "\n" if lacks_line_end else text)

"""The methods of the library's objects, other than open files."""

from __future__ import annotations

from parsers.inline.common.regexes import Match, Regex
from parsers.inline.engine import children
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import Moment, Resource, TextReader, Value
from parsers.inline.python import arguments, patterns
from parsers.inline.python.libraries import extract_archive
from parsers.inline.python.resources import Archive, ArgumentParser, Database, Future
from parsers.programs.output.printers import date_text
from parsers.text import holes


def object_method(library: Library, resource: Resource, given: Arguments) -> Value:
    match resource:
        case Regex():
            return patterns.regex_method(library, resource, given)
        case Match():
            return patterns.match_method(library, resource, given)
        case ArgumentParser():
            return arguments.parser_method(library, resource, given)
        case Moment():
            return date_text(given.text(0)) if given.name == "strftime" else holes.NAME
        case TextReader() if given.name == "read":
            return resource.text
        case Future() if given.name == "result":
            library.may_fail_here()
            return resource.outcome
    return _change_through(library, resource, given)


def _change_through(library: Library, resource: Resource, given: Arguments) -> Value:
    match resource, given.name:
        case Archive(), "extractall":
            extract_archive(library, resource.path, given.text(0, "path", "."))
        case Archive(), "extract":
            extract_archive(library, resource.path, given.text(1, "path", "."))
        case Database(), "execute" | "executemany" | "executescript":
            children.start(library, ["sqlite3", "--", resource.path, given.text(0, "sql")])
        case Database(), "backup" if isinstance(given.get(0), Resource):
            children.start(library, ["sqlite3", "--", given.get(0).path, "vacuum"])
    return library.interpreter.escape(given.all())

"""The methods of objects that we know nothing of, judged by their names and arguments."""

from __future__ import annotations

import re
from functools import partial

from parsers.inline.common import changes
from parsers.inline.engine.library import Arguments, Library
from parsers.inline.engine.values import Native, Partial, PathValue, Reference, Resource, Unknown, Value, Writer, either
from parsers.inline.python import managers, paths
from parsers.inline.python.builtins import map_over
from parsers.inline.python.resources import Future
from parsers.text import holes

# `_SAVERS` always take a path. `_VAGUE_SAVERS` count only when their argument is visibly one.
_SAVERS = set(
    "to_csv to_json to_excel to_parquet to_pickle to_feather to_hdf to_html to_latex to_markdown to_xml to_stata "
    "to_netcdf savefig write_csv write_parquet write_json write_html write_image tofile save_pretrained "
    "screenshot dump_stats write_history_file".split()
)
_VAGUE_SAVERS = {"save", "export", "to_file", "dump", "saveas"}
_SAVER_KEYWORDS = "path path_or_buf fname filename file fp buf excel_writer"
_SERIALISERS = ("json", "yaml", "toml", "pickle")
_RENAME_OTHER_THINGS = ("pandas", "polars", "datetime")
# Methods that take a function and then its arguments, with the position of the function.
_SCHEDULERS = {"submit": 0, "callback": 0, "to_thread": 0, "call_soon": 0, "run_in_executor": 1, "finalize": 1}


def unknown_method(library: Library, receiver: Value, given: Arguments) -> Value:
    name, origin = given.name, getattr(receiver, "origin", "")
    if _opens_for_writing(given):
        changes.write(library, given.text(0, _SAVER_KEYWORDS))
        return Resource()
    if _is_path_method(given, origin):
        return paths.path_method(library, library.text_of(receiver), given)
    if name in ("map", "imap", "imap_unordered") and len(given.positional) > 1:
        return _map_elsewhere(library, given)
    if name in ("enter_context", "enter_async_context"):
        return managers.enter_context(library, given.get(0))
    if name == "hexdigest":
        return holes.NAME
    if (saved := _saved_path(given, origin)) is not None:
        library.files.write(library.text_of(saved))
    elif name == "extractall":
        library.files.fill(given.text(0, "path", "."))
    elif job := _scheduled_job(library, given):
        outcome = library.interpreter.call_later(job.function, job.arguments, job.keywords)
        return Future(outcome) if name == "submit" else either([outcome, Unknown()])  # awaited, or still a task
    else:
        _hand_over(library, given)
    return Unknown(origin=f"{origin}.{name}" if origin else "")


def _looks_like_path(value: Value) -> bool:
    if isinstance(value, str):
        return bool(re.fullmatch(r"[^\s<]*(?:/[^\s<]*|\.\w{1,8})", value))
    return isinstance(value, PathValue)


def _is_writing_mode(mode: Value) -> bool:
    return isinstance(mode, str) and bool(re.fullmatch(r"[rbt]*[wax+][bt+]*(?:[:|]\w*)?", mode))


def _opens_for_writing(given: Arguments) -> bool:
    """Whether the call looks like `module.open(path, "w")` or `module.SomeFile(path, "w")`."""
    is_opener = given.name.endswith(("open", "File")) and not isinstance(given.get(0), Resource | Reference)
    return is_opener and given.get(0, _SAVER_KEYWORDS) is not None and _is_writing_mode(given.get(1, "mode"))


def _is_path_method(given: Arguments, origin: str) -> bool:
    if given.name == "open":
        return _is_writing_mode(given.get(0, "mode"))
    if given.name in ("rename", "replace"):
        return len(given.all()) == 1 and _looks_like_path(given.get(0)) and not origin.startswith(_RENAME_OTHER_THINGS)
    return given.name in paths.WRITERS or given.name in paths.TELLING_DERIVERS


def _saved_path(given: Arguments, origin: str) -> Value:
    name, first = given.name, given.get(0, _SAVER_KEYWORDS)
    if name in _SAVERS:
        return None if isinstance(first, Resource | Reference) else first
    saves_tree = name == "write" and "etree" in origin
    may_save = name in _VAGUE_SAVERS and len(given.positional) < 3 and not origin.startswith(_SERIALISERS)
    if (saves_tree or may_save) and _looks_like_path(first):
        return first
    if name == "dump" and isinstance(given.get(1), PathValue):
        return given.get(1)
    return None


def _map_elsewhere(library: Library, given: Arguments) -> Value:
    """A pool keeps an error to itself, and goes on with the other items."""
    function, *iterables = given.positional
    later = Native(partial(library.interpreter.call_later, function))
    return map_over(library, Arguments(library, "map", [later, *iterables], {}))


def _scheduled_job(library: Library, given: Arguments) -> Partial | None:
    """What the call hands to a thread, a pool or an event loop, if it does."""
    if given.name in ("Thread", "Process") and "target" in given.keywords:
        function, arguments, keywords = given.keyword("target"), given.keyword("args", []), given.keyword("kwargs")
    elif given.name == "Timer" and len(given.positional) > 1:
        function, arguments, keywords = given.get(1), given.get(2, "args", []), given.keyword("kwargs")
    elif given.name in _SCHEDULERS and len(given.positional) > _SCHEDULERS[given.name]:
        function, *arguments = given.positional[_SCHEDULERS[given.name] :]
        keywords = given.keywords
    else:
        return None
    return Partial(function, library.items_of(arguments), keywords if isinstance(keywords, dict) else {})


def _hand_over(library: Library, given: Arguments) -> None:
    library.interpreter.escape(given.all())
    for value in given.all():
        if isinstance(value, Writer):
            value.stream.write(library.text_of(Unknown(f"what {given.name} writes")), ())

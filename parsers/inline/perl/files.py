"""Perl's functions on files, with `File::Copy`, `File::Path` and `File::Temp`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from parsers.inline.common import changes, containers, paths
from parsers.inline.engine.library import Library, by_name
from parsers.inline.engine.values import Resource, Unknown, Unordered, Value, Writer, concatenated, either
from parsers.inline.perl import finding
from parsers.inline.perl.data import FunctionModel, Invocation, Several, as_hash
from parsers.machine import FILE, FOLDER, LINK
from parsers.model import transfer
from parsers.text import holes
from parsers.text.braces import brace_choices

Change = Callable[[Library, str], object]
_TESTED_KINDS = {"-e": None, "-f": FILE, "-d": FOLDER, "-l": LINK}


def status_since(library: Library, failures: int) -> Value:
    """Most of Perl's functions report a failure in their result, and the code goes on."""
    return 1 if library.interpreter.possible_failures == failures else Unknown()


def _reporting(change: FunctionModel) -> FunctionModel:
    def model(library: Library, given: Invocation) -> Value:
        failures = library.interpreter.possible_failures
        change(library, given)
        return status_since(library, failures) if given.positional else 0

    return model


def _each_path(change: Change, start: int = 0, stop: int | None = None) -> FunctionModel:
    def model(library: Library, given: Invocation) -> None:
        for path in given.positional[start:stop]:
            if not is_nameless(path):
                change(library, library.text_of(path))

    return _reporting(model)


def is_nameless(value: Value) -> bool:
    return isinstance(value, Resource) and not value.path


def _two_paths(change: Callable[[Library, str, str], object], enters_folder: bool = False) -> FunctionModel:
    def model(library: Library, given: Invocation) -> None:
        source, target = given.get(0), given.get(1, default=Unknown())
        if isinstance(target, Writer):
            library.write_to(target, Unknown())
        elif is_nameless(source) and not is_nameless(target):
            changes.write(library, library.text_of(target))
        elif not is_nameless(target):
            origin, destination = library.text_of(source), library.text_of(target)
            if enters_folder and not library.files.is_folder(origin):
                destination = transfer.landing(library.files, origin, destination)
            change(library, origin, destination)

    return _reporting(model)


def _change_folder(library: Library, given: Invocation) -> Value:
    path, failures = given.text(0, default=paths.expand_user(library, "~")), library.interpreter.possible_failures
    if library.exists(path, FOLDER) is False:
        return 0
    library.change_folder(path)
    return status_since(library, failures)


def _trees(change: Change) -> FunctionModel:
    """`File::Path` takes paths and then options, or in their old form one path or list, then numbers."""

    def model(library: Library, given: Invocation) -> Value:
        listed = [value for value in given.positional if not isinstance(value, dict)]
        options = next((value for value in given.positional if isinstance(value, dict)), {})
        if given.name in ("mkpath", "rmtree") and not options and re.fullmatch(r"\d*", given.text(1)):
            listed = listed[:1]
        for path in map(library.text_of, containers.flattened(listed)):
            if library.truth(options.get("keep_root")):
                _empty_folder(library, path)
            else:
                change(library, path.rstrip("/") or path)
        return Unknown()

    return model


def _empty_folder(library: Library, folder: str) -> None:
    """Anything but a real folder is removed all the same."""
    changes.remove_file(library, folder.rstrip("/"))
    if library.exists(folder.rstrip("/"), FOLDER) is False:
        return
    for name in library.names_in(folder):
        changes.remove_tree(library, posixpath.join(folder, name))


def _move(library: Library, source: str, destination: str) -> None:
    """Where renaming fails, as for a folder onto a link, `File::Copy` opens the destination and tries to copy."""
    if library.files.is_folder(source) and library.exists(destination, LINK) is not False:
        changes.write(library, destination)
    changes.rename(library, source, destination)


def _copy_tree(library: Library, source: str, destination: str) -> None:
    library.files.make_folder(posixpath.dirname(destination))
    changes.copy_tree(library, source, destination)


def _tie(library: Library, given: Invocation) -> Value:
    """A tied variable writes to its file whenever it changes."""
    texts = [value for value in given.positional if isinstance(value, str | Unknown)]
    for kind, path in zip(texts, texts[1:], strict=False):
        if kind == "Tie::File":
            changes.write(library, library.text_of(path))
        elif isinstance(kind, str) and kind.endswith("_File"):
            library.files.write(library.text_of(path) + holes.NAME)
    return Unknown()


def test_file(library: Library, given: Invocation) -> Value:
    if given.name not in _TESTED_KINDS or isinstance(given.get(0), Unknown):
        return Unknown()
    return library.exists(given.text(0), _TESTED_KINDS[given.name])


def _glob(library: Library, given: Invocation) -> Value:
    """A pattern without wildcards is given back even if there is no such file."""
    text = given.text(0)
    patterns = [text] if given.name == "bsd_glob" else re.findall(r"""(?:"[^"]*"|'[^']*'|\\.|\S)+""", text)
    found = []
    for pattern in (choice for word in patterns for choice in brace_choices(word.strip("\"'"))):
        pattern = paths.expand_user(library, pattern)
        if re.search(r"[*?\[]", pattern):
            found.append(library.glob(pattern, []))
        else:
            found.append([re.sub(r"\\(.)", r"\1", pattern)])
    matches = concatenated(found)
    return Several(matches) if given.wants_list else either([*matches, None])


def temporary_name(library: Library, arguments: list[Value], is_in_temporary_folder: bool = False) -> str:
    """From a template and options. Unless they name a folder, a template is taken from the working folder."""
    has_template = len(arguments) % 2 == 1
    options = as_hash(library, arguments[1:] if has_template else arguments)
    options = {name.upper(): value for name, value in options.items()}
    if not all(map(holes.is_known, options)) or isinstance(arguments, Unordered):
        return library.text_of(Unknown("the folder of a temporary file"))
    template = library.text_of(arguments[0] if has_template else options.get("TEMPLATE"))
    folder = library.text_of(options.get("DIR"))
    if not folder and (not template or is_in_temporary_folder or library.truth(options.get("TMPDIR"))):
        folder = library.temporary_folder()
    name = template.rstrip("X") + library.world.fresh_name() + library.text_of(options.get("SUFFIX"))
    return f"{folder}/{name}" if folder else name


def _temporary_file(library: Library, given: Invocation) -> Value:
    arguments = given.positional
    if given.name == "mkstemps":
        arguments = [given.get(0), "SUFFIX", given.get(1)]
    handle = library.open_for_writing(temporary_name(library, arguments))
    return Several([handle, handle.path]) if given.wants_list and given.name != "new" else handle


def _temporary_folder(library: Library, given: Invocation) -> Value:
    path = temporary_name(library, given.positional)
    changes.make_folder(library, path)
    return Resource(path) if given.name == "newdir" else path


def _compress(library: Library, path: str) -> None:
    if path.startswith("<"):
        library.cannot_tell(f"the map of names {path}")
    elif path != "-":
        changes.write(library, path)


FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "unlink": _each_path(changes.remove_file),
        "rmdir": _each_path(changes.remove_folder, stop=1),
        "mkdir": _each_path(changes.make_folder, stop=1),
        "truncate": _each_path(changes.write, stop=1),
        "chmod": _each_path(changes.change_metadata, start=1),
        "chown utime": _each_path(changes.change_metadata, start=2),
        "rename": _two_paths(changes.rename),
        "symlink": _two_paths(changes.symlink),
        "link": _two_paths(changes.hard_link),
        "chdir": _change_folder,
        "glob": _glob,
        "tie": _tie,
        "dbmopen": lambda lib, given: lib.cannot_tell("dbmopen, which is not understood"),
    }
)
MODULE_FUNCTIONS: dict[str, FunctionModel] = by_name(
    {
        "copy cp syscopy fcopy": _two_paths(changes.copy_file, enters_folder=True),
        "move mv fmove": _two_paths(_move, enters_folder=True),
        "dircopy rcopy": _two_paths(_copy_tree),
        "make_path mkpath": _trees(changes.ensure_folder),
        "remove_tree rmtree": _trees(changes.remove_tree),
        "write_file append_file overwrite_file prepend_file write_text write_binary mkfifo creat": _each_path(
            changes.write, stop=1
        ),
        "edit_file edit_file_lines store nstore lock_store lock_nstore": _each_path(changes.write, start=1, stop=2),
        "remove": _each_path(changes.remove_entry),
        "lchown": _each_path(changes.change_link_metadata, start=2),
        "tempfile mkstemp mkstemps": _temporary_file,
        "tempdir mkdtemp": _temporary_folder,
        "mktemp tmpnam": lambda lib, given: temporary_name(lib, given.positional),
        "tempnam": lambda lib, given: lib.temporary_name(given.get(0), given.text(1)),
        "tmpfile": lambda lib, given: Resource(),
        "find finddepth": finding.find,
        "gzip gunzip bzip2 bunzip2": _each_path(_compress, start=1, stop=2),
        "bsd_glob": _glob,
    }
)
CLASS_METHODS: dict[str, FunctionModel] = {"File::Temp->new": _temporary_file, "File::Temp->newdir": _temporary_folder}

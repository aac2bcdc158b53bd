"""Loading modules, and calls into what is not modelled."""

from __future__ import annotations

import posixpath
import re

from parsers.inline.common import modules
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import Native, Unknown, Value, Writer
from parsers.inline.perl.data import TOPIC, FunctionModel, Invocation, Several, add_anywhere, any_list
from parsers.text import holes

_FILE_LIBRARY = r"(?:File|Path|Archive|IO::Compress|IO::Uncompress)::.*|IO::(?:File|All|Dir)|FileHandle|Mojo::File"
_READING_LIBRARY = r"File::(?:Basename|Spec|Glob|stat|Compare|Which|HomeDir).*"
_FULLY_MODELLED = {"File::Copy", "File::Path", "File::Find", "File::Temp", "Path::Tiny", "IO::File", "FileHandle"}
# What these write is modelled, or they write nothing. So it is with every pragma.
_STANDARD_MODULES = (
    r"[a-z]\w*|Carp|Config|Cwd|Data::Dumper|Digest::.*|Encode|English|Exporter|Fcntl|FindBin|Getopt::.*|IO::Handle|"
    r"JSON::PP|List::Util|MIME::Base64|POSIX|Scalar::Util|Storable|Text::.*|Time::.*|Tie::File"
)
# Perl's own functions that are not modelled, since they change no file. The first of them give one value.
_SCALAR_FUNCTIONS = set(
    "abs alarm binmode chr close closedir cos crypt delete eof exp fileno flock getc hex index kill log oct "
    "ord pack pos quotemeta readlink ref rewinddir rindex seek select sin sleep sqrt srand sysseek syswrite tell "
    "umask untie wait waitpid wantarray warn write fc vec fork pipe __PACKAGE__ __LINE__".split()
)
_LIST_FUNCTIONS = set(
    "caller each getpwuid getpwnam getgrgid getgrnam gmtime localtime lstat stat times unpack".split()
)
_ONLY_LOOK = {"Dumper", "encode_json", "close", "binmode", "ref", "warn", "flock", "each"}
_UNMODELLED_IMPORTS = "<imports>"
_EVERY_NAME = "*"


def is_file_library(package: str) -> bool:
    return bool(re.fullmatch(_FILE_LIBRARY, package)) and not re.fullmatch(_READING_LIBRARY, package)


def _use(library: Library, given: Invocation) -> Value:
    module, names = given.text(0), library.interpreter.globals.names
    if module == "constant":
        _define_constants(library, given)
    elif module == "lib":
        names["@INC"] = [*given.positional[1:], *library.items_of(names["@INC"])]
    elif is_file_library(module):
        imports = given.texts(1)
        if module not in _FULLY_MODELLED and (not imports or any(name.startswith(":") for name in imports)):
            imports = [_EVERY_NAME]
        names[_UNMODELLED_IMPORTS] = [*library.items_of(names.get(_UNMODELLED_IMPORTS, [])), *imports]
    elif not re.fullmatch(f"{_STANDARD_MODULES}|{_READING_LIBRARY}", module):
        _load(library, module.replace("::", "/") + ".pm")
    return 1


def _define_constants(library: Library, given: Invocation) -> None:
    table, values = given.get(1), given.positional[2:]
    if not isinstance(table, dict):
        table = {given.text(1): values[0] if len(values) == 1 else Several(values)}
    for name, value in table.items():
        library.interpreter.globals.names[f"&{name}"] = _constant(value)


def _constant(value: Value) -> Native:
    return Native(lambda arguments: value)


def _load(library: Library, file: str) -> Value:
    library.world.opaque(f"perl: require {file}", disturbs=False)
    library.may_fail_here()
    folders = [""] if file.startswith(("/", "./", "../")) else library.items_of(library.global_name("@INC"))
    modules.load(library, [posixpath.join(library.text_of(folder), file) for folder in folders], {})
    return Unknown()


def hand_over(library: Library, given: Invocation) -> Value:
    """Code that we cannot see may call what it is given, fill it, or write to it."""
    if given.name not in _ONLY_LOOK:
        for value in given.positional:
            _spoil(library, value)
    topic = library.global_name(TOPIC)
    library.interpreter.globals.names[TOPIC] = Unknown("an argument of a callback")
    library.interpreter.escape(given.positional)
    library.interpreter.globals.names[TOPIC] = topic
    return any_list() if given.wants_list and given.name not in _SCALAR_FUNCTIONS else Unknown()


def _spoil(library: Library, value: Value) -> None:
    if isinstance(value, Writer):
        library.write_to(value, Unknown())
    elif isinstance(value, list | dict):
        library.interpreter.escape(list(value.values()) if isinstance(value, dict) else value)
        add_anywhere(library, value, [Unknown()])


def unmodelled(library: Library, given: Invocation) -> Value:
    name = given.name
    imports = library.items_of(library.interpreter.globals.names.get(_UNMODELLED_IMPORTS, []))
    if name in _SCALAR_FUNCTIONS or name in _LIST_FUNCTIONS or name in _ONLY_LOOK:
        return hand_over(library, given)
    is_from_file_library = is_file_library(name.rpartition("::")[0]) or name in imports or _EVERY_NAME in imports
    if is_from_file_library and not re.match(r"(?:.*::)?(?:read_|slurp|is_)", name):
        return library.cannot_tell(f"{name}, which is not understood")
    if name == "syscall" or not holes.is_known(name):
        library.world.opaque(f"perl: {name}")
    return hand_over(library, given)


FUNCTIONS: dict[str, FunctionModel] = {"use": _use, "require": lambda library, given: _load(library, given.text(0))}
